"""What is measured, under vLLM's names and in its buckets, and where each number is in a row."""

from typing import NamedTuple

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
    """Its numbers are its sum, a count for each bucket, and a count of what is past the last."""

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
