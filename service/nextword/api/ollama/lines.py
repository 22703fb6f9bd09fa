"""The engine's events as Ollama's reply: one object, or a line for each token and a last one."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, NotRequired, TypedDict

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import logprob_entry
from nextword.api.http.replies import JSON_LINES, PLACEHOLDER, event_template, json_reply
from nextword.api.http.serving import MALFORMED_JSON, Formatter
from nextword.api.ollama.provider import (
    Loaded,
    error_body,
    escape_line_breaks,
    json_line,
    nanoseconds,
)
from nextword.background import current_task
from nextword.engine.events import Delta, Finish, Output
from nextword.engine.generation import Generation
from nextword.errors import NextwordError
from nextword.json_text import Json

UNLOADS = (0, "0", "0s", "0m", "0h")  # as `keep_alive`


class Durations(TypedDict):
    model: str
    total_duration: NotRequired[Annotated[int, "In nanoseconds, like each duration."]]
    load_duration: NotRequired[int]
    prompt_eval_count: NotRequired[int]


class LastLine(Durations):
    created_at: str
    done: bool
    done_reason: str
    logprobs: NotRequired[Annotated[list[Json], "An entry for each token."]]
    prompt_eval_duration: NotRequired[int]
    eval_count: NotRequired[int]
    eval_duration: NotRequired[int]


def line(context: RequestContext, content: Json, done: bool) -> Json:
    name = context.as_sent["model"]  # with any `:latest`
    return {"model": name, "created_at": datetime.now(UTC), **content, "done": done}


def load_reply(context: RequestContext, content: Json) -> Response:
    """A request with nothing to answer only loads its model, or unloads it. Ours stay loaded."""
    reason = "unload" if context.as_sent.get("keep_alive") in UNLOADS else "load"
    return json_reply(line(context, content, done=True) | {"done_reason": reason})


class LinesFormatter(Formatter):
    """A subclass says where a line holds its text."""

    stream_type = JSON_LINES
    filler = b" "  # clients parse every line, even an empty one

    def __init__(self, loaded: Loaded, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        self._loaded = loaded
        self._made_at = time.monotonic()
        self._prompt_read_at: float | None = None
        self._logprobs: list[object] = []  # those that no line has carried

    @abstractmethod
    def text_fields(self, text: object = "", thinking: object = "") -> Json: ...

    def ending(self, output: Output) -> Json:
        """Whatever else the last line holds."""
        return {}

    def record(self, delta: Delta) -> None:
        self._note_first_token()
        self._logprobs += map(logprob_entry, delta.logprobs)

    def full_response(self, finish: Finish) -> Json:
        (output,) = finish.outputs
        text = output.text("text") + output.text("refusal")
        return self._last_line(self.text_fields(text, output.text("reasoning")), finish)

    def events(self, delta: Delta) -> bytes:
        if delta.part.kind == "tool_call":  # a call is sent whole, at the end
            self.record(delta)
            return b""
        self._note_first_token()
        is_thought = delta.part.kind == "reasoning"
        content = (
            self.text_fields(thinking=PLACEHOLDER) if is_thought else self.text_fields(PLACEHOLDER)
        )
        template, texts = line(self.context, content, done=False), delta.chunk.texts
        if not delta.logprobs:
            return escape_line_breaks(event_template(template, json_line)(filter(None, texts)))
        lines = [
            event_template(template | {"logprobs": [logprob_entry(token)]}, json_line)([text])
            for text, token in zip(texts, delta.logprobs, strict=True)
        ]
        return escape_line_breaks(b"".join(lines))

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        yield json_line(self._last_line(self.text_fields(), finish))

    def error_event(self, error: NextwordError) -> bytes:
        return json_line(error_body(error))

    def malformed_event(self) -> bytes:
        return MALFORMED_JSON + b"\n"

    def _note_first_token(self) -> None:
        if self._prompt_read_at is None:
            # A model on a thread reads its prompt in its first step. Any other has read it
            # already, and its first step, which began after any simulated wait, drew many tokens.
            began = max(self._made_at, current_task.get().woke_at)
            is_threaded = self.generation.request.model.runs_in_thread
            self._prompt_read_at = time.monotonic() if is_threaded else began

    def _last_line(self, content: Json, finish: Finish) -> Json:
        now, (output,) = time.monotonic(), finish.outputs
        prompt_read_at = self._prompt_read_at or now
        return {
            **line(self.context, content, done=True),
            "done_reason": "length" if output.finish_reason == "length" else "stop",
            **({"logprobs": self._logprobs} if self._logprobs else {}),
            **self.ending(output),
            **self._loaded.durations(now),
            "prompt_eval_count": finish.usage.prompt_tokens,
            "prompt_eval_duration": nanoseconds(prompt_read_at - self._loaded.ended),
            "eval_count": finish.usage.completion_tokens,
            "eval_duration": nanoseconds(now - prompt_read_at),
        }
