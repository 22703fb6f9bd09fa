"""Carrying out a plan: the wait for a slot, the pace of the tokens, and any fault."""

import time
from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import NamedTuple

from nextword.background import current_task
from nextword.engine.events import Event
from nextword.engine.generation import Generation
from nextword.engine.request import UNSCRIPTED, Script
from nextword.simulation.faults import Fault
from nextword.simulation.latency import Latency, Pacer
from nextword.simulation.ledger import Ledger
from nextword.simulation.rate_limit import Allowance, charge

QUEUE_POLL_SECONDS = 0.002  # for each request ahead in the queue
SLOWEST_POLL_SECONDS = 0.05


class FaultError(Exception):
    """The moment has come for a fault that ends the reply."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Plan(NamedTuple):
    """What is to happen to one request."""

    script: Script = UNSCRIPTED
    fault: Fault | None = None
    latency: Latency = Latency()
    jitter_rng: Random | None = None
    ledger: Ledger | None = None
    ticket: int | None = None  # its place in line, which must be released
    allowances: Mapping[str, Allowance] = {}

    def wait_for_slot(self, note_waiting: Callable[[], None]) -> None:
        while self.ledger and self.ticket is not None and self.latency.slots:
            waiting_ahead = self.ledger.ahead_of(self.ticket) - self.latency.slots
            if waiting_ahead < 0:
                break
            note_waiting()
            pause = min(QUEUE_POLL_SECONDS * (waiting_ahead + 1), SLOWEST_POLL_SECONDS)
            current_task.get().sleep_until(time.monotonic() + pause)

    def release(self) -> None:
        if self.ledger and self.ticket is not None:
            self.ledger.return_ticket(self.ticket)

    def play(self, generation: Generation) -> Iterator[Event]:
        """The generation's events, as they fall due."""
        if self.fault is None and not self.latency.is_paced and "tokens" not in self.allowances:
            return generation.events()
        return self._play(generation)

    def _play(self, generation: Generation) -> Iterator[Event]:
        task, fault, made = current_task.get(), self.fault, 0
        pacer = Pacer(self.latency, generation.prompt_tokens, self.jitter_rng)
        while not generation.is_finished:
            if fault and made >= fault.after_tokens:
                _strike(fault, pacer)
                fault = None
            task.sleep_until(pacer.deadline)
            limit = generation.chunk_size
            count = pacer.take_due(min(limit, fault.after_tokens - made) if fault else limit)
            taken = 0  # a part may end before the count is reached
            for delta in generation.step(count):
                taken = max(taken, len(delta.chunk.ids))
                yield delta
            made += taken
        if fault:  # the reply was too short to reach it
            _strike(fault, pacer)
        finish = generation.finish()
        if self.ledger and "tokens" in self.allowances:
            charge(self.ledger, self.allowances["tokens"].limit, finish.usage.completion_tokens)
        yield finish


AS_USUAL = Plan()


def _strike(fault: Fault, pacer: Pacer) -> None:
    if fault.kind != "stall":
        raise FaultError(fault)
    current_task.get().sleep_until(time.monotonic() + fault.seconds)
    pacer.deadline += fault.seconds
