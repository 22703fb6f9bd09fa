import math
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.cache import Cache
from nextword.loop.cdf import CDF, BlockCDF
from nextword.loop.distribution import ListedDistribution, Logits
from nextword.loop.output import Completion
from nextword.loop.sampling import Penalties, Sampler, SamplingParams, draws
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.ngram.training import train
from nextword.models.table.model import Table
from tests.helpers import distribution_after, draw, run_loop

ALMOST_ONE = math.nextafter(1, 0)
LETTERS = "abcdefghijklmnopqrstuvwxyz"


def row_of(*probabilities):
    return ListedDistribution(range(len(probabilities)), probabilities, ())


def shares(row, **filters):
    cdf = Sampler(SamplingParams(**filters)).reshape(row)
    kept = range(len(cdf.ends)) if cdf.kept is None else cdf.kept
    widths = np.diff(cdf.ends, prepend=0)
    return {LETTERS[at]: share for at, share in zip(kept, widths, strict=True) if share}


def drawn_after(model, word, u):
    return model.tokenizer.tokens[draw(distribution_after(model, word), u)[0]]


@pytest.mark.parametrize(("u", "token"), [(0, "cat"), (0.62, "dog"), (0.5, "dog"), (0.95, "rug")])
def test_the_first_running_sum_above_the_draw_wins(toy, u, token):
    assert drawn_after(toy, "the", u) == token


def test_a_sum_just_short_of_one_is_clamped_to_the_last_possible_token(toy):
    assert ALMOST_ONE >= 0.7 + 0.2 + 0.1
    assert drawn_after(toy, "sat", ALMOST_ONE) == "and"
    assert draw(row_of(0.7, 0.2, 0.1, 0, 0), ALMOST_ONE)[0] == 2


def test_a_token_of_probability_zero_is_never_drawn():
    assert draw(row_of(0, 0.5, 0, 0.5), 0)[0] == 1
    assert draw(row_of(0, 0.5, 0, 0.5), 0.5)[0] == 3


def test_ten_thousand_draws(toy):
    counts = Counter(drawn_after(toy, "the", u) for u in draws(1, 10_000))
    assert counts == {"cat": 4953, "dog": 3025, "mat": 983, "rug": 1039}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"temperature": 0}, {"b": 1}),
        ({"temperature": 1e-320}, {"b": 1}),
        ({"temperature": 0.5}, {"a": 1 / 36, "b": 25 / 36, "c": 9 / 36, "d": 1 / 36}),
        ({"top_k": 3}, {"a": 1 / 9, "b": 5 / 9, "c": 3 / 9}),
        ({"top_p": 0.8}, {"b": 5 / 8, "c": 3 / 8}),
        ({"top_p": 0.81}, {"a": 1 / 9, "b": 5 / 9, "c": 3 / 9}),
        ({"top_p": 0}, {"b": 1}),
        ({"min_p": 0.6}, {"b": 5 / 8, "c": 3 / 8}),
        ({"min_p": 0.61}, {"b": 1}),
        ({"min_p": 0.4, "temperature": 0.5}, {"b": 1}),
        ({"min_p": 0.5, "top_k": 3, "top_p": 0.6}, {"b": 1}),
        ({"top_k": 2, "top_p": 0.6}, {"b": 1}),
        ({"temperature": 0.5, "top_p": 0.6}, {"b": 1}),
    ],
)
def test_filters_keep_the_rows_order(filters, expected):
    found = shares(row_of(0.1, 0.5, 0.3, 0.1), **filters)
    assert list(found) == list(expected)
    assert found == pytest.approx(expected)


def test_greedy_takes_the_first_of_a_tie():
    assert shares(row_of(0.2, 0.4, 0.4), temperature=0) == {"b": 1}


@given(
    st.lists(st.integers(0, 9), min_size=1, max_size=26).filter(any),
    st.integers(0, 9),
    st.integers(0, 99),
)
def test_filters_agree_with_sorting_the_whole_row(counts, k, percent):
    ranked = sorted((at for at, n in enumerate(counts) if n), key=lambda at: -counts[at])[
        : k or None
    ]
    total, kept = sum(counts[at] for at in ranked), []
    while not kept or 100 * sum(counts[at] for at in kept) < percent * total:
        kept.append(ranked[len(kept)])
    row = row_of(*(n / sum(counts) for n in counts))
    assert list(shares(row, top_k=k, top_p=percent / 100)) == [LETTERS[at] for at in sorted(kept)]


def test_neutral_settings_change_no_text(toy):
    neutral = {"top_k": 99, "min_p": 1e-9, "logit_bias": {3: 0}}
    for seed in range(100):
        assert run_loop(toy, seed=seed, **neutral).text == run_loop(toy, seed=seed).text


def test_penalties_follow_their_formulas(toy):
    ids, row = toy.vocab.ids, distribution_after(toy, "the")
    params = SamplingParams(
        frequency_penalty=0.5,
        presence_penalty=0.25,
        repetition_penalty=2,
        logit_bias={ids["rug"]: 3},
    )
    penalties, logits = Penalties(params, {ids["dog"], ids["rug"], ids["on"]}), row.logits()
    penalties.accept(ids["cat"])
    penalties.accept(ids["cat"])
    penalties.process(row, logits)
    cat, dog, mat, rug = np.log([0.5, 0.3, 0.1, 0.1])
    assert logits == pytest.approx([2 * cat - 1.25, 2 * dog, mat, (rug + 3) / 2])


@given(st.lists(st.integers(0, 9), min_size=1, max_size=26).filter(any), st.integers(0, 2**32))
def test_a_tables_quick_draw_is_the_plain_one(counts, seed):
    row = row_of(*(n / sum(counts) for n in counts))
    plain = Sampler(SamplingParams()).reshape(row)
    for u in draws(seed, 20):
        assert draw(row, u) == row.entry(plain.position(u))


def test_logits_become_probabilities_by_softmax():
    dist = Logits(np.log(np.array([1, 3, 4], np.float32)) + 500, ())
    assert dist.probabilities() == pytest.approx([0.125, 0.375, 0.5], rel=1e-4)
    assert draw(dist, 0.2) == (1, pytest.approx(math.log(0.375), abs=1e-4))


def test_a_penalty_breaks_the_greedy_cycle(toy):
    run = run_loop(toy, temperature=0, presence_penalty=2)
    assert (run.text, run.finish_reason) == ("the cat sat on a dog ran", "stop")


def test_a_cache_stays_within_its_size():
    cache = Cache(megabytes=1)
    for key in range(100):
        assert cache.put(key, "value", 100_000) == cache[key]
        assert len(cache) <= 11


def test_a_run_with_penalties_holds_nothing_as_large_as_the_vocabulary():
    model = train([" ".join(f"w{n}" for n in range(50_000))], "whitespace", 1)
    distribution_after(model)
    tracemalloc.start()
    runs = [Completion(model, NO_PROMPT, SamplingParams(n, frequency_penalty=1)) for n in range(32)]
    chunks = [run.advance(2) for run in runs]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [len(chunk.ids) for chunk in chunks] == [2] * 32
    assert held < 8 * 50_000


@given(st.integers(0, 2**32), st.integers(4097, 9000), st.sampled_from([0.001, 0.5, 1]))
def test_a_draw_by_blocks_is_the_plain_one(seed, size, share_above_zero):
    rng = np.random.default_rng(seed)
    weights = rng.random(size) ** 9 * (rng.random(size) < share_above_zero)
    weights[rng.integers(size)] = 1
    by_blocks = CDF.of(weights)
    plain = CDF(weights.cumsum() / weights.cumsum()[-1])
    assert type(by_blocks) is BlockCDF
    for u in [0.0, *draws(seed, 30)]:
        assert by_blocks.position(u) == plain.position(u)
    assert weights[by_blocks.position(ALMOST_ONE)] > 0


def test_a_large_tables_rows_are_built_once():
    words = [f"w{n}" for n in range(500)]
    table = Table({word: dict.fromkeys(words, 1 / 500) for word in ["<s>", *words]})
    first, again = ([table.distribution([n]) for n in range(3, 503)] for _ in range(2))
    assert all(a is b for a, b in zip(first, again, strict=True))
