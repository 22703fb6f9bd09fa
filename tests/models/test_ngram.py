import math
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest

from nextword.errors import NextwordError
from nextword.loop.sampling import Sampler, SamplingParams, draws
from nextword.models.ngram import distribution
from nextword.models.ngram import model as ngram_model
from nextword.models.ngram.level import number_keys, pack
from nextword.models.ngram.training import SMOOTHINGS, discounts, train
from tests.corpora import SAM, made_up_text, train_table
from tests.helpers import draw, logprobs_of, run_loop

CORPUS = made_up_text(6000)
HELD_OUT = made_up_text(400, vocabulary=330, seed=1)
CONTEXTS = [[], ["w0"], ["w0", "w0"], ["w1", "w7", "w0"], ["w250", "w251"], ["yak"], ["yak", "w0"]]


@cache
def trained(order=3, smoothing="kneser-ney"):
    return train([CORPUS], "whitespace", order, smoothing, k=0.5)


def probability(model, *tokens):
    return math.exp(logprobs_of(model, list(tokens))[-1])


@pytest.mark.parametrize(
    "model", [train([SAM], "whitespace", 2, "none"), train_table([SAM], "whitespace")]
)
def test_jurafsky_and_martins_example(model):
    assert probability(model, "I") == pytest.approx(2 / 3)
    assert probability(model, "I", "am") == pytest.approx(2 / 3)
    assert probability(model, "am", "Sam") == pytest.approx(1 / 2)
    assert math.exp(logprobs_of(model, ["I", "am", "Sam", "</s>"]).sum()) == pytest.approx(1 / 9)


def textbook_kneser_ney(text, order):
    """The formulas with dicts and loops, sharing nothing with the arrays that they check."""
    counts = Counter()
    for line in text.splitlines():
        words = ("<s>", *line.split(), "</s>")
        for n in range(1, order + 1):
            counts.update(words[at : at + n] for at in range(len(words) - n + 1))
    del counts["<s>",]
    before = Counter(gram[1:] for gram in counts if len(gram) > 1)
    adjusted = {g: c if len(g) == order or g[0] == "<s>" else before[g] for g, c in counts.items()}
    rows = defaultdict(dict)
    for gram, count in adjusted.items():
        rows[gram[:-1]][gram[-1]] = count
    having = Counter((len(gram), count) for gram, count in adjusted.items())

    def discount(n, count):
        y = having[n, 1] / (having[n, 1] + 2 * having[n, 2])
        each = [k - (k + 1) * y * having[n, k + 1] / having[n, k] for k in (1, 2, 3)]
        return [0, *(each if min(each) > 0 else [0.5, 1, 1.5])][min(count, 3)]

    def p(context, word):
        shorter = p(context[1:], word) if context else 1 / (len(rows[()]) + 1)
        row, n = rows.get(context), len(context) + 1
        if not row:
            return shorter
        kept = row.get(word, 0) - discount(n, row.get(word, 0))
        return (kept + sum(discount(n, c) for c in row.values()) * shorter) / sum(row.values())

    return p


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_kneser_ney_is_the_textbooks(order):
    p = textbook_kneser_ney(CORPUS, order)
    for line in [*HELD_OUT.splitlines()[:10], *CORPUS.splitlines()[:10]]:
        words = ("<s>", *line.split(), "</s>")
        expected = [p(words[max(0, at - order + 1) : at], words[at]) for at in range(1, len(words))]
        assert np.exp(logprobs_of(trained(order), list(words[1:]))) == pytest.approx(
            expected, rel=1e-5
        )


def test_add_k_is_its_formula():
    model = train([SAM], "whitespace", 3, "add-k", k=0.5)
    size = 12  # ten words, </s> and <unk>
    assert probability(model, "I") == pytest.approx(2.5 / (3 + size / 2))
    assert probability(model, "I", "am", "Sam") == pytest.approx(1.5 / (2 + size / 2))
    assert probability(model, "I", "am", "ham") == pytest.approx(0.5 / (2 + size / 2))
    assert probability(model, "ham", "I", "am") == pytest.approx(1 / size)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("smoothing", ["kneser-ney", "add-k"])
def test_any_context_sums_to_one(order, smoothing):
    model = trained(order, smoothing)
    words = [word for word in model.vocab.tokens if word != "<s>"]
    for context in CONTEXTS:
        width = len(context) + 2
        logprobs = logprobs_of(
            model, [token for word in words for token in ("<s>", *context, word)]
        )
        assert np.exp(logprobs[width - 1 :: width]).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_the_quick_draw_is_the_plain_one(order, smoothing):
    model = trained(order, smoothing)
    contexts = [model.context(model.tokenizer.from_tokens(each)) for each in CONTEXTS]
    for dist in filter(None, map(model._look_up, contexts)):
        drawn, plain = [0.0, *draws(order, 300)], Sampler(SamplingParams()).reshape(dist)
        expected = [dist.entry(plain.position(u)) for u in drawn]
        assert draw(dist, 0.0)[0] == expected[0][0]
        assert [draw(dist, u) for u in drawn[1:]] == expected[1:]
        assert model.vocab.tokens[draw(dist, math.nextafter(1, 0))[0]] not in ("<s>", "<unk>")


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("filters", [{}, {"temperature": 0.7, "top_p": 0.9}, {"temperature": 5}])
def test_generating_and_scoring_agree_exactly(smoothing, filters):
    run = run_loop(trained(4, smoothing), max_tokens=500, ignore_eos=True, **filters)
    assert logprobs_of(trained(4, smoothing), run.tokens).tolist() == run.logprobs
    assert not {"<s>", "<unk>"} & set(run.tokens)


@pytest.mark.parametrize("temperature", [1, 0.7])
def test_samples_follow_the_distribution(temperature):
    model, runs = trained(), 4000
    options = {"max_tokens": 1, "temperature": temperature}
    seen = Counter(run_loop(model, "w0", seed=s, **options).tokens[0] for s in range(runs))
    words = model.vocab.tokens[2:]
    weights = np.array([probability(model, "w0", word) for word in words]) ** (1 / temperature)
    expected, observed = runs * weights / weights.sum(), np.array([seen[word] for word in words])
    bins = np.where(expected >= 5, np.arange(len(words)) + 1, 0)  # the rare words share a bin
    expected, observed = np.bincount(bins, expected), np.bincount(bins, observed)
    used = expected > 0
    chi_squared, freedom = ((observed - expected)[used] ** 2 / expected[used]).sum(), used.sum() - 1
    assert chi_squared < freedom + 4 * math.sqrt(2 * freedom)


def test_cdfs_are_the_same_in_any_blocks(monkeypatch):
    expected = run_loop(trained(5), max_tokens=2000, ignore_eos=True).tokens
    monkeypatch.setattr(distribution, "BLOCK", 7)
    in_blocks = train([CORPUS], "whitespace", 5)
    assert run_loop(in_blocks, max_tokens=2000, ignore_eos=True).tokens == expected


def test_numbering_keys_too_wide_to_tag_with_their_position():
    for wide in (2**5, 2**30):
        keys = pack(*np.random.default_rng(0).integers(wide - 4, wide, (2, 500)))
        expected = np.unique(keys, return_inverse=True, return_counts=True)
        assert all(map(np.array_equal, number_keys(keys), expected))


def test_scoring_is_the_same_in_any_blocks(monkeypatch):
    tokens = trained().tokenizer.splitter.split(HELD_OUT * 3)
    whole = logprobs_of(trained(5), tokens)
    monkeypatch.setattr(ngram_model, "SCORING_BLOCK", 17)
    assert np.array_equal(logprobs_of(trained(5), tokens), whole)


def test_three_words_train_and_none_do_not():
    assert discounts(np.array([1, 1, 1])) == (0.5, 1, 1.5)
    for order in range(1, 6):
        assert (
            run_loop(train(["one two three"], order=order), max_tokens=999).finish_reason == "stop"
        )
    with pytest.raises(NextwordError, match="no words"):
        train([" \n<s> </s>\n"])


def test_an_unsmoothed_context_without_a_row_is_named():
    model = train([SAM], "whitespace", 3, "none")
    with pytest.raises(NextwordError, match="'yak'"):
        run_loop(model, "I yak")
    with pytest.raises(NextwordError, match="'am ham'"):
        run_loop(model, "am ham")


@pytest.mark.parametrize(
    ("tokenizer", "text"),
    [("words", "Well, I don't."), ("whitespace", "well , no ."), ("characters", "abc")],
)
def test_a_trained_table_writes_as_its_text_did(tokenizer, text):
    assert run_loop(train_table([text], tokenizer)).text == text
