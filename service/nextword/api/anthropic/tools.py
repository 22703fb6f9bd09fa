"""Reading the tools and the output format that a request offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nextword.api.anthropic.provider import invalid, unknown_tag
from nextword.api.http.validation import expect, field, objects, one_of
from nextword.engine.checks import NAME
from nextword.engine.request import Tool, ToolChoice
from nextword.errors import NextwordError, quote

MAX_TOOL_NAME_LENGTH = 128
EFFORTS = ("low", "medium", "high", "xhigh", "max")
MODES = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}


class ToolSet(NamedTuple):
    """Anthropic's own tools, such as web search, have no schema here. Only a script calls them."""

    custom: Mapping[str, Tool] = {}  # by its place in the request, such as "tools.0.custom"
    strict: Sequence[str] = ()  # the places of those that are
    built_in: Sequence[str] = ()

    def narrow(self, choice: ToolChoice) -> ToolChoice:
        """If only a built-in tool would do, the model answers."""
        if choice.names:
            if choice.names[0] not in (*self.built_in, *(t.name for t in self.custom.values())):
                raise NextwordError(f"Tool {quote(choice.names[0])} not found in provided tools")
            return ToolChoice("none") if choice.names[0] in self.built_in else choice
        return ToolChoice("none") if self.built_in and not self.custom else choice


def parse_tools(value: object) -> ToolSet:
    custom, strict, built_in = {}, [], []
    for tool, path in objects(value, "tools"):
        kind = expect(tool.get("type") or "custom", str, f"{path}.type")
        if kind == "function":
            raise invalid(path, unknown_tag(kind, "'custom'"))
        if kind == "custom":
            path += ".custom"
            custom[path] = _read_tool(tool, path)
            if tool.get("strict"):
                strict.append(path)
        elif "name" in tool:  # a set of tools has none
            built_in.append(field(tool, "name", str, path))
    names = [*built_in, *(tool.name for tool in custom.values())]
    if len(set(names)) < len(names):
        raise invalid("tools", "Tool names must be unique.")
    return ToolSet(custom, strict, built_in)


def _read_tool(tool: dict[str, object], path: str) -> Tool:
    name, schema = field(tool, "name", str, path), field(tool, "input_schema", dict, path)
    if len(name) > MAX_TOOL_NAME_LENGTH or not NAME.fullmatch(name):
        pattern = f"^[a-zA-Z0-9_-]{{1,{MAX_TOOL_NAME_LENGTH}}}$"
        raise invalid(f"{path}.name", f"String should match pattern '{pattern}'")
    schema = {key: value for key, value in schema.items() if value is not None}  # as the SDK allows
    one_of(schema, "type", ["object"], f"{path}.input_schema")
    if not schema.keys().isdisjoint(("oneOf", "allOf", "anyOf")):
        problem = "input_schema does not support oneOf, allOf, or anyOf at the top level"
        raise invalid(f"{path}.input_schema", problem)
    return Tool(name, schema, expect(tool.get("description") or "", str, f"{path}.description"))


def parse_tool_choice(value: object) -> ToolChoice:
    choice = expect(value, dict, "tool_choice")
    kind = field(choice, "type", str, "tool_choice")
    if kind not in MODES:
        raise invalid("tool_choice", unknown_tag(kind, "'auto', 'any', 'tool', 'none'"))
    names = [field(choice, "name", str, "tool_choice.tool")] if kind == "tool" else None
    return ToolChoice(MODES[kind], names)


def parse_output_config(value: object) -> object:
    """The schema that the reply must fit, or None for plain text."""
    config = expect(value, dict, "output_config")
    if config.get("effort") is not None:
        one_of(config, "effort", EFFORTS, "output_config")
    wanted = config.get("format")
    return None if wanted is None else parse_format(wanted, "output_config.format")


def parse_format(value: object, path: str = "output_format") -> object:
    wanted = expect(value, dict, path)
    one_of(wanted, "type", ["json_schema"], path)
    return field(wanted, "schema", dict, path)
