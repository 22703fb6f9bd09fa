"""The lab's figures, worked out again by plain arithmetic, with no server."""

import math
import re

import numpy as np
import pytest

from tests.docs import lab_solution as solution
from tests.helpers import ROOT, TOY

PAGE = (ROOT / "docs/lab.md").read_text("utf-8")


def sentences(name):
    text = re.search(rf'>>> {name} = "+(.*?)"', PAGE, re.DOTALL)[1].replace("\n...", "")
    return [[*each.split(), "."] for each in text.split(".")[:-1]]


def perplexity(predict, name):
    steps = [
        (each[:at], word) for each in sentences(name) for at, word in enumerate([*each, "</s>"])
    ]
    return solution.perplexity(
        [math.log(predict(["<s>", *before])[word]) for before, word in steps]
    )


def test_the_lengths_of_the_toys_texts():
    moves = np.array([[TOY[word].get(other, 0) for other in TOY] for word in TOY])
    expected = np.linalg.inv(np.eye(len(TOY)) - moves)[0].sum() - 1
    lengths = [len(solution.generate(TOY, seed, 500)) - 1 for seed in range(1000)]
    assert f"({expected:.4f}, {np.mean(lengths)})" in PAGE
    capped = np.linalg.matrix_power(moves, 10)[0].sum()
    assert f"({capped:.4f}, {sum(each >= 10 for each in lengths)})" in PAGE
    assert np.median(lengths) < expected


@pytest.mark.parametrize("k", [0.0001, 0.001, 0.01, 0.1, 1, 10])
def test_the_perplexities_under_add_k(k):
    predict = solution.add_k(sentences("story"), k)
    story, held_out = (perplexity(predict, name) for name in ("story", "held_out"))
    assert f"k={k:<6}  story {story:5.2f}  held out {held_out:5.2f}" in PAGE


def test_the_test_text_has_only_the_storys_words():
    assert f"0.01}} {perplexity(solution.add_k(sentences('story'), 0.01), 'test'):.2f}" in PAGE


def test_two_standard_errors_cover_about_19_in_20():
    shares = np.random.default_rng(0).binomial(200, [0.5, 0.3, 0.1], (10_000, 3)) / 200
    covered = abs(shares - [0.5, 0.3, 0.1]) <= 2 * np.sqrt(shares * (1 - shares) / 200)
    assert covered.mean() == pytest.approx(19 / 20, abs=0.015)


def test_the_animals_text():
    text = (ROOT / "tables/animals.txt").read_text()
    assert ("cat slept" in text, "dog slept" in text) == (True, False)
    assert (len(text.splitlines()), len({*text.split(), "<s>", "</s>"})) == (300, 35)
