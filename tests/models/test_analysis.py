"""The exact figures, against closed forms, exact fractions and NumPy's general solver."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.errors import NextwordError
from nextword.loop.distribution import ListedDistribution
from nextword.models.table.analysis import analyze
from nextword.models.table.markov import Elimination, build_chain
from nextword.models.table.model import Table
from nextword.models.table.walks import as_drawn, table_warnings
from tests.helpers import draw

START, END, TRAP = "<s>", "</s>", "trap"


def close(value, rel=1e-9):
    return pytest.approx(value, rel=rel, abs=0)


def analyzed(rows, max_tokens=20, runs=0):
    return analyze(Table(rows), max_tokens, runs)


def table_of(size, successors, leaks=None):
    """Words 0 to size - 1. `successors` gives weights, and `leaks` gives chances of leaving."""
    rows = {START: {"0": 1}, TRAP: {TRAP: 1}}
    for word in range(size):
        row = dict(leaks(word)) if leaks else {}
        pairs = list(successors(word))
        scale = (1 - sum(row.values())) / sum(weight for _, weight in pairs)
        for token, weight in pairs:
            row[str(token)] = row.get(str(token), 0) + weight * scale
        rows[str(word)] = row
    return rows


def shapes(size):
    rng, half = random.Random(0), size // 2

    def anywhere(count, among=range(size), weight=1):
        return [(word, weight * (0.1 + rng.random())) for word in rng.sample(among, count)]

    return {
        "cycle": lambda i: [((i + 1) % size, 1)],
        "loops": lambda i: [(i, 5), ((i + 1) % size, 1)],
        "sparse": lambda i: [((i + 1) % size, 1), *anywhere(1)],
        "random": lambda i: anywhere(20),
        "band": lambda i: [((i + step) % size, 1) for step in range(-10, 11)],
        "hub": lambda i: [*anywhere(2), (0, 1)] if i else anywhere(size),
        "alternating": lambda i: anywhere(20, range(1 - i % 2, size, 2)),
        "halves": lambda i: (
            anywhere(20, range(half) if i < half else range(half, size)) + anywhere(1, weight=1e-3)
        ),
    }


@st.composite
def small_tables(draw):
    words = list("abcde")[: draw(st.integers(1, 5))]
    weights = st.dictionaries(
        st.sampled_from([*words, END]), st.sampled_from([1, 2, 7, 10**6]), min_size=1, max_size=3
    )
    rows = {word: draw(weights) for word in [START, *words]}
    return {
        word: {token: Fraction(weight, sum(row.values())) for token, weight in row.items()}
        for word, row in rows.items()
    }


def floats(rows):
    return {word: {token: float(p) for token, p in row.items()} for word, row in rows.items()}


def exact_totals(rows, pay):
    """Gauss-Jordan in fractions. The minute discount makes a trap worth 0 and not 0/0."""
    words, kept = list(rows), 1 - Fraction(1, 10**80)
    system = [[(a == b) - kept * rows[a].get(b, 0) for b in words] + [pay[a]] for a in words]
    for i in range(len(words)):
        pivot = [value / system[i][i] for value in system[i]]
        system = [[v - row[i] * p for v, p in zip(row, pivot, strict=True)] for row in system]
        system[i] = pivot
    return {word: row[-1] for word, row in zip(words, system, strict=True)}


@given(small_tables())
def test_stopping_matches_exact_fractions(rows):
    will_stop = exact_totals(rows, {word: row.get(END, 0) for word, row in rows.items()})
    found = analyzed(floats(rows))
    assert found["stop_probability"] == close(float(will_stop[START]))
    if will_stop[START] == 0:
        assert (found["stops"], found["expected_length_if_stops"]) == ("never", None)
        return
    length = float(exact_totals(rows, will_stop)[START] / will_stop[START] - 1)
    always = 1 - will_stop[START] < 1e-40
    assert found["stops"] == ("always" if always else "sometimes")
    assert found["expected_length_if_stops"] == pytest.approx(length, rel=1e-9, abs=1e-30)
    assert found["expected_length"] == (found["expected_length_if_stops"] if always else None)


@given(small_tables(), st.integers(0, 5))
def test_lengths_match_a_list_of_every_text(rows, max_tokens):
    found = analyzed(floats(rows), max_tokens)
    going = [(START, 1)]
    for length in range(max_tokens):
        steps = [(token, p * q) for word, p in going for token, q in rows[word].items()]
        stopped = sum(p for token, p in steps if token == END)
        assert found["length_distribution"][length] == close(float(stopped))
        going = [(token, p) for token, p in steps if token != END]
    assert found["cap_probability"] == close(float(sum(p for _, p in going)))
    assert sum(found["length_distribution"]) + found["longer_probability"] == close(1)


@pytest.mark.parametrize("shape", shapes(2))
@pytest.mark.parametrize("size", [200, 900])
def test_the_solver_matches_numpy(shape, size):
    rng = random.Random(1)
    rows = table_of(
        size,
        shapes(size)[shape],
        lambda i: {END: rng.random() / 50, TRAP: rng.random() / 50} if i % 7 == 0 else {},
    )
    moves, stops, _ = build_chain(rows)
    matrix = np.eye(moves.size)
    matrix[moves.sources, moves.targets] -= moves.chances
    expected = np.linalg.solve(matrix, stops)
    np.testing.assert_allclose(Elimination(moves).solve(stops), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("shape", "size"),
    [("cycle", 5000), ("band", 5000), ("sparse", 2000), ("random", 2000), ("hub", 2000)],
)
def test_large_tables_with_tiny_ways_out_keep_their_digits(shape, size):
    rows = table_of(size, shapes(size)[shape], lambda i: {END: 1e-12, TRAP: 3e-12})
    found = analyzed(rows)
    assert found["stop_probability"] == close(0.25)
    assert found["expected_length_if_stops"] == close(1 / 4e-12)


def test_a_long_chain_is_longer_than_the_runs_are_followed():
    found = analyzed(table_of(5000, lambda i: [(i + 1 if i < 4999 else END, 1)]), runs=3)
    assert (found["expected_length"], found["longer_probability"]) == (5000, 1)
    assert found["greedy"] == {"stops": True, "cycle": [], "words": list(map(str, range(5000)))}
    assert (found["sampled"]["unfinished"], found["sampled"]["max"]) == (3, None)


@pytest.mark.parametrize(("words", "unfinished"), [(500, 0), (501, 1)])
def test_runs_and_exact_lengths_end_at_the_same_bound(words, unfinished):
    found = analyzed(table_of(words, lambda i: [(i + 1 if i < words - 1 else END, 1)]), runs=1)
    assert found["sampled"]["unfinished"] == found["longer_probability"] == unfinished


def heads_in_a_row(count, ending):
    return table_of(count, lambda i: [(0, 1), *([(i + 1, 1)] if i < count - 1 else ending)])


def test_a_huge_expected_length_is_exact_until_no_float_holds_it():
    assert analyzed(heads_in_a_row(900, [(END, 1)]))["expected_length"] == close(2.0**901 - 2)
    found = analyzed(heads_in_a_row(2000, [(END, 1)]))
    assert (found["stops"], found["stop_probability"]) == ("always", 1)
    assert found["expected_length"] is None


def test_a_chance_that_floats_cannot_work_out_is_refused():
    with pytest.raises(NextwordError, match="last too long"):
        analyzed(heads_in_a_row(3000, [(END, 0.5), (TRAP, 0.5)]))


@pytest.mark.parametrize(
    ("row", "length"),
    [
        ({"x": 0.999999999, END: 1e-9}, 1e9),
        ({END: 1e-9, "x": 1}, 1e9),
        ({END: 1e-200, "x": 1}, 1e200),
        ({"x": 0.999999, END: 1e-9}, 1e6),
        ({"x": 0.999999, END: 1e-9, "ghost": 0}, 1e6),
        ({"x": 0.999999, END: 2e-6}, 1e6),
        ({"x": 1, END: 1e-9}, None),
        ({"x": 0.999999, END: 0}, None),
    ],
)
def test_a_row_that_is_slightly_off_counts_as_the_sampler_draws_it(row, length):
    rows = {START: {"x": 1}, "x": row}
    assert analyzed(rows)["expected_length"] == (length and close(length))
    warned = "never_stops" in [warning["code"] for warning in table_warnings(rows)]
    assert warned == (length is None)


@given(st.lists(st.sampled_from([0, 1e-7, 1, 3]), max_size=6), st.floats(-1e-6, 1e-6))
def test_each_share_is_the_stretch_that_the_sampler_gives_the_token(weights, error):
    weights = [1, *weights]
    row = {str(i): weight / sum(weights) * (1 + error) for i, weight in enumerate(weights)}
    sampler, start = ListedDistribution(list(row), list(row.values()), ()), 0
    for token, share in as_drawn({"x": row})["x"].items():
        if share > 1e-12:
            assert draw(sampler, start + share * 0.001)[0] == token
            assert draw(sampler, start + share * 0.999)[0] == token
        start += share
    assert start == close(1, rel=1e-14)


def test_too_many_entries_or_steps_are_refused():
    with pytest.raises(NextwordError, match="250,000 entries"):
        analyzed(table_of(501, lambda i: [(word, 1) for word in range(500)]))
    with pytest.raises(NextwordError, match="Lower max_tokens"):
        analyzed(table_of(100, lambda i: [(word, 1) for word in range(100)]), max_tokens=30_000)
