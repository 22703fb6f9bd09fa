"""Reading a conversation, and the tools that it offers."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import orjson
from marshmallow import ValidationError

from nextword.engine.request import TOOL_CALL, Message, Tool
from nextword.fields import MAX_NAME_LENGTH, list_of
from nextword.json_schema import subschemas
from nextword.json_text import Json

T = TypeVar("T")

ROLES = ("system", "developer", "user", "assistant", "tool")
MAX_SEARCHED = 64  # calls, for each result, which keeps the time linear


def parse_messages(value: Any) -> list[Message]:
    messages = _read_each(value, _read_message)
    return _pair_results(messages) if any(each.role == "tool" for each in messages) else messages


def parse_tools(value: Any) -> list[Tool]:
    return _read_each(value, _read_tool)


def _read_each(value: Any, read: Callable[[Json], Iterator[T]]) -> list[T]:
    """All that `read` finds in a list of objects. An error says which object it is about."""
    found: list[T] = []
    for index, item in enumerate(list_of(dict, value, "must be a list of objects")):
        try:
            found += read(item)
        except ValidationError as error:
            raise ValidationError({index: error.messages}) from None
    return found


def _read_tool(tool: Json) -> Iterator[Tool]:
    function = _function(tool, "parameters")
    _repair_schema(function.get("parameters"))
    yield Tool.of(function["name"], function.get("parameters"), _string(function, "description"))


def _repair_schema(parameters: object) -> None:
    """Ollama does not check a tool's schema, and its own clients send some that would fail.

    Python's writes a union's type as "integer, string", and Go's sends null for what is unset.
    """
    for _, schema in subschemas(parameters):
        for keyword in ("type", "properties", "required"):
            if keyword in schema and schema[keyword] in (None, ""):
                del schema[keyword]
        if isinstance(kinds := schema.get("type"), str) and ", " in kinds:
            schema["type"] = kinds.split(", ")


def _read_message(item: Json) -> Iterator[Message]:
    role, text = _string(item, "role").lower(), _string(item, "content")
    if role not in ROLES:
        raise ValidationError({"role": f"must be one of: {', '.join(ROLES)}"})
    calls = item.get("tool_calls") or []
    if role == "tool":
        yield Message(role, text, _string(item, "tool_name"), _string(item, "tool_call_id"))
    elif text or not calls:
        yield Message(role, text)
    for call in list_of(dict, calls, "must have a list of objects as its tool_calls"):
        function = _function(call, "arguments")
        arguments = orjson.dumps(function.get("arguments") or {}).decode()
        yield Message(TOOL_CALL, arguments, function["name"], _string(call, "id"))


def _function(holder: Json, key: str) -> Json:
    """That of a tool, whose `key` is "parameters", or of a call, whose `key` is "arguments"."""
    function = holder.get("function")
    if not isinstance(function, dict) or not 0 < len(_string(function, "name")) <= MAX_NAME_LENGTH:
        raise ValidationError("needs a function with a name")
    if not isinstance(function.get(key), dict | None):
        raise ValidationError(f"needs a JSON object as the function's {key}")
    return function


def _string(holder: Json, key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str | None):
        raise ValidationError({key: "must be a string"})
    return value or ""


def _pair_results(messages: list[Message]) -> list[Message]:
    """The engine pairs a result with its call by id, but Ollama's clients may send no ids.

    A result then answers the first call that still waits, of the tool that it names or of any.
    """
    paired: list[Message] = []
    waiting: OrderedDict[str, str] = OrderedDict()  # the tool of each call, by its id
    for at, (role, text, name, call_id) in enumerate(messages):
        if role == TOOL_CALL:
            if paired and paired[-1].role != TOOL_CALL:
                waiting.clear()  # a new turn's calls
            call_id = call_id or f"call_{at}"
            waiting[call_id] = name
        elif role == "tool":
            if call_id not in waiting:
                calls = islice(waiting.items(), MAX_SEARCHED)
                call_id = next((key for key, tool in calls if name in ("", tool)), call_id)
            waiting.pop(call_id, None)
            name = ""
        paired.append(Message(role, text, name, call_id))
    return paired
