"""What the engine gives back: a `Delta` for each chunk of tokens, and one `Finish` at the end."""

from collections.abc import Sequence
from typing import NamedTuple

from nextword.engine.request import Part
from nextword.loop.logprobs import Logprob
from nextword.loop.output import Chunk, Completion
from nextword.loop.trace import TraceEntry

Parts = list[tuple[Part, Completion]]


class Delta(NamedTuple):
    """More of one part of one choice. Parts come in order, and `chunk.start` is 0 as one opens."""

    choice: int
    part: Part
    chunk: Chunk
    logprobs: Sequence[Logprob] = ()  # one for each token, if they were asked for
    trace: Sequence[TraceEntry] = ()


class Output(NamedTuple):
    """One finished choice."""

    parts: Parts
    finish_reason: str  # stop, length, tool_calls, or a script's own, such as content_filter
    stop_string: str | None  # the one that ended it

    def text(self, kind: str | None = None) -> str:
        """Of the parts of one kind, or of all."""
        return "".join([each.text for part, each in self.parts if kind in (None, part.kind)])


class Usage(NamedTuple):
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int = 0  # of the prompt's
    reasoning_tokens: int = 0  # of the completion's

    def totals(self) -> dict[str, int]:
        return {
            "prompt_tokens": self.prompt_tokens,
            "completion_tokens": self.completion_tokens,
            "total_tokens": self.prompt_tokens + self.completion_tokens,
        }


class Finish(NamedTuple):
    outputs: Sequence[Output]
    usage: Usage


Event = Delta | Finish


def describe(
    finish: Finish, model_name: str, seed: int, trace: list[TraceEntry] | None
) -> dict[str, object]:
    """A reply of one choice as plain data, the same from `/generate` and the command line."""
    (output,) = finish.outputs
    tokens, ids, logprobs = [], [], []
    for _, completion in output.parts:
        tokens += completion.tokens
        ids += completion.ids
        logprobs += completion.logprobs
    result: dict[str, object] = {
        "model": model_name,
        "text": output.text(),
        "tokens": tokens,
        "token_ids": ids,
        "logprobs": logprobs,
        "logprob": sum(logprobs, 0.0),
        "finish_reason": "length" if output.finish_reason == "length" else "stop",
        "seed": seed,
        "usage": finish.usage.totals(),
    }
    return result if trace is None else result | {"trace": trace}
