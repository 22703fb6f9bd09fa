"""The simplest kind of row: tokens and their probabilities, all written out."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, count

import numpy as np

from nextword.loop.model import Floats, Ints
from nextword.models.vocabulary import Vocabulary

serials = count()


def log(probability: float) -> float:
    """The natural log, with minus infinity for zero."""
    return math.log(probability) if probability > 0 else -math.inf


class ListedRow:
    def __init__(self, context: tuple[str, ...], pairs: Iterable[tuple[str, float]]) -> None:
        self.serial = next(serials)
        self.context = context
        self.tokens: Sequence[str]
        self.tokens, self._probabilities = zip(*pairs, strict=True)
        self._entries = list(zip(self.tokens, map(log, self._probabilities), strict=True))
        self._ids: Ints | None = None

        # Where each token's stretch of the ruler ends: 0.5, 0.3, 0.2 gives 0.5, 0.8, 1.0.
        self._ends = list(accumulate(self._probabilities))
        # Rounding can leave the sum just short of 1, so the last possible token takes the rest.
        while self._probabilities[len(self._ends) - 1] == 0:
            self._ends.pop()
        self._ends[-1] = math.inf

    def pick(self, u: float) -> tuple[str, float]:
        return self._entries[bisect_right(self._ends, u)]

    def entry(self, position: int) -> tuple[str, float]:
        return self._entries[position]

    def position(self, token: str) -> int | None:
        return self._positions.get(token)

    def logprobs(self) -> Floats:
        return self._logprobs.copy()

    def probabilities(self) -> Floats:
        return np.array(self._probabilities, np.float64)

    def token_ids(self, vocabulary: Vocabulary) -> Ints:
        if self._ids is None:
            self._ids = vocabulary.encode(self.tokens)
        return self._ids

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {token: position for position, token in enumerate(self.tokens)}

    @cached_property
    def _logprobs(self) -> Floats:
        return np.array([logprob for _, logprob in self._entries])
