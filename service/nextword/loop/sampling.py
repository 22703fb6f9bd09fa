"""What a caller can choose about a run, and the arithmetic behind each choice."""

import random
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from nextword.loop.cdf import CDF
from nextword.loop.distribution import Distribution, Floats, Ints
from nextword.loop.model import LogitsProcessor, Model
from nextword.loop.tokenizer import NO_PROMPT, Encoding

DEFAULT_MAX_TOKENS = 20
MIN_SEED, MAX_SEED = -(2**63), 2**64 - 1
PENALTY_RANGE, REPETITION_RANGE = (-2, 2), (0.01, 100)
NEUTRAL = (1, 0, 1, 0, False)  # the temperature, top-k, top-p, min-p and mask that change nothing
ROUNDING = 1e-12  # so that 0.5 + 0.3 reaches a top-p of 0.8
DRAWS_AT_ONCE = 64  # asking NumPy for one number costs almost as much as asking for these


class SamplingParams(NamedTuple):
    seed: int = 0
    max_tokens: int = DEFAULT_MAX_TOKENS
    min_tokens: int = 0
    ignore_eos: bool = False
    stop: tuple[str, ...] = ()
    temperature: float = 1.0  # 0 is greedy
    top_k: int = 0  # 0 keeps all
    top_p: float = 1.0
    min_p: float = 0.0
    frequency_penalty: float = 0.0  # taken off a token's logit for each time the reply has used it
    presence_penalty: float = 0.0  # taken off once, if the reply has used it
    repetition_penalty: float = 1.0  # scales the logit of any token in the prompt or the reply
    logit_bias: Mapping[int, float] = {}  # added to the logit, by token id
    needs_word: bool = False  # the stop tokens are masked until a word is out
    grammar: Callable[[], LogitsProcessor] | None = None

    def may_stop_at(self, step: int) -> bool:
        """Whether a stop token drawn at this step (from 0) ends the run."""
        return step >= self.min_tokens and not self.ignore_eos


def fresh_seed() -> int:
    """A seed for a caller who brought none: short to type, and exact in JavaScript."""
    return random.getrandbits(32)


def draws(seed: int, count: int) -> Iterator[float]:
    """What `count` calls of `default_rng(seed).random()` give. Seed 0: 0.637, 0.270, ..."""
    rng = default_rng(seed % 2**64)
    for start in range(0, count, DRAWS_AT_ONCE):
        yield from rng.random(min(count - start, DRAWS_AT_ONCE)).tolist()


class Sampler:
    """One run's way of reshaping distributions, with what it must remember of the run so far."""

    def __init__(
        self, params: SamplingParams, model: Model | None = None, prompt: Encoding = NO_PROMPT
    ) -> None:
        self.params, self._model = params, model
        self._processors: list[LogitsProcessor] = []
        repeats = params.repetition_penalty != 1
        if repeats or params.frequency_penalty or params.presence_penalty or params.logit_bias:
            # The tokenizer, not the caller, put the stop tokens in a prompt, so they do not count.
            seen = set(prompt.ids.tolist() if repeats else ()) - (
                model.stop_ids if model else set()
            )
            self._processors.append(Penalties(params, seen))
        if params.grammar:
            self._processors.append(params.grammar())
        self._needs_word = params.needs_word
        self._needs_tokens = 0 if model and model.restarts_after_stop else params.min_tokens
        self._update()

    def reshape(self, dist: Distribution) -> CDF:
        """From logits to the ruler that the draw lands on, in vLLM's order."""
        logits = dist.logits()
        for processor in self._processors:
            processor.process(dist, logits)
        if self._masks_stop and self._model:
            mask_stop_tokens(dist, logits, self._model.stop_ids)
        weights = apply_temperature(logits, self.params.temperature)
        return CDF.of(weights, filtered(weights, self.params))

    def accept(self, token: int) -> None:
        """Take note of the token that was chosen."""
        if self.is_neutral:
            return
        for processor in self._processors:
            processor.accept(token)
        if self._masks_stop and self._model:
            self._needs_word &= not any(map(str.isalnum, self._model.tokenizer.tokens[token]))
            self._needs_tokens -= 1
            self._update()

    def _update(self) -> None:
        params = self.params
        self._masks_stop = self._needs_word or self._needs_tokens > 0
        settings = (params.temperature, params.top_k, params.top_p, params.min_p, self._masks_stop)
        # All that `reshape` depends on, for caching. With a processor, it differs at every step.
        self.key = None if self._processors else settings
        self.is_neutral = self.key == NEUTRAL


def apply_temperature(logits: Floats, temperature: float) -> Floats:
    """Turn logits into weights, in place: softmax without its division. The largest becomes 1.

    At temperature 0.5 the odds 2:1 sharpen to 4:1; at 2 they flatten to 1.41:1.
    """
    if temperature == 0:  # the limit, in which the first of the likeliest has all the weight
        best = logits.argmax()
        logits.fill(0)
        logits[best] = 1
        return logits
    logits -= logits.max()
    if temperature != 1:
        with np.errstate(over="ignore"):
            logits /= temperature
    return np.exp(logits, out=logits)


def filtered(weights: Floats, params: SamplingParams) -> Ints | None:
    """The positions that pass min-p, top-k and top-p, in their order. None stands for all."""
    kept: Ints | None = None
    if params.temperature == 0:
        return min_p(weights, 1)
    if params.min_p > 0:
        kept = min_p(weights, params.min_p)
    if 0 < params.top_k < len(weights if kept is None else kept):
        k = params.top_k
        kept = top_k(weights, k) if kept is None else kept[top_k(weights[kept], k)]
    if params.top_p < 1:
        p = params.top_p
        kept = top_p(weights, p) if kept is None else kept[top_p(weights[kept], p)]
    return kept


def min_p(weights: Floats, p: float) -> Ints:
    """The positions of the weights that are at least a share `p` of the largest.

    With 0.5, 0.3, 0.1, 0.1, a `p` of 0.5 keeps the first two.
    """
    return np.flatnonzero(weights >= p * weights.max() * (1 - ROUNDING))


def top_k(weights: Floats, k: int) -> Ints:
    """The positions of the k largest weights. A tie goes to the earlier one."""
    cutoff = np.partition(weights, -k)[-k]
    keep = weights > cutoff
    tied = (weights == cutoff).nonzero()[0]
    keep[tied[: k - np.count_nonzero(keep)]] = True
    return np.flatnonzero(keep)


def top_p(weights: Floats, p: float) -> Ints:
    """The positions of the fewest weights that make up a share `p` of the total.

    With 0.5, 0.3, 0.1, 0.1, a `p` of 0.7 keeps the first two.
    """
    total = weights.sum()
    # Sorting is slow, so skip the weights that are too small to add up to 1 - p between them.
    floor = (1 - p) * total / len(weights) * (1 - ROUNDING)
    candidates: Ints = np.flatnonzero(weights >= floor)
    weights = weights[candidates]
    running = np.sort(weights)[::-1].cumsum()
    needed = int(running.searchsorted(p * total * (1 - ROUNDING))) + 1
    return candidates[top_k(weights, min(needed, len(weights)))]


def mask_stop_tokens(dist: Distribution, logits: Floats, stop_ids: frozenset[int]) -> None:
    positions, _ = dist.locate(np.fromiter(stop_ids, np.int64))
    before, logits[positions] = logits[positions], -np.inf
    if logits.max() == -np.inf:  # there is nothing else to say
        logits[positions] = before


class Penalties:
    """One run's bias and penalties, kept only for the tokens that have any."""

    def __init__(self, params: SamplingParams, prompt_ids: set[int]) -> None:
        self._params = params
        self._bias_ids = np.fromiter(params.logit_bias, np.int64)
        self._bias = np.fromiter(params.logit_bias.values(), np.float64)
        self._seen_ids = np.fromiter(prompt_ids, np.int64)
        self._counts = np.zeros(len(prompt_ids))  # of each of those in the reply

    def process(self, dist: Distribution, logits: Floats) -> None:
        params = self._params
        if params.logit_bias:
            positions, which = dist.locate(self._bias_ids)
            logits[positions] += self._bias[which]
        positions, which = dist.locate(self._seen_ids)
        values, counts = logits[positions], self._counts[which]
        if (scale := params.repetition_penalty) != 1:
            values = np.where(values > 0, values / scale, values * scale)
        values -= params.frequency_penalty * counts + params.presence_penalty * (counts > 0)
        logits[positions] = values

    def accept(self, token_id: int) -> None:
        is_token = self._seen_ids == token_id
        if is_token.any():
            self._counts += is_token
        else:
            self._seen_ids = np.concatenate((self._seen_ids, [token_id]))
            self._counts = np.concatenate((self._counts, [1]))
