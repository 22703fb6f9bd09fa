"""Nudges to particular tokens: a fixed bias, and penalties for having been used."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nextword.loop.model import Floats, Row
from nextword.models.vocabulary import END, Vocabulary


class Penalties(NamedTuple):
    frequency: float = 0.0  # taken off a token's logit for each time the reply has used it
    presence: float = 0.0  # taken off once, if the reply has used it
    repetition: float = 1.0  # scales the logit of any token in the prompt or the reply
    bias: Mapping[int, float] = {}  # added to the logit, by token id


NO_PENALTIES = Penalties()


class Tally:
    """What one run has used so far, kept as arrays over the vocabulary."""

    def __init__(self, penalties: Penalties, vocabulary: Vocabulary, prompt: list[str]) -> None:
        self._penalties = penalties
        self._vocabulary = vocabulary
        self._used: set[int] = set()
        self._bias = np.zeros(len(vocabulary))
        self._bias[list(penalties.bias)] = list(penalties.bias.values())
        self._cost = np.zeros(len(vocabulary))
        self._scale = np.ones(len(vocabulary))
        # A prompt's sentence ends are ours, not the caller's, so they do not count as used.
        words = [token for token in prompt if token != END]
        self._scale[vocabulary.encode(words)] = penalties.repetition

    def record(self, token: str) -> None:
        token_id = self._vocabulary.ids[token]
        self._scale[token_id] = self._penalties.repetition
        self._cost[token_id] += self._penalties.frequency
        if token_id not in self._used:
            self._used.add(token_id)
            self._cost[token_id] += self._penalties.presence

    def apply(self, row: Row) -> Floats:
        """The row's logits after bias, repetition, then frequency and presence: vLLM's order."""
        ids = row.token_ids(self._vocabulary)
        logits = row.logprobs()
        if self._penalties.bias:
            logits += self._bias[ids]
        if self._penalties.repetition != 1:
            scale = self._scale[ids]
            logits = np.where(logits > 0, logits / scale, logits * scale)
        logits -= self._cost[ids]
        return logits
