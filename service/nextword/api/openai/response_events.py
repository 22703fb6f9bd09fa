"""The engine's events as a Responses object, and as that API's stream of named events."""

import time
from collections.abc import Iterator
from itertools import count

import orjson

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import error_body, new_id
from nextword.api.http.serving import Formatter
from nextword.api.openai.choices import Json, logprob_entry
from nextword.api.openai.request import limit_name
from nextword.engine.events import Delta, Finish
from nextword.engine.generation import Generation
from nextword.engine.request import Part
from nextword.errors import NextwordError

# These come back as they were sent, or else with these values. LangChain reads `text` to know
# that a streamed reply is to be parsed.
ECHOED = {"metadata": {}, "text": {"format": {"type": "text"}}, "tool_choice": "auto", "tools": []}


class ResponseFormatter(Formatter):
    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        body, reply_id = context.body, new_id()
        self._reply_id = reply_id
        self._logprobs: list[orjson.Fragment] = []
        self._sequence = count()

        as_sent = context.as_sent
        self._pending = {
            "id": "resp_" + reply_id,
            "object": "response",
            "created_at": int(time.time()),
            "model": context.requested_name,
            "status": "in_progress",
            "output": [],
            "error": None,
            "incomplete_details": None,
            "instructions": body.get("instructions"),
            "max_output_tokens": body.get(limit_name(body)),
            "parallel_tool_calls": False,
            "store": False,
            "temperature": body["temperature"],
            "top_p": body["top_p"],
            **{name: as_sent.get(name) or default for name, default in ECHOED.items()},
            "usage": None,
            "seed": generation.request.params.seed,
        }

    def record(self, delta: Delta) -> None:
        if delta.chunk.start == 0:
            self._call: Part | None = delta.part if delta.part.kind == "tool_call" else None
            self._item_id = ("fc_" if self._call else "msg_") + self._reply_id
            self._place = {"item_id": self._item_id, "output_index": 0}
            if not self._call:
                self._place["content_index"] = 0
        self._logprobs += map(logprob_entry, delta.logprobs)

    def whole(self, finish: Finish) -> Json:
        (output,) = finish.outputs
        is_whole = output.finish_reason != "length"
        status = "completed" if is_whole else "incomplete"
        read, written, cached, _ = finish.usage
        return self._pending | {
            "status": status,
            "incomplete_details": None if is_whole else {"reason": "max_output_tokens"},
            "output": [self._item(status, output.text())],
            "usage": {
                "input_tokens": read,
                "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": 0},
                "output_tokens": written,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": read + written,
            },
        }

    def events(self, delta: Delta) -> bytes:
        self.record(delta)
        events = self._opening_events() if delta.chunk.start == 0 else []
        kind = (
            "response.function_call_arguments.delta" if self._call else "response.output_text.delta"
        )
        for at, text in enumerate(delta.chunk.texts, delta.chunk.start):
            logprobs = self._logprobs[at : at + 1]
            if text or logprobs:
                events.append(
                    self._event(kind, {**self._place, "delta": text, "logprobs": logprobs})
                )
        return b"".join(events)

    def _opening_events(self) -> list[bytes]:
        item = self._item("in_progress", None)
        events = [
            self._event("response.created", {"response": self._pending}),
            self._event("response.in_progress", {"response": self._pending}),
            self._event("response.output_item.added", {"output_index": 0, "item": item}),
        ]
        if not self._call:
            part: Json = self._part("") | {"logprobs": []}
            events.append(self._event("response.content_part.added", self._place | {"part": part}))
        return events

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        response, text, place = self.whole(finish), finish.outputs[0].text(), self._place
        (item,) = response["output"]
        closing: dict[str, Json]
        if self._call:
            facts = {"name": self._call.name, "arguments": text}
            closing = {"response.function_call_arguments.done": place | facts}
        else:
            closing = {
                "response.output_text.done": place | {"text": text, "logprobs": self._logprobs},
                "response.content_part.done": place | {"part": self._part(text)},
            }
        closing["response.output_item.done"] = {"output_index": 0, "item": item}
        closing[f"response.{response['status']}"] = {"response": response}
        for kind, facts in closing.items():
            yield self._event(kind, facts)

    def error_event(self, error: NextwordError) -> bytes:
        # The API's own error event is flat, but the SDK raises only on a nested "error".
        flat = {"code": error.code, "message": error.message, "param": error.param}
        return self._event("error", flat | error_body(error))

    def _item(self, status: str, text: str | None) -> Json:
        item = {"id": self._item_id, "status": status}
        if self._call:
            call = {
                "call_id": f"call_{self._call.call_id}",
                "name": self._call.name,
                "arguments": text or "",
            }
            return item | {"type": "function_call"} | call
        content = [] if text is None else [self._part(text)]
        return item | {"type": "message", "role": "assistant", "content": content}

    def _part(self, text: str) -> Json:
        return {"type": "output_text", "text": text, "annotations": [], "logprobs": self._logprobs}

    def _event(self, kind: str, facts: Json) -> bytes:
        payload = {"type": kind, "sequence_number": next(self._sequence), **facts}
        return b"event: %b\ndata: %b\n\n" % (kind.encode(), orjson.dumps(payload))
