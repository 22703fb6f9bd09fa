"""A scenario as one test runs it: what went wrong, and the replies that the test's functions give.

The server never runs a test's code or connects to it. A request that needs a function waits here,
while the test's process asks for such requests and sends back their answers.
"""

import queue
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from flask import g, request
from werkzeug.datastructures import Headers

from nextword.api.testing.journal import Journal, Received, next_order
from nextword.background import CHECK_SECONDS, check_cancelled
from nextword.engine.request import Tool
from nextword.errors import NextwordError, quote
from nextword.shared import SharedFile
from nextword.simulation.answers import Answer, ScriptError
from nextword.simulation.faults import MAX_WAIT_MS
from nextword.simulation.misses import Miss, describe_request, describe_rule, explain_miss, nearest
from nextword.simulation.playback import Plan
from nextword.simulation.rate_limit import Allowances
from nextword.simulation.rules import Rule, RuleInput
from nextword.simulation.scenario import Scenario
from nextword.simulation.simulator import Chosen, Simulator

MAX_PROBLEMS = 20
MAX_COMPARED_REQUESTS = 50
POLL_SECONDS = 5


class FunctionCall(NamedTuple):
    number: int
    function: int
    request: Received


class Script(Simulator):
    """The first `own_rules` of its rules are the test's. The rest are from --scenario."""

    def __init__(
        self, scenario: Scenario, counts: SharedFile, name: str, journal: Journal, own_rules: int
    ) -> None:
        super().__init__(scenario, counts, name)
        self._journal, self._own_rules = journal, own_rules
        self._began = next_order()
        self._errors: list[str] = []
        self._reported: set[int] = set()  # rules
        self._is_over = False
        self._numbers = count()
        self._calls: queue.Queue[FunctionCall | None] = queue.Queue()
        self._answers: dict[int, queue.Queue[Answer]] = {}

    def plan(
        self,
        asked: RuleInput,
        headers: Mapping[str, str],
        note_charged: Callable[[Allowances], None],
    ) -> Plan:
        try:
            return super().plan(asked, headers, note_charged)
        except ScriptError as error:
            if len(self._errors) < MAX_PROBLEMS:
                self._errors.append(error.message)
            raise

    def choose(self, asked: RuleInput) -> Chosen:
        entry: Received = g.received
        try:
            chosen = super().choose(asked)
        finally:
            if len(self.matched) < len(self.scenario.rules):
                self._journal.add_rule_input(entry, _without_bulk(asked))
        entry.rule = chosen.number
        if chosen.answer.function is None:
            return chosen
        return Chosen(self._call(chosen.answer.function, entry), {}, chosen.number)

    def take_problems(self) -> list[str]:
        """Whatever should fail the test. Each is reported once."""
        errors, self._errors = self._errors, []
        unused = [
            (number, rule)
            for number, rule in enumerate(self.scenario.rules[: self._own_rules])
            if not rule.optional
            and number not in self._reported
            and (number not in self.matched or self._first_left(number, rule))
        ]
        self._reported.update(number for number, _ in unused)
        return errors + [self._explain_unused(*each) for each in unused[:MAX_PROBLEMS]]

    def _first_left(self, number: int, rule: Rule) -> str | None:
        """The first answer that no request has got. Under `rate`, that is left to chance."""
        for step, reply in enumerate(rule.replies if rule.rate is None else ()):
            for place in range(len(reply)):
                if (number, step, place) not in self.given:
                    key = f"steps[{step}]" if rule.steps else "reply"
                    return f"{key}[{place}]" if len(reply) > 1 else key
        return None

    def _explain_unused(self, number: int, rule: Rule) -> str:
        if number in self.matched:
            return (
                f"No request reached {self._first_left(number, rule)} of "
                f"{describe_rule(number, rule)}. If it may stop early, add `optional: true`."
            )
        entries = [each for each in self._journal.entries if each.order > self._began]
        misses: list[tuple[str, Miss]] = []
        for entry in entries[-MAX_COMPARED_REQUESTS:]:
            if asked := entry.rule_input:
                why = "it failed" if entry.rule is None else f"rules[{entry.rule}] answered it"
                with suppress(ScriptError):  # a slow regex, which is reported by itself
                    misses.append((describe_request(asked), explain_miss(rule, asked, why)))
        if misses:
            advice = nearest(misses)
        elif entries:
            last = entries[-1]
            advice = f"The last request was to {quote(last.path)}, with status {last.status}."
            if (last.status or 0) >= 400:
                advice += f" Its reply: {last.reply[:300].decode(errors='replace')}"
        else:
            advice = "No request came after it was set."
        return f"No request used {describe_rule(number, rule)}. {advice}"

    def _call(self, function: int, entry: Received) -> Answer:
        """Wait for the test's process to run a function. It may be stopped in a debugger."""
        number, deadline = next(self._numbers), time.monotonic() + MAX_WAIT_MS / 1000
        answers = self._answers[number] = queue.Queue()
        self._calls.put(FunctionCall(number, function, entry))
        try:
            while not self._is_over and time.monotonic() < deadline:
                with suppress(queue.Empty):
                    return answers.get(timeout=CHECK_SECONDS)
                check_cancelled()
        finally:
            del self._answers[number]
        raise ScriptError("The reply's function gave no answer.", code="function_failed")

    def next_call(self) -> FunctionCall | None:
        """The next request that waits for a function, if one comes soon."""
        with suppress(queue.Empty):
            return self._calls.get(timeout=POLL_SECONDS)
        return None

    def give_answer(self, number: int, answer: Answer) -> None:
        if answer.function is not None:
            raise NextwordError("A function cannot return a function.", code="invalid_scenario")
        if answers := self._answers.get(number):  # or its caller has left
            answers.put(answer)

    def close(self) -> None:
        self._is_over = True
        self._calls.put(None)


def _without_bulk(asked: RuleInput) -> RuleInput:
    """What matching needs, with no hold on the request's body or schemas."""
    tools = [Tool(tool.name, {}) for tool in asked.tools or ()]
    return asked._replace(tools=tools, schema=None, header=Headers(request.headers).get)
