"""An n-gram model's distribution, which can be sampled without being written out.

Its ruler holds the whole vocabulary in token-id order, with `<unk>` and `<s>` masked. It is the
shorter context's ruler, scaled by the backoff weight, except at the listed successors. So running
totals are kept at those alone, and a draw that falls in a gap goes on along the shorter ruler.

    this ruler    |.....gap.....| cat |...gap...| dog |.....gap.....|
    the shorter   | a | and | bee |cat| cow | cup |dog| egg | ...   |
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from nextword.loop.cdf import Ruler
from nextword.loop.distribution import Floats, Ints, ReusedDistribution
from nextword.loop.sampling import Sampler
from nextword.models.ngram.level import SUFFIX_MASK, Level, shorter_contexts, suffixes
from nextword.models.vocabulary import START_ID, UNKNOWN_ID

BLOCK = 2**15
# A context that has been drawn from this often, and has this few successors, is copied to lists.
MIN_DRAWS, MAX_SUCCESSORS = 16, 16


@dataclass(slots=True)
class LevelCDFs:
    """One order's arrays, as memoryviews: they hand out one Python number far faster."""

    starts: Any
    keys: Any
    logprobs: Any
    ids: Any  # each n-gram's last token
    ends: Any  # where each n-gram's stretch of its context's ruler ends
    totals: Any  # the length of each context's ruler


class BackoffDistribution(ReusedDistribution):
    def __init__(
        self,
        context: tuple[int, ...],
        cdfs: LevelCDFs,
        place: int,
        backoff: float,
        shorter: "BackoffDistribution | None",
    ) -> None:
        self.context = context
        self.total: float = cdfs.totals[place]
        self._cdfs = cdfs
        self._first: int = cdfs.starts[place]  # its listed successors are from here
        self._past: int = cdfs.starts[place + 1]  # up to here
        self._backoff = backoff
        self._shorter = shorter
        self._draws = 0
        self._marks: list[float] | None = None
        self._entries: dict[int, tuple[int, float]] = {}

    def entry(self, position: int) -> tuple[int, float]:
        if entry := self._entries.get(position):
            return entry
        place = self.find(position)
        if place is not None:
            return position, self._cdfs.logprobs[place]
        assert self._shorter, "the empty context lists every token"
        return position, self._backoff + self._shorter.entry(position)[1]

    def find(self, token_id: int) -> int | None:
        """The place of "context token" among the n-grams of its order, if it is listed."""
        ids = self._cdfs.ids
        place = bisect_left(ids, token_id, self._first, self._past)
        return place if place < self._past and ids[place] == token_id else None

    def logits(self) -> Floats:
        listed = np.asarray(self._cdfs.logprobs[self._first : self._past])
        if self._shorter is None:
            logits = listed.astype(np.float64)
        else:
            logits = self._shorter.logits()
            logits += self._backoff
            logits[np.asarray(self._cdfs.ids[self._first : self._past])] = listed
        logits[: START_ID + 1] = -np.inf
        return logits

    def withheld(self) -> float:
        return max(1 - self.total, 0.0)

    def unknown_probability(self) -> float:
        return math.exp(self.entry(UNKNOWN_ID)[1])

    # The rest is for speed: with neutral settings, the distribution is its own ruler.

    def cdf(self, sampler: Sampler) -> Ruler:
        return self if sampler.is_neutral else super().cdf(sampler)

    def position(self, u: float) -> int:
        mark = u * self.total
        if self._marks is None:
            self._draws += 1
            if self._draws == MIN_DRAWS and self._past - self._first <= MAX_SUCCESSORS:
                self._copy_to_lists()
        elif (token := self._tokens[bisect_right(self._marks, mark)]) is not None:
            return token

        cdfs = self._cdfs
        ends = cdfs.ends
        place = bisect_right(ends, mark, self._first, self._past)
        if place == self._past or mark < ends[place] - math.exp(cdfs.logprobs[place]):  # in a gap
            shorter, weight = self._shorter, math.exp(self._backoff)
            if shorter and weight * shorter.total > 0:
                shorter_mark = mark / weight
                if place > self._first:  # the gap starts where the successor before it ends
                    before = place - 1
                    shorter_mark = shorter._cdfs.ends[cdfs.keys[before] & SUFFIX_MASK]
                    shorter_mark += (mark - ends[before]) / weight
                return shorter.position(shorter_mark / shorter.total)
            # Without backoff there are no gaps, so this is rounding. Take the nearest token.
            place = min(place, bisect_left(ends, ends[self._past - 1], self._first, self._past))
        return cdfs.ids[place]  # type: ignore[no-any-return]

    def _copy_to_lists(self) -> None:
        """Lists are twice as quick to search as arrays, which pays once a context is met often."""
        marks: list[float] = []
        self._tokens: list[int | None] = [None]  # None is a gap
        for place in range(self._first, self._past):
            token, logprob = self._cdfs.ids[place], self._cdfs.logprobs[place]
            end = self._cdfs.ends[place]
            marks += [max([end - math.exp(logprob), *marks[-1:]]), end]
            self._tokens += [token, None]
            self._entries[token] = token, logprob
        if marks == sorted(marks):  # unless rounding has put two out of order
            self._marks = marks


def lay_out(levels: list[Level]) -> Iterator[LevelCDFs]:
    """Every context's running totals, worked out once with array arithmetic."""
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
