"""Training: tokenize the texts, count their n-grams, and smooth the counts."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from nextword.models.ngram.convert import bigram_rows
from nextword.models.ngram.counting import Counts, count_ngrams, number_tokens
from nextword.models.ngram.level import Level, starts_of
from nextword.models.ngram.model import NgramModel
from nextword.models.ngram.smoothing import add_k, kneser_ney
from nextword.models.table import Table, table_document
from nextword.models.tokenizers import DEFAULT_TOKENIZER, TOKENIZERS
from nextword.models.vocabulary import START_ID, Vocabulary

SMOOTHINGS = ("kneser-ney", "add-k", "none")
DEFAULT_ORDER = 3
MAX_ORDER = 5

# Told of each block of tokens as it is read.
Progress = Callable[[list[str]], None]


def train(
    texts: Iterable[str],
    tokenizer: str = DEFAULT_TOKENIZER,
    order: int = DEFAULT_ORDER,
    smoothing: str = SMOOTHINGS[0],
    k: float = 1.0,
    progress: Progress | None = None,
) -> NgramModel:
    vocabulary, orders = _count(texts, tokenizer, order, progress)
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
    return NgramModel(vocabulary, levels, TOKENIZERS[tokenizer], smoothing)


def train_table(
    texts: Iterable[str], tokenizer: str = DEFAULT_TOKENIZER, progress: Progress | None = None
) -> Table:
    """The unsmoothed bigram table: each count over its row's total."""
    vocabulary, orders = _count(texts, tokenizer, 2, progress)
    _, (probabilities, _) = add_k(orders, 0.0)
    return Table(table_document(bigram_rows(vocabulary, orders[1].keys, probabilities), tokenizer))


def _count(
    texts: Iterable[str], tokenizer: str, order: int, progress: Progress | None
) -> tuple[Vocabulary, list[Counts]]:
    def blocks() -> Iterator[list[str]]:
        for text in texts:
            for block in TOKENIZERS[tokenizer].split_document(text):
                if progress:
                    progress(block)
                yield block

    vocabulary, corpus = number_tokens(blocks())
    return vocabulary, count_ngrams(corpus, len(vocabulary), order)


def _logs(values: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        logs: np.ndarray = np.minimum(np.log(values), 0).astype(np.float32)
    return logs
