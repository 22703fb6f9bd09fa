"""Rate limits as the providers keep them: a bucket holds a minute's worth, and refills evenly."""

import math
import time
from collections.abc import Mapping
from typing import NamedTuple

from nextword.errors import NextwordError
from nextword.shared import SharedFile

MINUTE = 60


class Allowance(NamedTuple):
    limit: int  # for a minute
    remaining: int
    reset_seconds: float  # until the bucket is full again


Allowances = Mapping[str, Allowance]  # of "requests" and of "tokens", where each has a limit


class RateLimitError(NextwordError):
    def __init__(self, kind: str, requested: int, wait: float, allowances: Allowances) -> None:
        limit = allowances[kind].limit
        message = f"Rate limit reached on {kind} per minute: the limit is {limit}, and this needs"
        advice = "Send less." if requested > limit else f"Try again in {wait:.3f} s."
        super().__init__(
            f"{message} {requested}. {advice}",
            code="rate_limit_exceeded",
            status=429,
            headers={"Retry-After": str(math.ceil(wait))},
        )
        self.kind, self.requested, self.wait, self.allowances = kind, requested, wait, allowances


def charge_request(counts: SharedFile, limits: Mapping[str, int], prompt_tokens: int) -> Allowances:
    """Charge a request and its prompt, or refuse it and charge nothing."""
    costs = {"requests": 1, "tokens": prompt_tokens}
    with counts.as_dict() as full_at:  # the time at which each bucket will be full again
        now = time.time()
        levels = {kind: _level(full_at.get(kind, 0) - now, limit) for kind, limit in limits.items()}
        waits = {
            kind: (min(costs[kind], limit) - levels[kind]) * MINUTE / limit
            for kind, limit in limits.items()
            if levels[kind] < costs[kind]
        }
        if not waits:
            for kind, limit in limits.items():
                levels[kind] -= costs[kind]
                full_at[kind] = now + (limit - levels[kind]) * MINUTE / limit
    allowances = {
        kind: Allowance(limit, max(int(levels[kind]), 0), (limit - levels[kind]) * MINUTE / limit)
        for kind, limit in limits.items()
    }
    if waits:
        kind = max(waits, key=waits.__getitem__)
        raise RateLimitError(kind, costs[kind], waits[kind], allowances)
    return allowances


def charge_reply(counts: SharedFile, limit: int, tokens: int) -> None:
    """A reply's tokens are charged once it is written, so they can overdraw the bucket."""
    with counts.as_dict() as full_at:
        full_at["tokens"] = max(full_at.get("tokens", 0), time.time()) + tokens * MINUTE / limit


def _level(seconds_until_full: float, limit: int) -> float:
    # The rounding keeps a request that exactly fits from missing by a float's last digit.
    return round(limit * (1 - max(seconds_until_full, 0) / MINUTE), 6)
