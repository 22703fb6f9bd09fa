"""A model's size and kind, for listings and summaries."""

from typing import TypedDict

from nextword.models.ngram.model import NgramModel
from nextword.models.table import Table
from nextword.models.vocabulary import MARKERS


class Facts(TypedDict):
    kind: str
    order: int
    tokenizer: str
    smoothing: str
    vocabulary_size: int
    ngrams: list[int]


def facts(model: Table | NgramModel) -> Facts:
    if isinstance(model, Table):
        kind, smoothing = "table", "none"
        ngrams = [len(model.vocabulary), sum(map(len, model.rows.values()))]
    else:
        kind, smoothing = "ngram", model.smoothing
        ngrams = [len(level.keys) for level in model.levels]
    return {
        "kind": kind,
        "order": model.order,
        "tokenizer": model.tokenizer.name,
        "smoothing": smoothing,
        "vocabulary_size": len(model.vocabulary) - len(MARKERS),
        "ngrams": ngrams,
    }
