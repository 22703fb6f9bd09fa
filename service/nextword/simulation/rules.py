"""Rules: which requests get a scripted answer, and what that answer is."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
import regex

from nextword.engine.request import Message, Part, Script
from nextword.errors import NextwordError, quote
from nextword.simulation.faults import Fault

PLACEHOLDER = re.compile(r"\{(\w+)\}")
REGEX_SECONDS = 0.1

Groups = dict[str, str]


class Call(NamedTuple):
    """A request as a rule sees it. A prompt counts as a user's message."""

    route: str
    model_names: tuple[str, ...]  # the name asked for, and the model that it led to
    messages: Sequence[Message]

    @property
    def last(self) -> Message:
        return self.messages[-1]


class Match(NamedTuple):
    route: str | None = None
    model: str | None = None
    role: str | None = None
    contains: str | None = None
    regex: "regex.Pattern[str] | None" = None

    def groups(self, call: Call) -> Groups | None:
        """None if the call does not match; otherwise what the expression's groups caught."""
        if (
            self.route not in (None, call.route)
            or self.model not in (None, *call.model_names)
            or self.role not in (None, call.last.role)
            or (self.contains or "") not in call.last.text
        ):
            return None
        if self.regex is None:
            return {}
        try:
            found = self.regex.search(call.last.text, timeout=REGEX_SECONDS)
        except TimeoutError:
            message = f"The rule {quote(self.regex.pattern)} takes too long on this message."
            raise NextwordError(message, code="rule_too_slow") from None
        if found is None:
            return None
        numbered = {str(n): caught for n, caught in enumerate((found[0], *found.groups("")))}
        return numbered | found.groupdict("")


class Answer(NamedTuple):
    """One answer of a rule. With neither text nor tool, the model speaks."""

    text: str | None = None
    tool_call: dict[str, Any] | None = None
    fault: Fault | None = None

    def script(self, groups: Groups) -> Script:
        if self.tool_call is not None:
            arguments = _fill(self.tool_call.get("arguments") or {}, groups)
            return Script(
                [(Part("tool_call", self.tool_call["name"]), orjson.dumps(arguments).decode())]
            )
        return Script([] if self.text is None else [(Part(), _fill(self.text, groups))])


class Rule(NamedTuple):
    reply: list[Answer]
    match: Match = Match()
    times: int | None = None
    rate: float | None = None
    cycle: bool = False

    def answer(self, turn: int) -> Answer:
        """A sequence gives its answers in turn, then stays on the last or starts again."""
        return self.reply[turn % len(self.reply) if self.cycle else min(turn, len(self.reply) - 1)]


def _fill(template: Any, groups: Groups) -> Any:
    """Put each group in place of its {1} or {name}. Other braces stay, so JSON is safe."""
    if isinstance(template, dict):
        return {key: _fill(value, groups) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, groups) for value in template]
    if isinstance(template, str):
        return PLACEHOLDER.sub(lambda found: groups.get(found[1], found[0]), template)
    return template
