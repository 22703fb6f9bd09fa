"""Counting requests for /metrics.

Each worker keeps each model's numbers in a row of one file that is mapped into memory, so an
update is one addition, any worker can sum them all, and they outlive a worker that is killed.
(prometheus-client's own multiprocess mode works alike, but took a tenth of a request's time.)
"""

import mmap
import os
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nextword.api.monitoring import series
from nextword.api.monitoring.series import RUNNING, WAITING, Histogram
from nextword.engine.events import Delta, Event, Finish
from nextword.engine.generation import Generation
from nextword.loop.distribution import Floats
from nextword.shared import SharedFile

ROW = np.dtype([("pid", "i8"), ("model", "S1024"), ("numbers", "f8", series.NUMBERS)])


class Meter:
    """Follows one request: it arrives, may wait, runs to its first token, and then to its last."""

    def __init__(self, numbers: "memoryview[float]") -> None:
        self._numbers = numbers
        self._gauge: int | None = None
        self._arrived_at = self._started_at = time.monotonic()
        self._first_token_at: float | None = None
        self._last_token_at: dict[int, float] = {}  # of each choice
        self._finish: Finish | None = None

    def note_waiting(self) -> None:
        self._enter(WAITING)

    def note_running(self) -> None:
        if self._gauge == WAITING:
            self._started_at = time.monotonic()
        self._enter(RUNNING)

    def watch(self, events: Iterator[Event]) -> Iterator[Event]:
        for event in events:
            if isinstance(event, Finish):
                self._finish = event
            else:
                self._note_tokens(event)
            yield event

    def close(self, generation: Generation) -> None:
        """Count a generation, even one that was cut short. Closing again does nothing."""
        was_running = self._gauge == RUNNING
        self.leave()
        if not was_running or self._first_token_at is None:
            return
        usage = self._finish.usage if self._finish else generation.usage()
        self._numbers[series.PROMPT_TOKENS] += usage.prompt_tokens
        self._numbers[series.GENERATION_TOKENS] += usage.completion_tokens
        if self._finish is None:
            return
        outputs, longest = self._finish.outputs, 0
        for output in outputs:
            self._numbers[
                series.CAPPED if output.finish_reason == "length" else series.STOPPED
            ] += 1
            longest = max(longest, sum([len(completion.ids) for _, completion in output.parts]))
        decoding = self._note_end(usage.prompt_tokens) - self._first_token_at
        self._observe(
            (series.PREFILL, self._first_token_at - self._started_at),
            (series.DECODE, decoding),
            (series.PER_TOKEN, decoding / max(longest - 1, 1)),
            (series.GENERATION_LENGTH, usage.completion_tokens),
            (series.MAX_GENERATION_LENGTH, longest),
        )

    def note_embedded(self, inputs: int, prompt_tokens: int) -> None:
        self._numbers[series.PROMPT_TOKENS] += prompt_tokens
        self._numbers[series.STOPPED] += inputs
        self._note_end(prompt_tokens)

    def leave(self) -> None:
        self._enter(None)

    def _note_tokens(self, delta: Delta) -> None:
        now, gaps = time.monotonic(), len(delta.chunk.ids)
        if self._first_token_at is None:
            self._first_token_at = now
            self._observe((series.FIRST_TOKEN, now - self._arrived_at))
        if delta.choice not in self._last_token_at:
            gaps -= 1
        # The tokens of a chunk come out together, so they share the time since the one before.
        if gaps > 0:
            waited = now - self._last_token_at.get(delta.choice, now)
            self._observe((series.INTER_TOKEN, waited / gaps), times=gaps)
        self._last_token_at[delta.choice] = now

    def _note_end(self, prompt_tokens: int) -> float:
        now = time.monotonic()
        self._observe(
            (series.END_TO_END, now - self._arrived_at),
            (series.QUEUE, self._started_at - self._arrived_at),
            (series.PROMPT_LENGTH, prompt_tokens),
        )
        return now

    def _enter(self, gauge: int | None) -> None:
        """Be counted as RUNNING, as WAITING, or as neither."""
        if self._gauge is not None:
            self._numbers[self._gauge] -= 1
        if gauge is not None:
            self._numbers[gauge] += 1
        self._gauge = gauge

    def _observe(self, *observations: tuple[Histogram, float], times: int = 1) -> None:
        numbers = self._numbers
        for (place, buckets), value in observations:
            numbers[place] += value * times
            numbers[place + 1 + bisect_left(buckets, value)] += times


class Metrics:
    def __init__(self) -> None:
        self._shared = SharedFile()
        self._mine: dict[str, memoryview[float]] = {}

    def meter(self, model: str) -> Meter:
        """`model` is a loaded model's own name, and never a caller's text."""
        if model not in self._mine:
            pid, name = os.getpid(), os.fsencode(model)
            with self._shared:
                self._shared.file.seek(0, os.SEEK_END)
                self._shared.file.write(np.array((pid, name, 0), ROW).tobytes())
            mine = [row for row in self._rows() if (row["pid"], row["model"]) == (pid, name)]
            self._mine[model] = mine[-1]["numbers"].data.cast("B").cast("d")
        return Meter(self._mine[model])

    def totals(self) -> defaultdict[str, Floats]:
        """Each model's numbers, summed over all workers there have been."""
        totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(series.NUMBERS))
        for row in self._rows():
            totals[os.fsdecode(row["model"])] += row["numbers"]
        return totals

    def forget_worker(self, pid: int) -> None:
        """Clear a dead worker's gauges. Its counts stay in the totals."""
        for row in self._rows():
            if row["pid"] == pid:
                row["numbers"][[RUNNING, WAITING]] = 0

    def _rows(self) -> np.ndarray:
        count = os.fstat(self._shared.file.fileno()).st_size // ROW.itemsize
        if count == 0:
            return np.zeros(0, ROW)  # an empty file cannot be mapped
        return np.frombuffer(mmap.mmap(self._shared.file.fileno(), count * ROW.itemsize), ROW)
