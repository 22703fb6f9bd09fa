"""A model's size and kind, for listings and summaries."""

from typing import NotRequired, Protocol, TypedDict, runtime_checkable

from nextword.loop.model import Model
from nextword.models.neural.model import NeuralModel
from nextword.models.ngram.model import NgramModel
from nextword.models.table.model import Table
from nextword.models.vocabulary import MARKERS


class Facts(TypedDict):
    kind: str
    order: NotRequired[int]
    tokenizer: str
    vocabulary_size: int
    smoothing: NotRequired[str]
    ngrams: NotRequired[list[int]]
    parameters: NotRequired[int]
    dim: NotRequired[int]
    hidden: NotRequired[int]
    layers: NotRequired[int]
    max_model_len: NotRequired[int]


@runtime_checkable
class HasFacts(Protocol):
    """The transformer gives its own, as its class cannot be imported without the extra."""

    def facts(self) -> Facts: ...


def facts(model: Model) -> Facts:
    if isinstance(model, HasFacts):
        return model.facts()
    assert isinstance(model, Table | NgramModel | NeuralModel)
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
