"""The fields that vLLM adds, on a sentence model and on a transformer."""

import json

import pytest

from tests.api.openai.asking import BODIES, CHAT, COMPLETIONS, chat_text, complete, completed_text
from tests.helpers import HELLO, Server
from tests.tiny_llama import make_tiny_llama

LEVEL = {"type": "object", "properties": {"level": {"enum": [1, 2]}}, "required": ["level"]}
CHOICES = ['say "yes"', "no", "caf\u00e9"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = make_tiny_llama(tmp_path_factory.mktemp("vllm") / "tiny")
    with Server("--model", folder) as started:
        yield started


@pytest.fixture(params=["assistant", "tiny"])
def model(request):
    return request.param


@pytest.mark.parametrize(
    "asked",
    [
        {"guided_json": LEVEL},
        {"guided_json": json.dumps(LEVEL)},
        {"structured_outputs": {"json": LEVEL, "regex": None}},
    ],
)
def test_json_fits_its_schema(tiny, model, asked):
    for text in (
        chat_text(tiny, model=model, **asked),
        completed_text(tiny, model=model, prompt="The", max_tokens=50, **asked),
    ):
        assert json.loads(text)["level"] in (1, 2)


@pytest.mark.parametrize(
    "asked", [{"guided_choice": CHOICES}, {"structured_outputs": {"choice": CHOICES}}]
)
def test_a_choice_comes_without_quotation_marks(tiny, model, asked):
    reply = tiny.ok(CHAT, model=model, messages=HELLO, n=20, seed=0, temperature=2, **asked)
    said = {choice["message"]["content"] for choice in reply["choices"]}
    assert len(said) > 1 and said <= set(CHOICES)
    assert completed_text(tiny, model=model, prompt="The", **asked) in CHOICES


def test_a_final_message_is_continued(tiny, model):
    begun = [*HELLO, {"role": "assistant", "content": "That is a"}]
    asked = {"model": model, "messages": begun, "temperature": 0, "max_tokens": 5}
    continued = tiny.ok(CHAT, **asked, continue_final_message=True, prompt_logprobs=0)
    *_, last = continued["prompt_logprobs"]
    assert [each["decoded_token"].strip() for each in last.values()] == ["a"]
    assert continued["choices"][0]["message"]["content"] != chat_text(tiny, **asked)


def test_prompt_logprobs_agree_with_an_echo(tiny, model):
    asked = {"model": model, "prompt": ["That is the cat", "You can"], "max_tokens": 0, "n": 2}
    choices = complete(tiny, **asked, prompt_logprobs=2, echo=True, logprobs=2)["choices"]
    for choice in choices:
        first, *entries = choice["prompt_logprobs"]
        ids = tiny.ok("/tokenize", model=model, prompt=choice["text"])["tokens"]
        echoed = choice["logprobs"]["token_logprobs"]
        assert first is None and entries
        for entry, token, logprob in zip(entries, ids[1:], echoed[1:], strict=True):
            assert entry[str(token)]["logprob"] == pytest.approx(logprob)
            ranked = sorted(entry.values(), key=lambda each: each["rank"])
            assert [each["rank"] for each in ranked[:2]] == [1, 2]
            values = [each["logprob"] for each in ranked]
            assert values == sorted(values, reverse=True)


def test_parts_of_characters_are_different_alternatives(tiny):
    asked = {"model": "tiny", "prompt": "おはよう", "max_tokens": 0, "echo": True, "logprobs": 3}
    logprobs = complete(tiny, **asked)["choices"][0]["logprobs"]
    assert "".join(logprobs["tokens"]) == "おはよう"
    assert all(len(top) >= 3 for top in logprobs["top_logprobs"][1:])
    assert any(key.startswith("bytes:\\x") for top in logprobs["top_logprobs"][1:] for key in top)


def test_ollama_advises_the_model_that_reads_conversations(tiny):
    tiny.ok("/api/show", model="tiny")  # it has loaded
    error = tiny.error("/api/chat", 404, model="smollm2:135m", messages=HELLO)
    assert error.startswith("model 'smollm2:135m' not found.") and error.endswith("/models/tiny")


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        (CHAT, {"guided_json": LEVEL, "guided_choice": CHOICES}, "only use one kind"),
        (CHAT, {"structured_outputs": {"json": LEVEL, "choice": CHOICES}}, "only use one kind"),
        (CHAT, {"structured_outputs": {"regex": "a+"}}, "'structured_outputs.regex'"),
        (CHAT, {"guided_json": {"type": "str"}}, "Invalid schema"),
        (CHAT, {"guided_choice": []}, "at least one choice"),
        (CHAT, {"continue_final_message": True}, "must be the assistant's"),
        (CHAT, {"continue_final_message": True, "add_generation_prompt": True}, "Cannot set both"),
        (COMPLETIONS, {"prompt_logprobs": 1, "stream": True}, "not available when `stream=True`"),
        (COMPLETIONS, {"prompt_logprobs": 20, "prompt": "a " * 13_000}, "Lower prompt_logprobs"),
    ],
)
def test_a_bad_request_says_why(server, path, body, words):
    assert words in server.error(path, **BODIES[path] | body)["message"]
