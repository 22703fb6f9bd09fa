"""Reading a request's tools, its choice among them, and the format that it wants.

Chat nests a tool's fields under its type, and Responses puts them beside it:

    {"type": "function", "function": {"name": "now"}}    {"type": "function", "name": "now"}
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nextword.api.http.schemas import OBJECT, OBJECTS
from nextword.api.http.validation import FieldError, expect, field, objects, one_of
from nextword.api.openai.errors import name_of, unsupported
from nextword.engine.request import ANY_OBJECT, Tool, ToolChoice
from nextword.fields import parsed
from nextword.json_text import Json

MODES = ("none", "auto", "required")
CALLABLE = ("function", "custom")
# Responses has these besides. They are accepted, and never called.
HOSTED = (
    *("apply_patch", "clock", "code_interpreter", "computer", "computer_use"),
    *("computer_use_preview", "file_search", "image_generation", "local_shell", "mcp"),
    *("programmatic_tool_calling", "shell", "tool_search", "video_read", "web_search"),
    *("web_search_2025_08_26", "web_search_preview", "web_search_preview_2025_03_11"),
)
ONLY_HOSTED = "A hosted tool is never called here, so a call must be to a function."
FLAT_TYPES = (*CALLABLE, "namespace", *HOSTED)
FREE_TEXT = {"type": "string"}  # what a custom tool takes
MAX_TOOL_NAME_LENGTH, MAX_FORMAT_NAME_LENGTH = 128, 64
TYPES = ("json_object", "json_schema", "text")


class OfferedTool(NamedTuple):
    """The engine's tool, with what only this API says of it."""

    tool: Tool
    path: str  # to its fields in the request
    kind: str  # function or custom
    strict: bool = False
    has_grammar: bool = False
    namespace: str | None = None


def fields_of(holder: Json, kind: str, path: str, nested: bool) -> tuple[Json, str]:
    return (field(holder, kind, dict, path), f"{path}.{kind}") if nested else (holder, path)


def read_tools(
    value: Any, path: str, nested: bool, namespace: str | None = None
) -> Iterator[OfferedTool]:
    for sent, place in objects(value, path):
        kind = one_of(sent, "type", CALLABLE if nested or namespace else FLAT_TYPES, place)
        if kind == "namespace":
            inner = field(sent, "tools", list, place)
            name = name_of(sent, place, MAX_TOOL_NAME_LENGTH)
            yield from read_tools(inner, f"{place}.tools", nested, name)
        elif kind in CALLABLE:
            yield _read_tool(*fields_of(sent, kind, place, nested), kind, namespace)


def _read_tool(fields: Json, path: str, kind: str, namespace: str | None) -> OfferedTool:
    name = name_of(fields, path, MAX_TOOL_NAME_LENGTH)
    description = field(fields, "description", str, path, required=False) or ""
    if kind == "custom":
        wanted = field(fields, "format", dict, path, required=False) or {}
        tool = Tool(name, FREE_TEXT, description)
        return OfferedTool(tool, path, kind, False, wanted.get("type") == "grammar", namespace)
    parameters = field(fields, "parameters", dict, path, required=False)
    strict = bool(field(fields, "strict", bool, path, required=False) and parameters)
    return OfferedTool(Tool.of(name, parameters, description), path, kind, strict, False, namespace)


def read_tool_choice(value: Any, nested: bool) -> ToolChoice:
    path = "tool_choice"
    if isinstance(value, str):
        if value not in MODES:
            raise FieldError("choice", path, MODES, value)
        return ToolChoice(value)
    if not isinstance(value, dict):
        raise FieldError("type", path, "one of a string or an object", value)
    if value.get("type") != "allowed_tools":
        if names := _chosen(value, path, nested):
            return ToolChoice("required", names)
        raise unsupported(path, ONLY_HOSTED)
    fields, path = fields_of(value, "allowed_tools", path, nested)
    allowed = objects(field(fields, "tools", list, path), f"{path}.tools")
    names = [name for each in allowed for name in _chosen(*each, nested)]
    return ToolChoice(one_of(fields, "mode", ("auto", "required"), path), names)


def _chosen(choice: Json, path: str, nested: bool) -> list[str]:
    """The name of the tool, unless it is hosted."""
    kind = one_of(choice, "type", CALLABLE if nested else (*CALLABLE, *HOSTED), path)
    if kind in HOSTED:
        return []
    fields, path = fields_of(choice, kind, path, nested)
    return [field(fields, "name", str, path)]


def narrow_choice(choice: ToolChoice, offered: Sequence[OfferedTool]) -> ToolChoice:
    """The model calls a custom tool only when it must, as it cannot tell what one takes."""
    if all(each.kind == "function" for each in offered):
        return choice
    chosen = None if choice.names is None else set(choice.names)
    allowed = [each for each in offered if chosen is None or each.tool.name in chosen]
    absent = (chosen or set()).difference(each.tool.name for each in allowed)
    names = [each.tool.name for each in allowed if each.kind == "function"]
    if not names and choice.mode == "required":
        names = [each.tool.name for each in allowed if not each.has_grammar]
        if allowed and not names:
            raise unsupported(f"{allowed[0].path}.format", "A grammar cannot be followed here.")
    return ToolChoice(choice.mode, [*names, *absent])  # the engine refuses those that are absent


def tools_field(nested: bool) -> Any:
    return parsed(
        "Functions and custom tools to call.",
        lambda value: list(read_tools(value, "tools", nested)),
        [OBJECTS],
    )


def tool_choice_field(nested: bool) -> Any:
    return parsed(
        '"auto", the default, calls one tool unless the last message is a tool\'s result.',
        lambda value: read_tool_choice(value, nested),
        [{"enum": list(MODES)}, OBJECT],
    )


class OutputFormat(NamedTuple):
    type: str = "text"
    schema: Json | None = None
    name: str = ""
    strict: bool = False
    param: str = ""  # what an error in the schema blames


PLAIN_TEXT = OutputFormat()


def parse_response_format(value: Any) -> OutputFormat:
    """As chat has it."""
    expect(value, dict, "response_format")
    return _read_format(value, "response_format", nested=True)._replace(param="response_format")


def parse_text_options(value: Any) -> OutputFormat:
    """As Responses has it."""
    expect(value, dict, "text")
    wanted = field(value, "format", dict, "text", required=False)
    if not wanted:
        return PLAIN_TEXT
    return _read_format(wanted, "text.format", nested=False)._replace(param="text.format.schema")


def _read_format(wanted: Json, path: str, nested: bool) -> OutputFormat:
    kind = one_of(wanted, "type", TYPES, path)
    if kind == "text":
        return PLAIN_TEXT
    if kind == "json_object":  # huggingface_hub puts a schema in `value`
        return OutputFormat(kind, field(wanted, "value", dict, path, required=False) or ANY_OBJECT)
    fields, path = fields_of(wanted, kind, path, nested)
    name = name_of(fields, path, MAX_FORMAT_NAME_LENGTH)
    schema = field(fields, "schema", dict, path, required=not nested)
    strict = bool(field(fields, "strict", bool, path, required=False))
    return OutputFormat(kind, ANY_OBJECT if schema is None else schema, name, strict)
