"""A transformer's embeddings, as word vectors."""

from functools import cached_property

import numpy as np

from nextword.loop.distribution import Ints
from nextword.models.transformer.linear import Array, Matrix, linear
from nextword.models.transformer.tokenizer import SubwordTokenizer
from nextword.models.vectors import Vectors, unknown_word

MAX_PIECES = 1000


class TokenVectors(Vectors):
    def __init__(self, embeddings: Matrix, tokenizer: SubwordTokenizer) -> None:
        self._embeddings, self._tokenizer = embeddings, tokenizer
        self.tokens, self.size = tokenizer.tokens, embeddings.panels.size
        self.words = np.flatnonzero([bool(each) for each in tokenizer.utf8])
        # A BPE vocabulary lists its tokens roughly from the commonest on. Keep those like " the".
        self.commonest = np.flatnonzero(
            [len(each) > 3 and each[0] == " " and each[1:].isalpha() for each in self.tokens]
        )

    @cached_property
    def lengths(self) -> np.ndarray:  # type: ignore[override]
        # A part at a time, so that the whole matrix is never held as float32.
        parts = np.array_split(np.arange(len(self.tokens)), 100)
        return np.concatenate([np.linalg.norm(self.rows(ids), axis=1) for ids in parts])

    def find(self, word: str) -> list[int]:
        """A word is read as in the middle of a sentence, so "cat" is the token " cat"."""
        text = word.removeprefix(" ")
        if not text:
            raise unknown_word(word)
        text = text if self._tokenizer.adds_space else f" {text}"
        ids = self._tokenizer.encode(text, MAX_PIECES).ids.tolist()
        return list(ids[len(self._tokenizer.prefix) :] or ids)

    def rows(self, ids: Ints) -> Array:
        return self._embeddings[ids]

    def dot(self, vector: Array) -> Array:
        products: Array = linear(vector[None], self._embeddings)[0]
        return products
