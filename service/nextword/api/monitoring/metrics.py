"""Counting requests for /metrics.

Each worker keeps each model's numbers in a small file that it maps into memory, so an update is
one addition, any worker can sum them all, and they outlive a worker that is killed.
(prometheus-client's own multiprocess mode works alike, but took a tenth of a request's time.)
"""

import mmap
import os
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nextword.engine.events import Event, Finish
from nextword.engine.generation import Generation
from nextword.loop.distribution import Floats

BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 640)

# Where each number is in a file. A histogram is its sum, and then a count for each bucket.
RUNNING, WAITING, PROMPT_TOKENS, GENERATION_TOKENS, STOPPED, CAPPED, FIRST_TOKEN = range(7)
HISTOGRAM_SIZE = len(BUCKETS) + 2
END_TO_END = FIRST_TOKEN + HISTOGRAM_SIZE
PER_TOKEN = END_TO_END + HISTOGRAM_SIZE
NUMBERS = PER_TOKEN + HISTOGRAM_SIZE


class Meter:
    """Follows one request."""

    def __init__(self, numbers: "memoryview[float]") -> None:
        self._numbers = numbers
        self._gauge: int | None = None
        self._arrived_at = time.monotonic()
        self._first_token_at: float | None = None
        self._finish: Finish | None = None

    def note_waiting(self) -> None:
        self._enter(WAITING)

    def note_running(self) -> None:
        self._enter(RUNNING)

    def note_embedded(self, inputs: int, prompt_tokens: int) -> None:
        self._numbers[PROMPT_TOKENS] += prompt_tokens
        self._numbers[STOPPED] += inputs
        self._observe(END_TO_END, time.monotonic() - self._arrived_at)

    def leave(self) -> None:
        self._enter(None)

    def watch(self, events: Iterator[Event]) -> Iterator[Event]:
        self._enter(RUNNING)
        for event in events:
            if isinstance(event, Finish):
                self._finish = event
            elif self._first_token_at is None:
                self._first_token_at = time.monotonic()
                self._observe(FIRST_TOKEN, self._first_token_at - self._arrived_at)
            yield event

    def close(self, generation: Generation) -> None:
        """Count the request. Closing again does nothing."""
        was_running = self._gauge == RUNNING
        self._enter(None)
        if not was_running or self._first_token_at is None:
            return
        usage = self._finish.usage if self._finish else generation.usage()
        self._numbers[PROMPT_TOKENS] += usage.prompt_tokens
        self._numbers[GENERATION_TOKENS] += usage.completion_tokens
        if self._finish:
            now, outputs = time.monotonic(), self._finish.outputs
            gaps = max(usage.completion_tokens / len(outputs) - 1, 1)
            self._observe(END_TO_END, now - self._arrived_at)
            self._observe(PER_TOKEN, (now - self._first_token_at) / gaps)
            for each in outputs:
                self._numbers[CAPPED if each.finish_reason == "length" else STOPPED] += 1

    def _enter(self, gauge: int | None) -> None:
        """Be counted as RUNNING, as WAITING, or as neither."""
        if self._gauge is not None:
            self._numbers[self._gauge] -= 1
        if gauge is not None:
            self._numbers[gauge] += 1
        self._gauge = gauge

    def _observe(self, histogram: int, seconds: float) -> None:
        self._numbers[histogram] += seconds
        self._numbers[histogram + 1 + bisect_left(BUCKETS, seconds)] += 1


class Metrics:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._mapped: dict[str, memoryview[float]] = {}

    def meter(self, model: str) -> Meter:
        """`model` is a loaded model's own name, and never a caller's text."""
        if model not in self._mapped:
            (self._folder / str(os.getpid())).mkdir(parents=True, exist_ok=True)
            self._mapped[model] = _map(self._folder / str(os.getpid()) / model)
        return Meter(self._mapped[model])

    def totals(self) -> defaultdict[str, Floats]:
        """Each model's numbers, summed over all workers there have been."""
        totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(NUMBERS))
        for file in self._folder.glob("*/*"):
            totals[file.name] += np.asarray(_map(file))
        return totals

    def forget_worker(self, pid: int) -> None:
        """Clear a dead worker's gauges. Its counts stay in the totals."""
        for file in self._folder.glob(f"{pid}/*"):
            numbers = _map(file)
            numbers[RUNNING] = numbers[WAITING] = 0


def _map(path: Path) -> "memoryview[float]":
    with path.open("a+b") as file:
        if file.tell() == 0:
            file.write(bytes(8 * NUMBERS))
            file.flush()
        return memoryview(mmap.mmap(file.fileno(), 8 * NUMBERS)).cast("d")
