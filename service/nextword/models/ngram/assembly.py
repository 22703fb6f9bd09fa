"""Building a model's levels from plain lists of n-grams, such as an ARPA file holds."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Floats, Ints
from nextword.models.ngram.level import Level, number_keys, pack, prefixes, starts_of, suffixes
from nextword.models.vocabulary import Vocabulary


class Listing(NamedTuple):
    """The n-grams of one order, in any sequence."""

    words: np.ndarray  # token ids: a row of first words, a row of second words, ...
    logprobs: Floats
    backoffs: Floats


def assemble(listings: list[Listing], vocabulary: Vocabulary) -> list[Level]:
    """Number every run of words inside every n-gram, shortest first.

    A pruned model may list "a b c" without "a b" or "b c". Those are added with the
    probability that backing off gives them, which changes no score.
    """
    levels: list[Level] = []
    runs = [list(listing.words) for listing in listings]
    keys, starts = np.arange(len(vocabulary)), np.array([0, len(vocabulary)])
    logprobs = np.full(len(keys), -np.inf, np.float32)
    for order, listing in enumerate(listings, 1):
        if order > 1:
            below = levels[-1]
            keys, runs = _lengthen(runs[1:])
            starts = starts_of(keys, len(below.keys))
            logprobs = below.backoffs[prefixes(keys)] + below.logprobs[suffixes(keys)]
            np.minimum(logprobs, 0, out=logprobs)
        (places,) = runs[0]
        _check_no_repeats(places, listing, vocabulary)
        logprobs[places] = listing.logprobs
        backoffs = np.zeros(len(keys) if order < len(listings) else 0, np.float32)
        if order < len(listings):
            backoffs[places] = listing.backoffs
        levels.append(Level(keys, starts, logprobs, backoffs))
    return levels


def _lengthen(runs: list[list[np.ndarray]]) -> tuple[Ints, list[list[np.ndarray]]]:
    """Join each listing's overlapping runs into runs one word longer, and number those."""
    joined = [pack(prefix, suffix) for listing in runs for prefix, suffix in pairwise(listing)]
    keys, places, _ = number_keys(np.concatenate(joined) if len(joined) > 1 else joined[0])
    parts = iter(np.split(places, np.cumsum([len(part) for part in joined])))
    return keys, [[next(parts) for _ in listing[1:]] for listing in runs]


def _check_no_repeats(places: np.ndarray, listing: Listing, vocabulary: Vocabulary) -> None:
    counts = np.bincount(places)
    if counts.max(initial=0) > 1:
        repeats = np.flatnonzero(counts[places] > 1)
        ngram = " ".join(vocabulary.tokens[word] for word in listing.words[:, repeats[0]])
        raise NextwordError(f"It lists {quote(ngram)} twice. Keep one.", code="bad_arpa")
