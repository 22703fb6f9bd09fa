"""A bigram table: for each word, the words that may follow it and their probabilities."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from nextword.loop.distribution import CDF, Distribution, Floats, Ints, serials
from nextword.models.sentences import SentenceModel, Window
from nextword.models.table.validation import TOKENIZER_KEY, InvalidModelError, Rows, check_table
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import END, START, Vocabulary

PROSE_MARKS = frozenset(".,!?;:。、")


def log(probability: float) -> float:
    """The natural log, with minus infinity for zero."""
    return math.log(probability) if probability > 0 else -math.inf


class ListedDistribution(Distribution):
    """One row of a table. Its candidates are the tokens that it lists, in the order written."""

    def __init__(self, ids: Sequence[int], probabilities: Sequence[float], context: Window) -> None:
        self.serial = next(serials)
        self.context = context
        self._probabilities = probabilities
        self._entries = list(zip(ids, map(log, probabilities), strict=True))

        # Where each token's stretch of the ruler ends: 0.5, 0.3, 0.2 gives 0.5, 0.8, 1.0.
        self._ends = list(accumulate(probabilities))
        # Rounding can leave the sum just short of 1, so the last possible token takes the rest.
        while probabilities[len(self._ends) - 1] == 0:
            self._ends.pop()
        self._ends[-1] = math.inf

    def sample(self, u: float) -> tuple[int, float]:
        return self._entries[bisect_right(self._ends, u)]

    def logits(self) -> Floats:
        return self._logits.copy()

    def entry(self, position: int) -> tuple[int, float]:
        return self._entries[position]

    def position(self, token_id: int) -> int | None:
        return self._positions.get(token_id)

    def locate(self, ids: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        positions = self._by_id.take(self._ids.searchsorted(ids, sorter=self._by_id), mode="clip")
        is_listed = self._ids[positions] == ids
        return positions[is_listed], is_listed

    def ids_at(self, positions: Ints) -> Ints:
        return self._ids[positions]

    def probabilities(self) -> Floats:
        return np.array(self._probabilities, np.float64)

    def cdf(self) -> CDF:
        unlisted = [1.0] * (len(self._entries) - len(self._ends))
        return CDF(np.minimum(self._ends + unlisted, 1.0))

    @cached_property
    def _ids(self) -> Ints:
        return np.array([token_id for token_id, _ in self._entries])

    @cached_property
    def _by_id(self) -> Ints:
        return self._ids.argsort()

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {token_id: position for position, (token_id, _) in enumerate(self._entries)}

    @cached_property
    def _logits(self) -> Floats:
        return np.array([logprob for _, logprob in self._entries])


class Table(SentenceModel):
    """The only way to make one is through the validator, so a Table is always safe to sample."""

    def __init__(self, document: object) -> None:
        rows, tokenizer, findings = check_table(document)
        if findings:
            raise InvalidModelError("The table", findings, code="invalid_table", param="table")
        vocabulary = Vocabulary(chain(rows, *rows.values()))
        super().__init__(vocabulary, TOKENIZERS[tokenizer or _implied_tokenizer(rows)], order=2)
        self.rows: Rows = rows
        self._built: dict[Window, ListedDistribution] = {}

    @property
    def size(self) -> int:
        """About how many bytes its JSON takes."""
        return 16 * sum(map(len, self.rows.values()))

    def distribution(self, window: Window) -> Distribution | None:
        # Built on first use: a large inline table is mostly rows that a run never visits.
        if window not in self._built and (row := self.rows.get(self.vocabulary.tokens[window[0]])):
            ids = list(map(self.vocabulary.ids.__getitem__, row))
            self._built[window] = ListedDistribution(ids, list(row.values()), window)
        return self._built.get(window)

    def score_ids(self, ids: Ints) -> Floats:
        logprobs = []
        row = start = self.rows[START]
        for token in map(self.vocabulary.tokens.__getitem__, ids.tolist()):
            logprobs.append(
                0.0 if token == START else log(row[token]) if token in row else -math.inf
            )
            row = start if token == END else self.rows.get(token, {})
        return np.array(logprobs, np.float64)

    def to_document(self) -> dict[str, object]:
        return table_document(self.rows, self.tokenizer.name)


def table_document(rows: Rows, tokenizer: str) -> dict[str, object]:
    """Rows as the JSON that reads back to the same table, in any language."""
    document: dict[str, object] = {
        # JavaScript would move a key such as "1984" to the front, and so change the ruler.
        word: [list(pair) for pair in row.items()] if any(map(str.isdigit, row)) else row
        for word, row in rows.items()
    }
    # Without punctuation to tell them apart, `words` and `whitespace` cut and join alike.
    implied = _implied_tokenizer(rows)
    if tokenizer == implied or (implied, tokenizer) == ("whitespace", "words"):
        return document
    return {TOKENIZER_KEY: tokenizer} | document


def _implied_tokenizer(words: Iterable[str]) -> str:
    """A table that names no tokenizer is prose if punctuation has rows of its own."""
    return "whitespace" if PROSE_MARKS.isdisjoint(words) else "words"
