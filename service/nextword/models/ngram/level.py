"""How the n-grams of one order are stored.

An n-gram is two overlapping (n-1)-grams: "the cat sat" has the prefix "the cat" and the suffix
"cat sat". Its key packs their two places in the level below into one integer. Sorted keys put
each context's successors side by side, in token-id order.

For 1-grams, the prefix is 0 (the empty context) and the suffix is the token's id.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Floats, Ints
from nextword.models.vocabulary import Vocabulary

ABSENT = -1
SHIFT = 32
SUFFIX_MASK: int = 2**SHIFT - 1
SORTING_PAYS_FROM = 512


class Level(NamedTuple):
    keys: Ints
    starts: Ints  # the successors of context i are starts[i]:starts[i + 1]
    logprobs: NDArray[np.float32]
    backoffs: NDArray[np.float32]  # of each n-gram as a context; empty at the top order

    def find(self, keys: Ints) -> Ints:
        """The place of each key, or ABSENT."""
        if len(self.keys) == 0:
            return np.full(len(keys), ABSENT)
        if len(keys) < SORTING_PAYS_FROM:
            return self._search(keys)
        # Searching in order walks memory once instead of jumping about in it.
        in_order, order = _sort(keys)
        places = np.empty_like(order)
        places[order] = self._search(in_order)
        return places

    def _search(self, keys: Ints) -> Ints:
        places = self.keys.searchsorted(keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places, ABSENT)


def pack(prefix: NDArray[np.integer], suffix: NDArray[np.integer]) -> Ints:
    keys: Ints = np.left_shift(prefix, SHIFT, dtype=np.int64)
    keys |= suffix
    return keys


def prefixes(keys: Ints) -> Ints:
    return keys >> SHIFT


def suffixes(keys: Ints) -> Ints:
    return keys & SUFFIX_MASK


def shorter_contexts(contexts: Level, order: int) -> Ints:
    """For each context of this order's n-grams, the place of that context less its first word."""
    return suffixes(contexts.keys) if order > 2 else np.zeros(len(contexts.keys), np.int64)


def starts_from(counts: NDArray[np.integer]) -> Ints:
    """Where each context's successors start, given how many each has."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=starts[1:])
    return starts


def starts_of(keys: Ints, contexts: int) -> Ints:
    return starts_from(np.bincount(prefixes(keys), minlength=contexts))


def number_keys(keys: Ints) -> tuple[Ints, NDArray[np.int32], Ints]:
    """The distinct keys in order, each given key's place among them, and how often each occurs."""
    keys, order = _sort(keys)
    firsts = np.flatnonzero(
        np.concatenate((np.ones(min(len(keys), 1), bool), keys[1:] != keys[:-1]))
    )
    counts = np.diff(firsts, append=len(keys))
    places = np.empty(len(keys), np.int32)
    places[order] = np.arange(len(firsts), dtype=np.int32).repeat(counts)
    return keys[firsts], places, counts


def _sort(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and where each one was.

    `sort` is several times as fast as `argsort`, so each key carries its position in its low bits.
    """
    position_bits = len(keys).bit_length()
    all_bits = int(np.bitwise_or.reduce(keys))
    suffix_bits = (all_bits & SUFFIX_MASK).bit_length()
    if (all_bits >> SHIFT).bit_length() + suffix_bits + position_bits > 63:
        order = keys.argsort()
        return keys[order], order
    gap = 2**SHIFT - 2**suffix_bits  # between prefix and suffix; closing it makes the room
    tagged = prefixes(keys)
    tagged *= -gap
    tagged += keys
    tagged <<= position_bits
    tagged |= np.arange(len(keys), dtype=np.min_scalar_type(len(keys)))
    tagged.sort()
    in_order = tagged >> (position_bits + suffix_bits)
    in_order *= gap
    in_order += tagged >> position_bits
    tagged &= 2**position_bits - 1
    return in_order, tagged


class Listing(NamedTuple):
    """The n-grams of one order, in any sequence."""

    words: np.ndarray  # token ids: a row of first words, a row of second words, ...
    logprobs: Floats
    backoffs: Floats


def assemble(listings: list[Listing], vocabulary: Vocabulary) -> list[Level]:
    """Build the levels from plain lists of n-grams, such as an ARPA file holds.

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
