"""Deciding what happens to one request: its script, its fault and its pace."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from marshmallow import ValidationError

from nextword.background import current_task
from nextword.engine.limits import ContextLengthError
from nextword.engine.scheduler import Need
from nextword.errors import NextwordError
from nextword.shared import SharedFile
from nextword.simulation.answers import Answer, Groups, ScriptError
from nextword.simulation.faults import MAX_WAIT_MS, parse_fault
from nextword.simulation.misses import describe_request, describe_rule, explain_miss, nearest
from nextword.simulation.playback import Plan
from nextword.simulation.rate_limit import Allowances, charge_reply, charge_request
from nextword.simulation.rules import Matcher, RuleInput, Turn, find_flow, split_turns
from nextword.simulation.scenario import Scenario


def parse_milliseconds(written: str) -> float:
    try:
        if 0 <= float(written) <= MAX_WAIT_MS:
            return float(written)
    except ValueError:
        pass
    raise ValidationError(f"must be a number from 0 to {MAX_WAIT_MS}")


FAULT_HEADER = "X-Nextword-Fault"
HEADERS: dict[str, tuple[str, Callable[[str], Any]]] = {
    FAULT_HEADER: ("fault", parse_fault),
    "X-Nextword-Ttft-Ms": ("ttft_ms", parse_milliseconds),
    "X-Nextword-Itl-Ms": ("itl_ms", parse_milliseconds),
}


class Chosen(NamedTuple):
    """An answer, with the number of the rule that gave it and what that rule's regex caught."""

    answer: Answer
    groups: Groups
    number: int | None


class Simulator:
    """One scenario at work. Workers that give the same `name` share its slots."""

    def __init__(self, scenario: Scenario, counts: SharedFile, name: str) -> None:
        self.scenario, self.name = scenario, name
        self.matched: set[int] = set()  # the rules that a request has reached in this worker
        self.given: set[tuple[int, int, int]] = set()  # each answer's rule, step and place
        self._counts = counts  # how often each rule has applied, and the rate limits

    def needs(self) -> list[Need]:
        """What a request must wait for in the queue."""
        latency = self.scenario.latency
        if latency.slots is None:
            return []
        full = f"All {latency.slots} slot(s) are busy and the queue is full. Try again shortly."
        resource = f"slots {self.name}"
        return [Need(resource, 1, latency.slots, latency.queue, full, latency.retry_after)]

    def plan(
        self,
        request: RuleInput,
        headers: Mapping[str, str],
        note_charged: Callable[[Allowances], None],
    ) -> Plan:
        """The plan for a request. A fault that is a status is raised, as nothing else happens."""
        asked = read_headers(headers)
        if fault := asked.pop("fault", None):
            fault.raise_if_status()
        scenario, rate_limit = self.scenario, self.scenario.rate_limit
        limit = scenario.context_tokens
        if limit and request.prompt_tokens > limit and request.wants_words:
            raise ContextLengthError(request.prompt_tokens, limit, request.prompt_field)
        if rate_limit:
            note_charged(charge_request(self._counts, rate_limit, request.prompt_tokens))
        answer, groups, _ = self.choose(request)
        fault = fault or answer.fault
        if fault and fault.kind == "status":
            wait = answer.latency.get("ttft_ms", 0) / 1000
            current_task.get().sleep_until(time.monotonic() + wait)
            raise fault.as_error()
        if request.tools is not None and not answer.unchecked:
            for scripted in answer.tool_calls:
                scripted.check(groups, request.tools, request.tool_choice)
        script = answer.script(groups, request.tools or (), request.schema)
        script = script._replace(calls_tools=scenario.tools == "auto")
        latency = scenario.latency._replace(**{**answer.latency, **asked})
        rng = self._rng("jitter", self._count("jitter")) if latency.jitter else None
        tokens = rate_limit.get("tokens")
        charge = partial(charge_reply, self._counts, tokens) if tokens else None
        return Plan(script, fault, latency, rng, charge)

    def choose(self, request: RuleInput) -> Chosen:
        """The answer of the first rule that applies."""
        rules, turns = self.scenario.rules, split_turns(request.messages)
        flow = find_flow(rules, request, turns)
        for number, rule in enumerate(rules):
            current_task.get().yield_control()
            if flow and flow.number == number:
                return self._next_answer(number, flow.step, flow.groups)
            if flow and rule.steps:
                continue
            matcher = Matcher(rule, request)
            groups = matcher.groups(turns[-1])
            if groups is None:
                groups = self._resume_list(number, matcher, turns)
            if groups is not None and self._applies(number):
                return self._next_answer(number, 0, groups)
        if self.scenario.unmatched == "error" and request.wants_words:
            raise ScriptError(self._explain_unmatched(request), code="no_matching_rule")
        return Chosen(Answer(), {}, None)

    def _resume_list(self, number: int, matcher: Matcher, turns: Sequence[Turn]) -> Groups | None:
        """A `reply` list goes on after the result of a call that it made."""
        rule, now = matcher.rule, turns[-1]
        if now.result and rule.awaits_user and rule.calls(now.result.name):
            asked = next((turn for turn in reversed(turns[:-1]) if turn.questions), None)
            if asked and self._is_midway(number):
                return matcher.groups(asked._replace(end=now.end, last=asked.questions[0]))
        return None

    def _applies(self, number: int) -> bool:
        """Whether `rate` and `times` let a rule that matches apply."""
        rule = self.scenario.rules[number]
        self.matched.add(number)
        if rule.steps and self._is_midway(number):  # the flow's first step is being retried
            return True
        if rule.rate is not None:
            seen = self._count(f"matched {number}")
            if self._rng(f"rule {number}", seen).random() >= rule.rate:
                return False
        return rule.times is None or self._count(f"applied {number}") < rule.times

    def _is_midway(self, number: int) -> bool:
        rule = self.scenario.rules[number]
        return len(rule.replies[0]) > 1 and rule.is_midway(self._count(f"step {number} 0", add=0))

    def _next_answer(self, number: int, step: int, groups: Groups) -> Chosen:
        rule = self.scenario.rules[number]
        self.matched.add(number)
        count = self._count(f"step {number} {step}") if len(rule.replies[step]) > 1 else 0
        place = rule.place(count, step)
        self.given.add((number, step, place))
        return Chosen(rule.replies[step][place], groups, number)

    def _explain_unmatched(self, request: RuleInput) -> str:
        misses = [
            (
                describe_rule(number, rule),
                explain_miss(rule, request, "`times` or `rate` held it back"),
            )
            for number, rule in enumerate(self.scenario.rules)
        ]
        advice = nearest(misses) if misses else "There are no rules."
        return f"No rule matches {describe_request(request)}. {advice}"

    def _count(self, name: str, add: int = 1) -> int:
        """How many times this name has been counted before."""
        with self._counts.as_dict() as counts:
            before: int = counts.get(name, 0)
            counts[name] = before + add
        return before

    def _rng(self, purpose: str, request_number: int) -> Random:
        # Not the request's seed: a client that retries sends the same one, and would fail for ever.
        return Random(f"{self.scenario.seed} {purpose} {request_number}")


def fail_if_asked(route: str, headers: Mapping[str, str]) -> None:
    """A route that generates nothing has no plan, but it can still be asked for a status."""
    if FAULT_HEADER in headers:
        read_headers(headers)["fault"].raise_if_status()
        message = f"{route} generates no tokens, so {FAULT_HEADER} must be a status."
        raise NextwordError(message, param=FAULT_HEADER)


def read_headers(headers: Mapping[str, str]) -> dict[str, Any]:
    asked = {}
    for header, written in headers.items():
        key, parse = HEADERS[header]
        try:
            asked[key] = parse(written)
        except ValidationError as error:
            raise NextwordError(f"{header} {error.args[0]}.", param=header) from None
    return asked
