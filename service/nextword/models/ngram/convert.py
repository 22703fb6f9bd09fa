"""From bigram arrays to a table that a person can read."""

import numpy as np

from nextword.errors import NextwordError
from nextword.loop.distribution import Floats, Ints
from nextword.models.ngram.level import prefixes, suffixes
from nextword.models.ngram.model import NgramModel
from nextword.models.table.model import Table, table_document
from nextword.models.table.validation import TOKENIZER_KEY, Rows
from nextword.models.vocabulary import Vocabulary


def rows_from_ids(
    vocabulary: Vocabulary, firsts: np.ndarray, seconds: np.ndarray, probabilities: list[float]
) -> Rows:
    """Bigrams as rows, in the order given."""
    if TOKENIZER_KEY in vocabulary.ids:
        raise NextwordError(
            f"A table cannot hold the word {TOKENIZER_KEY!r}, since that key names its tokenizer. "
            "Reword the text, or make an n-gram model (.safetensors or .arpa).",
            code="reserved_word",
        )
    rows: Rows = {}
    tokens = vocabulary.tokens
    for word, token, p in zip(firsts.tolist(), seconds.tolist(), probabilities, strict=True):
        rows.setdefault(tokens[word], {})[tokens[token]] = p
    return rows


def bigram_rows(vocabulary: Vocabulary, keys: Ints, probabilities: Floats) -> Rows:
    """Rows in token-id order, as on an n-gram model's ruler, so a seed gives the same text."""
    return rows_from_ids(vocabulary, prefixes(keys), suffixes(keys), probabilities.tolist())


def as_table(model: NgramModel) -> Table:
    if (model.order, model.smoothing) != (2, "none"):
        raise NextwordError(
            f"A table holds only unsmoothed bigrams, and this model has order {model.order} "
            f"with {model.smoothing} smoothing. Use .safetensors or .arpa, which lose nothing.",
            code="lossy_conversion",
        )
    bigrams = model.levels[1]
    rows = bigram_rows(model.vocab, bigrams.keys, np.exp(bigrams.logprobs, dtype=np.float64))
    for row in rows.values():
        total = sum(row.values()) or 1.0  # the stored logs are rounded
        row.update({token: probability / total for token, probability in row.items()})
    return Table(table_document(rows, model.tokenizer.name))
