"""The forward pass: from the last few tokens to a probability for every token.

A table stores a row for each context, so it knows nothing of a context that it has not seen. Here
each token is a vector of learned numbers, and the row is computed from those. Tokens that are used
alike get like vectors, so what is learned after "cat" holds after "dog" too.

In the shapes below, n is the number of contexts and V the size of the vocabulary.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nextword.models.vocabulary import END_ID, START_ID

Array = NDArray[np.floating]
Ids = NDArray[np.integer]

LOGITS_AT_ONCE = 2**19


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

    def logprobs(self, contexts: Ids, targets: Ids) -> NDArray[np.float64]:
        """The log-probability of each target after its context, a block at a time."""
        logprobs = np.empty(len(targets))
        size = max(16, LOGITS_AT_ONCE // max(len(self.embeddings), *self.hidden_weights.shape))
        for start in range(0, len(targets), size):
            block = slice(start, start + size)
            logprobs[block] = softmax(self.forward(contexts[block]), targets[block])
        return logprobs


def softmax(logits: Array, targets: Ids) -> Array:
    """Turn each row of logits into probabilities, in place, and return its target's log.

    The logits 2, 1, 1 become e², e, e over their sum: 0.58, 0.21, 0.21.
    """
    logits -= logits.max(axis=1, keepdims=True)  # this changes no result, and exp cannot overflow
    chosen = logits[np.arange(len(logits)), targets]
    np.exp(logits, out=logits)
    totals = logits.sum(axis=1)
    logits *= 1 / totals[:, None]
    logprobs: Array = chosen - np.log(totals)
    return logprobs


def contexts_of(ids: Ids, size: int) -> Ids:
    """The `size` tokens before each of `ids`, with `<s>` for any from before its sentence.

    With a size of 2, "a b </s> c" has the contexts "<s> <s>", "<s> a", "a b" and "<s> <s>".
    """
    padded = np.concatenate([np.full(size, START_ID, ids.dtype), ids])
    contexts = sliding_window_view(padded, size)[:-1].copy()
    is_marker = (contexts == START_ID) | (contexts == END_ID)
    contexts[np.logical_or.accumulate(is_marker[:, ::-1], axis=1)[:, ::-1]] = START_ID
    return contexts
