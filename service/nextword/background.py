"""Keeping one request from stalling the others on its worker, and ending it when its caller leaves.

A gevent worker serves all its connections from one thread, which moves on only when a request
waits. So long work either yields now and then, or goes to a real thread.
"""

import contextvars
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from nextword.errors import HangUpError

T = TypeVar("T")

TIME_SLICE_SECONDS = 0.005  # how long one request may compute before the others get a turn
CHECK_SECONDS = 0.1
SMALL_INPUT = 16 * 1024  # whatever is done to this many bytes takes a few milliseconds
MAX_THREADS = 1024  # never reached: the queue and the pools below set the real limits


class Task:
    """The work for one request."""

    # Called now and then while the work is on another thread. It may raise, to stop waiting.
    watchdog: Callable[[], None] | None = None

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
        if now - self.woke_at > TIME_SLICE_SECONDS and self is not NO_REQUEST:
            # sleep(0) would come back before gevent has looked at its sockets.
            self.sleep_until(now + 0.0005)


NO_REQUEST = Task(lambda: False)  # on the command line, and at start-up
current_task = contextvars.ContextVar[Task]("current_task", default=NO_REQUEST)
_is_in_thread = contextvars.ContextVar("is_in_thread", default=False)


def check_cancelled() -> None:
    """Long work calls this now and then, on any thread. It raises once the caller has left."""
    current_task.get().check_cancelled()


def in_own_thread(job: Callable[[], T]) -> T:
    """Run a job on a real thread, and wait for it."""
    task, has_gevent = current_task.get(), _has_gevent()
    if _is_in_thread.get() or (task is NO_REQUEST and not has_gevent):
        return job()
    results: list[T] = []
    errors: list[BaseException] = []
    run = partial(contextvars.copy_context().run, _attempt, job, results, errors)
    if has_gevent:
        pool = sys.modules["gevent"].get_hub().threadpool
        if pool.maxsize < MAX_THREADS:
            pool.maxsize = MAX_THREADS
        wait = pool.spawn(run).wait
    else:
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        wait = thread.join
    while True:
        wait(CHECK_SECONDS)
        if errors:
            raise errors.pop()  # binding it to a local would create a reference cycle
        if results:
            return results[0]
        if watchdog := task.watchdog:
            watchdog()


def _attempt(job: Callable[[], T], results: list[T], errors: list[BaseException]) -> None:
    _is_in_thread.set(True)
    try:
        results.append(job())
    except BaseException as error:
        errors.append(error)


class ThreadPool:
    """Runs a few jobs at a time, which also bounds the memory that they hold together."""

    def __init__(self, width: int) -> None:
        self._room = threading.BoundedSemaphore(width)

    def run(self, job: Callable[[], T]) -> T:
        if _is_in_thread.get():
            return job()
        while not self._room.acquire(timeout=CHECK_SECONDS):
            check_cancelled()
        try:
            return in_own_thread(job)
        finally:
            self._room.release()


# Two pools, so that a small request never queues behind large ones.
_small_jobs, _large_jobs = ThreadPool(width=2), ThreadPool(width=2)


def in_thread(job: Callable[[], T], size: int = 0) -> T:
    """Run work that may take long, on an input of `size` bytes."""
    return (_small_jobs if size <= SMALL_INPUT else _large_jobs).run(job)


def compute(job: Callable[[], T], size: int) -> T:
    """Run work that grows with its input: at once if that is small, or else on a thread."""
    return job() if size <= SMALL_INPUT else _large_jobs.run(job)


def native(module: str, name: str) -> Any:
    """Something of the standard library's, as it was before gevent replaced it."""
    if _has_gevent():
        return sys.modules["gevent.monkey"].get_original(module, name)
    return getattr(sys.modules[module], name)


def native_lock() -> threading.Lock:
    """A lock between real threads. gevent's own are made for the greenlets of one thread."""
    lock: threading.Lock = native("threading", "Lock")()
    return lock


def _has_gevent() -> bool:
    monkey = sys.modules.get("gevent.monkey")
    return monkey is not None and bool(monkey.is_module_patched("threading"))
