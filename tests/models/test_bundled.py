"""The models that ship in tables/."""

from pathlib import Path

import pytest

from nextword.models.formats import load_model, save_model
from nextword.models.tokenizers import TOKENIZERS
from tests.corpora import train_table
from tests.helpers import run_loop

TABLES = Path(__file__).parents[2] / "tables"
CORPUS = TABLES / "assistant.corpus.txt"


def reply(model, prompt="", **params):
    return run_loop(model, prompt, max_tokens=500, needs_word=True, **params)


def trigrams(sentence):
    tokens = ["<s>", *TOKENIZERS["words"].split(sentence)]
    return set(zip(tokens, tokens[1:], tokens[2:], strict=False))


@pytest.fixture(scope="module")
def assistant():
    return load_model(CORPUS)


@pytest.fixture(scope="module")
def sentences():
    return CORPUS.read_text(encoding="ascii").splitlines()


@pytest.fixture(scope="module")
def samples(assistant):
    return [reply(assistant, seed=seed) for seed in range(200)]


def test_paragraph_table_is_what_its_text_trains(tmp_path):
    trained = tmp_path / "paragraph.json"
    save_model(train_table([(TABLES / "paragraph.txt").read_text(encoding="utf-8")]), trained)
    assert (TABLES / "paragraph.json").read_text("utf-8") == trained.read_text("utf-8")


def test_corpus_has_4000_words_and_no_line_twice(sentences):
    assert sum(len(sentence.split()) for sentence in sentences) >= 4000
    assert len(set(sentences)) == len(sentences)


def test_greedy_reply_is_a_sentence_that_ends_by_itself(assistant):
    greedy = reply(assistant, temperature=0)
    assert greedy.finish_reason == "stop"
    assert 10 <= len(greedy.text.split()) <= 30
    assert greedy.text[0].isupper()
    assert greedy.text.endswith(".")


@pytest.mark.parametrize("temperature", [0, 1])
@pytest.mark.parametrize(
    "prompt",
    ["That is", "Why is the sky blue?", "zxqv flurble", "Привет, мир", "你好", "🙂", " \n"],
)
def test_assistant_continues_any_prompt(assistant, prompt, temperature):
    completion = reply(assistant, prompt, temperature=temperature)
    assert completion.finish_reason == "stop"
    assert any(character.isalpha() for character in completion.text)


def test_samples_are_varied_and_end_by_themselves(samples):
    assert {sample.finish_reason for sample in samples} == {"stop"}
    assert len({sample.text for sample in samples}) >= 180


def test_samples_seldom_leave_the_trigrams_of_the_corpus(samples, sentences):
    """A few lines can move the discounts, and so the share of word salad: see tables/README.md."""
    known = set().union(*map(trigrams, sentences))
    assert sum(not trigrams(sample.text) <= known for sample in samples) <= 20
