"""Carrying out a plan: the pace of the tokens, and any fault."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from nextword.background import current_task
from nextword.engine.events import Event
from nextword.engine.generation import Generation
from nextword.engine.request import UNSCRIPTED, Script
from nextword.engine.scheduler import Slot
from nextword.simulation.faults import Fault


class Latency(NamedTuple):
    ttft_ms: float = 0.0
    prompt_token_ms: float = 0.0
    itl_ms: float = 0.0
    jitter: float = 0.0  # each wait is stretched or shrunk by up to this share
    slots: int | None = None
    queue: int = 0
    retry_after: int = 1

    @property
    def is_paced(self) -> bool:
        return bool(self.ttft_ms or self.prompt_token_ms or self.itl_ms)


class Pacer:
    """Each deadline is counted from the one before, so waking late once delays nothing after."""

    def __init__(self, latency: Latency, prompt_tokens: int, rng: Random | None) -> None:
        self._latency = latency
        self._rng = rng
        self.deadline = time.monotonic()
        self._put_off(latency.ttft_ms + latency.prompt_token_ms * prompt_tokens)

    def take_due(self, limit: int) -> int:
        """Call once the deadline has come: how many tokens are due by now, up to `limit`."""
        now = time.monotonic()
        due = 0
        while due == 0 or (due < limit and self.deadline <= now):
            due += 1
            self._put_off(self._latency.itl_ms)
        return due

    def _put_off(self, milliseconds: float) -> None:
        if self._rng:
            milliseconds *= 1 + self._latency.jitter * self._rng.uniform(-1, 1)
        self.deadline += milliseconds / 1000


class FaultError(Exception):
    """Raised when a fault that ends the reply is due."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Plan(NamedTuple):
    """What is to happen to one request."""

    script: Script = UNSCRIPTED
    fault: Fault | None = None
    latency: Latency = Latency()
    jitter_rng: Random | None = None
    charge_tokens: Callable[[int], None] | None = None  # to the rate limit, once they are written
    slot: Slot | None = None

    def close(self) -> None:
        if self.slot:
            self.slot.close()

    def play(self, generation: Generation) -> Iterator[Event]:
        """The generation's events, as they fall due."""
        if self.fault is None and not self.latency.is_paced and self.charge_tokens is None:
            return generation.events()
        return self._play(generation)

    def _play(self, generation: Generation) -> Iterator[Event]:
        task, fault, made = current_task.get(), self.fault, 0
        pacer = Pacer(self.latency, generation.prompt_tokens, self.jitter_rng)
        while not generation.is_finished:
            if fault and made >= fault.after_tokens:
                _apply_fault(fault, pacer)
                fault = None
            task.sleep_until(pacer.deadline)
            limit = generation.chunk_size
            count = pacer.take_due(min(limit, fault.after_tokens - made) if fault else limit)
            taken = Counter[int]()  # by each choice, as a part may end before the count is reached
            for delta in generation.step(count):
                taken[delta.choice] += len(delta.chunk.ids)
                yield delta
            made += max(taken.values())
        if fault:  # the reply was too short to reach it
            _apply_fault(fault, pacer)
        finish = generation.finish()
        if self.charge_tokens:
            self.charge_tokens(finish.usage.completion_tokens)
        yield finish


AS_USUAL = Plan()


def _apply_fault(fault: Fault, pacer: Pacer) -> None:
    if fault.kind != "stall":
        raise FaultError(fault)
    current_task.get().sleep_until(time.monotonic() + fault.seconds)
    pacer.deadline += fault.seconds
