"""The network behind the loop's `Model` interface."""

import math
from functools import cached_property

import numpy as np

from nextword.loop.distribution import Floats, Ints, Logits
from nextword.loop.model import Facts
from nextword.loop.tokenizer import Encoding
from nextword.models.neural.network import Network, examples_of
from nextword.models.sentences import Window, WindowModel
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.vectors import WordVectors
from nextword.models.vocabulary import MARKERS, START_ID, UNKNOWN_ID, Vocabulary

MAX_ORDER = 33
MAX_DIM = 1024
MAX_HIDDEN = 4096
MAX_QUICK_PARAMETERS = 2_000_000  # a larger network takes a millisecond or more for a token
SCORING_BLOCK = 2**17  # tokens that are sorted together
NEVER_DRAWN = slice(UNKNOWN_ID, START_ID + 1)


class NeuralModel(WindowModel):
    def __init__(
        self, vocabulary: Vocabulary, network: Network, splitter: SentenceTokenizer, counts: Ints
    ) -> None:
        super().__init__(vocabulary, splitter, order=network.context_size + 1)
        # In float32, a token's sixth digit would depend on how many others were scored with it.
        self.network = Network(*(array.astype(np.float64) for array in network))
        self.word_vectors = WordVectors(vocabulary, self.network.embeddings, counts)
        self.runs_in_thread = network.parameter_count > MAX_QUICK_PARAMETERS

    def predict(self, window: Window) -> "NeuralLogits":
        padded = (START_ID,) * (self.order - 1 - len(window)) + window
        return NeuralLogits(self.network.forward(np.array([padded]))[0], window)

    def score_ids(self, ids: Ints) -> Floats:
        examples, logprobs = examples_of(ids, self.order - 1), np.empty(len(ids))
        for start in range(0, len(ids), SCORING_BLOCK):
            block = slice(start, start + SCORING_BLOCK)
            logprobs[block] = self.network.logprobs(examples[block])
        logprobs[ids == START_ID] = 0.0
        return logprobs

    def facts(self) -> Facts:
        return super().facts() | {
            "kind": "neural",
            "parameters": self.network.parameter_count,
            "dim": self.network.dim,
            "hidden": len(self.network.hidden_bias),
        }

    def embed(self, text: Encoding) -> Floats:
        """The mean of the vectors of a text's known words, for the embeddings routes."""
        counts = np.bincount(text.ids, minlength=len(self.vocab))
        words = np.flatnonzero(counts[len(MARKERS) :]) + len(MARKERS)
        mean: Floats = counts[words] / counts[words].sum() @ self.network.embeddings[words]
        return mean


class NeuralLogits(Logits):
    """`<unk>` and `<s>` are never drawn, but log-probabilities still leave them their share."""

    def __init__(self, values: np.ndarray, context: Window) -> None:
        self._never_drawn = float(np.logaddexp.reduce(values[NEVER_DRAWN]))
        values[NEVER_DRAWN] = -math.inf
        super().__init__(values, context)

    def withheld(self) -> float:
        return math.exp(self._never_drawn - self.log_total)

    @cached_property
    def log_total(self) -> float:  # type: ignore[override]
        return float(np.logaddexp(super().log_total, self._never_drawn))
