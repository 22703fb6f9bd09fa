"""Reading the tools and the output format that a request offers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nextword.api.anthropic.errors import expect, invalid, require, unknown_tag
from nextword.engine.checks import NAME
from nextword.engine.request import Tool, ToolChoice

MAX_TOOL_NAME_LENGTH = 128
MODES = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}


class ToolSet(NamedTuple):
    """Anthropic's own tools, such as web search, have no schema here. Only a script calls them."""

    custom: Mapping[str, Tool] = {}  # by its place in the request, such as "tools.0.custom"
    strict: Sequence[str] = ()  # the places of those that are
    built_in: Sequence[str] = ()

    def narrow(self, choice: ToolChoice) -> ToolChoice:
        """If only a built-in tool would do, the model answers."""
        if choice.names:
            return ToolChoice("none") if choice.names[0] in self.built_in else choice
        return ToolChoice("none") if self.built_in and not self.custom else choice


def parse_tools(value: object) -> ToolSet:
    custom, strict, built_in = {}, [], []
    for index, each in enumerate(expect(list, value, "tools")):
        path = f"tools.{index}"
        tool = expect(dict, each, path)
        kind = expect(str, tool.get("type") or "custom", f"{path}.type")
        if kind == "function":
            raise invalid(path, unknown_tag(kind, "'custom'"))
        if kind == "custom":
            path += ".custom"
            custom[path] = _read_tool(tool, path)
            if tool.get("strict"):
                strict.append(path)
        elif "name" in tool:  # a set of tools has none
            built_in.append(require(str, tool, "name", path))
    names = [*built_in, *(tool.name for tool in custom.values())]
    if len(set(names)) < len(names):
        raise invalid("tools", "Tool names must be unique.")
    return ToolSet(custom, strict, built_in)


def _read_tool(tool: dict[str, object], path: str) -> Tool:
    name, schema = require(str, tool, "name", path), require(dict, tool, "input_schema", path)
    if len(name) > MAX_TOOL_NAME_LENGTH or not NAME.fullmatch(name):
        pattern = f"^[a-zA-Z0-9_-]{{1,{MAX_TOOL_NAME_LENGTH}}}$"
        raise invalid(f"{path}.name", f"String should match pattern '{pattern}'")
    if require(str, schema, "type", f"{path}.input_schema") != "object":
        raise invalid(f"{path}.input_schema.type", "Input should be 'object'")
    if not schema.keys().isdisjoint(("oneOf", "allOf", "anyOf")):
        problem = "input_schema does not support oneOf, allOf, or anyOf at the top level"
        raise invalid(f"{path}.input_schema", problem)
    return Tool(name, schema, expect(str, tool.get("description") or "", f"{path}.description"))


def parse_tool_choice(value: object) -> ToolChoice:
    choice = expect(dict, value, "tool_choice")
    kind = require(str, choice, "type", "tool_choice")
    if kind not in MODES:
        raise invalid("tool_choice", unknown_tag(kind, "'auto', 'any', 'tool', 'none'"))
    names = [require(str, choice, "name", "tool_choice.tool")] if kind == "tool" else None
    return ToolChoice(MODES[kind], names)


def parse_output_config(value: object) -> object:
    """The schema that the reply must fit, or None for plain text."""
    wanted = expect(dict, value, "output_config").get("format")
    return None if wanted is None else parse_format(wanted, "output_config.format")


def parse_format(value: object, path: str = "output_format") -> object:
    wanted = expect(dict, value, path)
    if require(str, wanted, "type", path) != "json_schema":
        raise invalid(f"{path}.type", "Input should be 'json_schema'")
    return require(dict, wanted, "schema", path)
