"""The ruler that a draw lands on: a cumulative distribution function, or CDF."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

BLOCK = 256
ALMOST_ONE = math.nextafter(1, 0)


class Ruler(Protocol):
    def position(self, u: float) -> int:
        """The candidate that a draw from 0 to 1 lands on."""


class CDF:
    """Probabilities laid end to end from 0 to 1: 0.5, 0.3 and 0.2 end at 0.5, 0.8 and 1."""

    def __init__(self, ends: Sequence[float], kept: Ints | None = None) -> None:
        self.ends = ends
        self.kept = kept  # the candidates' positions, if a filter has left some out
        self.nbytes = 16 * len(ends)

    @staticmethod
    def of(weights: Floats, kept: Ints | None = None) -> "CDF":
        if kept is None and len(weights) > 16 * BLOCK:
            return BlockCDF(weights)
        return CDF(_running_shares(weights if kept is None else weights[kept]), kept)

    def position(self, u: float) -> int:
        """The first candidate whose running sum exceeds `u`."""
        at = bisect_right(self.ends, u)
        return at if self.kept is None else self.kept.item(at)

    def slices(self, positions: Ints) -> tuple[list[float], list[float]]:
        """Where each candidate's slice starts and ends. One that was left out has no width."""
        first, past = positions, positions + 1
        if self.kept is not None:
            first, past = self.kept.searchsorted(first), self.kept.searchsorted(past)
        marks = np.concatenate(([0.0], self.ends))
        return marks[first].tolist(), marks[past].tolist()


class BlockCDF(CDF):
    """The same for a large vocabulary, but quicker: only the block that `u` lands in is summed."""

    def __init__(self, weights: Floats) -> None:
        self.kept, self.nbytes, self._weights = None, 2 * weights.nbytes, weights
        totals = np.add.reduceat(weights, np.arange(0, len(weights), BLOCK))
        self._block_ends = _running_shares(totals)

    @cached_property
    def ends(self) -> Sequence[float]:  # type: ignore[override]
        return _running_shares(self._weights)

    def position(self, u: float) -> int:
        block = bisect_right(self._block_ends, u)
        start, end = self._block_ends[block - 1] if block else 0.0, self._block_ends[block]
        inside = CDF.of(self._weights[block * BLOCK : (block + 1) * BLOCK])
        return block * BLOCK + inside.position(min((u - start) / (end - start), ALMOST_ONE))


def _running_shares(weights: Floats) -> Sequence[float]:
    ends = weights.cumsum()
    ends /= ends[-1]
    view: Any = ends.data  # `bisect` reads a memoryview much faster than an array
    return view  # type: ignore[no-any-return]
