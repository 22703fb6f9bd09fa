"""When each token of a reply is due."""

import time
from random import Random
from typing import NamedTuple


class Latency(NamedTuple):
    ttft_ms: float = 0.0
    prompt_token_ms: float = 0.0
    itl_ms: float = 0.0
    jitter: float = 0.0  # each wait is stretched or shrunk by up to this share
    slots: int | None = None
    queue: int = 0
    retry_after: int = 1

    @property
    def is_paced(self) -> bool:
        return bool(self.ttft_ms or self.prompt_token_ms or self.itl_ms)


class Pacer:
    """Each deadline is counted from the one before, so waking late once delays nothing after."""

    def __init__(self, latency: Latency, prompt_tokens: int, rng: Random | None) -> None:
        self._latency = latency
        self._rng = rng
        self.deadline = time.monotonic()
        self._put_off(latency.ttft_ms + latency.prompt_token_ms * prompt_tokens)

    def take_due(self, limit: int) -> int:
        """Call once the deadline has come: how many tokens are due by now, from 1 to `most`."""
        now = time.monotonic()
        due = 0
        while due == 0 or (due < limit and self.deadline <= now):
            due += 1
            self._put_off(self._latency.itl_ms)
        return due

    def _put_off(self, milliseconds: float) -> None:
        if self._rng:
            milliseconds *= 1 + self._latency.jitter * self._rng.uniform(-1, 1)
        self.deadline += milliseconds / 1000
