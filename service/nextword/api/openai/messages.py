"""Reading a conversation, whether it comes as chat messages or as Responses input items."""

from collections.abc import Iterator
from typing import Any

from marshmallow import ValidationError

from nextword.engine.request import TOOL_CALL, Message

ROLES = ("system", "developer", "user", "assistant", "tool", "function")

PARTS = {"type": "array", "items": {"type": "object"}}
MESSAGE = {
    "type": "object",
    "properties": {
        "role": {"enum": list(ROLES)},
        "content": {"anyOf": [{"type": ["string", "null"]}, PARTS]},
    },
    "required": ["role"],
}


def parse_messages(value: Any) -> list[Message]:
    if not value or not isinstance(value, list):
        raise ValidationError('must be a list such as [{"role": "user", "content": "Hello"}]')
    messages: list[Message] = []
    for index, item in enumerate(value):
        try:
            messages += _read_item(item)
        except ValidationError as error:
            raise ValidationError({index: error.messages}) from None
    return messages


def parse_input(value: Any) -> list[Message]:
    return [Message("user", value)] if isinstance(value, str) else parse_messages(value)


def _read_item(item: Any) -> Iterator[Message]:
    if not isinstance(item, dict):
        raise ValidationError("must be an object with a role and content")
    match item.get("type") or "message":
        case "message":
            if item.get("role") not in ROLES:
                raise ValidationError({"role": f"must be one of: {', '.join(ROLES)}"})
            role = "tool" if item["role"] == "function" else item["role"]
            text, calls = _text_of(item, "content"), item.get("tool_calls") or []
            if text or not calls:
                yield Message(role, text)
            if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
                raise ValidationError({"tool_calls": "must be a list of objects"})
            yield from (_read_call(call.get("function")) for call in calls)
        case "function_call":
            yield _read_call(item)
        case "function_call_output":
            yield Message("tool", _text_of(item, "output"))
        case "reasoning":
            pass
        case _:
            raise ValidationError({"type": "is not supported: send messages and function calls"})


def _read_call(call: Any) -> Message:
    match call:
        case {"name": str(name)}:
            return Message(TOOL_CALL, _text_of(call, "arguments"), name)
    raise ValidationError("has a tool call without a function name")


def _text_of(item: dict[str, Any], key: str) -> str:
    """A string, or the text among a list of parts. Images and the like hold no tokens for us."""
    content = item.get(key)
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        texts = [part["text"] for part in content if "text" in part]
        if all(isinstance(text, str) for text in texts):
            return "\n".join(texts)
    raise ValidationError({key: 'must be a string or parts such as {"type": "text", "text": "Hi"}'})
