"""From counts to probabilities: how much to hold back for what the corpus never showed."""

from collections.abc import Iterator

import numpy as np

from nextword.loop.distribution import Floats, Ints
from nextword.models.ngram.counting import Counts
from nextword.models.ngram.level import prefixes, suffixes

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

# For one order: each n-gram's probability, and the backoff weight of each context.
Estimate = tuple[Floats, Floats]


def kneser_ney(orders: list[Counts]) -> Iterator[Estimate]:
    """Interpolated modified Kneser-Ney (Chen and Goodman, 1998).

    Take a little off each count, and share what was taken as the shorter context would.
    """
    shorter = np.full(len(orders[0].keys), _uniform(orders))
    for n, (keys, counts) in enumerate(orders):
        if n + 1 < len(orders):
            # "Francisco" is common but follows few words. So below the top order, count the
            # different words that come before. None comes before `<s>`: those keep their counts.
            predecessors = _predecessors(orders, n)
            counts = np.where(predecessors > 0, predecessors, counts)
        taken = np.array([0.0, *discounts(counts)])[np.minimum(counts, 3)]

        context, totals = _context_totals(orders, n, counts)
        weights = _ratio(np.bincount(context, taken, len(totals)), totals)
        shorter = (counts - taken) / totals[context] + weights[context] * shorter[suffixes(keys)]
        yield shorter, weights


def discounts(counts: Ints) -> tuple[float, ...]:
    """What to take off counts of one, of two, and of more, judged by how many n-grams have each."""
    having = np.bincount(np.minimum(counts, 5), minlength=6).tolist()
    if not all(having[1:4]):
        return FALLBACK_DISCOUNTS
    y = having[1] / (having[1] + 2 * having[2])
    estimates = tuple(k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3))
    return estimates if min(estimates) > 0 else FALLBACK_DISCOUNTS


def add_k(orders: list[Counts], k: float) -> Iterator[Estimate]:
    """Act as if every word had followed every context k more times. With k = 0, no smoothing.

    Only whole contexts have a say: those of the top order, and shorter ones that begin with
    `<s>`. Any other gives all words the same chance, which is none when k is 0.
    """
    added = k / _uniform(orders)
    for n, (_, counts) in enumerate(orders):
        if n + 1 < len(orders):
            counts = np.where(_predecessors(orders, n) > 0, 0, counts)
        context, totals = _context_totals(orders, n, counts)
        probabilities = _ratio(counts + float(k), totals[context] + added, when_empty=0.0)
        yield probabilities, _ratio(np.full(len(totals), added), totals + added)


def _uniform(orders: list[Counts]) -> float:
    return 1 / (len(orders[0].keys) - 1)  # `<s>` is never predicted


def _predecessors(orders: list[Counts], n: int) -> Ints:
    return np.bincount(suffixes(orders[n + 1].keys), minlength=len(orders[n].keys))


def _context_totals(orders: list[Counts], n: int, counts: Ints) -> tuple[Ints, Floats]:
    context = prefixes(orders[n].keys)
    totals = np.bincount(context, counts, len(orders[n - 1].keys) if n else 1)
    return context, totals.astype(np.float64, copy=False)


def _ratio(parts: np.ndarray, wholes: Floats, when_empty: float = 1.0) -> Floats:
    ratios: Floats = np.divide(parts, wholes, np.full(len(wholes), when_empty), where=wholes > 0)
    return ratios
