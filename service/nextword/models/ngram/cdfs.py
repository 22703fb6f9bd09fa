"""Every context's CDF, laid out once with array arithmetic so that a draw needs none.

Seen as a ruler, it holds the whole vocabulary in token-id order, with `<unk>` and `<s>` masked.
Only a context's listed successors differ from the shorter context's ruler, scaled by the backoff
weight. So we keep running totals at those alone.

    this ruler    |.....gap.....| cat |...gap...| dog |.....gap.....|
    the shorter   | a | and | bee |cat| cow | cup |dog| egg | ...   |
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from nextword.loop.distribution import Floats, Ints
from nextword.models.ngram.level import Level, shorter_contexts, suffixes
from nextword.models.vocabulary import START_ID

BLOCK = 2**15


@dataclass(slots=True)
class LevelCDFs:
    """One order's arrays, as memoryviews: they hand out one Python number far faster."""

    starts: Any
    keys: Any
    logprobs: Any
    ids: Any  # each n-gram's last token
    ends: Any  # where each n-gram's stretch of its context's ruler ends
    totals: Any  # the length of each context's ruler


def lay_out(levels: list[Level]) -> Iterator[LevelCDFs]:
    ids = np.arange(len(levels[0].keys), dtype=np.int32)
    ends = _shares(levels[0].logprobs, ids).cumsum()
    totals = ends[-1:]
    yield _viewed(levels[0], ids, ends, totals)

    for order, (below, level) in enumerate(pairwise(levels), 2):
        shorter_ids, shorter_ends = ids, ends
        ids, ends = np.empty(len(level.keys), np.int32), np.empty(len(level.keys))
        totals = totals[shorter_contexts(below, order)]
        for first, past in _blocks_of_contexts(level):
            starts = level.starts[first : past + 1]
            listed = slice(starts[0], starts[-1])
            suffix = suffixes(level.keys[listed])
            weights = np.exp(below.backoffs[first:past], dtype=np.float64)
            weight = weights.repeat(np.diff(starts))
            ids[listed] = shorter_ids[suffix]
            # The surplus is how far the listed successors put a ruler ahead of the scaled shorter.
            surplus = _shares(level.logprobs[listed], ids[listed])
            surplus -= weight * _shares(below.logprobs[suffix], ids[listed])
            running_surplus, whole_surplus = _running_sums(surplus, starts - starts[0])
            ends[listed] = running_surplus + weight * shorter_ends[suffix]
            totals[first:past] = whole_surplus + weights * totals[first:past]
        yield _viewed(level, ids, ends, totals)


def _blocks_of_contexts(level: Level) -> Iterator[tuple[int, int]]:
    """Runs of contexts with about BLOCK successors in all, which keeps the working arrays small."""
    cuts = level.starts.searchsorted(range(BLOCK, len(level.keys), BLOCK)).tolist()
    return pairwise(sorted({0, *cuts, len(level.starts) - 1}))


def _shares(logprobs: np.ndarray, ids: np.ndarray) -> Floats:
    shares: Floats = np.exp(logprobs, dtype=np.float64)
    shares[ids <= START_ID] = 0.0
    return shares


def _running_sums(values: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """Running sums that begin again at each start, made in place, and each stretch's whole sum."""
    counts = np.diff(starts)
    filled = counts > 0
    firsts = starts[:-1][filled]
    sums, opening = np.zeros(len(counts)), values[firsts]
    sums[filled] = filled_sums = np.add.reduceat(values, firsts)
    # Taking each sum back out keeps one long cumsum near zero, where floats are fine enough.
    values[firsts[1:]] -= filled_sums[:-1]
    values.cumsum(out=values)
    values -= (values[firsts] - opening).repeat(counts[filled])
    return values, sums


def _viewed(level: Level, ids: np.ndarray, ends: Floats, totals: Floats) -> LevelCDFs:
    listed = level.starts.data, level.keys.data, level.logprobs.data
    return LevelCDFs(*listed, ids.data, ends.data, totals.data)
