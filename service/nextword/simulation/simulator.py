"""Deciding what happens to one request: its script, its fault and its pace."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

from marshmallow import ValidationError

from nextword.background import current_task
from nextword.engine.limits import ContextLengthError
from nextword.engine.scheduler import Need
from nextword.errors import NextwordError, quote
from nextword.shared import SharedFile
from nextword.simulation.answers import Answer, Groups
from nextword.simulation.faults import MAX_WAIT_MS, parse_fault
from nextword.simulation.playback import Plan
from nextword.simulation.rate_limit import Allowances, charge_reply, charge_request
from nextword.simulation.rules import Rule, RuleInput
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


class Simulator:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._counts = SharedFile()  # how often each rule has applied, and the rate limits
        self._resets = 0

    def reset(self, scenario: Scenario) -> None:
        self.scenario, self._resets = scenario, self._resets + 1
        with self._counts.as_dict() as counts:
            counts.clear()

    def needs(self) -> list[Need]:
        """What a request must wait for in the queue."""
        latency = self.scenario.latency
        if latency.slots is None:
            return []
        full = f"All {latency.slots} slot(s) are busy and the queue is full. Try again shortly."
        resource = f"slots {self._resets}"  # requests from before a reset hold up nobody
        return [Need(resource, 1, latency.slots, latency.queue, full, latency.retry_after)]

    def plan(
        self,
        call: RuleInput,
        headers: Mapping[str, str],
        note_charged: Callable[[Allowances], None],
    ) -> Plan:
        """The plan for a request. A fault that is a status is raised, as nothing else happens."""
        asked = read_headers(headers)
        if fault := asked.pop("fault", None):
            fault.raise_if_status()
        scenario, rate_limit = self.scenario, self.scenario.rate_limit
        limit = scenario.context_tokens
        if limit and call.prompt_tokens > limit and call.wants_words:
            raise ContextLengthError(call.prompt_tokens, limit, call.prompt_field)
        if rate_limit:
            note_charged(charge_request(self._counts, rate_limit, call.prompt_tokens))
        answer, groups = self._apply_rules(call)
        fault = fault or answer.fault
        if fault and fault.kind == "status":
            wait = answer.latency.get("ttft_ms", 0) / 1000
            current_task.get().sleep_until(time.monotonic() + wait)
            raise fault.as_error()
        script = answer.script(groups, call.tools)._replace(calls_tools=scenario.tools == "auto")
        latency = scenario.latency._replace(**{**answer.latency, **asked})
        rng = self._rng("jitter", self._count("jitter")) if latency.jitter else None
        tokens = rate_limit.get("tokens")
        charge = partial(charge_reply, self._counts, tokens) if tokens else None
        return Plan(script, fault, latency, rng, charge)

    def _count(self, name: str, add: int = 1) -> int:
        """How many times this name has been counted before."""
        with self._counts.as_dict() as counts:
            before: int = counts.get(name, 0)
            counts[name] = before + add
        return before

    def _apply_rules(self, call: RuleInput) -> tuple[Answer, Groups]:
        for number, rule in enumerate(self.scenario.rules):
            current_task.get().yield_control()  # each regex may take a tenth of a second
            text = self._text_to_match(number, rule, call)
            groups = None if text is None else rule.match.groups(call, text)
            if groups is None:
                continue
            if rule.steps and (step := call.step()) > 0:
                return rule.steps[step], groups  # a flow that has begun is seen through
            if rule.rate is not None:
                seen = self._count(f"matched {number}")
                if self._rng(f"rule {number}", seen).random() >= rule.rate:
                    continue
            is_counted = rule.times is not None or len(rule.reply) > 1
            turn = self._count(f"applied {number}") if is_counted else 0
            if rule.times is None or turn < rule.times:
                return rule.steps[0] if rule.steps else rule.answer(turn), groups
        if self.scenario.unmatched == "error" and call.wants_words:
            message = f"No rule matches the {call.last.role} message {quote(call.last.text)}"
            raise NextwordError(f"{message} on {call.route}.", code="no_matching_rule")
        return Answer(), {}

    def _text_to_match(self, number: int, rule: Rule, call: RuleInput) -> str | None:
        """The message that a rule is to read, or None if the rule does not apply."""
        if not call.wants_words and rule.scripts_words and rule.match.route is None:
            return None  # or retrieval would use up the answers that were meant for chat
        if rule.steps:
            return call.question() if call.step() < len(rule.steps) else None
        if call.last.role == "user" or not rule.awaits_user:
            return call.last.text
        # A list of answers goes on after the result of a call that it made.
        if rule.calls(call.answering_tool()) and rule.is_midway(
            self._count(f"applied {number}", add=0)
        ):
            return call.question()
        return None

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
