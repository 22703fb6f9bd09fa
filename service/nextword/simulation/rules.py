"""Rules, and finding those that match a request."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from nextword.background import current_task
from nextword.engine.request import AUTO, TOOL_CALL, Message, Tool, ToolChoice
from nextword.errors import quote
from nextword.simulation.answers import Answer, Groups, ScriptError

REGEX_SECONDS = 0.1
WORD = regex.compile(r"\w+")
ASSISTANT_ROLES = ("assistant", TOOL_CALL)
SYSTEM_ROLES = ("system", "developer")
NO_MESSAGE = Message("user", "")


class RuleInput(NamedTuple):
    """A request as a rule sees it. A prompt counts as a user's message."""

    route: str
    model_names: tuple[str, ...]  # the name asked for, and the model that it led to
    messages: Sequence[Message]
    tools: Sequence[Tool] | None = None  # None on a route that has no tools
    tool_choice: ToolChoice = AUTO
    schema: object = None  # the JSON Schema that the reply is to fit
    prompt_tokens: int = 0
    prompt_field: str = "prompt"  # the caller's own word for it, for errors
    header: Callable[[str], str | None] = lambda name: None
    wants_words: bool = True  # a request for embeddings does not


class Turn(NamedTuple):
    """What the assistant had to answer on one of its turns."""

    number: int  # of the assistant's turns before it
    end: int  # the number of messages before it
    last: Message
    questions: Sequence[Message] = ()  # the user's messages since its last turn, latest first
    result: Message | None = None  # the latest tool result among them, with its tool's name
    reply: Sequence[Message] = ()  # what the assistant then said


def split_turns(messages: Sequence[Message]) -> list[Turn]:
    """The last of them is the turn that the request asks for."""
    tools = {each.call_id: each.name for each in messages if each.role == TOOL_CALL}
    turns, number, end = list[Turn](), 0, 0
    for is_assistant, group in groupby(messages, lambda each: each.role in ASSISTANT_ROLES):
        new = list(group)[::-1]
        end += len(new)
        if is_assistant:
            number += 1
            if turns:
                turns[-1] = turns[-1]._replace(reply=new)
            continue
        result = next((each for each in new if each.role == "tool"), None)
        result = result and result._replace(name=tools.get(result.call_id, ""))
        turns.append(Turn(number, end, new[0], [m for m in new if m.role == "user"], result))
    current = turns.pop() if turns else Turn(0, 0, NO_MESSAGE)
    return [*turns, current._replace(end=end, last=messages[-1] if messages else NO_MESSAGE)]


class Match(NamedTuple):
    route: str | None = None
    model: str | None = None
    system: str | None = None
    offers: str | None = None
    header: Mapping[str, str] = {}
    any_message: str | None = None
    turn: int | None = None
    role: str | None = None
    tool: str | None = None
    contains: str | None = None
    regex: "regex.Pattern[str] | None" = None

    def groups(self, text: str) -> Groups | None:
        """What the regex caught in `text`, or None if the text does not match."""
        if (self.contains or "") not in text:
            return None
        if self.regex is None:
            return {}
        current_task.get().yield_control()  # each search may take a tenth of a second
        try:
            found = self.regex.search(text, timeout=REGEX_SECONDS, concurrent=True)
        except TimeoutError:
            message = f"The rule {quote(self.regex.pattern)} takes too long on this message."
            raise ScriptError(message, code="rule_too_slow") from None
        if found is None:
            return None
        numbered = {str(n): caught for n, caught in enumerate((found[0], *found.groups("")))}
        return numbered | found.groupdict("")


class Rule(NamedTuple):
    """It has a `reply`, or else `steps`, which make it a flow: a reply for each of some turns."""

    reply: Sequence[Answer] = ()
    steps: Sequence[Sequence[Answer]] = ()
    match: Match = Match()
    times: int | None = None
    rate: float | None = None
    cycle: bool = False
    optional: bool = False

    @property
    def replies(self) -> Sequence[Sequence[Answer]]:
        return self.steps or [self.reply]

    @property
    def answers(self) -> list[Answer]:
        return [answer for reply in self.replies for answer in reply]

    def place(self, count: int, step: int) -> int:
        """A list gives its answers in order, then stays on the last or starts again."""
        length = len(self.replies[step])
        return count % length if self.cycle else min(count, length - 1)

    def is_midway(self, count: int) -> bool:
        """Whether its first list is partly given, after this many requests."""
        length = len(self.replies[0])
        return count % length > 0 and (self.cycle or count < length)

    def answered(self, turn: Turn, groups: Groups) -> bool:
        """For a turn that it matched. With `times` or `rate`, only the reply can show that."""
        if self.times is None and self.rate is None:
            return True
        said = _words(f"{each.name} {each.text}" for each in turn.reply)
        for answer in self.replies[0]:
            if answer.fault and answer.fault.kind == "status":
                continue
            # Of a call, only its name counts: clients write the arguments in their own way.
            parts = answer.script(groups).parts
            scripted = _words(part.name or text for part, text in parts if part.kind != "reasoning")
            # A framework may add to a reply before it sends it back, and a limit may cut it.
            if (scripted or self.steps) and (scripted <= said or said <= scripted):
                return True
        return False

    def calls(self, tool: str) -> bool:
        return any(call.name == tool for answer in self.reply for call in answer.tool_calls)

    @property
    def awaits_user(self) -> bool:
        """Without this, a rule that calls a tool would go on to answer that tool's result."""
        match = self.match
        calls = any(answer.tool_calls for answer in self.reply)
        says_when = match.role or match.tool or match.turn is not None
        return bool(match.contains or match.regex or calls) and not says_when


def _words(texts: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join(texts).lower()))


class Matcher:
    """One rule beside one request, at any turn of the request's conversation."""

    def __init__(self, rule: Rule, request: RuleInput) -> None:
        self.rule, self._request = rule, request
        self._request_misses = list(self._check_request())
        wanted = rule.match.any_message
        places = (at for at, each in enumerate(request.messages) if (wanted or "") in each.text)
        self._found_at = next(places, len(request.messages)) if wanted else -1

    def groups(self, turn: Turn) -> Groups | None:
        """What the rule's regex caught, or None if the rule does not match at this turn."""
        if self.misses(turn):
            return None
        found = (self.rule.match.groups(each.text) for each in self.messages_to_read(turn))
        return next((groups for groups in found if groups is not None), None)

    def messages_to_read(self, turn: Turn) -> Sequence[Message]:
        """Those in which `contains` and `regex` look."""
        rule = self.rule
        if rule.steps:
            return turn.questions
        if rule.match.role == "tool" or rule.match.tool:
            return [turn.result] if turn.result else []
        return [] if rule.awaits_user and turn.last.role != "user" else [turn.last]

    def misses(self, turn: Turn) -> list[str]:
        """The keys of `match` that do not hold, apart from `contains` and `regex`."""
        match, result = self.rule.match, turn.result
        holds = {
            "any_message": self._found_at < turn.end,
            "turn": match.turn in (None, turn.number),
            "role": match.role in (None, turn.last.role, result and result.role),
            "tool": match.tool in (None, result and result.name),
        }
        return self._request_misses + [key for key in holds if not holds[key]]

    def _check_request(self) -> Iterator[str]:
        rule, match, request = self.rule, self.rule.match, self._request
        # Embeddings pass by, or retrieval would use up the answers that were meant for chat.
        is_for_chat = not request.wants_words and (
            rule.steps or any(answer.has_words for answer in rule.reply)
        )
        if match.route != request.route and (match.route or is_for_chat):
            yield "route"
        if match.model not in (None, *request.model_names):
            yield "model"
        system = (each.text for each in request.messages if each.role in SYSTEM_ROLES)
        if match.system is not None and not any(match.system in text for text in system):
            yield "system"
        if match.offers and not any(tool.name == match.offers for tool in request.tools or ()):
            yield "offers"
        if any(request.header(name) != value for name, value in match.header.items()):
            yield "header"


class Flow(NamedTuple):
    """A rule's `steps`, under way."""

    number: int  # of the rule
    step: int
    groups: Groups


def find_flow(rules: Sequence[Rule], request: RuleInput, turns: Sequence[Turn]) -> Flow | None:
    """The flow that began at an earlier turn and has a step left for the last of `turns`.

    The conversation is replayed from its start, so the server has nothing to remember.
    """
    last_flow = max((number for number, rule in enumerate(rules) if rule.steps), default=-1)
    matchers = [Matcher(rule, request) for rule in rules[: last_flow + 1]]
    at, now = 0, len(turns) - 1
    while matchers and at < now:
        current_task.get().yield_control()
        length = 1
        for number, matcher in enumerate(matchers):
            groups = matcher.groups(turns[at])
            if groups is not None and matcher.rule.answered(turns[at], groups):
                length = len(matcher.rule.replies)
                if at + length > now:
                    return Flow(number, now - at, groups)
                break
        at += length
    return None
