"""The engine's events as a Message, and as Anthropic's stream of named events.

message_start, then for each block content_block_start, its deltas and content_block_stop,
and last message_delta and message_stop.
"""

from collections.abc import Iterator
from functools import lru_cache

from nextword.api.anthropic.cache import CacheUsage, Prompt
from nextword.api.anthropic.provider import error_body
from nextword.api.anthropic.request import thinking_of
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import (
    PLACEHOLDER,
    REQUEST_ID,
    EventTemplate,
    event_template,
    json_object,
    named_event,
    new_id,
)
from nextword.api.http.serving import Formatter
from nextword.engine.events import Delta, Finish, Usage
from nextword.engine.generation import Generation
from nextword.engine.request import Part
from nextword.errors import NextwordError
from nextword.json_text import Json

# A script may also give one of Anthropic's own reasons, such as pause_turn.
STOP_REASONS = {
    "stop": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "content_filter": "refusal",
}
# For each kind of part: the type of its deltas, and where they hold their text.
DELTAS = {
    "text": ("text_delta", "text"),
    "refusal": ("text_delta", "text"),
    "reasoning": ("thinking_delta", "thinking"),
    "tool_call": ("input_json_delta", "partial_json"),
}
THOUGHT = Part("reasoning")
SIGNATURE = "c2lnbmVkIGJ5IG5leHR3b3Jk"  # clients only carry it back, so any base64 will do
PING = named_event({"type": "ping"})
MESSAGE_STOP = named_event({"type": "message_stop"})


class MessageFormatter(Formatter):
    def __init__(self, prompt: Prompt, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        request, thinking, self._cache = generation.request, thinking_of(context), CacheUsage()
        if prompt.breakpoints:  # only now, since a request that is turned away caches nothing
            total = generation.prompt_tokens
            self._cache = context.compute(lambda: prompt.use_cache(context, request, total))
        self._omits_thoughts = thinking.is_omitted
        # Some models refuse a call that comes back without a thought, so give it an empty one.
        self._needs_thought = thinking.type == "enabled" and bool(request.tools)
        self._has_started = False
        self._index = -1  # of the last block that was started
        self._open: Part | None = None

    def full_response(self, finish: Finish) -> object:
        parts = [(part, completion.text) for part, completion in finish.outputs[0].parts]
        blocks = [self._block(part, text) for part, text in parts if _is_sent(part, text)]
        if self._needs_thought and parts[0][0] != THOUGHT:
            blocks.insert(0, self._block(THOUGHT, ""))
        return self._message(blocks, self._ending(finish), finish.usage)

    def events(self, delta: Delta) -> bytes:
        part, texts = delta.part, delta.chunk.texts
        events: list[bytes] = []
        if not self._has_started:
            self._has_started = True
            usage = self.generation.usage()._replace(completion_tokens=0, reasoning_tokens=0)
            message = self._message([], _ending(None), usage)
            events += named_event({"type": "message_start", "message": message}), PING
            if self._needs_thought and part != THOUGHT:
                events += self._start_block(THOUGHT), self._stop_block(THOUGHT)
        if self._open and delta.chunk.start == 0:
            events.append(self._stop_block(self._open))
        if not self._open and _is_sent(part, "".join(texts)):
            events.append(self._start_block(part))
        if part == THOUGHT and self._omits_thoughts:
            texts = ()
        events.append(_delta_template(self._index, part.kind)(filter(None, texts)))
        return b"".join(events)

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        if self._open:
            yield self._stop_block(self._open)
        ending, usage = self._ending(finish), _usage(finish.usage, self._cache)
        yield named_event({"type": "message_delta", "delta": ending, "usage": usage})
        yield MESSAGE_STOP

    def error_event(self, error: NextwordError) -> bytes:
        return named_event(error_body(error, self.context.request.environ[REQUEST_ID]))

    def malformed_event(self) -> bytes:
        # The SDK skips an event that has no name.
        return b"event: content_block_delta\n" + super().malformed_event()

    def _start_block(self, part: Part) -> bytes:
        self._open, self._index = part, self._index + 1
        unsigned = {"signature": ""} if part == THOUGHT else {}
        return _block_event("start", self._index, content_block=self._block(part, "") | unsigned)

    def _stop_block(self, part: Part) -> bytes:
        self._open, signed = None, b""
        if part.kind == "reasoning":
            signature = {"type": "signature_delta", "signature": SIGNATURE}
            signed = _block_event("delta", self._index, delta=signature)
        return signed + _block_event("stop", self._index)

    def _block(self, part: Part, text: str) -> Json:
        if part.kind == "tool_call":
            # `input` must be an object, so arguments that are cut short or broken come as {}.
            call = {"id": f"toolu_{part.call_id}", "name": part.name, "caller": {"type": "direct"}}
            return {"type": "tool_use", **call, "input": json_object(text) or {}}
        if part.kind == "reasoning":
            shown = "" if self._omits_thoughts else text
            return {"type": "thinking", "thinking": shown, "signature": SIGNATURE}
        return {"type": "text", "text": text}

    def _message(self, blocks: list[Json], ending: Json, usage: Usage) -> Json:
        return {
            "id": "msg_" + new_id(),
            "type": "message",
            "role": "assistant",
            "model": self.context.requested_name,
            "content": blocks,
            **ending,
            "usage": _usage(usage, self._cache),
        }

    def _ending(self, finish: Finish) -> Json:
        (output,) = finish.outputs
        reason = STOP_REASONS.get(output.finish_reason, output.finish_reason)
        if output.stop_string is not None:
            return _ending("stop_sequence", output.stop_string)
        if reason == "max_tokens" and self._is_context_full(finish.usage):
            return _ending("model_context_window_exceeded")
        refusal = output.text("refusal")
        if reason == "refusal" or (refusal and reason == "end_turn"):
            details = {"type": "refusal", "category": None, "explanation": refusal or None}
            return _ending("refusal", details=details)
        return _ending(reason)

    def _is_context_full(self, usage: Usage) -> bool:
        request = self.generation.request
        total, most = usage.prompt_tokens + usage.completion_tokens, request.model.max_model_len
        return total == most and usage.completion_tokens < request.params.max_tokens


def _is_sent(part: Part, text: str) -> bool:
    """An empty text block would be refused when the caller sent it back."""
    return bool(text) or part.kind == "tool_call"


def _ending(reason: str | None, sequence: str | None = None, details: Json | None = None) -> Json:
    return {"stop_reason": reason, "stop_sequence": sequence, "stop_details": details}


def _usage(usage: Usage, cache: CacheUsage) -> Json:
    """Unlike OpenAI, Anthropic counts cached tokens apart from `input_tokens`."""
    read = min(max(cache.read, usage.cached_tokens), usage.prompt_tokens)
    written = max(min(cache.read + cache.written, usage.prompt_tokens) - read, 0)
    for_an_hour = min(cache.written_for_an_hour, written)
    return {
        "input_tokens": usage.prompt_tokens - read - written,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": read,
        "cache_creation": {
            "ephemeral_5m_input_tokens": written - for_an_hour,
            "ephemeral_1h_input_tokens": for_an_hour,
        },
        "output_tokens": usage.completion_tokens,
        "output_tokens_details": {"thinking_tokens": usage.reasoning_tokens},
        "service_tier": "standard",
    }


def _block_event(step: str, index: int, **facts: object) -> bytes:
    return named_event({"type": f"content_block_{step}", "index": index, **facts})


@lru_cache(maxsize=64)
def _delta_template(index: int, kind: str) -> EventTemplate:
    delta_type, key = DELTAS[kind]
    return event_template(
        {"type": delta_type, key: PLACEHOLDER},
        lambda delta: _block_event("delta", index, delta=delta),
    )
