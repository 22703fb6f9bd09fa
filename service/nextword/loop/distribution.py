"""A distribution: what may come next, as a logit for each candidate, in a fixed order."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nextword.cache import Cache
from nextword.loop.cdf import CDF, Ruler

if TYPE_CHECKING:
    from nextword.loop.sampling import Sampler

T = TypeVar("T")
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
LogProb = Annotated[float, {"type": ["number", "null"]}]  # JSON has null for minus infinity


class Distribution(ABC):
    """A candidate's position is its place in the order. Most often that is its token id."""

    context: tuple[int, ...]  # the ids that the model looked at, or the last few of them
    nbytes = 0  # the memory that a cache must allow for it
    log_total = 0.0  # a logit less this is a log-probability

    @abstractmethod
    def logits(self) -> Floats:
        """A new array over all positions, with minus infinity where nothing can be drawn."""

    @abstractmethod
    def entry(self, position: int) -> tuple[int, float]:
        """The id of the token at a position, and its log-probability."""

    def cdf(self, sampler: "Sampler") -> Ruler:
        """The ruler under a run's settings. A subclass may know a quicker way to the same one."""
        return sampler.reshape(self)

    def probabilities(self) -> Floats:
        """The softmax of the logits."""
        logits = self.logits()
        weights: Floats = np.exp(logits - logits.max())
        weights /= weights.sum()
        return weights

    def locate(self, ids: Ints) -> tuple[Ints, NDArray[np.bool_] | slice]:
        """The positions of those of these tokens that are candidates, and an index of which."""
        return ids, slice(None)

    def ids_at(self, positions: Ints) -> Ints:
        return positions

    def withheld(self) -> float:
        """The probability that the model gives to tokens that are never drawn, such as `<unk>`."""
        return 0.0

    def unknown_probability(self) -> float:
        """That of a word outside the vocabulary."""
        return self.withheld()

    def cached(self, key: Hashable | None, compute: Callable[[], T]) -> T:
        """What `compute` gives. Only a `ReusedDistribution` keeps it."""
        return compute()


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

    @cached_property
    def log_total(self) -> float:  # type: ignore[override]
        largest = self.values.max()
        return float(largest) + math.log(np.exp(self.values - largest).sum(dtype=np.float64))


def log(probability: float) -> float:
    """The natural log, with minus infinity for zero."""
    return math.log(probability) if probability > 0 else -math.inf


class ListedDistribution(Distribution):
    """What a table or a function gives: some tokens and their probabilities, in its own order."""

    def __init__(
        self,
        ids: Sequence[int],
        probabilities: Sequence[float],
        context: tuple[int, ...],
        withheld: float = 0.0,
    ) -> None:
        self.context, self._withheld, self.nbytes = context, withheld, 200 * len(ids)
        self._entries = list(zip(ids, map(log, probabilities), strict=True))
        if withheld:
            total = math.fsum(probabilities)
            probabilities = [each / total for each in probabilities]
        self._probabilities = probabilities

        # Rounding can leave the sum just off 1, so the last possible token ends the ruler.
        ends = list(accumulate(probabilities))
        last = len(ends) - 1
        while last and (probabilities[last] == 0 or ends[last - 1] >= 1):
            last -= 1
        self._cdf = CDF(ends[:last] + [1.0] * (len(ends) - last))

    def logits(self) -> Floats:
        return self._logits.copy()

    def entry(self, position: int) -> tuple[int, float]:
        return self._entries[position]

    def cdf(self, sampler: "Sampler") -> Ruler:
        return self._cdf if sampler.is_neutral else super().cdf(sampler)

    def probabilities(self) -> Floats:
        return np.array(self._probabilities, np.float64)

    def locate(self, ids: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        positions = self._by_id.take(self._ids.searchsorted(ids, sorter=self._by_id), mode="clip")
        is_listed = self._ids[positions] == ids
        return positions[is_listed], is_listed

    def ids_at(self, positions: Ints) -> Ints:
        return self._ids[positions]

    def withheld(self) -> float:
        return self._withheld

    @cached_property
    def _ids(self) -> Ints:
        return np.array([token_id for token_id, _ in self._entries])

    @cached_property
    def _by_id(self) -> Ints:
        return self._ids.argsort()

    @cached_property
    def _logits(self) -> Floats:
        return np.array([logprob for _, logprob in self._entries])


class ReusedDistribution(Distribution):
    """One that is met again and again, as a table's row is, so work done on it is worth keeping."""

    _results: Cache[object, Any] = Cache(megabytes=24)
    _SMALL_RESULT_BYTES = 4000

    def cdf(self, sampler: "Sampler") -> Ruler:
        return self.cached(sampler.key, lambda: sampler.reshape(self))

    def cached(self, key: Hashable | None, compute: Callable[[], T]) -> T:
        if key is None:
            return compute()
        result: T | None = self._results.get((self._identity, key))
        if result is None:
            result = compute()
            size = getattr(result, "nbytes", self._SMALL_RESULT_BYTES)
            self._results.put((self._identity, key), result, size)
        return result

    @cached_property
    def _identity(self) -> object:
        return object()  # `self` as a key would keep the whole model alive
