"""What /analyze says about a table: exact figures, beside those of seeded runs."""

from statistics import fmean, median
from typing import Annotated, TypedDict

import numpy as np

from nextword.background import check_cancelled
from nextword.errors import NextwordError
from nextword.loop.generate import generate
from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.table.markov import Lengths, Stopping, build_chain, exact_lengths, stopping
from nextword.models.table.model import Table
from nextword.models.table.walks import greedy_path

MAX_WORDS = 6_000
MAX_ENTRIES = 250_000
MAX_ENTRY_STEPS = 250_000_000  # the exact lengths visit every entry once for each step
DEFAULT_RUNS, MAX_RUNS = 1_000, 10_000
WORDS_FOLLOWED = 500  # or max_tokens, if that is more
UNLISTED_TAIL = 1e-6
MAX_STEPS = 2_000_000  # over all runs


class Sampled(TypedDict):
    runs: int
    median: Annotated[float | None, "Of the finished runs, like `mean` and `max`."]
    mean: float | None
    max: int | None
    capped: Annotated[int, "Runs that `max_tokens` would cut short."]
    unfinished: Annotated[int, "Runs longer than both 500 words and `max_tokens`."]
    histogram: Annotated[list[int], "Entry n counts the finished runs of n words."]


class Greedy(TypedDict):
    stops: bool
    cycle: Annotated[list[str], "The words that it repeats for ever; empty if it stops."]
    words: Annotated[list[str], "Each word that it writes, once, in order."]


class Analysis(Stopping):
    greedy: Greedy
    cap_probability: Annotated[float, "The chance that /generate finishes with `length`."]
    length_distribution: Annotated[list[float], "Entry n is the chance of exactly n words."]
    longer_probability: Annotated[float, "The rest, with the runs that never stop."]
    sampled: Sampled


def analyze(table: Table, max_tokens: int, runs: int) -> Analysis:
    _check_size(table, max_tokens)
    longest = max(max_tokens, WORDS_FOLLOWED)
    sampled = sample(table, runs, max_tokens, longest)
    chain = build_chain(table.rows)
    lengths = exact_lengths(chain, longest)
    listed = max(_worth_listing(lengths), max_tokens + 1, len(sampled["histogram"]))
    path = greedy_path(table.rows)
    return {
        "greedy": {"stops": not path.cycle, "cycle": path.cycle, "words": path.words},
        **stopping(chain),
        "cap_probability": float(lengths.at_least[max_tokens]),
        "length_distribution": lengths.exactly[:listed].tolist(),
        "longer_probability": float(lengths.at_least[listed]),
        "sampled": sampled,
    }


def _worth_listing(lengths: Lengths) -> int:
    """How many lengths it takes to leave out next to nothing."""
    this_or_later = lengths.exactly[::-1].cumsum()
    return int(np.count_nonzero(this_or_later > UNLISTED_TAIL))


def _check_size(table: Table, max_tokens: int) -> None:
    words, entries = len(table.rows) - 1, sum(map(len, table.rows.values()))
    if words > MAX_WORDS or entries > MAX_ENTRIES:
        message = (
            f"The table has {words:,} words and {entries:,} entries. Analysis takes up to "
            f"{MAX_WORDS:,} words and {MAX_ENTRIES:,} entries. Use a smaller table."
        )
        raise NextwordError(message, code="limit_exceeded", param="table")
    if max_tokens * entries > MAX_ENTRY_STEPS:
        message = (
            f"A table of {entries:,} entries can be followed exactly for "
            f"{MAX_ENTRY_STEPS // entries:,} steps. Lower max_tokens."
        )
        raise NextwordError(message, code="limit_exceeded", param="max_tokens")


def sample(model: Model, runs: int, max_tokens: int, longest: int) -> Sampled:
    """Follow seeds 0 to `runs` - 1 past the cap, to their end or to `longest` words."""
    lengths = _finished_lengths(model, runs, longest)
    return {
        "runs": runs,
        "median": median(lengths) if lengths else None,
        "mean": fmean(lengths) if lengths else None,
        "max": max(lengths, default=None),
        # `</s>` takes a step too, so a run of exactly `max_tokens` words is cut short.
        "capped": runs - sum(length < max_tokens for length in lengths),
        "unfinished": runs - len(lengths),
        "histogram": np.bincount(np.array(lengths, np.int64)).tolist(),
    }


def _finished_lengths(model: Model, runs: int, longest: int) -> list[int]:
    lengths, steps = [], 0
    for seed in range(runs):
        check_cancelled()
        run = generate(model, NO_PROMPT, SamplingParams(seed, longest + 1))
        tokens = [token for _, _, token, _ in run]
        if tokens[-1] in model.stop_ids:
            lengths.append(len(tokens) - 1)
        steps += len(tokens)
        if steps > MAX_STEPS:
            message = (
                f"This table's runs are long: {runs:,} of them take over {MAX_STEPS:,} steps. "
                f"Lower runs to {seed:,} or fewer."
            )
            raise NextwordError(message, code="limit_exceeded", param="runs")
    return lengths
