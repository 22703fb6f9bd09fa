"""A model's size and kind, for listings and summaries."""

from typing import NotRequired, TypedDict

from nextword.models.neural.model import NeuralModel
from nextword.models.ngram.model import NgramModel
from nextword.models.table import Table
from nextword.models.vocabulary import MARKERS


class Facts(TypedDict):
    kind: str
    order: int
    tokenizer: str
    vocabulary_size: int
    smoothing: NotRequired[str]
    ngrams: NotRequired[list[int]]
    parameters: NotRequired[int]
    dim: NotRequired[int]
    hidden: NotRequired[int]


def facts(model: Table | NgramModel | NeuralModel) -> Facts:
    about: Facts = {
        "kind": "table",
        "order": model.order,
        "tokenizer": model.tokenizer.name,
        "vocabulary_size": len(model.vocabulary) - len(MARKERS),
    }
    if isinstance(model, Table):
        ngrams = [len(model.vocabulary), sum(map(len, model.rows.values()))]
        return about | {"smoothing": "none", "ngrams": ngrams}
    if isinstance(model, NgramModel):
        ngrams = [len(level.keys) for level in model.levels]
        return about | {"kind": "ngram", "smoothing": model.smoothing, "ngrams": ngrams}
    return about | {
        "kind": "neural",
        "parameters": model.network.parameter_count,
        "dim": model.network.dim,
        "hidden": len(model.network.hidden_bias),
    }
