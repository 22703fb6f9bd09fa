"""How much memory and how many cores this process may use. A container may allow it fewer."""

import math
import os
from pathlib import Path

import psutil
import threadpoolctl

CGROUP = Path("/sys/fs/cgroup")
MAX_THREADS = 8  # writing is bound by the speed of memory, which a few cores use up


def free_memory() -> int:
    free: int = psutil.virtual_memory().available
    if limit := _container_limit("memory.max"):
        free = min(free, max(limit[0] - psutil.Process().memory_info().rss, 0))
    return free


def usable_cores() -> int:
    cores: int = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    if limit := _container_limit("cpu.max"):
        quota, period = limit
        cores = min(cores, math.ceil(quota / period))
    return cores


def use_cores(workers: int) -> None:
    """Set BLAS's threads once for the process, as their number may change how sums are rounded.

    They wait for each other by spinning, so one that loses its core holds up all. A larger machine
    therefore keeps a core free for other programs.
    """
    cores = usable_cores()
    threads = (cores - 1 if cores > 2 else cores) // workers
    threadpoolctl.threadpool_limits(min(max(threads, 1), MAX_THREADS), "blas")


def _container_limit(name: str) -> list[int]:
    """The numbers in a cgroup file. There are none outside a container, or where it says "max"."""
    try:
        return [int(word) for word in (CGROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []
