"""The likeliest tokens at a step: as a list, and as top log-probabilities beside a reply."""

from typing import Any, NamedTuple

import numpy as np

from nextword.loop.distribution import Distribution, Floats, Logits
from nextword.loop.model import Model
from nextword.loop.output import Chunk, Completion
from nextword.loop.sampling import top_k

MAX_LISTED_LENGTH = 200  # characters of an alternative, as an old model file may hold longer words


def likeliest(dist: Distribution, count: int) -> list[int]:
    """The positions of up to `count` tokens that can be drawn, the most likely first."""
    return dist.cached(count, lambda: top_positions(dist.logits(), count)) if count else []


def top_positions(logits: Floats, count: int) -> list[int]:
    best = top_k(logits, min(count, len(logits)))
    best = best[logits[best] > -np.inf]
    ranking: list[int] = best[np.argsort(-logits[best], kind="stable")].tolist()
    return ranking


def describe_distribution(model: Model, dist: Distribution, top: int | None) -> dict[str, Any]:
    """As plain data: every token that can be drawn, in ruler order, or else the likeliest few."""
    by_id, probabilities = model.tokenizer.tokens, dist.probabilities()
    positions = (
        np.array(top_positions(dist.logits(), top)) if top else np.flatnonzero(probabilities)
    )
    tokens = [by_id[each] for each in dist.ids_at(positions).tolist()]
    reply: dict[str, Any] = {
        "distribution": list(zip(tokens, probabilities[positions].tolist(), strict=True)),
        "context": [by_id[each] for each in dist.context],
        "withheld": dist.withheld(),
    }
    if isinstance(dist, Logits):
        reply["logits"] = list(zip(tokens, dist.values[positions].tolist(), strict=True))
    return reply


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
            is_whole = piece.isascii() and piece  # otherwise it may hold part of a character
            utf8 = piece.encode() if is_whole or chunk.draws[at] is None else peek(token)
            others = map(dist.entry, likeliest(dist, self._count)) if dist else ()
            top = [
                (utf8 if other == token else peek(other)[: 4 * MAX_LISTED_LENGTH], value)
                for other, value in others
            ]
            entries.append(Logprob(piece, utf8, chunk.logprobs[at], top))
            self._detokenizer.add((token,), (chunk.tokens[at],))
        return entries
