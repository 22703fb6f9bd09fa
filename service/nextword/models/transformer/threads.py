import os
import sys
import _thread
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from nextword.background import native_lock

UNTAKEN, UNFINISHED, ARGS = 0, 16, 32
SPINS = 5000

_yield_core = types.ExternalFunction("SwitchToThread" if os.name == "nt" else "sched_yield", types.int32())


def compiled(f):
    return numba.njit(f, nogil=True, cache=True, error_model="numpy", _nrt=False)


def _atomic(operation):
    @intrinsic
    def apply(_, job, at, value):
        def emit(context, code, signature, args):
            data = context.make_array(signature.args[0])(context, code, args[0]).data
            if operation == "load":
                return code.load_atomic(code.gep(data, [args[1]]), "acquire", 8)
            return code.atomic_rmw(operation, code.gep(data, [args[1]]), args[2], "acq_rel")
        return types.int64(job, types.int64, types.int64), emit
    return apply

_add, _set, _load = _atomic("add"), _atomic("xchg"), _atomic("load")

@compiled
def start(job, tasks):
    job[1] = tasks
    _set(job, UNFINISHED, tasks)
    _set(job, UNTAKEN, tasks)

@compiled
def take(job):
    left = _add(job, UNTAKEN, -1)
    return job[1] - left if left > 0 else -1

@compiled
def finish(job):
    _add(job, UNFINISHED, -1)

@compiled
def join(job):
    spins = 0
    while _load(job, UNFINISHED, 0):
        spins += 1
        if spins > 100000:
            _yield_core()

@compiled
def wait_for_tasks(job):
    for _ in range(SPINS):
        _yield_core()
        if _load(job, UNTAKEN, 0) > 0:
            return True
    return False


class Team:
    def __init__(self, work):
        self.size = 2
        self._work = work
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self):
        self.lock = native_lock()
        self.job = np.zeros(64, np.int64)
        self._alarms = []

    def wake(self):
        while len(self._alarms) < self.size - 1:
            self._alarms.append(native_lock())
            monkey = sys.modules.get("gevent.monkey")
            start = monkey.get_original("_thread", "start_new_thread") if monkey else _thread.start_new_thread
            start(self._help, (self._alarms[-1],))
        for alarm in self._alarms[: self.size - 1]:
            if alarm.locked():
                alarm.release()

    def _help(self, alarm):
        while alarm.acquire():
            self._work(self.job)
