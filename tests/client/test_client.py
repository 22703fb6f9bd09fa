import socket

import numpy as np
import pytest

from nextword_client import (
    APIError,
    BadRequestError,
    Client,
    NextwordError,
    NotFoundError,
    RateLimitError,
    RequestTimeoutError,
    UnreachableError,
)
from tests.helpers import HELLO, SEED_0, TOY, eventually


def faulty(server, fault, **options):
    return Client(server.url, headers={"X-Nextword-Fault": fault}, **options)


def test_results_are_typed_all_the_way_down(client):
    result = client.generate(seed=np.int64(0), trace=True)
    assert (result.text, result.usage.completion_tokens) == (SEED_0, 10)
    assert result.trace[0].distribution == {"the": 0.6, "a": 0.4}
    assert client.score("the cat").impossible is None
    assert client.score("the yak").impossible.token == "yak"
    assert client.score(tokens=["the"]).probability == pytest.approx(0.6)
    assert client.score_many(["the cat", "a dog"]).results[1].probability == pytest.approx(0.016)
    assert client.validate(TOY | {"on": {}}).errors[0].code == "empty_row"
    assert client.generate(table=client.train("Hello, world.")).text == "Hello, world."
    assert {model.name for model in client.models()} == {"animals", "assistant", "paragraph", "toy"}
    assert (client.model("toy").table, client.health()["status"]) == (TOY, "ok")


def test_a_stream_gives_tokens_and_then_the_whole(client):
    stream = client.stream(seed=0, trace=True)
    tokens = list(stream)
    assert "".join(token.text for token in tokens) == SEED_0
    assert [token.trace for token in tokens] == stream.result.trace
    assert client.stream(seed=0).result == client.generate(seed=0)


def test_tokens_come_as_they_are_made_and_leaving_stops_them(scripted):
    with faulty(scripted, "stall:600000:1").stream(seed=0) as stream:
        assert next(stream).token == "a"
    eventually(lambda: scripted.metric("num_requests_running") == 0)
    with pytest.raises(NextwordError, match="closed before its end"):
        _ = stream.result


def test_one_connection_serves_many_calls(start_server):
    server = start_server()
    with Client(server.url) as client:
        client.health()
        ports = {each.raddr for each in server.workers[0].net_connections()}
        for _ in range(3):
            client.generate()
            list(client.stream())
        assert {each.raddr for each in server.workers[0].net_connections()} == ports


def test_errors_carry_the_servers_message(client, scripted):
    with pytest.raises(BadRequestError, match="'the' sums to") as refused:
        client.stream(table=TOY | {"the": {"cat": 0.9}})
    assert (refused.value.status, refused.value.details[0]["row"]) == (400, "the")
    assert refused.value.request_id
    with pytest.raises(NotFoundError, match="no model called 'a b'"):
        client.model("a b")
    with pytest.raises(RateLimitError) as limited:
        faulty(scripted, "429:9").generate()
    assert limited.value.retry_after == 9


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("cut:1", UnreachableError),
        ("error:1", APIError),
        ("malformed:1", APIError),
        ("stall:600000:1", RequestTimeoutError),
    ],
)
def test_every_failure_is_one_of_ours(scripted, fault, kind):
    client = faulty(scripted, fault, timeout=0.3 if "stall" in fault else 60)
    with pytest.raises(kind):
        client.generate(seed=0)
    with pytest.raises(kind):
        list(client.stream(seed=0))


def test_nothing_listening():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UnreachableError, match=r"Nothing is listening.*nextword serve"):
            Client(f"127.0.0.1:{reserved.getsockname()[1]}").generate()


def test_the_environment_gives_the_url_and_the_key(start_server, monkeypatch):
    monkeypatch.setenv("NEXTWORD_URL", start_server(api_key="sesame").url + "/")
    with pytest.raises(APIError, match="API key"):
        Client().generate()
    monkeypatch.setenv("NEXTWORD_API_KEY", "sesame")
    assert Client().generate(seed=0).text == SEED_0


def test_every_sampling_option_reaches_the_server(client):
    plain = client.generate(seed=0)
    assert len(plain.token_ids) == len(plain.tokens)
    assert client.generate(seed=0, min_p=0.9).text.startswith("the cat sat on the cat")
    for penalty in ("frequency_penalty", "presence_penalty", "repetition_penalty"):
        run = client.stream(decoding="greedy", **{penalty: 2}).result
        assert run.tokens[:6] != ["the", "cat", "sat", "on", "the", "cat"]


def test_messages_stand_in_for_a_prompt(client, server):
    chat = server.ok("/v1/chat/completions", model="assistant", messages=HELLO, seed=1)
    run = client.generate(model="assistant", messages=HELLO, seed=1, max_tokens=200)
    assert run.text == chat["choices"][0]["message"]["content"]


def test_a_step_has_the_slices_that_were_drawn_from(client):
    step = client.generate(seed=0, temperature=0.5, trace=True).trace[0]
    assert step.slices[0] == ("the", 0, pytest.approx(0.36 / 0.52))
    assert (step.rank, step.candidates, step.kept, step.logits) == (1, 2, 2, None)
    step = client.generate(model="animals", trace=True).trace[0]
    assert (
        step.logits[step.token] == client.distribution(["<s>"], model="animals").logits[step.token]
    )


def test_the_stages_take_top_logits_and_a_model(client):
    row = client.distribution(["<s>"], model="assistant", top=3)
    assert (len(row), row.context, row.logits) == (3, ["<s>"], None)
    assert 0 < row.withheld < 0.01
    decoded = client.decode(logits={"a": 0, "b": 0, "c": -9}, u=0.6, min_p=0.1, trace=True)
    assert (decoded.token, decoded.ruler) == ("b", {"a": 0.5, "b": 0.5})
    assert client.append(["<s>"], "</s>", table=TOY).done
