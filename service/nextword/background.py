"""Keeping one request from stalling the others on its worker, and ending it when its caller leaves.

A gevent worker serves all its connections from one thread, which moves on only when a request
waits. So long work either yields now and then, or goes to a real thread. Under waitress, and on
the command line, the caller has a thread of its own already.
"""

import contextvars
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from nextword.errors import HangUpError

T = TypeVar("T")

TIME_SLICE_SECONDS = 0.005  # how long one request may compute before the others get a turn
CHECK_SECONDS = 0.1
SMALL_INPUT = 16 * 1024  # whatever is done to this many bytes takes a few milliseconds


class Task:
    """The work for one request."""

    __slots__ = ("_caller_has_left", "_checked_at", "woke_at")

    def __init__(self, caller_has_left: Callable[[], bool]) -> None:
        self._caller_has_left = caller_has_left
        self.woke_at = self._checked_at = time.monotonic()

    def check_cancelled(self) -> None:
        now = time.monotonic()
        if now - self._checked_at > CHECK_SECONDS:
            self._checked_at = now
            if self._caller_has_left():
                raise HangUpError

    def sleep_until(self, deadline: float) -> None:
        while (now := time.monotonic()) < deadline:
            self.check_cancelled()
            time.sleep(min(deadline - now, CHECK_SECONDS))
            self.woke_at = time.monotonic()

    def yield_control(self) -> None:
        """Let other requests run, if this one has had its time slice."""
        now = time.monotonic()
        if now - self.woke_at > TIME_SLICE_SECONDS:
            # sleep(0) would come back before gevent has looked at its sockets.
            self.sleep_until(now + 0.0005)


class Unattended(Task):
    """Work that no connection waits for, and that has nobody to yield to."""

    def yield_control(self) -> None:
        pass


UNATTENDED = Unattended(lambda: False)
current_task = contextvars.ContextVar[Task]("current_task", default=UNATTENDED)


def check_cancelled() -> None:
    """Long work calls this now and then, on any thread. It raises once the caller has left."""
    current_task.get().check_cancelled()


class ThreadPool:
    """Runs a few jobs at a time, which also bounds the memory that they hold together."""

    def __init__(self, width: int) -> None:
        self._room = threading.BoundedSemaphore(width)

    def run(self, job: Callable[[], T]) -> T:
        while not self._room.acquire(timeout=CHECK_SECONDS):
            check_cancelled()
        try:
            if "gevent.monkey" not in sys.modules:
                return job()
            from gevent import get_hub

            # The hub would print a traceback for a raised error, so it travels back in a list.
            errors: list[Exception] = []
            result: T = get_hub().threadpool.apply(
                contextvars.copy_context().run, (_attempt, job, errors)
            )
        finally:
            self._room.release()
        if errors:
            # A name for it here would make a cycle with its traceback, which holds the job's data.
            raise errors.pop()
        return result


def _attempt(job: Callable[[], T], errors: list[Exception]) -> T | None:
    try:
        return job()
    except Exception as error:
        errors.append(error)
        return None


def native_lock() -> threading.Lock:
    """A lock between real threads. gevent's own are made for the greenlets of one thread."""
    monkey = sys.modules.get("gevent.monkey")
    lock: threading.Lock = (
        monkey.get_original("threading", "Lock") if monkey else threading.Lock
    )()
    return lock


# Two pools, so that a small request never queues behind large ones.
_small_jobs, _large_jobs = ThreadPool(width=2), ThreadPool(width=2)


def in_thread(job: Callable[[], T], size: int = 0) -> T:
    """Run work that may take long, on an input of `size` bytes."""
    return (_small_jobs if size <= SMALL_INPUT else _large_jobs).run(job)


def compute(job: Callable[[], T], size: int) -> T:
    """Run work that grows with its input: at once if that is small, or else on a thread."""
    return job() if size <= SMALL_INPUT else _large_jobs.run(job)
