"""The admission queue: a request runs when there is room, waits if not, or else gets a 429.

Room is counted in resources, such as a scenario's slots or the memory for KV caches. Each has a
line, oldest first. A request joins all of its lines at once, so the oldest can always run.
"""

import os
import time
from collections.abc import Callable, Sequence
from itertools import accumulate, count, takewhile
from typing import NamedTuple

from nextword.background import current_task
from nextword.engine.limits import Limits
from nextword.errors import NextwordError
from nextword.loop.model import Model
from nextword.shared import SharedFile

POLL_SECONDS = 0.002  # for each request that is waiting ahead
MAX_POLL_SECONDS = 0.1
MAX_REPLY_BYTES = 256 * 2**20  # of a worker's large replies together
LARGE_REPLY_BYTES = 2**20

Line = dict[str, int]  # the amount that each ticket needs


class Need(NamedTuple):
    resource: str
    amount: int
    capacity: int
    max_waiting: int
    when_full: str  # the message of the 429
    retry_after: int = 1

    def count_waiting(self, amounts: Sequence[int]) -> int:
        """How many of a line's requests do not fit."""
        fitting = takewhile(self.capacity.__ge__, accumulate(amounts))
        return len(amounts) - len(list(fitting))


def model_needs(model: Model, limits: Limits, kv_cache_bytes: int) -> list[Need]:
    """A thread, and memory. Each worker has its own."""
    if not model.runs_in_thread:
        return []
    owner, memory = f"{os.getpid()} {id(model)}", limits.kv_cache_bytes
    full = f"The model is busy, with {limits.waiting} requests waiting. Try again soon."
    return [
        Need(f"threads {owner}", 1, min(limits.running, model.max_running), limits.waiting, full),
        # A request that needs more than all of it runs alone.
        Need(f"memory {owner}", min(kv_cache_bytes, memory), memory, limits.waiting, full),
    ]


def reply_needs(stage: str, size: int, max_waiting: int) -> list[Need]:
    """Memory for a large reply, while it is "being built" or "unread"."""
    full = f"Too many large replies are {stage} at once. Try again soon, or ask for less."
    amount = min(size, MAX_REPLY_BYTES)
    return [Need(f"{stage} {os.getpid()}", amount, MAX_REPLY_BYTES, max_waiting, full)]


class Queue:
    def __init__(self) -> None:
        self.lines = SharedFile()
        self._numbers = count()

    def enter(self, needs: Sequence[Need]) -> "Slot":
        ticket = f"{os.getpid()} {next(self._numbers)}"
        with self.lines.as_dict() as lines:
            for need in needs:
                line: Line = lines.setdefault(need.resource, {})
                line[ticket] = need.amount
                if need.count_waiting([*line.values()]) > need.max_waiting:
                    headers = {"Retry-After": str(need.retry_after)}
                    raise NextwordError(
                        need.when_full, code="queue_full", status=429, headers=headers
                    )
        return Slot(self, ticket, needs)

    def remove(self, is_gone: Callable[[str], bool]) -> None:
        with self.lines.as_dict() as lines:
            for resource, line in list(lines.items()):
                for ticket in list(filter(is_gone, line)):
                    del line[ticket]
                if not line:
                    del lines[resource]

    def forget_worker(self, pid: int) -> None:
        self.remove(lambda ticket: ticket.startswith(f"{pid} "))


class Slot:
    """One request's place in the queue, which it must `close`."""

    def __init__(self, queue: Queue, ticket: str, needs: Sequence[Need]) -> None:
        self._queue, self._ticket, self._needs = queue, ticket, needs

    def wait(self, note_waiting: Callable[[], None]) -> None:
        while place := self._place():
            note_waiting()
            pause = min(POLL_SECONDS * place, MAX_POLL_SECONDS)
            current_task.get().sleep_until(time.monotonic() + pause)

    def close(self) -> None:
        """Closing again does nothing."""
        if self._needs:
            self._needs = ()
            self._queue.remove(self._ticket.__eq__)

    def _place(self) -> int:
        """1 if it is the next to run, and 0 if it may run now."""
        places = []
        with self._queue.lines.as_dict() as lines:
            for need in self._needs:
                line: Line = lines[need.resource]
                through = [*line].index(self._ticket) + 1
                places.append(need.count_waiting([*line.values()][:through]))
        return max(places)
