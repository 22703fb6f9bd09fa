import json
from http.client import HTTPResponse

import pytest
import requests

from nextword.api.app import PUBLIC_ROUTES, openapi_document
from nextword.engine.limits import Limits
from tests.helpers import HELLO, ROOT, Server, raw_request

POSTS = [route for route in PUBLIC_ROUTES if route.request and "<" not in route.path]
ODD_VALUES = [
    True,
    -1,
    0,
    1.5,
    2**64,
    1e308,
    "",
    "\0<s>",
    [],
    [None],
    [[]],
    [[[1]]],
    {},
    {"a": {}},
    [{}],
]


@pytest.mark.parametrize(
    ("body", "param", "advice"),
    [
        ({"max_token": 1}, "max_token", "Did you mean 'max_tokens'?"),
        ({"<s>": {"a": 1}}, "<s>", "wrap it"),
        ({"max_tokens": 1.9}, "max_tokens", "whole number"),
        ({"seed": "0"}, "seed", "whole number"),
        ({"seed": True}, "seed", "whole number"),
        ({"temperature": "1"}, "temperature", "a number of 0 or more"),
        ({"trace": "yes"}, "trace", "true or false"),
        ({"decoding": "beam"}, "decoding", "'sample', 'greedy'"),
        ({"stop": [1]}, "stop", "a string"),
        ({"prompt": "the yak", "stream": True}, "prompt", "'yak'"),
        ({"model": "toy", "table": {}}, "table", "not both"),
    ],
)
def test_bad_input_says_what_to_change(server, body, param, advice):
    error = server.error("/generate", **body)
    assert (error["param"], error["type"]) == (param, "invalid_request_error")
    assert advice in error["message"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"{'seed': 0}", "line 1, column 2"),
        (b"[1]", "JSON object"),
        (b'{"prompt": "\xe9"}', "not utf-8"),
        (b'{"prompt": "\\ud800"}', "Broken JSON"),
        (b'{"table": ' + b"[" * 900 + b"]" * 900 + b"}", "levels deep"),
    ],
    ids=range(5),
)
def test_bad_bodies(server, content, advice):
    response = server.post("/generate", data=content)
    assert response.status_code == 400
    assert advice in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [
        ("/generat", 404, "'/generate'"),
        ("/generate", 405, "POST"),
        ("/testing/requests", 404, "/docs"),
    ],
)
def test_flasks_own_errors_have_our_shape(server, path, status, advice):
    response = server.get(path)
    assert response.status_code == status
    assert set(response.json()["error"]) == {"message", "type", "code", "param"}
    assert advice in response.json()["error"]["message"]


@pytest.mark.parametrize("route", POSTS, ids=lambda route: route.path)
def test_examples_work_and_no_odd_value_causes_a_500(server, route):
    with requests.Session() as session:
        session.trust_env = False
        for example in route.examples.values():
            status = 404 if example.get("model") == "gpt2" else 200  # it is not bundled
            assert session.post(server.url + route.path, json=example).status_code == status
        for name in route.request().fields:
            for value in ODD_VALUES:
                response = session.post(server.url + route.path, json=example | {name: value})
                assert response.status_code in (200, 400, 404), (name, value, response.text)


def test_the_openapi_file_is_current(server):
    assert (ROOT / "openapi.yaml").read_text("utf-8") == openapi_document(), "run `make openapi`"
    assert server.get("/openapi.yaml").content.decode() == openapi_document()


@pytest.fixture(scope="module", params=["gunicorn", "waitress"])
def tight(request):
    limits = "body-bytes=500 prompt-tokens=6 tokens=5 n=3 total-tokens=12 alternatives=60 texts=2"
    with Server(
        f"--server={request.param}", *(f"--max-{each}" for each in limits.split())
    ) as server:
        yield server


CHAT = "/v1/chat/completions"
AT_THE_LIMIT = {
    "prompt": ("/generate", lambda more: {"prompt": "the " * (6 + more), "max_tokens": 1}),
    "scored": ("/score", lambda more: {"tokens": ["a"] * (6 + more)}),
    "trained": ("/train", lambda more: {"text": "a " * (5 + more)}),
    "texts": ("/score", lambda more: {"texts": ["a"] * (2 + more)}),
    "max_tokens": ("/generate", lambda more: {"max_tokens": 5 + more, "ignore_eos": True}),
    "trace": ("/generate", lambda more: {"max_tokens": 9, "min_tokens": 3 + more, "trace": True}),
    "stops": ("/generate", lambda more: {"max_tokens": 1, "stop": ["x"] * (32 + more)}),
    "stop length": ("/generate", lambda more: {"max_tokens": 1, "stop": "x" * (256 + more)}),
    "n": (CHAT, lambda more: {"messages": HELLO, "n": 3 + more}),
    "total": (
        CHAT,
        lambda more: {"messages": HELLO, "n": 3, "max_tokens": 4 + more, "ignore_eos": True},
    ),
    "batch": ("/v1/completions", lambda more: {"prompt": ["a"] * (3 + more), "max_tokens": 1}),
}


@pytest.mark.parametrize(("path", "body"), AT_THE_LIMIT.values(), ids=AT_THE_LIMIT)
def test_each_limit_just_under_and_just_over(tight, path, body):
    assert [tight.post(path, body(more)).status_code for more in (0, 1)] == [200, 400]


@pytest.mark.parametrize("chunked", [False, True])
def test_the_body_limit(tight, chunked):
    for size, status in [(500, 200), (501, 413)]:
        content = b'{"max_tokens": 1}'.ljust(size)
        response = tight.post("/generate", data=iter([content]) if chunked else content)
        assert response.status_code == status
    assert response.json()["error"]["code"] == "too_large"


def test_a_trace_of_long_words_counts_for_more(server):
    def traced(word):
        table = {"<s>": {word: 1}, word: {"</s>": 1}}
        return server.post(
            "/generate", {"table": table, "trace": True, "max_tokens": 1400, "ignore_eos": True}
        )

    assert (traced("a").status_code, traced("猫" * 200).status_code) == (200, 400)


def test_default_limits(server):
    assert server.post("/generate", data=b" " * (2 * 2**20 + 1)).status_code == 413
    assert len(server.ok("/generate", max_tokens=32_768, ignore_eos=True)["tokens"]) == 32_768
    error = server.error("/generate", prompt="a " * (Limits().prompt_tokens + 1), stream=True)
    assert "prompt is too long" in error["message"]


def test_a_body_shorter_than_promised_is_not_taken_as_whole(server):
    with server.connect() as connection:
        connection.sendall(raw_request("/generate", {"seed": 0}, length=50))
        connection.shutdown(1)
        response = HTTPResponse(connection)
        response.begin()
        assert response.status == 400
        assert "of its 50 bytes" in json.load(response)["error"]["message"]


def with_photograph(size):
    image = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64," + "A" * size}}
    return {"messages": [{"role": "user", "content": [{"type": "text", "text": "Hello"}, image]}]}


def test_a_provider_route_takes_a_photograph(server, scripted):
    for each in (server, scripted):
        assert each.ok(CHAT, **with_photograph(3 * 2**20))["usage"]["prompt_tokens"] == 1
    assert server.post(CHAT, with_photograph(31 * 2**20)).status_code == 200
    assert server.post(CHAT, data=b" " * (32 * 2**20 + 1)).status_code == 413
    one_word = [{"role": "user", "content": "a" * 2**22}]
    assert server.error(CHAT, messages=one_word)["code"] == "context_length_exceeded"
    assert "commas" in server.error(CHAT, 413, messages=HELLO, junk=[[]] * 10**6)["message"]


@pytest.mark.parametrize(
    "cap", [{"max_completion_tokens": 64_000}, {"n": 10, "max_tokens": 16_384}]
)
def test_a_cap_is_only_a_cap(server, cap):
    assert server.ok(CHAT, messages=HELLO, **cap)["choices"][0]["finish_reason"] == "stop"


def test_a_reply_that_reaches_the_servers_limit_says_that_it_was_cut(tight):
    reply = tight.ok("/generate", decoding="greedy", max_tokens=1000)
    assert (len(reply["tokens"]), reply["finish_reason"]) == (5, "length")


def test_json_that_the_limits_would_cut_is_refused(server):
    record = {"properties": {"name": {"type": "string"}, "note": {"type": "string"}}}
    schema = {"type": "array", "minItems": 30, "items": record | {"required": ["name", "note"]}}
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    body = {"messages": HELLO, "response_format": wanted, "logprobs": True, "top_logprobs": 20}
    assert server.error(CHAT, n=16, **body)["code"] == "limit_exceeded"
    assert len(json.loads(server.ok(CHAT, **body)["choices"][0]["message"]["content"])) >= 30
