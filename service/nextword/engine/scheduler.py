"""Taking turns on a costly model: a few requests run, more wait in line, and the rest get a 429.

A running request holds one KV cache, so this also bounds the memory. Each worker has its own line.
"""

import time
from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from nextword.background import ThreadPool, current_task
from nextword.engine.limits import Limits
from nextword.errors import NextwordError

T = TypeVar("T")

POLL_SECONDS = 0.01

_admitted: set["Turn"] = set()
_line: list["Turn"] = []  # those that have work ready, oldest first; the first few are running
_threads = ThreadPool(width=4)


class Turn:
    """One request's right to run, which it must `close`."""

    def __init__(self, limits: Limits) -> None:
        if len(_admitted) >= limits.running + limits.waiting:
            message = f"The model is busy, with {limits.waiting} requests waiting. Try again soon."
            raise NextwordError(
                message, code="queue_full", status=429, headers={"Retry-After": "1"}
            )
        self._most_running = limits.running
        _admitted.add(self)

    def wait(self, note_waiting: Callable[[], None] = lambda: None) -> None:
        if self not in _line:
            _line.append(self)
        while self not in _line[: self._most_running]:
            note_waiting()
            current_task.get().sleep_until(time.monotonic() + POLL_SECONDS)

    def run(self, job: Callable[[], T]) -> T:
        """Run the model, on a thread other than the one that serves connections."""
        self.wait()
        return _threads.run(job)

    def step_aside(self) -> None:
        """Let others run while this request waits for something else, which they may hold."""
        if self in _line:
            _line.remove(self)

    def close(self) -> None:
        _admitted.discard(self)
        self.step_aside()


def in_turn(job: Callable[[], T], limits: Limits) -> T:
    """For a request that is one job."""
    with closing(Turn(limits)) as turn:
        return turn.run(job)
