"""From texts to what every kind of training starts with: a tokenizer, a vocabulary and ids."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.errors import NextwordError
from nextword.models.table.validation import MAX_TOKEN_LENGTH
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.punctuation import DASHES, PAUSES
from nextword.models.tokenizers.sentence_ends import SENTENCE_ENDS
from nextword.models.vocabulary import END, MARKERS, START_ID, UNKNOWN_ID, Vocabulary, growing_ids

SAMPLE = 2**16  # the tokenizer is chosen by this many characters
SAMPLE_LINES = 2000
WRAPPED_WIDTH = 45  # wrapped prose has longer lines than this, on average
LEADS_ON = PAUSES + DASHES + "-|`([{"  # a line of verse, code or a table may end so
SPACED_ENDING = re.compile(r" [.!?]( \W{1,2})?$")  # "it is hot ." with perhaps a quote after it

Progress = Callable[[list[str]], None]  # called with each block of tokens as it is read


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
    """`whitespace` for text that is tokenized already, `lines` for a list or a chat, or `words`."""
    lines = [line.strip() for line in text.splitlines()[:SAMPLE_LINES]]
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2:
        return "words"
    if _is_tokenized([line for line in lines if line]):
        return "whitespace"
    return "lines" if _has_few_stops(lines, len(breaks)) or _lines_run_on(breaks) else "words"


def _is_tokenized(lines: list[str]) -> bool:
    """A sentence on each line, with spaces around its punctuation."""
    endings = [line for line in lines if SPACED_ENDING.search(line)]
    full_stops = sum(line.endswith(" .") for line in endings)  # French puts a space before ! and ?
    inner_stops = sum(line.count(" . ") for line in lines)
    return 2 * len(endings) > len(lines) > 2 * inner_stops and full_stops > 0


def _has_few_stops(lines: list[str], breaks: int) -> bool:
    text = "\n".join(lines)
    # One long sentence of prose may be wrapped over a dozen lines, so long lines need more proof.
    lines_per_stop = 40 if len(text) / (breaks + 1) > WRAPPED_WIDTH else 10
    stops = sum(token in SENTENCE_ENDS for token in TOKENIZERS["words"].split(text))
    return stops * lines_per_stop <= breaks


def _lines_run_on(breaks: list[tuple[str, str]]) -> bool:
    """Whether `words` would join many lines that their writer meant to end, as in a chat."""
    words = TOKENIZERS["words"]
    widths = sorted(len(line) for line, _ in breaks)
    margin = 0.9 * widths[len(widths) * 9 // 10]
    joined = 0
    for line, after in breaks:
        word = after.split()[0]
        # Wrapping ends a line only where the next word does not fit.
        is_meant = line[-1] in SENTENCE_ENDS or len(line) + len(word) < margin
        if is_meant and line[-1] not in LEADS_ON:
            joined += END not in words.split_after(line)(word, 1)
    missed_by_lines = sum(words.split(line).count(END) for line, _ in breaks)
    return joined > max(len(breaks) / 3, missed_by_lines, 1)


def _peek(texts: Iterator[str]) -> tuple[str, Iterator[str]]:
    """A sample from the start of the texts, and an iterator that still gives all of them."""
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
