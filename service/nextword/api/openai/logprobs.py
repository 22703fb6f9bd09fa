"""Log-probabilities as the OpenAI API reports them: by a token's text, with its alternatives."""

from typing import NamedTuple

import orjson

from nextword.loop.completion import Batch
from nextword.loop.model import Model
from nextword.loop.ranking import likeliest

LOG_ZERO = -9999.0

Alternative = tuple[str, float]


class Scored(NamedTuple):
    text: str
    logprob: float
    alternatives: list[Alternative]

    def for_chat(self) -> orjson.Fragment:
        """Written out at once, so that a long reply is not all written in one go at its end."""
        top = [_chat_entry(*alternative) for alternative in self.alternatives]
        entry = _chat_entry(self.text, self.logprob) | {"top_logprobs": top}
        # As text, since orjson's bytes keep the whole of a buffer that is mostly empty.
        return orjson.Fragment(orjson.dumps(entry).decode())


def _chat_entry(text: str, logprob: float) -> dict[str, object]:
    return {"token": text, "logprob": logprob, "bytes": list(text.encode())}


class Scorer:
    """Follows one choice, so that each alternative is spelled as it would have been there."""

    def __init__(self, model: Model, previous: str, count: int) -> None:
        self._spell = model.tokenizer.detokenize
        self._previous = previous
        self._count = count

    def __call__(self, batch: Batch) -> list[Scored]:
        scored = []
        steps = zip(batch.rows, batch.tokens, batch.pieces, batch.logprobs, strict=True)
        for row, token, piece, logprob in steps:
            entries = map(row.entry, likeliest(row, self._count)) if row else ()
            alternatives = [
                (piece if other == token else self._spell((other,), self._previous)[0], value)
                for other, value in entries
            ]
            scored.append(Scored(piece, max(logprob, LOG_ZERO), alternatives))
            self._previous = token
        return scored
