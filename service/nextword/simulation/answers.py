"""One answer of a rule, and filling it in with what the rule's expression caught."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from nextword.engine.request import Part, Script, Tool
from nextword.json_schema import branches
from nextword.simulation.faults import Fault

PLACEHOLDER = re.compile(r"\{(\w+)\}")
LITERALS = {
    "integer": re.compile(r"-?[0-9]{1,18}"),
    "number": re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?"),
    "boolean": re.compile(r"true|false"),
}

Groups = dict[str, str]
Schema = dict[str, Any]


class ScriptedCall(NamedTuple):
    name: str
    arguments: Mapping[str, Any] | str = {}  # text is sent as it stands, so it can be broken

    def write(self, groups: Groups, tools: Sequence[Tool]) -> str:
        if isinstance(self.arguments, str):
            escaped = {key: orjson.dumps(text).decode()[1:-1] for key, text in groups.items()}
            return fill_text(self.arguments, escaped)
        schema = next((tool.parameters for tool in tools if tool.name == self.name), {})
        return orjson.dumps(_fill(self.arguments, groups, [schema], schema)).decode()


class Answer(NamedTuple):
    """With no text, refusal or call, the model speaks."""

    reasoning: str | None = None
    text: str | None = None
    refusal: str | None = None
    tool_calls: Sequence[ScriptedCall] = ()
    tokens: int | None = None
    finish_reason: str | None = None
    usage: Mapping[str, int] = {}
    latency: Mapping[str, float] = {}
    fault: Fault | None = None

    @property
    def has_words(self) -> bool:
        said = (self.reasoning, self.text, self.refusal, self.tokens, self.finish_reason)
        return bool(self.tool_calls) or any(each is not None for each in said)

    def script(self, groups: Groups, tools: Sequence[Tool] = ()) -> Script:
        said = (
            (Part("reasoning"), self.reasoning),
            (Part(), self.text),
            (Part("refusal"), self.refusal),
        )
        parts = [(part, fill_text(text, groups)) for part, text in said if text is not None]
        parts += [(Part("tool_call", c.name), c.write(groups, tools)) for c in self.tool_calls]
        return Script(parts, self.tokens, self.finish_reason, self.usage)


def fill_text(template: str, groups: Groups) -> str:
    """Put each group in place of its {1} or {name}. Other braces stay, so JSON is safe."""
    return PLACEHOLDER.sub(lambda found: groups.get(found[1], found[0]), template)


def _fill(template: Any, groups: Groups, schemas: list[Any], root: Schema) -> Any:
    """Fill in arguments. A group that stands alone takes the type that the tool asks for."""
    options = list(branches(schemas, root))
    if isinstance(template, dict):
        listed = [each["properties"] for each in options if type(each.get("properties")) is dict]
        return {
            key: _fill(value, groups, [each.get(key) for each in listed], root)
            for key, value in template.items()
        }
    if isinstance(template, list):
        items = [each.get("items") for each in options]
        return [_fill(value, groups, items, root) for value in template]
    if not isinstance(template, str):
        return template
    text = fill_text(template, groups)
    named = [each.get("type") for each in options]
    types = [name for each in named for name in (each if isinstance(each, list) else [each])]
    if PLACEHOLDER.fullmatch(template) and "string" not in types:
        for name, literal in LITERALS.items():
            if name in types and literal.fullmatch(text):
                return (
                    text == "true"
                    if name == "boolean"
                    else float(text)
                    if "." in text
                    else int(text)
                )
    return text
