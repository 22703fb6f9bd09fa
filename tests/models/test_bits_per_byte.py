"""Bits per byte: no model gains by what its tokenizer leaves out."""

import math

import pytest

from nextword.loop.scoring import score
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models import transformer
from nextword.models.ngram.training import train
from nextword.models.specs import BUNDLED
from tests.tiny_llama import make_tiny_llama

PROSE = (BUNDLED / "assistant.corpus.txt").read_text()


def dropped(text, tokenizer="words"):
    model = train([text], tokenizer, 1)
    return model.tokenizer.dropped_bits(model.tokenizer.encode_document(text))


def test_a_text_that_comes_back_unchanged_costs_its_log_probability(client):
    for text, prompt in [("the cat sat on the mat", ""), (" cat", "the"), ("the cat\n", "")]:
        scored = client.score(text, prompt=prompt)
        assert scored.bits_per_byte == pytest.approx(-scored.logprob / math.log(2) / len(text))


def test_an_unknown_word_costs_eight_bits_for_each_byte(client):
    scored = client.score("the née née", model="animals")
    assert scored.bits_per_byte == pytest.approx((-scored.logprob / math.log(2) + 2 * 32) / 13)


def test_texts_are_pooled_by_their_bytes(client):
    pooled = client.score_many(["the cat", "a yak sat on the mat", ""], model="animals")
    short, long, empty = pooled.results
    assert empty.bits_per_byte is None
    bits = 7 * short.bits_per_byte + 20 * long.bits_per_byte + empty.bits_per_token
    assert pooled.bits_per_byte == pytest.approx(bits / 27)
    assert client.score("the yak").bits_per_byte is None


@pytest.mark.parametrize(
    ("tokenizer", "text"),
    [
        ("words", "Tea is hot. “Is it?” she asked.\n"),
        ("lines", "Ann Lee\nBo\n"),
        ("characters", " two  spaces\nand a Line\n"),
        ("words+lowercase", "tea is hot."),
        ("words", "猫である。名前はまだ無い。"),
    ],
)
def test_nothing_is_charged_where_nothing_is_lost(tokenizer, text):
    assert dropped(text, tokenizer) == 0


@pytest.mark.parametrize(
    ("tokenizer", "plain", "other"),
    [
        ("words", "tea ", "tea\n"),
        ("words", "tea ", "tea  "),
        ("whitespace", "tea ", "tea\t"),
        ("words+lowercase", "tea ", "Tea "),
        ("words+lowercase", "tea ", "TEA "),
        ("characters+lowercase", "t", "T"),
        ("characters", "t\n", "t\n\n"),
        ("lines", "t\r\n", "t\r\n\r\n"),
    ],
)
def test_a_coin_toss_that_the_tokens_hide_costs_at_least_a_bit(tokenizer, plain, other):
    assert 1000 <= dropped((plain + other) * 500 + "t", tokenizer) < 2500


def test_one_line_end_costs_the_bits_that_name_its_place():
    assert dropped("tea " * 7 + "\n" + "tea " * 7) == pytest.approx(4)


def test_a_transformer_pays_for_its_tokens_alone(tmp_path):
    model, typed = transformer.load(make_tiny_llama(tmp_path / "llama")), "The  Cat\r\n猫 🐈"
    text = model.tokenizer.encode_document(typed)
    [scored] = score(model, NO_PROMPT, [text])
    assert max(scored["logprobs"]) < 0  # the first token is paid for too
    expected = -sum(scored["logprobs"]) / math.log(2) / 18
    assert scored["bits_per_byte"] == pytest.approx(expected)


def test_knowing_few_words_flatters_perplexity_and_not_bits_per_byte():
    def figures(corpus):
        model = train([corpus], order=1)
        text = model.tokenizer.encode_document(PROSE[-3000:])
        [scored] = score(model, NO_PROMPT, [text])
        return scored["perplexity"], scored["bits_per_byte"]

    tea, real = figures("Tea is hot."), figures(PROSE[:-3000])
    assert tea[0] < real[0] / 3
    assert tea[1] > real[1] * 3
