"""The engine's events as a Responses object, and as that API's stream of named events.

created, in_progress, then for each item: output_item.added, its own events, output_item.done
and at last: completed, or incomplete
"""

import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import orjson

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import logprob_entry
from nextword.api.http.replies import PLACEHOLDER, error_body, named_event
from nextword.api.http.serving import Formatter
from nextword.api.http.store import Record
from nextword.api.openai.output_items import ITEMS, Item, ItemEvent
from nextword.api.openai.request import limit_name
from nextword.api.openai.stored import History, item_id, keep, new_key, with_output
from nextword.api.openai.tools import OfferedTool
from nextword.engine.events import Delta, Finish
from nextword.engine.generation import Generation
from nextword.engine.request import Message, Part
from nextword.errors import NextwordError
from nextword.json_text import Json

# These come back as they were sent, or else with these values. LangChain reads `text` to know
# that a streamed reply is to be parsed.
ECHOED: Json = {
    "instructions": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "store": True,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "truncation": "disabled",
    "user": None,
}
# The finish reasons that leave a response incomplete, as this API names them.
CUT_SHORT = {"length": "max_output_tokens", "content_filter": "content_filter"}


class Conversation(NamedTuple):
    """What a response answers."""

    messages: Sequence[Message]
    tools: Sequence[OfferedTool]
    history: History
    to_store: bytes  # the request's own items as JSON, unless `store` is false


class ResponseFormatter(Formatter):
    def __init__(
        self, conversation: Conversation, context: RequestContext, generation: Generation
    ) -> None:
        super().__init__(context, generation)
        body, as_sent = context.body, context.as_sent
        self._conversation = conversation
        self._key = new_key()
        self._items: list[Item] = []
        self._sequence = count()
        self._envelope: Json = {
            "id": "resp_" + self._key,
            "object": "response",
            "created_at": int(time.time()),
            "model": context.requested_name,
            "status": "in_progress",
            "error": None,
            "incomplete_details": None,
            "max_output_tokens": body.get(limit_name(body)),
            "temperature": body["temperature"],
            "top_p": body["top_p"],
            **ECHOED,
            **{name: sent for name, sent in as_sent.items() if name in ECHOED and sent is not None},
            "reasoning": {"effort": None, "summary": None} | body.get("reasoning", {}),
            "usage": None,
            "seed": generation.request.params.seed,
        }

    def record(self, delta: Delta) -> None:
        if delta.chunk.start == 0:
            self._items.append(self._new_item(delta.part))
        self._add(delta)

    def full_response(self, finish: Finish) -> orjson.Fragment:
        reason = CUT_SHORT.get(finish.outputs[0].finish_reason)
        status = "incomplete" if reason else "completed"
        usage, envelope = finish.usage, self._envelope
        envelope["status"] = status
        envelope["incomplete_details"] = reason and {"reason": reason}
        envelope["usage"] = {
            "input_tokens": usage.prompt_tokens,
            "input_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": usage.completion_tokens,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
            "total_tokens": usage.prompt_tokens + usage.completion_tokens,
        }
        last = self._items[-1]
        output = orjson.dumps(
            [item.as_json(status if item is last else "completed") for item in self._items]
        )
        written = orjson.dumps(envelope)
        if self._conversation.to_store:
            record = Record(bytes.fromhex(self._key), self._conversation.to_store, output, written)
            keep(self.context, record, self._conversation.history)
        return with_output(written, output)

    def events(self, delta: Delta) -> bytes:
        events = self._open(delta.part) if delta.chunk.start == 0 else []
        logprobs = self._add(delta)
        if logprobs:
            pairs = zip(delta.chunk.texts, logprobs, strict=True)
            tokens = [(text, orjson.dumps([entry])) for text, entry in pairs]
        else:
            tokens = [(text, b"[]") for text in delta.chunk.texts if text]
        template, sequence = self._delta_template, self._sequence
        events += [template % (next(sequence), orjson.dumps(text), each) for text, each in tokens]
        return b"".join(events)

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        response = self.full_response(finish)  # so it is stored before the caller hears of it
        status = self._envelope["status"]
        yield from self._close(status)
        yield self._event(f"response.{status}", {"response": response})

    def error_event(self, error: NextwordError) -> bytes:
        # The API's own error event is flat, but the SDK raises only on a nested "error".
        flat = {"code": error.code, "message": error.message, "param": error.param}
        return self._event("error", flat | error_body(error))

    def _new_item(self, part: Part) -> Item:
        kind: str = part.kind
        extras: Json = {}
        if kind == "tool_call":
            tools = self._conversation.tools
            offered = next((each for each in tools if each.tool.name == part.name), None)
            kind = offered.kind if offered else "function"
            if offered and offered.namespace:
                extras["namespace"] = offered.namespace
        elif kind == "reasoning":
            extras["encrypted_content"] = new_key()  # a caller only ever sends it back
        own_id = item_id(ITEMS[kind].type, self._key, len(self._items), is_output=True)
        return ITEMS[kind](own_id, part, extras)

    def _add(self, delta: Delta) -> list[orjson.Fragment]:
        """Add to the open item, and return the new tokens' log-probabilities."""
        item, logprobs = self._items[-1], list(map(logprob_entry, delta.logprobs))
        item.texts += delta.chunk.texts
        item.logprobs += logprobs
        return logprobs

    def _open(self, part: Part) -> list[bytes]:
        if self._items:
            events = list(self._close("completed"))
        else:
            pending = {"response": {**self._envelope, "output": []}}
            events = [
                self._event(f"response.{each}", pending) for each in ("created", "in_progress")
            ]
        self._items.append(item := self._new_item(part))
        events.append(self._item_event("added", "in_progress"))
        events += map(self._inner_event, item.opening_events())

        # Written once, with placeholders for each token's number, text and log-probabilities.
        fields = {**self._place(), "delta": PLACEHOLDER, "logprobs": PLACEHOLDER}
        kind = f"response.{item.delta_event}"
        template = named_event({"type": kind, "sequence_number": PLACEHOLDER, **fields})
        self._delta_template = template.replace(b"\0", b"%d", 1).replace(b"\0", b"%b")
        return events

    def _close(self, status: str) -> Iterator[bytes]:
        item = self._items[-1]
        yield from map(self._inner_event, item.closing_events("".join(item.texts)))
        yield self._item_event("done", status)

    def _item_event(self, moment: str, status: str) -> bytes:
        fields = {"output_index": len(self._items) - 1, "item": self._items[-1].as_json(status)}
        return self._event(f"response.output_item.{moment}", fields)

    def _inner_event(self, event: ItemEvent) -> bytes:
        name, fields = event
        return self._event(f"response.{name}", self._place() | fields)

    def _place(self) -> Json:
        item = self._items[-1]
        return {"item_id": item.id, "output_index": len(self._items) - 1, **item.place}

    def _event(self, kind: str, fields: Json) -> bytes:
        return named_event({"type": kind, "sequence_number": next(self._sequence), **fields})
