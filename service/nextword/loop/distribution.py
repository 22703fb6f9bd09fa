"""A distribution: what may come next, as a logit for each candidate, in a fixed order."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

BLOCK = 256
ALMOST_ONE = math.nextafter(1, 0)

serials = count()


class CDF:
    """Probabilities laid end to end from 0 to 1, as along a ruler: 0.5, 0.3 end at 0.5, 0.8."""

    def __init__(self, ends: Floats, kept: Ints | None = None) -> None:
        self.ends = ends
        self.kept = kept  # the candidates' positions, if a filter has left some out
        self.nbytes = 2 * ends.nbytes

    @staticmethod
    def of(weights: Floats, kept: Ints | None = None) -> "CDF":
        if kept is None and len(weights) > 16 * BLOCK:
            return BlockCDF(weights)
        return CDF(_running_shares(weights if kept is None else weights[kept]), kept)

    def position(self, u: float) -> int:
        """The inverse CDF: the first candidate whose running sum exceeds `u`."""
        at = bisect_right(self.ends.data, u)
        return at if self.kept is None else self.kept.item(at)

    def stretches(self, positions: Ints) -> tuple[list[float], list[float]]:
        """Where each candidate's stretch starts and ends. One that was left out has no width."""
        first, past = positions, positions + 1
        if self.kept is not None:
            first, past = self.kept.searchsorted(first), self.kept.searchsorted(past)
        marks = np.concatenate(([0.0], self.ends))
        return marks[first].tolist(), marks[past].tolist()


class BlockCDF(CDF):
    """A shortcut for a large vocabulary: find the block that `u` lands in, and sum only that.

    A running sum adds one number at a time, and so is far slower than a total.
    """

    def __init__(self, weights: Floats) -> None:
        self.kept, self.nbytes, self._weights = None, 2 * weights.nbytes, weights
        totals = np.add.reduceat(weights, np.arange(0, len(weights), BLOCK))
        self._block_ends = _running_shares(totals).data

    @cached_property
    def ends(self) -> Floats:  # type: ignore[override]
        return _running_shares(self._weights)

    def position(self, u: float) -> int:
        block = bisect_right(self._block_ends, u)
        start, end = self._block_ends[block - 1] if block else 0.0, self._block_ends[block]
        inside = CDF.of(self._weights[block * BLOCK : (block + 1) * BLOCK])
        return block * BLOCK + inside.position(min((u - start) / (end - start), ALMOST_ONE))


def _running_shares(weights: Floats) -> Floats:
    ends = weights.cumsum()
    ends /= ends[-1]
    return ends


class Distribution(ABC):
    """Unless a subclass says otherwise, the candidates are the whole vocabulary in id order."""

    context: tuple[int, ...]  # the ids that the model looked at, or the last few of them
    serial: int | None = None  # set where one object is met many times, so caches can know it
    nbytes = 0  # of the arrays that it alone holds
    log_total = 0.0  # what to take off a logit to make it a log-probability

    @abstractmethod
    def logits(self) -> Floats:
        """A new array over all positions, with minus infinity where nothing can be drawn."""

    @abstractmethod
    def entry(self, position: int) -> tuple[int, float]:
        """The id of the token at a position, and its log-probability."""

    def position(self, token_id: int) -> int | None:
        return token_id

    def locate(self, ids: Ints) -> tuple[Ints, NDArray[np.bool_] | slice]:
        """`position` for many: the positions of those that are candidates, and which they are."""
        return ids, slice(None)

    def ids_at(self, positions: Ints) -> Ints:
        return positions

    def withheld(self) -> float:
        """The probability that the model gives to tokens that are never drawn, such as `<unk>`."""
        return 0.0

    def probabilities(self) -> Floats:
        """The softmax of the logits."""
        weights: Floats = np.exp(self._log_weights())
        weights /= weights.sum()
        return weights

    def cdf(self) -> CDF:
        return CDF.of(self.probabilities())

    def sample(self, u: float) -> tuple[int, float]:
        """The entry that `u` lands on. Tables and n-gram models have quicker ways to find it."""
        return self.entry(self.cdf().position(u))

    def _log_weights(self) -> Floats:
        """The logits, shifted if need be so that exp cannot overflow."""
        return self.logits()


class Logits(Distribution):
    """What a neural network gives: a number for every token, which softmax makes a probability."""

    def __init__(self, values: NDArray[np.floating], context: tuple[int, ...]) -> None:
        self.values = values
        self.nbytes = values.nbytes
        self.context = context

    def logits(self) -> Floats:
        return self.values.astype(np.float64)

    def entry(self, position: int) -> tuple[int, float]:
        return position, self.values.item(position) - self.log_total

    def _log_weights(self) -> Floats:
        return self.logits() - float(self.values.max())

    @cached_property
    def log_total(self) -> float:  # type: ignore[override]
        largest = self.values.max()
        return float(largest) + math.log(np.exp(self.values - largest).sum(dtype=np.float64))
