"""What a caller can choose about a run, and the arithmetic behind each choice."""

import random
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from nextword.cache import Cache
from nextword.loop.distribution import CDF, Distribution, Floats, Ints
from nextword.loop.model import NO_PROMPT, Encoding, Matcher, Model

DEFAULT_MAX_TOKENS = 20
MIN_SEED, MAX_SEED = -(2**63), 2**64 - 1
PENALTY_RANGE, REPETITION_RANGE = (-2, 2), (0.01, 100)
NO_FILTERS = (1, 0, 1, 0)  # temperature, top-k, top-p and min-p
ROUNDING = 1e-12  # so that 0.5 + 0.3 reaches a top-p of 0.8
FIRST_ROOM = 64  # tokens with a penalty; the arrays double as they fill
FIRST_DRAWS, LATER_DRAWS = 32, 256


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
    grammar: Callable[[], Matcher] | None = None

    def may_stop_at(self, step: int) -> bool:
        """Whether a stop token drawn at this step (from 0) ends the run."""
        return step >= self.min_tokens and not self.ignore_eos


def fresh_seed() -> int:
    """A seed for a caller who brought none: short to type, and exact in JavaScript."""
    return random.getrandbits(32)


def draws(seed: int, count: int) -> Iterator[float]:
    """What `count` calls of `default_rng(seed).random()` give. Seed 0: 0.637, 0.270, ..."""
    # Asking NumPy for one number costs as much as asking for thirty.
    rng = default_rng(seed % 2**64)
    first: list[float] = rng.random(min(count, FIRST_DRAWS)).tolist()
    if count <= FIRST_DRAWS:
        return iter(first)
    starts = range(FIRST_DRAWS, count, LATER_DRAWS)
    later = (rng.random(min(count - start, LATER_DRAWS)).tolist() for start in starts)
    return chain(first, chain.from_iterable(later))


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
    # Weights under this floor sum to less than the share being cut, so none needs sorting.
    floor = (1 - p) * total / len(weights) * (1 - ROUNDING)
    candidates: Ints = np.flatnonzero(weights >= floor)
    weights = weights[candidates]
    running = np.sort(weights)[::-1].cumsum()
    needed = int(running.searchsorted(p * total * (1 - ROUNDING))) + 1
    return candidates[top_k(weights, min(needed, len(weights)))]


class Penalties:
    """One run's bias and penalties, kept only for the tokens that have any."""

    def __init__(self, params: SamplingParams, prompt_ids: set[int]) -> None:
        self._params = params
        self._used: set[int] = set()
        self._places: dict[int, int] = {}
        self._ids = np.zeros(FIRST_ROOM, np.int64)
        self._bias, self._scale, self._cost = np.zeros((3, FIRST_ROOM))
        for token, bias in params.logit_bias.items():
            place = self._place(token)
            self._bias[place] = bias
        for token in prompt_ids:
            place = self._place(token)
            self._scale[place] = params.repetition_penalty

    def accept(self, token: int) -> None:
        place = self._place(token)
        self._cost[place] += self._params.frequency_penalty
        if token not in self._used:
            self._used.add(token)
            self._scale[place] = self._params.repetition_penalty
            self._cost[place] += self._params.presence_penalty

    def apply(self, dist: Distribution, logits: Floats) -> None:
        """Bias, then repetition, then frequency and presence."""
        count = len(self._places)
        positions, which = dist.locate(self._ids[:count])
        values = logits[positions]
        if self._params.logit_bias:
            values += self._bias[:count][which]
        if self._params.repetition_penalty != 1:
            scale = self._scale[:count][which]
            values = np.where(values > 0, values / scale, values * scale)
        values -= self._cost[:count][which]
        logits[positions] = values

    def _place(self, token: int) -> int:
        if token not in self._places:
            place = self._places[token] = len(self._places)
            if place == len(self._ids):
                self._ids = np.pad(self._ids, (0, place))
                columns = (self._bias, self._scale, self._cost)
                self._bias, self._scale, self._cost = np.pad(columns, ((0, 0), (0, place)))
            self._ids[place], self._scale[place] = token, 1
        return self._places[token]


_cdfs: Cache[object, CDF] = Cache(megabytes=8)


class Sampler:
    """One run's way of reshaping distributions, with what it must remember of the run so far."""

    def __init__(
        self, params: SamplingParams, model: Model | None = None, prompt: Encoding = NO_PROMPT
    ) -> None:
        self.params = params
        self._stop_ids = model.stop_ids if model else frozenset()
        self._tokens = model.tokenizer.tokens if model else ()
        self._filters = (params.temperature, params.top_k, params.top_p, params.min_p)
        self._matcher = params.grammar() if params.grammar else None
        self._penalties = None
        repeats = params.repetition_penalty != 1
        if repeats or params.frequency_penalty or params.presence_penalty or params.logit_bias:
            # The tokenizer, not the caller, put the stop tokens in a prompt, so they do not count.
            seen = set(prompt.ids.tolist() if repeats else ()) - self._stop_ids
            self._penalties = Penalties(params, seen)
        self._owes_word = params.needs_word
        self._owed_tokens = 0 if model and model.restarts_after_stop else params.min_tokens
        self._update()

    def process(self, dist: Distribution, logits: Floats) -> None:
        """Change the logits in place, as a logits processor does."""
        if self._penalties:
            self._penalties.apply(dist, logits)
        if self._matcher:
            self._matcher.mask(logits)
        if self._masks_stop:
            positions, _ = dist.locate(np.fromiter(self._stop_ids, np.int64))
            before, logits[positions] = logits[positions], -np.inf
            if logits.max() == -np.inf:  # there is nothing else to say
                logits[positions] = before

    def accept(self, token: int) -> None:
        if self._penalties:
            self._penalties.accept(token)
        if self._matcher:
            self._matcher.accept(token)
        if self._masks_stop:
            self._owes_word &= not any(map(str.isalnum, self._tokens[token]))
            self._owed_tokens -= 1
            self._update()

    def recall(self, dist: Distribution) -> CDF | None:
        """The same distribution under the same filters gives the same ruler, so that is kept."""
        return _cdfs.get((dist.serial, self.key)) if self.key else None

    def remember(self, dist: Distribution, cdf: CDF) -> CDF:
        if self.key and dist.serial is not None:
            _cdfs.keep((dist.serial, self.key), cdf, cdf.nbytes)
        return cdf

    def _update(self) -> None:
        self._masks_stop = self._owes_word or self._owed_tokens > 0
        # All that the reshaping depends on, or None if it depends on the run so far.
        self.key = None if self._penalties or self._matcher else (*self._filters, self._masks_stop)
        self.is_plain = self._filters == NO_FILTERS and bool(self.key) and not self._masks_stop
