"""The tokens that a model knows, and their ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np
from numpy.typing import NDArray

UNKNOWN, START, END = MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN_ID, START_ID, END_ID = range(len(MARKERS))


class Vocabulary:
    """The three markers, then the words in the order given."""

    def __init__(self, words: Iterable[str]) -> None:
        self.tokens = list(dict.fromkeys(chain(MARKERS, words)))
        self.ids = dict(zip(self.tokens, range(len(self.tokens)), strict=True))

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        """The ids of these tokens, with `<unk>`'s for words outside the vocabulary."""
        ids = map(self.ids.get, tokens, repeat(UNKNOWN_ID))
        return np.fromiter(ids, np.int64, len(tokens))

    def encode_any_case(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        """As `encode`, but a word that is known only in another letter case gets that one's id."""
        known = self.ids.get
        ids = [
            known(word) or self._by_folded_case.get(word.casefold(), UNKNOWN_ID) for word in tokens
        ]
        return np.array(ids, np.int64)

    def closest(self, word: str) -> str:
        """The word itself if it is known, or else the same word in another letter case."""
        (found,) = self.encode_any_case([word]).tolist()
        return word if found == UNKNOWN_ID else self.tokens[found]

    @cached_property
    def _by_folded_case(self) -> dict[str, int]:
        places = reversed(range(len(MARKERS), len(self.tokens)))
        return {self.tokens[at].casefold(): at for at in places}


def growing_ids() -> dict[str, int]:
    """The markers' ids, in a dict that gives the next id to any other word that it is asked for."""
    return defaultdict(count(len(MARKERS)).__next__, Vocabulary(()).ids)
