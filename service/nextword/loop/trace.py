"""The alternatives at each step: top log-probabilities, and the trace that shows a whole draw."""

import math
from bisect import bisect_left
from typing import NamedTuple, TypedDict

import numpy as np

from nextword.cache import Cache
from nextword.loop.distribution import CDF, Distribution
from nextword.loop.generate import reshape
from nextword.loop.output import Chunk, Completion
from nextword.loop.sampling import Sampler, top_k

TRACE_WIDTH = 20
LONGEST_LISTED = 200  # characters of an alternative, as an old model file may hold longer words

Pair = tuple[str, float]
Slice = tuple[str, float, float]  # a token, and where its stretch of the ruler starts and ends

_rankings: Cache[object, list[int]] = Cache(megabytes=4)
_excerpts: Cache[object, tuple[list[int], list[Pair], list[Slice]]] = Cache(megabytes=8)


def likeliest(dist: Distribution, count: int) -> list[int]:
    """The positions of up to `count` tokens that can be drawn, the most likely first."""
    if count == 0:
        return []
    ranking = _rankings.get((dist.serial, count))
    if ranking is None:
        logits = dist.logits()
        best = top_k(logits, min(count, len(logits)))
        best = best[logits[best] > -np.inf]
        ranking = best[np.argsort(-logits[best], kind="stable")].tolist()
        if dist.serial is not None:
            _rankings.keep((dist.serial, count), ranking, 40 * len(ranking))
    return ranking


class Logprob(NamedTuple):
    """A token by the text that it adds, and the likeliest that could have stood in its place."""

    text: str
    utf8: bytes  # part of a character, if that is what the token holds
    logprob: float
    top: list[tuple[bytes, float]]


class TopLogprobs:
    """Follows one reply, so that each alternative gets the spacing that it would have had."""

    def __init__(self, completion: Completion, count: int) -> None:
        self._detokenizer = completion.model.tokenizer.detokenizer(completion.prompt)
        self._count = count

    def __call__(self, chunk: Chunk) -> list[Logprob]:
        entries, peek = [], self._detokenizer.peek
        for at, (dist, token, piece) in enumerate(
            zip(chunk.dists, chunk.ids, chunk.pieces, strict=True)
        ):
            utf8 = piece.encode() if chunk.draws[at] is None else peek(token)
            others = map(dist.entry, likeliest(dist, self._count)) if dist else ()
            top = [
                (utf8 if other == token else peek(other)[: 4 * LONGEST_LISTED], value)
                for other, value in others
            ]
            entries.append(Logprob(piece, utf8, chunk.logprobs[at], top))
            self._detokenizer.add((token,), (chunk.tokens[at],))
        return entries


class TraceEntry(TypedDict):
    step: int
    context: list[str]
    distribution: list[Pair]
    slices: list[Slice]
    u: float | None
    token: str
    logprob: float


class Tracer:
    """Follows one reply with a sampler of its own, which rebuilds the ruler of each draw."""

    def __init__(self, completion: Completion) -> None:
        self._tokens = completion.model.tokenizer.tokens
        self._sampler = Sampler(completion.params, completion.model, completion.prompt)

    def __call__(self, chunk: Chunk) -> list[TraceEntry]:
        entries: list[TraceEntry] = []
        for at, (dist, u, token) in enumerate(
            zip(chunk.dists, chunk.draws, chunk.ids, strict=True)
        ):
            pairs, slices = self._excerpt(dist, token) if dist else ([], [])
            entries.append(
                {
                    "step": chunk.start + at,
                    "context": [self._tokens[each] for each in dist.context] if dist else [],
                    "distribution": pairs,
                    "slices": [] if u is None else slices,
                    "u": u,
                    "token": chunk.tokens[at],
                    "logprob": chunk.logprobs[at],
                }
            )
            self._sampler.accept(token)
        return entries

    def _excerpt(self, dist: Distribution, chosen: int) -> tuple[list[Pair], list[Slice]]:
        """The likeliest tokens and the chosen one, in ruler order."""
        key = (dist.serial, self._sampler.key)
        excerpt = _excerpts.get(key)
        if excerpt is None:
            positions = sorted(likeliest(dist, TRACE_WIDTH))
            excerpt = positions, *self._describe(dist, positions)
            if None not in key:
                _excerpts.keep(key, excerpt, 300 * len(positions))
        positions, pairs, slices = excerpt
        position = dist.position(chosen)
        if position is None or position in positions:
            return pairs, slices
        pair, own_slice = self._describe(dist, [position])
        at = bisect_left(positions, position)
        return [*pairs[:at], *pair, *pairs[at:]], sorted(slices + own_slice, key=_start)

    def _describe(self, dist: Distribution, positions: list[int]) -> tuple[list[Pair], list[Slice]]:
        sampler = self._sampler
        cdf = sampler.recall(dist) or sampler.remember(
            dist, dist.cdf() if sampler.is_plain else reshape(dist, sampler)
        )
        pairs, slices = [], []
        for position in positions:
            token_id, logprob = dist.entry(position)
            token = self._tokens[token_id][:LONGEST_LISTED]
            # exp(log(0.1)) is 0.10000000000000002; fifteen digits give back what the table says.
            pairs.append((token, float(f"{math.exp(logprob):.15g}")))
            start, end = _stretch(cdf, position)
            if start < end:
                slices.append((token, start, end))
        return pairs, slices


def _stretch(cdf: CDF, position: int) -> tuple[float, float]:
    at = position
    if cdf.kept is not None:
        at = bisect_left(cdf.kept.data, position)
        if at == len(cdf.kept) or cdf.kept.item(at) != position:
            return 0.0, 0.0
    return cdf.ends.item(at - 1) if at else 0.0, cdf.ends.item(at)


def _start(each: Slice) -> float:
    return each[1]
