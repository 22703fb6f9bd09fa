"""A bigram table: for each word, the words that may follow it and their probabilities.

The whole model is one look-up, P(next | word) = table[word][next]:

    {"<s>": {"the": 0.6, "a": 0.4}, "the": {"cat": 0.5, "dog": 0.3, ...}, ...}
"""

import sys
from collections.abc import Iterable
from itertools import chain

import numpy as np
import orjson

from nextword.errors import NextwordError, quote
from nextword.json_text import parse_json, reparse_noting_repeats
from nextword.loop.distribution import Floats, Ints, ListedDistribution, ReusedDistribution, log
from nextword.loop.model import Facts, Model
from nextword.models.sentences import Window, WindowModel
from nextword.models.table.validation import TOKENIZER_KEY, InvalidModelError, Rows, check_table
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import END, START, UNKNOWN, Vocabulary

PROSE_MARKS = frozenset(".,!?;:。、")


class Row(ListedDistribution, ReusedDistribution):
    """One row of a table, which every run through its word draws from."""


class Table(WindowModel):
    """The only way to make one is through the validator, so a Table is always safe to sample."""

    cache_megabytes = sys.maxsize  # a large row is slow to build, and there are only so many

    def __init__(self, document: object) -> None:
        rows, tokenizer, findings = check_table(document)
        if findings:
            raise InvalidModelError("The table", findings, code="invalid_table", param="table")
        vocabulary = Vocabulary(chain(rows, *rows.values()))
        super().__init__(vocabulary, TOKENIZERS[tokenizer or _implied_tokenizer(rows)], order=2)
        self.rows: Rows = rows

    def predict(self, window: Window) -> Row | None:
        (word,) = window
        row = self.rows.get(self.vocab.tokens[word])
        return Row([self.vocab.ids[each] for each in row], [*row.values()], window) if row else None

    def score_ids(self, ids: Ints) -> Floats:
        logprobs = []
        row = start = self.rows[START]
        for token in map(self.vocab.tokens.__getitem__, ids.tolist()):
            logprobs.append(0.0 if token == START else log(row.get(token, 0)))
            row = start if token == END else self.rows.get(token, {})
        return np.array(logprobs, np.float64)

    @property
    def vocabulary(self) -> list[str]:
        return [word for word in super().vocabulary if word != UNKNOWN or word in self.rows]

    def facts(self) -> Facts:
        ngrams = [len(self.vocab), sum(map(len, self.rows.values()))]
        return super().facts() | {"kind": "table", "smoothing": "none", "ngrams": ngrams}

    @property
    def size(self) -> int:
        """About how many bytes its JSON takes."""
        return 16 * sum(map(len, self.rows.values()))

    def to_document(self) -> dict[str, object]:
        """The JSON that reads back to the same table, in any language."""
        document: dict[str, object] = {
            # JavaScript would move a key such as "1984" to the front, and so change the ruler.
            word: [list(pair) for pair in row.items()] if any(map(str.isdigit, row)) else row
            for word, row in self.rows.items()
        }
        is_implied = self.tokenizer.name == _implied_tokenizer(self.rows)
        return document if is_implied else {TOKENIZER_KEY: self.tokenizer.name} | document


def require_table(name: str, model: Model) -> Table:
    if isinstance(model, Table):
        return model
    message = (
        f"{quote(name)} is another kind of model, and this needs a table. Name one, such as 'toy', "
        "or make one with /train or `nextword train -o NAME.json`."
    )
    raise NextwordError(message, code="not_a_table", param="model")


def table_document(rows: Rows, tokenizer: str) -> dict[str, object]:
    """Rows that were counted from a text. Plain words need no tokenizer's name beside them."""
    words = [word for word in rows if word != START]
    is_plain = TOKENIZERS["words"].detokenize(words, END) == [" " + word for word in words]
    if tokenizer == "words" and is_plain:
        return dict(rows)
    return {TOKENIZER_KEY: tokenizer, **rows}


def _implied_tokenizer(words: Iterable[str]) -> str:
    """A table that names no tokenizer is prose if punctuation has rows of its own."""
    return "whitespace" if PROSE_MARKS.isdisjoint(words) else "words"


def read_json(text: str) -> object:
    parse_json(text)  # for its clear errors
    return reparse_noting_repeats(text)


def parse_table(text: str) -> Table:
    return Table(read_json(text))


def format_table(table: Table) -> bytes:
    """One row to a line, so that the file can be read and edited."""
    lines = (
        b"  %b: %b" % (orjson.dumps(word), orjson.dumps(row))
        for word, row in table.to_document().items()
    )
    return b"{\n%b\n}\n" % b",\n".join(lines)
