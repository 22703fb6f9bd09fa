"""All that the loop knows about a model. Anything of this shape can be sampled and scored."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nextword.models.vocabulary import Vocabulary

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Tokenizer(Protocol):
    name: str
    separator: str  # what stands between two words

    def split(self, text: str) -> list[str]:
        """Text to tokens, with `</s>` after every sentence that is followed by a break."""

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        """Tokens to the text each one adds, with any space it needs after `previous`."""


class Row(Protocol):
    """What may follow one context. A token's position is its place along the ruler."""

    serial: int  # no two rows share one, so caches need not keep a row alive to know it
    context: tuple[str, ...]  # the part of the context that the model looked at
    tokens: Sequence[str]

    def pick(self, u: float) -> tuple[str, float]:
        """The first token whose running sum exceeds `u`, and its log-probability."""

    def entry(self, position: int) -> tuple[str, float]:
        """The token at a position, and its log-probability."""

    def position(self, token: str) -> int | None: ...

    def logprobs(self) -> Floats:
        """A new array over all positions, with minus infinity where nothing can be drawn."""

    def probabilities(self) -> Floats:
        """The share of the ruler at each position."""

    def token_ids(self, vocabulary: Vocabulary) -> Ints | slice:
        """An index that takes an array over the vocabulary to an array over this row."""


class Model(Protocol):
    order: int  # the model looks at the last `order - 1` tokens
    tokenizer: Tokenizer

    @property
    def vocabulary(self) -> Vocabulary: ...

    def row(self, context: list[str]) -> Row | None:
        """The row for a context that starts with `<s>`, or None if nothing can follow it."""

    def logprobs(self, ids: Ints) -> Floats:
        """Each token's log-probability after those before it, by their ids in the vocabulary.

        A sentence starts at the first token, after each `</s>`, and at each `<s>`, which is
        given and not predicted, so it scores 0.
        """
