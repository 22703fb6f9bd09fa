"""Reading a conversation, and the tools that it offers."""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from nextword.api.http.validation import FieldError, field, objects
from nextword.engine.request import TOOL_CALL, Message, Tool
from nextword.errors import NextwordError
from nextword.fields import MAX_NAME_LENGTH
from nextword.json_schema import subschemas
from nextword.json_text import Json

ROLES = ("system", "developer", "user", "assistant", "tool")
MAX_SEARCHED = 64  # calls, for each result, which keeps the time linear


def parse_messages(value: Any) -> list[Message]:
    messages = [each for sent in objects(value, "messages") for each in _read_message(*sent)]
    return _pair_results(messages) if any(each.role == "tool" for each in messages) else messages


def parse_tools(value: Any) -> list[Tool]:
    tools = []
    for sent, path in objects(value, "tools"):
        function, parameters = _function(sent, "parameters", path)
        _repair_schema(parameters)
        description = _string(function, "description", f"{path}.function")
        tools.append(Tool.of(function["name"], parameters, description))
    return tools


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


def _read_message(sent: Json, path: str) -> Iterator[Message]:
    role, text = _string(sent, "role", path).lower(), _string(sent, "content", path)
    if role not in ROLES:
        raise FieldError("choice", f"{path}.role", ROLES, role)
    calls = sent.get("tool_calls") or []
    if role == "tool":
        name, call_id = _string(sent, "tool_name", path), _string(sent, "tool_call_id", path)
        yield Message(role, text, name, call_id)
    elif text or not calls:
        yield Message(role, text)
    for call, place in objects(calls, f"{path}.tool_calls"):
        function, arguments = _function(call, "arguments", place)
        written = orjson.dumps(arguments or {}).decode()
        yield Message(TOOL_CALL, written, function["name"], _string(call, "id", place))


def _function(holder: Json, key: str, path: str) -> tuple[Json, Json | None]:
    """That of a tool, with its "parameters", or of a call, with its "arguments"."""
    function, path = field(holder, "function", dict, path), f"{path}.function"
    if not 0 < len(field(function, "name", str, path)) <= MAX_NAME_LENGTH:
        raise NextwordError(f"{path}.name must have 1 to {MAX_NAME_LENGTH} characters")
    return function, field(function, key, dict, path, required=False)


def _string(holder: Json, key: str, path: str) -> str:
    """Go reads a string that is absent as an empty one."""
    return field(holder, key, str, path, required=False) or ""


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
