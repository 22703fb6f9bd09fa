"""The forward pass: from the last few tokens to a probability for every token.

A table stores a row for each context, so it knows nothing of a context that it has not seen. Here
each token is a vector of learned numbers, and the distribution is computed from those. Tokens that
are used alike get similar vectors, so what is learned after "cat" holds after "dog" too.

In the shapes below, n is the number of contexts and V the size of the vocabulary.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nextword.background import check_cancelled
from nextword.models.vocabulary import END_ID, START_ID

Array = NDArray[np.floating]
Ids = NDArray[np.integer]

NUMBERS_AT_ONCE = 2**20


class Network(NamedTuple):
    embeddings: Array  # (V, dim)
    hidden_weights: Array  # (context * dim, hidden)
    hidden_bias: Array  # (hidden,)
    output_weights: Array  # (V, hidden)
    output_bias: Array  # (V,)

    @property
    def dim(self) -> int:
        return int(self.embeddings.shape[1])

    @property
    def context_size(self) -> int:
        return len(self.hidden_weights) // self.dim

    @property
    def parameter_count(self) -> int:
        return sum(array.size for array in self)

    def forward(self, contexts: Ids) -> Array:
        """From ids (n, context) to logits (n, V)."""
        return self.logits(self.hidden(self.embed(contexts)))

    def embed(self, contexts: Ids) -> Array:
        """Look up each token's vector, and put them side by side: (n, context * dim)."""
        return self.embeddings[contexts].reshape(-1, len(self.hidden_weights))

    def hidden(self, inputs: Array) -> Array:
        """Each hidden unit weighs all those numbers, and squashes the sum: (n, hidden)."""
        return np.tanh(inputs @ self.hidden_weights + self.hidden_bias)

    def logits(self, hidden: Array) -> Array:
        """Each token weighs the hidden units into a score for coming next: (n, V)."""
        logits = hidden @ self.output_weights.T
        logits += self.output_bias
        return logits

    def logprobs(self, examples: Ids) -> NDArray[np.float64]:
        """The log-probability of each example's last token, after the ones before it."""
        # A text repeats its contexts. Sorting puts equal ones together, to share a forward pass.
        order = np.lexsort(examples.T[:-1])
        contexts, targets = examples[order, :-1], examples[order, -1]
        is_new = np.count_nonzero(np.diff(contexts, axis=0, prepend=-1), axis=1) > 0
        # All the logits of a book would take gigabytes, so it is scored a block at a time.
        size = max(16, NUMBERS_AT_ONCE // max(len(self.embeddings), *self.hidden_weights.shape))
        logprobs = np.empty(len(examples))
        for start, end in pairwise([*np.flatnonzero(is_new)[::size], len(examples)]):
            check_cancelled()
            block = slice(start, end)
            logits = self.forward(contexts[block][is_new[block]])
            rows = is_new[block].cumsum() - 1
            logprobs[order[block]], _ = exponentiate(logits, rows, targets[block])
        return logprobs


def exponentiate(logits: Array, rows: Ids, targets: Ids) -> tuple[Array, Array]:
    """Softmax in place, short of its last division: each target's log-probability, and the sums.

    The logits 2, 1, 1 become e², e, e. Over their sum, those are 0.58, 0.21, 0.21.
    """
    logits -= logits.max(axis=1, keepdims=True)  # this changes no result, and exp cannot overflow
    chosen = logits[rows, targets]
    totals = np.exp(logits, out=logits).sum(axis=1)
    return chosen - np.log(totals)[rows], totals


def examples_of(ids: Ids, context_size: int) -> Ids:
    """A row for each token: its context, with `<s>` for what is before its sentence, and itself.

    With a context of 2, "a b </s> c" gives "<s> <s> a", "<s> a b", "a b </s>" and "<s> <s> c".
    """
    padded = np.concatenate([np.full(context_size + 1, START_ID, ids.dtype), ids])
    examples = sliding_window_view(padded, context_size + 1)[1:].copy()
    newest_first = examples[:, -2::-1]
    is_marker = (newest_first == START_ID) | (newest_first == END_ID)
    newest_first[np.logical_or.accumulate(is_marker, axis=1)] = START_ID
    return examples
