"""Our numbers against other people's programs."""

import math

import kenlm
import numpy as np
import pytest
from nltk.lm import MLE
from nltk.lm.preprocessing import padded_everygram_pipeline

from nextword.models.formats import save_model
from nextword.models.ngram.training import train
from tests.corpora import made_up_text
from tests.helpers import logprobs_of

CORPUS = made_up_text(30_000, vocabulary=2000)
LINES = [*made_up_text(3000, vocabulary=2200, seed=1).splitlines(), *CORPUS.splitlines()[:100]]


def kenlm_scores(path, lines):
    model = kenlm.Model(str(path))
    return [score for line in lines for score in model.full_scores(line)]


@pytest.mark.parametrize("order", [2, 3, 4, 5])
@pytest.mark.parametrize("smoothing", ["kneser-ney", "add-k"])
def test_kenlm_scores_our_arpa_as_we_score_the_model(tmp_path, order, smoothing):
    model = train([CORPUS], "whitespace", order, smoothing)
    save_model(model, tmp_path / "m.arpa")
    theirs = kenlm_scores(tmp_path / "m.arpa", LINES)
    tokens = model.tokenizer.splitter.split("\n".join(LINES) + "\n")
    assert logprobs_of(model, tokens) / math.log(10) == pytest.approx(
        [s[0] for s in theirs], abs=1e-5
    )
    unknown = [token not in model.vocab.ids for token in tokens]
    assert unknown == [s[2] for s in theirs]
    assert any(unknown)


def test_kenlm_reads_a_table(tmp_path, toy):
    save_model(toy, tmp_path / "toy.arpa")
    total = sum(score for score, _, _ in kenlm_scores(tmp_path / "toy.arpa", ["the cat"]))
    assert 10**total == pytest.approx(0.03)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_unsmoothed_probabilities_are_nltks(order):
    theirs = MLE(order)
    theirs.fit(*padded_everygram_pipeline(order, [line.split() for line in CORPUS.splitlines()]))
    ours = train([CORPUS], "whitespace", order, "none")
    for line in LINES:
        padded = ["<s>"] * (order - 1) + [*line.split(), "</s>"]
        steps = range(order - 1, len(padded))
        expected = [theirs.score(padded[at], padded[at - order + 1 : at]) for at in steps]
        assert np.exp(logprobs_of(ours, padded[order - 1 :])) == pytest.approx(expected, rel=1e-5)
