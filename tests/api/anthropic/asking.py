"""Asking both ways at once: every stream is checked, and must add up to the whole reply."""

import json
import re

from anthropic.types import RawMessageStreamEvent
from anthropic.types.shared import ErrorResponse
from pydantic import TypeAdapter

from tests.helpers import HELLO

PATH = "/models/assistant/v1/messages"
ASK = {"model": "claude-sonnet-4-6", "max_tokens": 2000, "messages": HELLO}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "The weather now.", "input_schema": CITY}

EVENT = TypeAdapter(RawMessageStreamEvent)
ORDER = re.compile(
    "message_start (content_block_start (content_block_delta )*content_block_stop )*"
    "message_delta message_stop"
)
DELTAS = {
    "text": {"text_delta"},
    "tool_use": {"input_json_delta"},
    "thinking": {"thinking_delta", "signature_delta"},
}


def raw_events(server, **body):
    response = server.post(PATH, ASK | {"seed": 0, "stream": True} | body)
    assert response.headers["Content-Type"].startswith("text/event-stream"), response.text
    found = re.findall(r"event: (\w+)\ndata: (.*)\n\n", response.text)
    assert "".join(f"event: {name}\ndata: {data}\n\n" for name, data in found) == response.text
    events = [json.loads(data) for _, data in found]
    assert [name for name, _ in found] == [each["type"] for each in events]
    return [each for each in events if each["type"] != "ping"]


def check_stream(events):
    assert ORDER.fullmatch(" ".join(each["type"] for each in events))
    blocks = []
    for each in events:
        EVENT.validate_python(each)
        if each["type"] == "content_block_start":
            blocks.append(each["content_block"]["type"])
        if each["type"] == "content_block_delta":
            assert each["delta"]["type"] in DELTAS[blocks[-1]]
        assert each.get("index", len(blocks) - 1) == len(blocks) - 1
    # Typed clients need these keys even when they are null.
    for holder in events[0]["message"], events[-2]["delta"]:
        assert {"stop_reason", "stop_sequence"} <= holder.keys()


def ask(claude, seed=0, **body):
    """The whole reply. The fields go as they are, since the SDK has dropped some of them."""
    options = {**ASK, "extra_body": {"seed": seed, **body}}
    whole = claude.messages.create(**options)
    with claude.messages.stream(**options) as stream:
        first = next(stream).message.usage.input_tokens
        streamed = stream.get_final_message()
    assert first == whole.usage.input_tokens
    assert _facts(streamed) == _facts(whole)
    return whole


def _facts(message):
    return message.model_dump(exclude={"id"}, exclude_none=True)


def refusal(server, status=400, path=PATH, **body):
    """The error's message. A field that is given as None is left out."""
    response = server.post(path, {k: v for k, v in (ASK | body).items() if v is not None})
    assert response.status_code == status, response.text
    reply = ErrorResponse.model_validate(response.json())
    assert reply.request_id == response.headers["request-id"]
    return reply.error.message


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def call(call_id, name="get_weather"):
    return {"type": "tool_use", "id": call_id, "name": name, "input": {"city": "Oslo"}}


def result(call_id, content="Sunny", **more):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, **more}
