"""Rules: which requests get a scripted answer."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from nextword.engine.chat import this_turn
from nextword.engine.request import TOOL_CALL, Message, Tool
from nextword.errors import NextwordError, quote
from nextword.simulation.answers import Answer, Groups

REGEX_SECONDS = 0.1
ASSISTANT_ROLES = ("assistant", TOOL_CALL)


class RuleInput(NamedTuple):
    """A request as a rule sees it. A prompt counts as a user's message."""

    route: str
    model_names: tuple[str, ...]  # the name asked for, and the model that it led to
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    prompt_tokens: int = 0
    prompt_field: str = "prompt"  # the caller's own word for it, for errors
    header: Callable[[str], str | None] = lambda name: None
    wants_words: bool = True  # a request for embeddings does not

    @property
    def last(self) -> Message:
        return self.messages[-1] if self.messages else Message("user", "")

    def question(self) -> str:
        """What the user last said."""
        return next((each.text for each in reversed(self.messages) if each.role == "user"), "")

    def answering_tool(self) -> str | None:
        """The tool whose result is the last message, if it is one."""
        if self.last.role != "tool":
            return None
        calls = (each for each in reversed(self.messages) if each.role == TOOL_CALL)
        return next((call.name for call in calls if call.call_id == self.last.call_id), None)

    def step(self) -> int:
        """How many turns the assistant has finished since the user last spoke."""
        is_ours = [each.role in ASSISTANT_ROLES for each in this_turn(self.messages)]
        return sum(ours and not after for ours, after in pairwise(is_ours))


class Match(NamedTuple):
    route: str | None = None
    model: str | None = None
    role: str | None = None
    system: str | None = None
    offers: str | None = None
    tool: str | None = None
    header: Mapping[str, str] = {}
    contains: str | None = None
    regex: "regex.Pattern[str] | None" = None

    def groups(self, call: RuleInput, text: str) -> Groups | None:
        """None if the call does not match; otherwise what the expression caught in `text`."""
        if not self._fits(call) or (self.contains or "") not in text:
            return None
        if self.regex is None:
            return {}
        try:
            found = self.regex.search(text, timeout=REGEX_SECONDS, concurrent=True)
        except TimeoutError:
            message = f"The rule {quote(self.regex.pattern)} takes too long on this message."
            raise NextwordError(message, code="rule_too_slow") from None
        if found is None:
            return None
        numbered = {str(n): caught for n, caught in enumerate((found[0], *found.groups("")))}
        return numbered | found.groupdict("")

    def _fits(self, call: RuleInput) -> bool:
        system = (each.text for each in call.messages if each.role in ("system", "developer"))
        return (
            self.route in (None, call.route)
            and self.model in (None, *call.model_names)
            and self.role in (None, call.last.role)
            and (self.system is None or any(self.system in text for text in system))
            and (self.offers is None or any(tool.name == self.offers for tool in call.tools))
            and (self.tool is None or self.tool == call.answering_tool())
            and all(call.header(name) == value for name, value in self.header.items())
        )


class Rule(NamedTuple):
    """It has a `reply`, whose answers go by a count of requests, or else `steps`."""

    reply: Sequence[Answer] = ()
    steps: Sequence[Answer] = ()
    match: Match = Match()
    times: int | None = None
    rate: float | None = None
    cycle: bool = False

    def answer(self, turn: int) -> Answer:
        """A sequence gives its answers in turn, then stays on the last or starts again."""
        return self.reply[turn % len(self.reply) if self.cycle else min(turn, len(self.reply) - 1)]

    def is_midway(self, turn: int) -> bool:
        return turn % len(self.reply) > 0 and (self.cycle or turn < len(self.reply))

    def calls(self, tool: str | None) -> bool:
        return any(call.name == tool for answer in self.reply for call in answer.tool_calls)

    @property
    def scripts_words(self) -> bool:
        return bool(self.steps) or any(answer.has_words for answer in self.reply)

    @property
    def awaits_user(self) -> bool:
        """Unless it names a role or a tool, a rule would answer the result of its own call."""
        match = self.match
        is_about_user = match.contains or match.regex or any(a.tool_calls for a in self.reply)
        return bool(is_about_user) and match.role is None and match.tool is None
