"""Listings and embeddings, through Ollama's client."""

import pytest
from ollama import ResponseError

from tests.helpers import ROOT


def test_every_listed_name_can_be_shown_and_asked(ollama, scripted):
    scripted.set_rules(aliases={"qwen3:4b": "toy"})
    listed = {each.model: each for each in ollama.list().models}
    assert next(iter(listed)) == "assistant:latest" and "qwen3:4b" in listed
    assert listed["toy:latest"].size == (ROOT / "tables/toy.json").stat().st_size
    assert [each.model for each in ollama.ps().models] == list(listed)
    for name, tag in listed.items():
        shown = ollama.show(name)
        # Front ends find the context's length under the architecture's name.
        assert shown.modelinfo[shown.modelinfo["general.architecture"] + ".context_length"] > 0
        assert shown.details == tag.details and "tools" in shown.capabilities
        assert "embedding" not in shown.capabilities  # or `ollama run` prints a vector
        assert len(tag.digest) == 64 and tag.name == name
        assert ollama.generate(name, "Hello").response


def test_under_a_models_url_any_name_is_that_model(server):
    tags = server.get("/models/toy/api/tags").json()["models"]
    assert [each["name"] for each in tags] == ["toy:latest"]
    assert server.ok("/models/toy/api/show", name="llama3.2")["details"]["family"] == "table"


def test_the_version_is_three_numbers(server):
    assert tuple(map(int, server.get("/api/version").json()["version"].split("."))) > (0, 12, 0)


def test_pulling_succeeds_only_for_a_served_model(ollama):
    assert ollama.pull("toy:latest").status == "success"
    assert [each.status for each in ollama.pull("toy", stream=True)] == ["success"]
    for ask in ollama.pull, ollama.show:
        with pytest.raises(ResponseError, match="not found"):
            ask("llama3.2")


def test_embeddings_are_openais(ollama, scripted):
    texts = ["the cat sat", "a dog ran"]
    theirs = scripted.ok("/v1/embeddings", input=texts)
    reply = ollama.embed("assistant:latest", texts)
    assert reply.embeddings == [each["embedding"] for each in theirs["data"]]
    assert reply.prompt_eval_count == 6 and reply.total_duration > reply.load_duration
    assert ollama.embeddings("assistant", texts[0]).embedding == reply.embeddings[0]
    assert len(ollama.embed("assistant", "a", dimensions=8).embeddings[0]) == 8
    assert ollama.embed("assistant").embeddings == ollama.embeddings("assistant").embedding == []


def test_a_long_input_is_cut_unless_that_is_forbidden(ollama):
    assert ollama.embed("assistant", "a " * 131_073).prompt_eval_count == 131_072
    with pytest.raises(ResponseError, match="the input length exceeds the context length"):
        ollama.embed("assistant", "a " * 131_073, truncate=False)


@pytest.mark.parametrize("path", ["/api/embed", "/api/embeddings"])
def test_embeddings_get_faults_but_not_scripted_words(scripted, path):
    scripted.set_rules([{"times": 1, "reply": {"fault": 503}}], unmatched="error")
    body = {"model": "assistant", "input": "a", "prompt": "a"}
    assert [scripted.post(path, body).status_code for _ in range(2)] == [503, 200]
