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
from typing import NamedTuple

import numpy as np

from nextword.engine.events import Event, Finish
from nextword.engine.generation import Generation
from nextword.loop.distribution import Floats
from nextword.shared import SharedFile

# The names and the buckets are vLLM's.
# fmt: off
FIRST_TOKEN_BUCKETS = (
    0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75,
    1.0, 2.5, 5.0, 7.5, 10.0, 20.0, 40.0, 80.0, 160.0, 640.0, 2560.0,
)
INTER_TOKEN_BUCKETS = (
    0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75,
    1.0, 2.5, 5.0, 7.5, 10.0, 20.0, 40.0, 80.0,
)
REQUEST_BUCKETS = (
    0.3, 0.5, 0.8, 1.0, 1.5, 2.0, 2.5, 5.0, 10.0, 15.0, 20.0,
    30.0, 40.0, 50.0, 60.0, 120.0, 240.0, 480.0, 960.0, 1920.0, 7680.0,
)
# fmt: on
LENGTH_BUCKETS = (*(digit * 10**power for power in range(5) for digit in (1, 2, 5)), 100_000)

RUNNING, WAITING, PROMPT_TOKENS, GENERATION_TOKENS, STOPPED, CAPPED = range(6)
GAUGES = {
    RUNNING: ("num_requests_running", "Requests that are generating."),
    WAITING: ("num_requests_waiting", "Requests that are queued for a slot."),
}
COUNTERS = {
    PROMPT_TOKENS: ("prompt_tokens_total", "Prompt tokens read."),
    GENERATION_TOKENS: ("generation_tokens_total", "Tokens generated."),
}


class Histogram(NamedTuple):
    """From `place` in a row: its sum, a count for each bucket, and a count for larger values."""

    place: int
    buckets: tuple[float, ...]

    @property
    def end(self) -> int:
        return self.place + len(self.buckets) + 2


HISTOGRAMS: dict[Histogram, tuple[str, str]] = {}


def _add(name: str, meaning: str, buckets: tuple[float, ...] = REQUEST_BUCKETS) -> Histogram:
    histogram = Histogram(max((each.end for each in HISTOGRAMS), default=CAPPED + 1), buckets)
    HISTOGRAMS[histogram] = name, meaning
    return histogram


END_TO_END = _add("e2e_request_latency_seconds", "From arrival to the last token.")
QUEUE = _add("request_queue_time_seconds", "From arrival to a free slot.")
PREFILL = _add("request_prefill_time_seconds", "From a free slot to the first token.")
DECODE = _add("request_decode_time_seconds", "From the first token to the last.")
FIRST_TOKEN = _add("time_to_first_token_seconds", "From arrival to a token.", FIRST_TOKEN_BUCKETS)
INTER_TOKEN = _add("inter_token_latency_seconds", "Each gap between tokens.", INTER_TOKEN_BUCKETS)
PER_TOKEN = _add(
    "request_time_per_output_token_seconds", "A request's mean gap.", INTER_TOKEN_BUCKETS
)
PROMPT_LENGTH = _add("request_prompt_tokens", "Tokens that a request read.", LENGTH_BUCKETS)
GENERATION_LENGTH = _add("request_generation_tokens", "Tokens that it wrote.", LENGTH_BUCKETS)
MAX_GENERATION_LENGTH = _add(
    "request_max_num_generation_tokens", "Tokens in its longest choice.", LENGTH_BUCKETS
)
NUMBERS = max(each.end for each in HISTOGRAMS)
ROW = np.dtype([("pid", "i8"), ("model", "S1024"), ("numbers", "f8", NUMBERS)])


class Meter:
    """Follows one request: it arrives, may wait, runs to its first token, and then to its last."""

    def __init__(self, numbers: "memoryview[float]") -> None:
        self._numbers = numbers
        self._gauge: int | None = None
        self._arrived_at = self._started_at = time.monotonic()
        self._first_token_at = 0.0
        self._last_token_at: dict[int, float] = {}  # of each choice
        self._finish: Finish | None = None

    def enter(self, gauge: int | None) -> None:
        """Count the request as RUNNING, as WAITING, or as neither."""
        if self._gauge == WAITING:
            self._started_at = time.monotonic()
        if self._gauge is not None:
            self._numbers[self._gauge] -= 1
        if gauge is not None:
            self._numbers[gauge] += 1
        self._gauge = gauge

    def note(self, event: Event) -> None:
        if isinstance(event, Finish):
            self._finish = event
            return
        now, gaps = time.monotonic(), len(event.chunk.ids)
        if not self._first_token_at:
            self._first_token_at = now
            self._observe((FIRST_TOKEN, now - self._arrived_at))
        if event.choice not in self._last_token_at:
            gaps -= 1
        # The tokens of a chunk come out together, so they share the time since the one before.
        if gaps > 0:
            waited = now - self._last_token_at.get(event.choice, now)
            self._observe((INTER_TOKEN, waited / gaps), times=gaps)
        self._last_token_at[event.choice] = now

    def close(self, generation: Generation) -> None:
        """Count a generation, even one that was cut short. Closing again does nothing."""
        was_running, finish = self._gauge == RUNNING, self._finish
        self.enter(None)
        if not was_running or not self._first_token_at:
            return
        usage, longest = finish.usage if finish else generation.usage(), 0
        self._numbers[PROMPT_TOKENS] += usage.prompt_tokens
        self._numbers[GENERATION_TOKENS] += usage.completion_tokens
        if finish is None:
            return
        for output in finish.outputs:
            self._numbers[CAPPED if output.finish_reason == "length" else STOPPED] += 1
            longest = max(longest, sum([len(completion.ids) for _, completion in output.parts]))
        decoding = self._observe_end(usage.prompt_tokens) - self._first_token_at
        self._observe(
            (PREFILL, self._first_token_at - self._started_at),
            (DECODE, decoding),
            (PER_TOKEN, decoding / max(longest - 1, 1)),
            (GENERATION_LENGTH, usage.completion_tokens),
            (MAX_GENERATION_LENGTH, longest),
        )

    def note_embedded(self, inputs: int, prompt_tokens: int) -> None:
        self._numbers[PROMPT_TOKENS] += prompt_tokens
        self._numbers[STOPPED] += inputs
        self._observe_end(prompt_tokens)

    def _observe_end(self, prompt_tokens: int) -> float:
        now = time.monotonic()
        took, waited = now - self._arrived_at, self._started_at - self._arrived_at
        self._observe((END_TO_END, took), (QUEUE, waited), (PROMPT_LENGTH, prompt_tokens))
        return now

    def _observe(self, *observations: tuple[Histogram, float], times: int = 1) -> None:
        numbers = self._numbers
        for (place, buckets), value in observations:
            numbers[place] += value * times
            numbers[place + 1 + bisect_left(buckets, value)] += times


class Metrics:
    def __init__(self) -> None:
        self._shared = SharedFile()
        self._failures = SharedFile()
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
        totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(NUMBERS))
        for row in self._rows():
            totals[os.fsdecode(row["model"])] += row["numbers"]
        return totals

    def count_failure(self, status: int) -> None:
        with self._failures.as_dict() as counts:
            counts[f"{status:d}"] = counts.get(f"{status:d}", 0) + 1

    def failures(self) -> dict[str, int]:
        """How many requests have failed, by status."""
        with self._failures.as_dict() as counts:
            return counts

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
