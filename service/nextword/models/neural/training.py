"""Training: start from random numbers, and nudge each one to make the text a little likelier.

The loss is the mean of -log P(token | context), so e to the loss is the perplexity. `gradients`
finds how the loss changes with each number, `AdamW` moves them all, and `train_network` repeats
that over the text.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nextword.models.corpus import Corpus
from nextword.models.neural.network import Array, Ids, Network, examples_of, exponentiate
from nextword.models.vocabulary import END_ID, UNKNOWN_ID

LEARNING_RATE = 0.01  # at the first step; it falls in a straight line to zero
MAX_BATCH_SIZE = 512
MIN_STEPS = 200  # in an epoch: a short text gets smaller batches
MAX_HELD_OUT = 2_000  # tokens, or a tenth of a short text
# A network with this many numbers for each token could learn the text by heart, so it gets all of
# the weight decay and dropout. A smaller network gets its share of them.
NUMBERS_PER_TOKEN = 5
WEIGHT_DECAY = 0.5
DROPOUT = 0.1
WORTH_TWO_THREADS = 10**7  # multiplications in a batch

Map = Callable[..., Iterator[Any]]


class Options(NamedTuple):
    order: int = 5  # the context, plus one
    dim: int = 96
    hidden: int = 128
    epochs: int = 10
    seed: int = 0


class Epoch(NamedTuple):
    """One pass over the text, and the network that it left."""

    number: int
    training_loss: float
    held_out_loss: float
    network: Network


class Plan(NamedTuple):
    """The settings that follow from the sizes of the text and the network."""

    batch_size: int
    weight_decay: float
    dropout: float


def train_network(
    corpus: Corpus,
    options: Options,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
    on_step: Callable[[float], None] = lambda share_done: None,
) -> Epoch:
    """Returns the epoch that did best on the tokens that were held out of training."""
    best = None
    for epoch in _epochs(corpus, options, on_step):
        on_epoch(epoch)
        if best is None or epoch.held_out_loss < best.held_out_loss:
            best = epoch
    assert best is not None
    return best


def _epochs(corpus: Corpus, options: Options, on_step: Callable[[float], None]) -> Iterator[Epoch]:
    rng = np.random.default_rng(options.seed)
    size = len(corpus.vocabulary)
    examples = examples_of(corpus.ids[1:], options.order - 1)
    examples = examples[rng.permutation(len(examples))]
    held_out, examples = np.split(examples, [min(math.ceil(len(examples) / 10), MAX_HELD_OUT)])
    counts = np.bincount(examples[:, -1], minlength=size)
    held_out = _hide(held_out, counts == 0)

    network = initialize(counts, options, rng)
    plan = plan_for(len(examples), network)
    steps = math.ceil(len(examples) / plan.batch_size)
    optimizer = AdamW(network, options.epochs * steps, plan.weight_decay)
    backward = partial(gradients, network, plan.dropout)

    with _threads(plan.batch_size * multiplications(size, options)) as (count, each):
        rngs = rng.spawn(count)
        for number in range(1, options.epochs + 1):
            shuffled = examples[rng.permutation(len(examples))]
            # Half of the words seen only once become `<unk>`, so that it gets a probability.
            shuffled = _hide(shuffled, (counts == 1) & (rng.random(size) < 0.5))
            loss = 0.0
            for batch in np.array_split(shuffled, steps):
                results = list(each(backward, np.array_split(batch, count), rngs))
                optimizer.step([gradient for _, gradient in results], each)
                loss += sum(part for part, _ in results)
                on_step(optimizer.steps / optimizer.last_step)

            held_out_loss = -float(network.logprobs(held_out).mean())
            yield Epoch(number, loss / len(examples), held_out_loss, deepcopy(network))


def plan_for(tokens: int, network: Network) -> Plan:
    batch_size = min(max(tokens // MIN_STEPS, 2), MAX_BATCH_SIZE)
    share = min(network.parameter_count / tokens / NUMBERS_PER_TOKEN, 1)
    return Plan(batch_size, WEIGHT_DECAY * share, DROPOUT * share)


def initialize(counts: Ids, options: Options, rng: np.random.Generator) -> Network:
    """Random weights. The output bias makes the first guess follow the tokens' counts."""

    def normal(rows: int, columns: int, scale: float) -> Array:
        return rng.normal(0, scale, (rows, columns)).astype(np.float32)

    # A rare word gets few steps in which to lose its random start, so that start is small. Tokens
    # as common as letters learn much faster from vectors that are far apart.
    spread = min(max(float(counts.mean()) / 1000, 0.1), 1)
    inputs = (options.order - 1) * options.dim
    return Network(
        embeddings=normal(len(counts), options.dim, spread),
        hidden_weights=normal(inputs, options.hidden, inputs**-0.5),
        hidden_bias=np.zeros(options.hidden, np.float32),
        output_weights=normal(len(counts), options.hidden, 0.02),
        output_bias=np.log((counts + 0.1) / counts.sum()).astype(np.float32),
    )


def gradients(
    network: Network, dropout: float, examples: Ids, rng: np.random.Generator
) -> tuple[float, Network]:
    """The examples' total loss, and its gradient for each array. This is backpropagation."""
    contexts, targets, rows = examples[:, :-1], examples[:, -1], np.arange(len(examples))

    inputs = network.embed(contexts)
    # Dropout zeroes a few numbers at random, so that the network cannot lean on any one of them.
    kept = (rng.random(inputs.shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))
    inputs *= kept
    hidden = network.hidden(inputs)
    probabilities = network.logits(hidden)
    logprobs, totals = exponentiate(probabilities, rows, targets)
    probabilities *= 1 / totals[:, None]

    # Now the same steps backwards, by the chain rule. d_x is how the loss changes with x.
    d_logits = probabilities  # what the network predicted...
    d_logits[rows, targets] -= 1  # ...less what happened
    d_sums = (d_logits @ network.output_weights) * (1 - hidden * hidden)  # the slope of tanh
    d_inputs = (d_sums @ network.hidden_weights.T) * kept
    # A token's vector collects the gradient from every place where it was looked up.
    d_embeddings = np.zeros_like(network.embeddings)
    places = contexts.astype(np.intp)[:, :, None] * network.dim + np.arange(network.dim)
    np.add.at(d_embeddings.ravel(), places.ravel(), d_inputs.ravel())
    return -float(logprobs.sum()), Network(
        embeddings=d_embeddings,
        hidden_weights=inputs.T @ d_sums,
        hidden_bias=d_sums.sum(axis=0),
        output_weights=d_logits.T @ hidden,
        output_bias=d_logits.sum(axis=0),
    )


class AdamW:
    """Moves each number against its recent gradients, by a step that is scaled to their size.

    A rare word's vector therefore learns as fast as a common one's. Weight decay shrinks every
    weight a little, so that only what the text keeps asking for remains.
    """

    MEAN_KEPT, SQUARE_KEPT = 0.9, 0.99  # what the two running averages keep at each step

    def __init__(self, network: Network, last_step: int, weight_decay: float) -> None:
        self.network, self.last_step, self.weight_decay = network, last_step, weight_decay
        self.steps = 0
        self._sums = [np.zeros_like(array) for array in network]
        self._squares = [np.zeros_like(array) for array in network]

    def step(self, parts: Sequence[Network], each: Map = map) -> None:
        """Take one step, by the gradients of each part of a batch."""
        self.steps += 1
        list(each(self._move, self.network, self._sums, self._squares, *parts))

    def _move(self, weights: Array, sums: Array, squares: Array, *parts: Array) -> None:
        # Everything is done in place: new arrays of this size would take longer than the sums.
        gradient, *others = parts
        for other in others:
            gradient += other
        sums *= self.MEAN_KEPT
        sums += gradient
        squares *= self.SQUARE_KEPT
        squares += np.square(gradient, out=gradient)

        # The step is the gradients' mean over their root mean square. These make sums into means.
        to_mean = (1 - self.MEAN_KEPT) / (1 - self.MEAN_KEPT**self.steps)
        to_mean_square = (1 - self.SQUARE_KEPT) / (1 - self.SQUARE_KEPT**self.steps)
        rate = LEARNING_RATE * (1 - (self.steps - 1) / self.last_step)
        step = np.sqrt(squares, out=gradient)
        step += 1e-5
        np.divide(sums, step, out=step)
        step *= rate * to_mean / math.sqrt(to_mean_square)
        if weights.ndim == 2:  # biases do not decay
            weights *= 1 - rate * self.weight_decay
        weights -= step


def multiplications(vocabulary_size: int, options: Options) -> int:
    """For one token in training: once forwards and twice backwards through each matrix."""
    return 3 * options.hidden * ((options.order - 1) * options.dim + vocabulary_size)


def _hide(examples: Ids, is_hidden: np.ndarray) -> Ids:
    """Put `<unk>` in place of some words."""
    is_hidden[: END_ID + 1] = False
    return np.where(is_hidden[examples], UNKNOWN_ID, examples)


@contextmanager
def _threads(work: int) -> Iterator[tuple[int, Map]]:
    """How many parts to cut a batch into, and the `map` to run them with.

    This ignores the number of cores, so that a seed trains the same network on any machine.
    """
    with ThreadPoolExecutor(2) as pool:
        yield (2, pool.map) if work > WORTH_TWO_THREADS else (1, map)
