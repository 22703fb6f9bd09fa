"""A bigram table: for each word, the words that may follow it and their probabilities."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

import numpy as np

from nextword.loop.model import Floats, Ints, Row, Tokenizer
from nextword.loop.row import ListedRow, log
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.validation import TOKENIZER_KEY, InvalidModelError, Rows, check_table
from nextword.models.vocabulary import END, START, Vocabulary

PROSE_MARKS = frozenset(".,!?;:。、")


class Table:
    """The only way to make one is through the validator, so a Table is always safe to sample."""

    order = 2

    def __init__(self, document: object) -> None:
        rows, tokenizer, findings = check_table(document)
        if findings:
            raise InvalidModelError("The table", findings, code="invalid_table", param="table")
        self.rows: Rows = rows
        self.tokenizer: Tokenizer = TOKENIZERS[tokenizer or _implied_tokenizer(rows)]
        self._built: dict[str, ListedRow] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(chain(self.rows, *self.rows.values()))

    def row(self, context: list[str]) -> Row | None:
        word = context[-1]
        try:
            return self._built[word]
        except KeyError:
            # Built on first use: a large inline table is mostly rows that a run never visits.
            if word not in self.rows:
                return None
            return self._built.setdefault(word, ListedRow((word,), self.rows[word].items()))

    def logprobs(self, ids: Ints) -> Floats:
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
    if (_implied_tokenizer(rows), tokenizer) not in (
        (tokenizer, tokenizer),
        ("whitespace", "words"),
    ):
        return {TOKENIZER_KEY: tokenizer} | document
    return document


def _implied_tokenizer(words: Iterable[str]) -> str:
    """A table that names no tokenizer is prose if punctuation has rows of its own."""
    return "whitespace" if PROSE_MARKS.isdisjoint(words) else "words"
