import math
from unittest.mock import ANY

import pytest

from nextword.engine.request import NO_CAP
from nextword.loop.scoring import pool, score
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.ngram.training import train
from nextword.models.table.model import Table


def scored(model, text, prompt="", eos=True):
    prompt = model.tokenizer.encode(prompt, NO_CAP)
    return score(model, prompt, [model.tokenizer.encode_after(prompt, eos)(text, NO_CAP)])[0]


def test_the_lessons_scores(toy):
    assert scored(toy, "the cat")["probability"] == pytest.approx(0.03)
    assert scored(toy, "the cat")["logprob"] == pytest.approx(-3.5066, abs=5e-5)
    assert scored(toy, "a dog")["probability"] == pytest.approx(0.016)


def test_a_prompt_is_context_and_is_not_scored(toy):
    for text in ("cat", " cat", "cat\n"):
        assert scored(toy, text, "the", eos=False)["probability"] == pytest.approx(0.5)


@pytest.mark.parametrize(("p", "probability"), [(0.9, 4.64e-51), (0.5, 0.0)])
def test_logs_survive_where_the_product_underflows(p, probability):
    row = {"x": p, "</s>": 1 - p}
    result = scored(Table({"<s>": row, "x": row}), "x " * 1100, eos=False)
    assert result["probability"] == pytest.approx(probability, rel=1e-3, abs=0)
    assert result["logprob"] == pytest.approx(1100 * math.log(p))
    assert result["perplexity"] == pytest.approx(1 / p)


@pytest.mark.parametrize(
    ("text", "step", "advice"),
    [("The cat", 0, "try 'the'"), ("the", 1, "eos"), ("the sat", 1, "never follows 'the' with")],
)
def test_an_impossible_step_is_explained(toy, text, step, advice):
    result = scored(toy, text)
    assert (result["logprob"], result["impossible"]["step"]) == (-math.inf, step)
    assert advice in result["impossible"]["message"]


@pytest.mark.parametrize(
    "text", ["<s> the cat </s>", "<s> <s> the cat </s> </s>\n", "the cat\r\n\r\n"]
)
def test_markers_are_never_counted_twice(toy, text):
    per_byte = {"bits_per_byte": ANY}  # the typed markers are bytes too
    assert scored(toy, text) == scored(toy, "the cat") | per_byte


def test_perplexity_pools_tokens_and_counts_ends_but_not_starts(toy):
    texts, totals = (
        [toy.tokenizer.encode_document(each) for each in ("the cat", "the cat slept")],
        [],
    )
    each = score(toy, NO_PROMPT, texts, totals=totals)
    expected = (0.03 * 0.054) ** (-1 / 7)
    assert pool(totals)["perplexity"] == pytest.approx(expected)
    assert scored(toy, "the cat\nthe cat slept")["perplexity"] == pytest.approx(expected)
    assert (
        score(toy, NO_PROMPT, [toy.tokenizer.from_tokens(["<s>", "the", "cat", "</s>"])])[0][
            "perplexity"
        ]
        == each[0]["perplexity"]
    )
    assert each[0]["bits_per_token"] == pytest.approx(math.log2(each[0]["perplexity"]))


def test_an_unknown_word_is_finite_listed_and_can_be_left_out():
    result = scored(train(["The cat sat. The dog sat."]), "The yak sat.")
    known = [
        p for token, p in zip(result["tokens"], result["logprobs"], strict=True) if token != "yak"
    ]
    assert (result["unknown"], result["unknown_count"]) == (["yak"], 1)
    assert result["perplexity_without_unknown"] == pytest.approx(math.exp(-sum(known) / 4))
    assert result["perplexity_without_unknown"] < result["perplexity"] < math.inf


def test_a_sentence_end_between_prompt_and_text_is_scored():
    model = train(["The cat sat. The dog sat."])
    whole, head = scored(model, "The cat sat. The dog"), scored(model, "The cat sat.", eos=False)
    assert (
        head["logprobs"] + scored(model, "The dog", "The cat sat.")["logprobs"] == whole["logprobs"]
    )


def test_nothing_to_score_has_no_perplexity(toy):
    result = scored(toy, "", eos=False)
    assert (result["probability"], result["perplexity"]) == (1, None)


def test_a_prompt_is_read_as_generating_reads_it(bundled):
    model = bundled("assistant")
    assert scored(model, "still", "i can", eos=False)["logprob"] == pytest.approx(-2.53, abs=0.005)


def test_a_long_prompt_ends_its_sentence_as_the_whole_text_does(bundled):
    model, prompt = bundled("assistant"), "It is " + "a long way to go and " * 4 + "I ask why?"
    whole, alone = (
        scored(model, prompt + " she asked", eos=False),
        scored(model, " she asked", prompt, False),
    )
    assert (alone["tokens"], alone["logprobs"]) == (["she", "asked"], whole["logprobs"][-2:])
