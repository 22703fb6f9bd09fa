"""/models/NAME/..., and vLLM's routes between text and ids."""

import pytest
from openai import OpenAI

from tests.api.openai.asking import BODIES, chat_text
from tests.helpers import HELLO

TOY = "/models/toy"


@pytest.mark.parametrize("path", BODIES)
def test_the_url_chooses_the_model_and_the_name_is_only_echoed(server, path):
    body = BODIES[path] | {"model": "gpt-4o", "temperature": 0, "max_tokens": 4}
    response = server.post(TOY + path, body)
    assert response.json()["model"] == "gpt-4o"
    assert "cat sat on" in response.text


@pytest.mark.parametrize("path", BODIES)
def test_at_the_root_an_unknown_name_is_an_error_that_gives_the_url(server, path):
    error = server.error(path, 400 if "responses" in path else 404, **BODIES[path], model="gpt-4o")
    assert error["message"].endswith(server.openai_base_url)


def test_an_unchanged_program_needs_only_the_environment(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.openai_base_url)
    with OpenAI(api_key="unused") as sdk:
        reply = sdk.chat.completions.create(model="gpt-4o", messages=HELLO, seed=0)
        assert reply.choices[0].message.content == chat_text(server)
        assert [model.id for model in sdk.models.list()] == ["assistant"]
        card = sdk.models.retrieve("gpt-4o")
        assert (card.id, card.root) == ("gpt-4o", "assistant")


@pytest.mark.parametrize("path", ["/health", "/v1/models", "/v1/models/toy", "/tokenizer_info"])
def test_these_exist_only_under_a_model_that_does(server, path):
    assert server.get(TOY + path).status_code == 200
    assert server.get("/models/absent" + path).status_code == 404


def test_tokenizer_info_is_not_at_the_root(server):
    assert server.get("/tokenizer_info").status_code == 404


def test_each_marker_has_its_own_id_and_the_start_is_not_0(server):
    info = server.get(TOY + "/tokenizer_info").json()
    for name, token_id in {"unk_token": 0, "bos_token": 1, "eos_token": 2}.items():
        assert server.ok(TOY + "/tokenize", prompt=info[name])["tokens"] == [token_id]
        assert server.ok(TOY + "/detokenize", tokens=[token_id]) == {"prompt": info[name]}
    assert server.error(TOY + "/detokenize", tokens=[info["vocab_size"]])["param"] == "tokens"


@pytest.mark.parametrize(
    ("model", "text"),
    [
        ("assistant", "Thanks, I don't know. I can help."),
        ("whitespace", "The cat sat on the café floor,"),
        ("characters", "The cat\nsat  on"),
        ("assistant", ""),
    ],
)
def test_known_text_comes_back_from_its_ids(line_models, model, text):
    ids = line_models.ok("/tokenize", model=model, prompt=text)["tokens"]
    assert line_models.ok(f"/models/{model}/detokenize", tokens=ids)["prompt"] == text


def test_an_unknown_word_is_id_0(server):
    reply = server.ok(TOY + "/tokenize", prompt="zebra", return_token_strs=True)
    assert (reply["tokens"], reply["token_strs"], reply["count"]) == ([0], ["zebra"], 1)


def test_the_spec_has_every_route_in_both_places(server):
    spec = server.get("/openapi.yaml").text
    for path in [*BODIES, "/v1/models", "/tokenize", "/detokenize"]:
        assert f" {path}:" in spec and f" /models/{{name}}{path}:" in spec
    assert " /models/{name}/tokenizer_info:" in spec
