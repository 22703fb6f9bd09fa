"""How much memory and how many cores this process may use. A container may allow it fewer."""

import math
import os
from pathlib import Path

import psutil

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


def threads_for_each(workers: int) -> int:
    return min(max(usable_cores() // workers, 1), MAX_THREADS)


def _container_limit(name: str) -> list[int]:
    """The numbers in a cgroup file. There are none outside a container, or where it says "max"."""
    try:
        return [int(word) for word in (CGROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []
