"""From texts to what every kind of training starts with: a tokenizer, a vocabulary and ids."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.errors import NextwordError
from nextword.models.table.validation import MAX_TOKEN_LENGTH
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.sentence_ends import SENTENCE_ENDS
from nextword.models.vocabulary import MARKERS, START_ID, UNKNOWN_ID, Vocabulary, growing_ids

SAMPLE = 2**16  # characters that decide between prose and a list
LINE_BREAK = re.compile(r"\S[ \t]*+(?:\r\n?|\n)(?=[ \t]*+\S)")  # with text on both of its sides
WRAPPED_WIDTH = 45  # wrapped prose has longer lines than this, on average

# Told of each block of tokens as it is read.
Progress = Callable[[list[str]], None]


class Corpus(NamedTuple):
    vocabulary: Vocabulary
    ids: NDArray[np.int32]  # one `<s>`, and then every sentence with its `</s>`
    tokenizer: SentenceTokenizer


def read_corpus(
    texts: Iterable[str],
    tokenizer: str | None = None,
    *,
    lowercase: bool = False,
    min_count: int = 1,
    progress: Progress | None = None,
) -> Corpus:
    """Tokenize the texts, and number the words in the order that they first appear.

    "a b a" with a `min_count` of 2 has the ids of `<s>` `a` `<unk>` `a` `</s>`.
    """
    if tokenizer is None:
        sample, texts = _peek(iter(texts))
        tokenizer = choose_tokenizer(sample)
    chosen = TOKENIZERS[tokenizer].with_options(lowercase, min_count)

    numbers = growing_ids()
    parts = [np.array([START_ID], np.int32)]
    for block in chain.from_iterable(map(chosen.split_document, texts)):
        if progress:
            progress(block)
        parts.append(np.fromiter(map(numbers.__getitem__, block), np.int32, len(block)))
    ids = np.concatenate(parts)
    if len(ids) == 1:
        raise _no_words("There are no words to train on.")
    return Corpus(*_prune(list(numbers), ids, chosen.min_count), chosen)


def choose_tokenizer(text: str) -> str:
    """`lines` for several lines with hardly any closing punctuation, and otherwise `words`."""
    breaks = len(LINE_BREAK.findall(text))
    if breaks < 2:
        return "words"
    # One long sentence of prose may be wrapped over a dozen lines, so long lines need more proof.
    lines_per_stop = 40 if len(text) / (breaks + 1) > WRAPPED_WIDTH else 10
    tokens = chain.from_iterable(TOKENIZERS["words"].split_document(text))
    stops = accumulate(token in SENTENCE_ENDS for token in tokens)
    return "words" if any(count * lines_per_stop > breaks for count in stops) else "lines"


def _peek(texts: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The opening of the texts, and all of the texts still to be read."""
    read: list[str] = []
    sample = ""
    for text in texts:
        read.append(text)
        sample += text[:SAMPLE].strip() + "\n\n"
        if len(sample) >= SAMPLE:
            break
    return sample, chain(read, texts)


def _prune(
    tokens: list[str], ids: NDArray[np.int32], min_count: int
) -> tuple[Vocabulary, NDArray[np.int32]]:
    """Replace each word that is too rare or too long with `<unk>`, and close up the ids."""
    kept = np.fromiter(map(len, tokens), np.int64, len(tokens)) <= MAX_TOKEN_LENGTH
    if min_count > 1:
        kept &= np.bincount(ids, minlength=len(tokens)) >= min_count
    kept[: len(MARKERS)] = True
    if not kept.all():
        if kept.sum() == len(MARKERS):
            raise _no_words(
                "No word is left to train on. "
                f"A word must have at most {MAX_TOKEN_LENGTH} characters"
                + (f" and occur at least {min_count} times." if min_count > 1 else ".")
            )
        ids = np.where(kept, kept.cumsum() - 1, UNKNOWN_ID).astype(np.int32)[ids]
    return Vocabulary(compress(tokens, kept.tolist())), ids


def _no_words(message: str) -> NextwordError:
    return NextwordError(message, code="empty_corpus", param="text")
