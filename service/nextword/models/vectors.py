"""Word vectors, for the models that have them. Words that are used alike point the same way."""

from typing import Protocol, runtime_checkable

import numpy as np

from nextword.errors import NextwordError, did_you_mean, quote
from nextword.loop.distribution import Floats, Ints
from nextword.loop.model import Model
from nextword.models.vocabulary import MARKERS, Vocabulary

DEFAULT_TOP, MAX_SIMILAR = 10, 1000
MAX_VECTORS = 200
FIRST_WORD = len(MARKERS)


class WordVectors:
    def __init__(self, vocabulary: Vocabulary, vectors: np.ndarray, counts: Ints) -> None:
        self.vocabulary = vocabulary
        self.vectors = vectors  # a row for each id
        self.counts = counts  # how often each id occurred in the training text
        self._lengths = np.maximum(np.linalg.norm(vectors, axis=1), 1e-100)

    def similar(self, word: str, top: int) -> list[tuple[str, float]]:
        """The nearest other words by cosine: 1 is the same direction, and -1 the opposite."""
        word_id = self.vocabulary.ids.get(self.vocabulary.closest(word))
        if word_id is None:
            advice = did_you_mean(word, self.vocabulary.tokens[FIRST_WORD:])
            message = f"The model does not know {quote(word)}.{advice}"
            raise NextwordError(message, code="unknown_word", param="word")
        cosines = self.vectors @ self.vectors[word_id] / (self._lengths * self._lengths[word_id])
        nearest = [each for each in _largest(cosines, top + 1) if each != word_id][:top]
        return [
            (self.vocabulary.tokens[each], float(cosines[each].clip(-1, 1))) for each in nearest
        ]

    def commonest(self) -> list[tuple[str, list[float]]]:
        ids = _largest(self.counts, MAX_VECTORS)
        return [(self.vocabulary.tokens[each], self.vectors[each].tolist()) for each in ids]


@runtime_checkable
class HasWordVectors(Protocol):
    word_vectors: WordVectors


def require_vectors(name: str, model: Model) -> WordVectors:
    if isinstance(model, HasWordVectors):
        return model.word_vectors
    message = (
        f"{quote(name)} has no vectors of whole words. Name a neural model, such as 'animals', "
        "or make one with `nextword train --kind neural`."
    )
    raise NextwordError(message, code="no_vectors", param="model")


def _largest(values: Floats | Ints, count: int) -> list[int]:
    """The ids of the words with the largest values. The markers are no words."""
    ids: list[int] = (np.argsort(-values[FIRST_WORD:], kind="stable")[:count] + FIRST_WORD).tolist()
    return ids
