"""The trace of a reply: at each step, the distribution, the draw and where it landed."""

import math
from bisect import bisect_left
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np

from nextword.loop.cdf import CDF
from nextword.loop.distribution import Distribution, Floats, Logits, LogProb
from nextword.loop.logprobs import MAX_LISTED_LENGTH, top_positions
from nextword.loop.output import Chunk, Completion
from nextword.loop.sampling import Sampler

TRACE_WIDTH = 20

Pair = tuple[str, float]
Slice = tuple[str, float, float]  # a token, and where its slice of the ruler starts and ends


class TraceEntry(TypedDict):
    step: Annotated[int, "Counted from 0."]
    context: Annotated[list[str], "What the model looked at."]
    distribution: Annotated[list[Pair], f"The likeliest {TRACE_WIDTH} and the chosen, in order."]
    logits: NotRequired[Annotated[list[Pair], "Of the same tokens, from a network."]]
    slices: Annotated[list[Slice], "[token, start, end] after every filter. `u` lies in one."]
    candidates: Annotated[int, "How many tokens the model could have drawn."]
    kept: Annotated[int, "How many of those the filters kept."]
    cut: NotRequired[Annotated[float, "The model's probability of the rest, if any were cut."]]
    u: Annotated[float | None, "The draw; null for scripted text."]
    token: str
    rank: Annotated[int | None, "1 if it is the model's likeliest, and so on."]
    logprob: LogProb


class Excerpt(NamedTuple):
    """A few tokens of a distribution in ruler order, and how many there are in all."""

    positions: list[int]
    pairs: list[Pair]
    slices: list[Slice]
    ranks: dict[int, int]  # by position, from 1
    candidates: int
    kept: int  # by the filters
    cut: float = 0.0  # the probability of the rest


NO_EXCERPT = Excerpt([], [], [], {}, 0, 0)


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
            found = dist.locate(np.array([token]))[0].tolist() if dist else []
            position = found[0] if found else None
            excerpt = self._excerpt(dist, position) if dist else NO_EXCERPT
            entry: TraceEntry = {
                "step": chunk.start + at,
                "context": [self._tokens[each] for each in dist.context] if dist else [],
                "distribution": excerpt.pairs,
                "slices": [] if u is None else excerpt.slices,
                "candidates": excerpt.candidates,
                "kept": excerpt.kept,
                "u": u,
                "token": chunk.tokens[at],
                "rank": None if position is None else excerpt.ranks[position],
                "logprob": chunk.logprobs[at],
            }
            if excerpt.kept < excerpt.candidates:
                entry["cut"] = excerpt.cut
            if isinstance(dist, Logits):
                names = [name for name, _ in excerpt.pairs]
                values = dist.values[excerpt.positions].tolist()
                entry["logits"] = list(zip(names, values, strict=True))
            entries.append(entry)
            self._sampler.accept(token)
        return entries

    def _excerpt(self, dist: Distribution, chosen: int | None) -> Excerpt:
        """The likeliest tokens, and the one at the chosen position."""
        key = self._sampler.key
        excerpt = dist.cached(key and ("trace", key), lambda: self._likeliest(dist))
        if chosen is None or chosen in excerpt.ranks:
            return excerpt
        positions, pairs, slices, *_ = excerpt
        logits = dist.logits()
        pair, own_slice = self._describe(dist, logits, self._cdf(dist), [chosen])
        at = bisect_left(positions, chosen)
        return excerpt._replace(
            positions=[*positions[:at], chosen, *positions[at:]],
            pairs=[*pairs[:at], *pair, *pairs[at:]],
            slices=sorted(slices + own_slice, key=_start),
            ranks={chosen: _rank(logits, chosen)},
        )

    def _likeliest(self, dist: Distribution) -> Excerpt:
        logits, cdf = dist.logits(), self._cdf(dist)
        ranks = {at: rank for rank, at in enumerate(top_positions(logits, TRACE_WIDTH), 1)}
        positions = sorted(ranks)
        is_possible = logits > -np.inf
        candidates = int(np.count_nonzero(is_possible))
        kept = candidates if cdf.kept is None else int(np.count_nonzero(is_possible[cdf.kept]))
        cut = 0.0 if cdf.kept is None else float(np.delete(dist.probabilities(), cdf.kept).sum())
        pairs, slices = self._describe(dist, logits, cdf, positions)
        return Excerpt(positions, pairs, slices, ranks, candidates, kept, cut)

    def _cdf(self, dist: Distribution) -> CDF:
        ruler = dist.cdf(self._sampler)
        if isinstance(ruler, CDF):
            return ruler
        # An n-gram model can draw without writing its ruler out, but a trace needs the slices.
        return dist.cached(self._sampler.key, lambda: self._sampler.reshape(dist))

    def _describe(
        self, dist: Distribution, logits: Floats, cdf: CDF, positions: list[int]
    ) -> tuple[list[Pair], list[Slice]]:
        at = np.array(positions)
        tokens = [self._tokens[each][:MAX_LISTED_LENGTH] for each in dist.ids_at(at).tolist()]
        # exp(log(0.1)) is 0.10000000000000002; fifteen digits give back what the table says.
        chances = [float(f"{math.exp(each - dist.log_total):.15g}") for each in logits[at].tolist()]
        slices = zip(tokens, *cdf.slices(at), strict=True)
        return list(zip(tokens, chances, strict=True)), [
            each for each in slices if each[1] < each[2]
        ]


def _rank(logits: Floats, position: int) -> int:
    """A token's place among the likeliest, from 1. A tie goes to the earlier one, as in top-k."""
    earlier, later = logits[:position] >= logits[position], logits[position:] > logits[position]
    return 1 + int(np.count_nonzero(earlier) + np.count_nonzero(later))


def _start(each: Slice) -> float:
    return each[1]
