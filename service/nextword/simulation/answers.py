"""One answer of a rule: filling in what the rule's regex caught, and checking its tool calls."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from nextword.background import in_thread
from nextword.engine.request import Part, Script, Tool, ToolChoice
from nextword.errors import NextwordError, did_you_mean, quote
from nextword.json_schema import branches
from nextword.simulation.faults import Fault

PLACEHOLDER = re.compile(r"\{(\w+)\}")
LITERALS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    "integer": (re.compile(r"-?[0-9]{1,18}"), int),
    "number": (re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?"), lambda n: float(n) if "." in n else int(n)),
    "boolean": (re.compile(r"true|false"), orjson.loads),
}

Groups = dict[str, str]


class ScriptError(NextwordError):
    """The script does not fit a request. Unlike a scripted fault, it fails a test."""


class ScriptedCall(NamedTuple):
    name: str
    arguments: Mapping[str, Any] | str = {}  # text is sent as it stands, so it can be broken

    def write(self, groups: Groups, tools: Sequence[Tool]) -> str:
        if isinstance(self.arguments, str):
            escaped = {key: orjson.dumps(text).decode()[1:-1] for key, text in groups.items()}
            return fill_text(self.arguments, escaped)
        schema = next((tool.parameters for tool in tools if tool.name == self.name), None)
        return fill_json(self.arguments, groups, schema)

    def check(self, groups: Groups, tools: Sequence[Tool], choice: ToolChoice) -> None:
        """Raise if a real model could not have made this call."""
        if problem := self._problem(groups, tools, choice):
            message = (
                f"The script calls {quote(self.name)}, but {problem} "
                "To send it anyway, add `unchecked: true` to the answer."
            )
            raise ScriptError(message, code="invalid_scripted_call")

    def _problem(self, groups: Groups, tools: Sequence[Tool], choice: ToolChoice) -> str | None:
        from nextword.structured import check_value  # slow to import

        tool = next((tool for tool in tools if tool.name == self.name), None)
        if tool is None:
            advice = did_you_mean(self.name, (tool.name for tool in tools))
            return f"the request does not offer it.{advice}"
        if not tool.parameters:  # one of the provider's own, of which we know only the name
            return None
        # A tool that takes free text is never among the `names`, as only a script can call it.
        is_left_out = choice.names is not None and self.name not in choice.names
        if choice.mode == "none" or (is_left_out and tool.parameters.get("type") == "object"):
            return "the request's tool_choice does not allow it."
        if isinstance(self.arguments, str):
            return None
        arguments = orjson.loads(self.write(groups, tools))
        why = in_thread(lambda: check_value(arguments, tool.parameters))
        return why and f"the arguments do not fit its schema: {why}."


class Answer(NamedTuple):
    """With no text, JSON, refusal or call, the model speaks."""

    reasoning: str | None = None
    text: str | None = None
    json: object = None
    refusal: str | None = None
    tool_calls: Sequence[ScriptedCall] = ()
    tokens: int | None = None
    finish_reason: str | None = None
    usage: Mapping[str, int] = {}
    latency: Mapping[str, float] = {}
    fault: Fault | None = None
    unchecked: bool = False
    function: int | None = None  # the test's own process gives the answer; this says which

    @property
    def has_words(self) -> bool:
        said = (self.reasoning, self.text, self.json, self.refusal, self.tokens, self.finish_reason)
        return bool(self.tool_calls) or any(each is not None for each in (*said, self.function))

    def script(self, groups: Groups, tools: Sequence[Tool] = (), schema: object = None) -> Script:
        said = (
            (Part("reasoning"), self.reasoning),
            (Part(), self.text),
            (Part("refusal"), self.refusal),
        )
        parts = [(part, fill_text(text, groups)) for part, text in said if text is not None]
        if self.json is not None:
            parts.append((Part(), fill_json(self.json, groups, schema)))
        parts += [(Part("tool_call", c.name), c.write(groups, tools)) for c in self.tool_calls]
        return Script(parts, self.tokens, self.finish_reason, self.usage)


def fill_text(template: str, groups: Groups) -> str:
    """Put each group in place of its {1} or {name}. Other braces stay, so JSON is safe."""
    return PLACEHOLDER.sub(lambda found: groups.get(found[1], found[0]), template)


def fill_json(template: object, groups: Groups, schema: Any) -> str:
    """Groups go in as values. One that stands alone takes the type that the schema asks for."""
    return orjson.dumps(_fill(template, groups, [schema], schema)).decode()


def _fill(template: Any, groups: Groups, schemas: list[Any], root: Any) -> Any:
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
        for name, (literal, convert) in LITERALS.items():
            if name in types and literal.fullmatch(text):
                return convert(text)
    return text
