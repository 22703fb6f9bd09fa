"""A token's log-probability and its alternatives, in the form that OpenAI and Ollama share."""

from typing import Any

import orjson

from nextword.fields import flag, integer
from nextword.loop.logprobs import Logprob

MAX_ALTERNATIVES = 20
LOG_ZERO = -9999.0


def logprobs_fields() -> tuple[Any, Any]:
    """A request's `logprobs` and `top_logprobs`."""
    return (
        flag("Give each token's log-probability.", load_default=False),
        integer("And this many alternatives.", 0, MAX_ALTERNATIVES, load_default=0),
    )


def logprob_entry(token: Logprob) -> orjson.Fragment:
    """Serialized now, since serializing a long reply all at once would stall the worker."""
    top = [_entry(*alternative) for alternative in token.top]
    entry = _entry(token.utf8, max(token.logprob, LOG_ZERO)) | {"top_logprobs": top}
    # Kept as a str, because orjson's bytes hold on to a much larger buffer.
    return orjson.Fragment(orjson.dumps(entry).decode())


def _entry(utf8: bytes, logprob: float) -> dict[str, object]:
    return {"token": utf8.decode(errors="replace"), "logprob": logprob, "bytes": list(utf8)}
