"""Training: tokenize the texts, count their n-grams, and smooth the counts."""

from collections.abc import Iterable

import numpy as np

from nextword.models.corpus import Corpus, Progress, read_corpus
from nextword.models.ngram.convert import bigram_rows
from nextword.models.ngram.counting import count_ngrams
from nextword.models.ngram.level import Level, starts_of
from nextword.models.ngram.model import NgramModel
from nextword.models.ngram.smoothing import add_k, kneser_ney
from nextword.models.table.model import Table, table_document
from nextword.models.vocabulary import START_ID

SMOOTHINGS = ("kneser-ney", "add-k", "none")
DEFAULT_ORDER = 3
MAX_ORDER = 5
MIN_K, MAX_K = 1e-9, 1e9


def train(
    texts: Iterable[str],
    tokenizer: str | None = None,
    order: int = DEFAULT_ORDER,
    smoothing: str = SMOOTHINGS[0],
    k: float = 1.0,
    progress: Progress | None = None,
) -> NgramModel:
    return fit_ngrams(read_corpus(texts, tokenizer, progress=progress), order, smoothing, k)


def fit_ngrams(corpus: Corpus, order: int, smoothing: str, k: float = 1.0) -> NgramModel:
    orders = count_ngrams(corpus.ids, len(corpus.vocabulary), order)
    if smoothing == "kneser-ney":
        estimates = kneser_ney(orders)
    else:
        estimates = add_k(orders, k if smoothing == "add-k" else 0.0)

    levels: list[Level] = []
    for (keys, _), (probabilities, weights) in zip(orders, estimates, strict=True):
        if levels:
            levels[-1] = levels[-1]._replace(backoffs=_logs(weights))
        starts = starts_of(keys, len(weights))
        levels.append(Level(keys, starts, _logs(probabilities), np.zeros(0, np.float32)))
    levels[0].logprobs[START_ID] = 0.0
    return NgramModel(corpus.vocabulary, levels, corpus.tokenizer, smoothing)


def fit_table(corpus: Corpus) -> Table:
    """The unsmoothed bigram table: each count over its row's total."""
    orders = count_ngrams(corpus.ids, len(corpus.vocabulary), 2)
    _, (probabilities, _) = add_k(orders, 0.0)
    rows = bigram_rows(corpus.vocabulary, orders[1].keys, probabilities)
    return Table(table_document(rows, corpus.tokenizer.name))


def _logs(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        logs: np.ndarray = np.minimum(np.log(values), 0).astype(np.float32)
    return logs
