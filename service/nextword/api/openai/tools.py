"""Reading the tools and the output format that a request offers."""

from typing import Any

from marshmallow import ValidationError

from nextword.api.http.schemas import OBJECT
from nextword.api.openai.request import CommonFields
from nextword.engine.request import ANY_OBJECT, Tool, ToolChoice
from nextword.fields import LONGEST_NAME, parsed

MODES = ("none", "auto", "required")


def parse_tools(value: Any) -> list[Tool]:
    if not isinstance(value, list):
        raise ValidationError("must be a list")
    return [_read_tool(index, tool) for index, tool in enumerate(value)]


def _read_tool(index: int, tool: Any) -> Tool:
    # Chat puts the facts under "function"; Responses puts them beside "type".
    if isinstance(tool, dict) and tool.get("type") == "function":
        match tool.get("function", tool):
            case {"name": str(name)} as function if 0 < len(name) <= LONGEST_NAME:
                parameters = function.get("parameters") or {}
                if isinstance(parameters, dict):
                    return Tool.of(name, parameters, str(function.get("description") or ""))
    problem = 'must have type "function", a name, and a JSON Schema object as any parameters'
    raise ValidationError({index: problem})


def parse_tool_choice(value: Any) -> ToolChoice:
    match value:
        case str() if value in MODES:
            return ToolChoice(value)
        case {"type": "allowed_tools"}:
            match value.get("allowed_tools", value):
                case {"mode": "auto" | "required" as mode, "tools": list(tools)}:
                    return ToolChoice(mode, list(map(_chosen_name, tools)))
    return ToolChoice("required", [_chosen_name(value)])


def _chosen_name(value: Any) -> str:
    match value:
        case {"type": "function", "name": str(name)} | {"function": {"name": str(name)}}:
            return name
    raise ValidationError('must be "none", "auto", "required", one function, or allowed_tools')


def parse_format(value: Any) -> object:
    """The schema that the reply must fit, or None for plain text."""
    match value:
        case {"type": "text"}:
            return None
        case {"type": "json_object"}:
            return ANY_OBJECT
        case {"type": "json_schema", "schema": dict(schema)}:
            return schema
        case {"type": "json_schema", "json_schema": {"schema": dict(schema)}}:
            return schema
    raise ValidationError('must have type "text", "json_object", or "json_schema" with a schema')


class ToolFields(CommonFields):
    tools = parsed("Functions to call.", parse_tools, [{"type": "array", "items": OBJECT}])
    tool_choice = parsed(
        '"auto", the default, calls one tool unless the last message is a tool\'s result.',
        parse_tool_choice,
        [{"enum": list(MODES)}, OBJECT],
    )


def tools_of(body: dict[str, Any]) -> dict[str, Any]:
    """As fields of the engine's request."""
    return {"tools": body.get("tools", ()), "tool_choice": body.get("tool_choice", ToolChoice())}
