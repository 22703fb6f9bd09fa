"""A backoff model's row, which can be sampled without being written out.

A draw either lands on a listed successor, or falls in a gap between two of them and carries on
along the shorter context's ruler. `rulers.py` has the picture.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from nextword.loop.model import Floats
from nextword.loop.row import serials
from nextword.models.ngram.level import SUFFIX_MASK
from nextword.models.ngram.rulers import Rulers
from nextword.models.vocabulary import START_ID, Vocabulary


class BackoffRow:
    def __init__(
        self,
        vocabulary: Vocabulary,
        context: tuple[str, ...],
        rulers: Rulers,
        place: int,
        backoff: float,
        shorter: "BackoffRow | None",
    ) -> None:
        self.serial = next(serials)
        self.context = context
        self.tokens: Sequence[str] = vocabulary.tokens
        self.total: float = rulers.totals[place]
        self._vocabulary = vocabulary
        self._rulers = rulers
        self._first: int = rulers.starts[place]  # its listed successors are from here
        self._past: int = rulers.starts[place + 1]  # up to here
        self._backoff = backoff
        self._shorter = shorter

    def pick(self, u: float) -> tuple[str, float]:
        rulers = self._rulers
        ends, logprobs = rulers.ends, rulers.logprobs
        mark = u * self.total
        place = bisect_right(ends, mark, self._first, self._past)
        if place == self._past or mark < ends[place] - math.exp(logprobs[place]):
            shorter, weight = self._shorter, math.exp(self._backoff)
            if shorter and weight * shorter.total > 0:
                resume = mark / weight
                if place > self._first:  # from where the successor before the gap ends there
                    before = place - 1
                    resume = shorter._rulers.ends[rulers.keys[before] & SUFFIX_MASK]
                    resume += (mark - ends[before]) / weight
                token, logprob = shorter.pick(resume / shorter.total)
                return token, logprob + self._backoff
            # This row has no gaps, so it was rounding. Past the end is the last token with a share.
            place = min(place, bisect_left(ends, ends[self._past - 1], self._first, self._past))
        return self.tokens[rulers.ids[place]], logprobs[place]

    def find(self, token_id: int) -> int | None:
        """The place of "context token" among the n-grams of its order, if it is listed."""
        ids = self._rulers.ids
        place = bisect_left(ids, token_id, self._first, self._past)
        return place if place < self._past and ids[place] == token_id else None

    def entry(self, position: int) -> tuple[str, float]:
        place = self.find(position)
        if place is not None:
            return self.tokens[position], self._rulers.logprobs[place]
        assert self._shorter, "the empty context lists every token"
        token, logprob = self._shorter.entry(position)
        return token, logprob + self._backoff

    def position(self, token: str) -> int | None:
        return self._vocabulary.ids.get(token)

    def logprobs(self) -> Floats:
        listed = np.asarray(self._rulers.logprobs[self._first : self._past])
        if self._shorter is None:
            logprobs = listed.astype(np.float64)
        else:
            logprobs = self._shorter.logprobs()
            logprobs += self._backoff
            logprobs[np.asarray(self._rulers.ids[self._first : self._past])] = listed
        logprobs[: START_ID + 1] = -np.inf
        return logprobs

    def probabilities(self) -> Floats:
        shares = np.exp(self.logprobs())
        shares /= shares.sum()
        return shares

    def token_ids(self, vocabulary: Vocabulary) -> slice:
        return slice(None)
