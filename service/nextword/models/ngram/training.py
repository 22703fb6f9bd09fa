"""Training an n-gram model: count the n-grams, and smooth the counts into probabilities."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nextword.loop.distribution import Floats, Ints
from nextword.models.corpus import Corpus, Progress, read_corpus
from nextword.models.ngram.convert import bigram_rows
from nextword.models.ngram.level import (
    ABSENT,
    Level,
    number_keys,
    pack,
    prefixes,
    starts_of,
    suffixes,
)
from nextword.models.ngram.model import NgramModel, as_contexts
from nextword.models.table.model import Table, table_document
from nextword.models.vocabulary import START_ID

SMOOTHINGS = ("kneser-ney", "add-k", "none")
DEFAULT_ORDER = 3
MAX_ORDER = 5
MIN_K, MAX_K = 1e-9, 1e9
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)

# For one order: each n-gram's probability, and the backoff weight of each context.
Estimate = tuple[Floats, Floats]


class Counts(NamedTuple):
    """The distinct n-grams of one order, keyed as in a `Level`, and how often each occurs."""

    keys: Ints
    counts: Ints


def count_ngrams(corpus: np.ndarray, vocabulary_size: int, top_order: int) -> list[Counts]:
    orders = [
        Counts(np.arange(vocabulary_size), np.bincount(corpus[1:], minlength=vocabulary_size))
    ]
    found = corpus  # the n-gram that ends at each token, at the order reached so far
    for order in range(2, top_order + 1):
        contexts = as_contexts(found, corpus, order - 1)[:-1]
        fits = contexts != ABSENT
        occurrences = pack(contexts[fits], found[1:][fits])
        if order == top_order:
            keys, counts = np.unique(occurrences, return_counts=True)
        else:
            keys, places, counts = number_keys(occurrences)
            found = np.full(len(corpus), ABSENT, np.int32)
            found[1:][fits] = places
        orders.append(Counts(keys, counts))
    return orders


def train(
    texts: Iterable[str],
    tokenizer: str | None = None,
    order: int = DEFAULT_ORDER,
    smoothing: str = SMOOTHINGS[0],
    k: float = 1.0,
    progress: Progress | None = None,
) -> NgramModel:
    return fit_ngrams(read_corpus(texts, tokenizer, progress=progress), order, smoothing, k)


def fit_ngrams(corpus: Corpus, order: int, smoothing: str, k: float = 1.0) -> NgramModel:
    orders = count_ngrams(corpus.ids, len(corpus.vocabulary), order)
    if smoothing == "kneser-ney":
        estimates = kneser_ney(orders)
    else:
        estimates = add_k(orders, k if smoothing == "add-k" else 0.0)

    levels: list[Level] = []
    for (keys, _), (probabilities, weights) in zip(orders, estimates, strict=True):
        if levels:
            levels[-1] = levels[-1]._replace(backoffs=_logs(weights))
        starts = starts_of(keys, len(weights))
        levels.append(Level(keys, starts, _logs(probabilities), np.zeros(0, np.float32)))
    levels[0].logprobs[START_ID] = 0.0
    return NgramModel(corpus.vocabulary, levels, corpus.tokenizer, smoothing)


def fit_table(corpus: Corpus) -> Table:
    """The unsmoothed bigram table: each count over its row's total."""
    orders = count_ngrams(corpus.ids, len(corpus.vocabulary), 2)
    _, (probabilities, _) = add_k(orders, 0.0)
    rows = bigram_rows(corpus.vocabulary, orders[1].keys, probabilities)
    return Table(table_document(rows, corpus.tokenizer.name))


def _logs(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        logs: np.ndarray = np.minimum(np.log(values), 0).astype(np.float32)
    return logs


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
