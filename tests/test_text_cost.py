"""No text holds up a server. In quadratic time, these would outlast the client's patience."""

import re

import pytest

from tests.helpers import Server
from tests.texts import HARD_UNITS, requests_that_read, save_models


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A server with a model for each tokenizer, and a low limit on tokens."""
    folder = tmp_path_factory.mktemp("tables")
    save_models(folder)
    with Server("--tables", folder, "--max-prompt-tokens=1000") as started:
        yield started


@pytest.mark.parametrize("route", requests_that_read("", ""))
@pytest.mark.parametrize("model", ["words", "lines", "characters"])
def test_reading_stops_soon_after_the_limit(strict, route, model):
    path, body = requests_that_read("a! " * 660_000, model)[route]
    response = strict.post(path, body)
    assert response.status_code == 400
    # Each provider has its own words, and the largest number in them is the tokens that were read.
    error = response.json()["error"]
    message = error if isinstance(error, str) else error["message"]
    assert 1000 < max(map(int, re.findall(r"\d+", message))) < 20_000


@pytest.mark.parametrize("unit", HARD_UNITS, ids=ascii)
def test_a_hard_message_is_answered_or_refused(strict, unit):
    path, body = requests_that_read("a" + unit * 100_000, "words")["chat"]
    reply = strict.post(path, body).json()
    assert "choices" in reply or reply["error"]["code"] == "context_length_exceeded"


@pytest.mark.parametrize("unit", ["e\u0301", "\u0301\u0316"], ids=ascii)
def test_an_echo_of_many_accents_is_whole(strict, unit):
    text = "a" + unit * 100_000
    path, body = requests_that_read(text, "words")["echo"]
    assert "".join(strict.ok(path, **body)["choices"][0]["logprobs"]["tokens"]) == text


def test_many_texts_follow_one_long_prompt(server):
    prompt = "Did " + "he " * 100_000 + "ask why?"
    body = {"model": "assistant", "eos": False}
    many = server.ok("/score", prompt=prompt, texts=[" she asked"] * 10_000, **body)["results"]
    whole = server.ok("/score", text="Did he ask why? she asked", **body)
    assert many[-1]["tokens"] == ["she", "asked"]
    assert many[-1]["logprobs"] == pytest.approx(whole["logprobs"][-2:])


@pytest.mark.parametrize(
    ("arpa", "complaint"),
    [
        ("\\\n" * 400_000 + "\\data\\\n", "Line 400001: expected"),
        ("\\data\\\nngram 1=1\n\\1-grams:\n" + "-1 a\n" * 300_000 + "x a\n", "Line 300004: "),
    ],
    ids=["headings", "a late error"],
)
def test_a_long_broken_arpa_text_gets_its_error(server, arpa, complaint):
    assert complaint in server.ok("/validate", table=arpa)["errors"][0]["message"]
