"""Word vectors, for the models that have them. Words that are used alike point the same way."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from nextword.errors import NextwordError, did_you_mean, quote
from nextword.loop.distribution import Ints
from nextword.loop.model import Model
from nextword.models.vocabulary import MARKERS, Vocabulary

DEFAULT_TOP, MAX_SIMILAR = 10, 1000
MAX_VECTORS = 200
FIRST_WORD = len(MARKERS)


class Vectors(ABC):
    """A vector for each token."""

    tokens: Sequence[str]
    size: int  # how many numbers they have in all
    words: Ints  # the ids that may be listed, which leaves out markers such as `<s>`
    commonest: Ints
    lengths: np.ndarray

    @abstractmethod
    def find(self, word: str) -> list[int]:
        """The ids of a word's tokens."""

    @abstractmethod
    def rows(self, ids: Ints) -> np.ndarray: ...

    @abstractmethod
    def dot(self, vector: np.ndarray) -> np.ndarray:
        """A vector's dot product with every token's."""

    def similar(self, word: str, top: int) -> list[tuple[str, float]]:
        """The nearest other words by cosine: 1 is the same direction, and -1 the opposite."""
        own = self.find(word)
        vector = self._mean(own)
        cosines = self.dot(vector) / np.maximum(self.lengths * np.linalg.norm(vector), 1e-30)
        others = self.words[~np.isin(self.words, own)]
        nearest = others[np.argsort(-cosines[others], kind="stable")[:top]]
        return [(self.tokens[each], float(cosines[each].clip(-1, 1))) for each in nearest]

    def listed(self, words: Sequence[str]) -> list[tuple[str, list[float]]]:
        """The vectors of these words, or of the commonest if none are given."""
        if words:
            return [(word, self._mean(self.find(word)).tolist()) for word in words]
        ids = self.commonest[:MAX_VECTORS]
        return list(zip([self.tokens[each] for each in ids], self.rows(ids).tolist(), strict=True))

    def _mean(self, ids: list[int]) -> np.ndarray:
        return np.asarray(self.rows(np.array(ids)).mean(axis=0))


class WordVectors(Vectors):
    """Those of a model whose tokens are whole words."""

    def __init__(self, vocabulary: Vocabulary, vectors: np.ndarray, counts: Ints) -> None:
        self.vocabulary, self.tokens = vocabulary, vocabulary.tokens
        self.vectors, self.size = vectors, vectors.size  # a row for each id
        self.counts = counts  # how often each id occurred in the training text
        self.words = np.arange(FIRST_WORD, len(vectors))
        self.commonest = self.words[np.argsort(-counts[FIRST_WORD:], kind="stable")]
        self.lengths = np.linalg.norm(vectors, axis=1)

    def find(self, word: str) -> list[int]:
        word_id = self.vocabulary.ids.get(self.vocabulary.closest(word))
        if word_id is None:
            raise unknown_word(word, did_you_mean(word, self.tokens[FIRST_WORD:]))
        return [word_id]

    def rows(self, ids: Ints) -> np.ndarray:
        return self.vectors[ids]

    def dot(self, vector: np.ndarray) -> np.ndarray:
        return np.asarray(self.vectors @ vector)


@runtime_checkable
class HasWordVectors(Protocol):
    word_vectors: Vectors


def require_vectors(name: str, model: Model) -> Vectors:
    if isinstance(model, HasWordVectors):
        return model.word_vectors
    message = (
        f"{quote(name)} has no vectors. Name a transformer or a neural model, such as 'animals', "
        "or make one with `nextword train --kind neural`."
    )
    raise NextwordError(message, code="no_vectors", param="model")


def unknown_word(word: str, advice: str = "") -> NextwordError:
    message = f"The model does not know {quote(word)}.{advice}"
    return NextwordError(message, code="unknown_word", param="word")
