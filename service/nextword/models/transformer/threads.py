"""Sharing one matrix product among the cores. linear.py is the only user.

A product takes a few dozen microseconds, which is less than waking a thread does. So while a model
is busy, its helper threads stay awake in compiled code and watch a small array, the board. The
caller cuts a product into tasks, and every thread takes the next one from a counter there.

No thread has a fixed share. If another program takes a helper's core, the rest do its work.
"""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.background import native, native_lock
from nextword.models.transformer.machine import threads_for_each

Board = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

# Places on the board. Those that different threads write are far apart, in separate cache lines.
UNTAKEN, TASKS, UNFINISHED, ARGUMENTS, BOARD_SIZE = 0, 1, 16, 32, 48
IDLE_SPINS = 5000  # a helper goes to sleep after this many looks at the board: a few milliseconds
JOIN_SPINS = 100_000

_yield_core = numba.types.ExternalFunction(
    "SwitchToThread" if os.name == "nt" else "sched_yield", numba.int32()
)


def compiled(
    signatures: Any = None, decorator: Any = numba.njit, **options: Any
) -> Callable[[F], F]:
    """Compile a function with numba. The machine code is kept for next time, if it can be."""
    if decorator is numba.njit:
        options |= {"nogil": True, "error_model": "numpy", "_nrt": False}  # no reference counts

    def compile_function(function: Any) -> Any:
        try:
            return decorator(signatures, cache=True, **options)(function)
        except RuntimeError:  # numba found no folder that it may write to
            return decorator(signatures, **options)(function)

    return compile_function


def _atomic(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    """A function (board, place, value) that no other thread can see half done."""

    def emit(context: Any, code: Any, signature: Any, args: Any) -> Any:
        board = context.make_array(signature.args[0])(context, code, args[0])
        return instruction(code, code.gep(board.data, [args[1]]), args[2])

    def typed(_: Any, board: Any, place: Any, value: Any) -> Any:
        return numba.int64(board, numba.int64, numba.int64), emit

    return intrinsic(typed)


_add = _atomic(lambda code, at, value: code.atomic_rmw("add", at, value, "acq_rel"))
_set = _atomic(lambda code, at, value: code.atomic_rmw("xchg", at, value, "acq_rel"))
_get = _atomic(lambda code, at, _: code.load_atomic(at, "acquire", 8))


@compiled()
def post(board: Board, tasks: int, arguments: Any) -> None:
    for at, each in enumerate(arguments):
        board[ARGUMENTS + at] = each
    board[TASKS] = board[UNFINISHED] = tasks
    _set(board, UNTAKEN, tasks)  # last, so that whoever takes a task sees all of the above


@compiled()
def take(board: Board) -> Any:
    """The number of a task that is now this thread's to do, or -1."""
    left = _add(board, UNTAKEN, -1)
    return board[TASKS] - left if left > 0 else -1


@compiled()
def mark_done(board: Board) -> None:
    _add(board, UNFINISHED, -1)


@compiled()
def wait_until_done(board: Board) -> None:
    spins = 0
    while _get(board, UNFINISHED, 0):
        spins += 1
        if spins > JOIN_SPINS:  # the last task's thread may be waiting for this very core
            _yield_core()


@compiled()
def wait_for_tasks(board: Board) -> bool:
    for _ in range(IDLE_SPINS):
        # A helper offers its core to other programs here, between tasks. It is then seldom stopped
        # in the middle of one, which would keep everyone waiting.
        _yield_core()
        if _get(board, UNTAKEN, 0) > 0:
            return True
    return False


class Helpers:
    """A process's helper threads. Hold `lock` to use them."""

    def __init__(self, work: Callable[[Board], None]) -> None:
        self.count = threads_for_each(workers=1) - 1
        self._work = work
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)  # threads do not survive a fork

    def wake(self) -> None:
        while len(self._alarms) < self.count:
            self._alarms.append(native_lock())
            native("_thread", "start_new_thread")(self._run, (self._alarms[-1],))
        for alarm in self._alarms[: self.count]:
            if alarm.locked():
                alarm.release()

    def _reset(self) -> None:
        self.lock = native_lock()
        self.board: Board = np.zeros(BOARD_SIZE, np.int64)
        self._alarms: list[threading.Lock] = []

    def _run(self, alarm: threading.Lock) -> None:
        while alarm.acquire():
            self._work(self.board)
