"""Counting the n-grams of a corpus."""

from typing import NamedTuple

import numpy as np

from nextword.loop.distribution import Ints
from nextword.models.ngram.level import ABSENT, number_keys, pack
from nextword.models.ngram.model import as_contexts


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
