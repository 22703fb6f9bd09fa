"""Everything that /analyze says about a table, and the sizes past which it refuses."""

from typing import Annotated, TypedDict

import numpy as np

from nextword.errors import NextwordError
from nextword.models.table.analysis.chain import build_chain
from nextword.models.table.analysis.lengths import Lengths, exact_lengths
from nextword.models.table.analysis.sampled import Sampled, sample
from nextword.models.table.analysis.stopping import Stopping, stopping
from nextword.models.table.model import Table
from nextword.models.table.walks import greedy_path

MAX_WORDS = 6_000
MAX_ENTRIES = 250_000
MAX_ENTRY_STEPS = 250_000_000  # the exact lengths visit every entry once for each step
DEFAULT_RUNS, MAX_RUNS = 1_000, 10_000
WORDS_FOLLOWED = 500  # or max_tokens, if that is more
UNLISTED_TAIL = 1e-6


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
