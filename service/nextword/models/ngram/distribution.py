"""A backoff model's distribution, which can be sampled without being written out.

A draw either lands on a listed successor, or falls in a gap between two of them and carries on
along the shorter context's ruler. `cdfs.py` has the picture.
"""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from nextword.loop.distribution import Distribution, Floats, serials
from nextword.models.ngram.cdfs import LevelCDFs
from nextword.models.ngram.level import SUFFIX_MASK
from nextword.models.vocabulary import START_ID

OFTEN, FEW_SUCCESSORS = 16, 16


class BackoffDistribution(Distribution):
    def __init__(
        self,
        context: tuple[int, ...],
        cdfs: LevelCDFs,
        place: int,
        backoff: float,
        shorter: "BackoffDistribution | None",
    ) -> None:
        self.serial = next(serials)
        self.context = context
        self.total: float = cdfs.totals[place]
        self._cdfs = cdfs
        self._first: int = cdfs.starts[place]  # its listed successors are from here
        self._past: int = cdfs.starts[place + 1]  # up to here
        self._backoff = backoff
        self._shorter = shorter
        self._draws = 0
        self._marks: list[float] | None = None

    def withheld(self) -> float:
        return max(1 - self.total, 0.0)

    def sample(self, u: float) -> tuple[int, float]:
        mark = u * self.total
        if self._marks is None:
            self._draws += 1
            if self._draws == OFTEN and self._past - self._first <= FEW_SUCCESSORS:
                self._copy_to_lists()
        elif entry := self._entries[bisect_right(self._marks, mark)]:
            return entry

        cdfs = self._cdfs
        ends, logprobs = cdfs.ends, cdfs.logprobs
        place = bisect_right(ends, mark, self._first, self._past)
        if place == self._past or mark < ends[place] - math.exp(logprobs[place]):
            shorter, weight = self._shorter, math.exp(self._backoff)
            if shorter and weight * shorter.total > 0:
                resume = mark / weight
                if place > self._first:  # from where the successor before the gap ends there
                    before = place - 1
                    resume = shorter._cdfs.ends[cdfs.keys[before] & SUFFIX_MASK]
                    resume += (mark - ends[before]) / weight
                token, logprob = shorter.sample(resume / shorter.total)
                return token, logprob + self._backoff
            # There are no gaps, so it was rounding. Past the end is the last token with a share.
            place = min(place, bisect_left(ends, ends[self._past - 1], self._first, self._past))
        return cdfs.ids[place], logprobs[place]

    def find(self, token_id: int) -> int | None:
        """The place of "context token" among the n-grams of its order, if it is listed."""
        ids = self._cdfs.ids
        place = bisect_left(ids, token_id, self._first, self._past)
        return place if place < self._past and ids[place] == token_id else None

    def entry(self, position: int) -> tuple[int, float]:
        place = self.find(position)
        if place is not None:
            return position, self._cdfs.logprobs[place]
        assert self._shorter, "the empty context lists every token"
        return position, self._shorter.entry(position)[1] + self._backoff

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

    def _copy_to_lists(self) -> None:
        """Lists are twice as quick to search as arrays, which pays once a context is met often."""
        marks: list[float] = []
        self._entries: list[tuple[int, float] | None] = [None]  # None is a gap
        for place in range(self._first, self._past):
            end, logprob = self._cdfs.ends[place], self._cdfs.logprobs[place]
            marks += [max([end - math.exp(logprob), *marks[-1:]]), end]
            self._entries += [(self._cdfs.ids[place], logprob), None]
        if marks == sorted(marks):  # unless rounding has put two out of order
            self._marks = marks
