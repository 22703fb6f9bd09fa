"""The lengths of real runs, one for each seed, to set beside the exact figures."""

from statistics import fmean, median
from typing import Annotated, TypedDict

import numpy as np

from nextword.background import check_cancelled
from nextword.errors import NextwordError
from nextword.loop.generate import generate
from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT

MAX_STEPS = 2_000_000  # over all runs


class Sampled(TypedDict):
    runs: int
    median: Annotated[float | None, "Of the finished runs, like `mean` and `max`."]
    mean: float | None
    max: int | None
    capped: Annotated[int, "Runs that `max_tokens` would cut short."]
    unfinished: Annotated[int, "Runs longer than both 500 words and `max_tokens`."]
    histogram: Annotated[list[int], "Entry n counts the finished runs of n words."]


def sample(model: Model, runs: int, max_tokens: int, longest: int) -> Sampled:
    """Follow seeds 0 to `runs` - 1 past the cap, to their end or to `longest` words."""
    lengths = _finished_lengths(model, runs, longest)
    return {
        "runs": runs,
        "median": median(lengths) if lengths else None,
        "mean": fmean(lengths) if lengths else None,
        "max": max(lengths, default=None),
        # `</s>` takes a step too, so a run of exactly `max_tokens` words is cut short.
        "capped": runs - sum(length < max_tokens for length in lengths),
        "unfinished": runs - len(lengths),
        "histogram": np.bincount(np.array(lengths, np.int64)).tolist(),
    }


def _finished_lengths(model: Model, runs: int, longest: int) -> list[int]:
    lengths, steps = [], 0
    for seed in range(runs):
        check_cancelled()
        run = generate(model, NO_PROMPT, SamplingParams(seed, longest + 1))
        tokens = [token for _, _, token, _ in run]
        if tokens[-1] in model.stop_ids:
            lengths.append(len(tokens) - 1)
        steps += len(tokens)
        if steps > MAX_STEPS:
            message = (
                f"This table's runs are long: {runs:,} of them take over {MAX_STEPS:,} steps. "
                f"Lower runs to {seed:,} or fewer."
            )
            raise NextwordError(message, code="limit_exceeded", param="runs")
    return lengths
