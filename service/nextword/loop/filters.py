"""Temperature, top-k and top-p: ways to redraw the ruler before the draw lands on it.

They apply in that order, as in vLLM, and what they keep stays in the row's order.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from nextword.loop.cache import Cache
from nextword.loop.model import Floats, Ints, Row
from nextword.models.vocabulary import END

ROUNDING = 1e-12  # so that 0.5 + 0.3 reaches a top-p of 0.8


class Filters(NamedTuple):
    temperature: float = 1.0  # 0 is greedy
    top_k: int = 0  # 0 keeps all
    top_p: float = 1.0
    allow_end: bool = True


NO_FILTERS = Filters()


class Ruler(NamedTuple):
    """The row positions that survived the filters, and where each one's stretch ends."""

    positions: Ints
    ends: Floats

    def position(self, u: float) -> int:
        return self.positions.item(bisect_right(self.ends.data, u))

    def shares(self) -> Floats:
        return np.diff(self.ends, prepend=0.0)


def filtered_ruler(row: Row, logits: Floats, filters: Filters) -> Ruler:
    """Turn a row's logits (its log-probabilities, after any penalties) into a ruler."""
    if not filters.allow_end:
        mask_end(row, logits)
    if filters.temperature == 0:
        return Ruler(np.array([logits.argmax()]), np.ones(1))

    weights = temper(logits, filters.temperature)
    if 0 < filters.top_k < len(weights):
        kept = top_k(weights, filters.top_k)
        if filters.top_p < 1:
            kept = kept[top_p(weights[kept], filters.top_p)]
    elif filters.top_p < 1:
        kept = top_p(weights, filters.top_p)
    else:
        kept = (weights > 0).nonzero()[0]
    ends = weights[kept].cumsum()
    ends /= ends[-1]
    return Ruler(kept, ends)


_rulers: Cache[tuple[int, Filters], Ruler] = Cache(megabytes=8)


def cached_ruler(row: Row, filters: Filters) -> Ruler:
    """`filtered_ruler` for a row without penalties, which comes out the same every time."""
    ruler = _rulers.get((row.serial, filters))
    if ruler is None:
        ruler = filtered_ruler(row, row.logprobs(), filters)
        _rulers.keep((row.serial, filters), ruler, 2 * ruler.ends.nbytes)
    return ruler


def mask_end(row: Row, logits: Floats) -> None:
    """Take `</s>` off the ruler, unless nothing else is on it."""
    position = row.position(END)
    if position is not None:
        logit, logits[position] = logits[position], -np.inf
        if logits.max() == -np.inf:
            logits[position] = logit


def temper(logits: Floats, temperature: float) -> Floats:
    """Raise each probability to the power 1/temperature, in place. The largest becomes 1.

    At 0.5 the odds 2:1 sharpen to 4:1; at 2 they flatten to 1.41:1.
    """
    logits -= logits.max()
    if temperature != 1:
        with np.errstate(over="ignore"):
            logits /= temperature
    return np.exp(logits, out=logits)


def top_k(weights: Floats, k: int) -> Ints:
    """The positions of the k largest weights, in row order. A tie goes to the earlier one."""
    cutoff = np.partition(weights, -k)[-k]
    keep = weights > cutoff
    tied = (weights == cutoff).nonzero()[0]
    keep[tied[: k - np.count_nonzero(keep)]] = True
    return np.flatnonzero(keep)


def top_p(weights: Floats, p: float) -> Ints:
    """The positions of the fewest weights that make up a share `p` of the total, in row order.

    With 0.5, 0.3, 0.1, 0.1, a `p` of 0.7 keeps the first two.
    """
    total = weights.sum()
    # Weights under this floor sum to less than the share being cut, so none needs sorting.
    floor = (1 - p) * total / len(weights) * (1 - ROUNDING)
    candidates: Ints = np.flatnonzero(weights >= floor)
    weights = weights[candidates]
    running = np.sort(weights)[::-1].cumsum()
    needed = int(running.searchsorted(p * total * (1 - ROUNDING))) + 1
    return candidates[top_k(weights, min(needed, len(weights)))]
