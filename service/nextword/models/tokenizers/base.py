"""What the tokenizers share: line endings, sentence breaks, and markers typed in the text."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from nextword.models.vocabulary import END, START

TYPED_MARKER = re.compile(f" ?({START}|{END}) ?")
BLOCK = 2**18  # characters; a block's tokens then stay in the processor's cache


class SentenceTokenizer(ABC):
    kind: str
    separator = " "
    sentence_break: re.Pattern[str]  # ends a sentence, whatever comes before or after it

    def __init__(self, lowercase: bool = False, min_count: int = 1) -> None:
        self.lowercase = lowercase
        self.min_count = min_count  # training left rarer words out of the vocabulary
        # Every model format records this name, and with it the options.
        self.name = self.kind + "+lowercase" * lowercase
        if min_count > 1:
            self.name += f"+min_count={min_count}"

    def with_options(self, lowercase: bool, min_count: int) -> Self:
        options = (lowercase or self.lowercase, max(min_count, self.min_count))
        return self if options == (self.lowercase, self.min_count) else type(self)(*options)

    @abstractmethod
    def split_passage(self, passage: str) -> list[str]:
        """The tokens of a stretch of text that has no break and no typed marker in it."""

    @abstractmethod
    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]: ...

    def split(self, text: str, limit: int = sys.maxsize) -> list[str]:
        """Text to tokens. The last sentence stays open unless a break follows it.

        Once there are more than `limit` tokens, the rest of the text may be left unread.
        """
        if self.lowercase:
            text = text.lower()
        tokens: list[str] = []
        for part in TYPED_MARKER.split(text) if "s>" in text else [text]:
            if part == START:
                _close(tokens)
                tokens.append(START)
            elif part == END:
                if tokens[-1:] != [END]:
                    tokens.append(END)
            else:
                *closed, last = self.sentence_break.split(_unix_newlines(part))
                for words in map(self.split_passage, closed):
                    if words:
                        tokens += words
                        tokens.append(END)
                tokens += self.split_passage(last)
        return tokens

    def split_after(self, prompt: str) -> Callable[[str, int], list[str]]:
        """A function like `split`, for texts that each come right after this prompt."""
        known = len(self.split(prompt))

        def split(text: str, limit: int) -> list[str]:
            is_apart = not prompt or prompt[-1].isspace() or text[:1].isspace()
            gap = "" if is_apart else self.separator
            return self.split(prompt + gap + text, known + limit)[known:]

        return split

    def split_document(self, text: str) -> Iterator[list[str]]:
        """A whole text as blocks of finished sentences, without `<s>` or an empty sentence."""
        text = _unix_newlines(text)
        start = 0
        while start < len(text):
            boundary = self.sentence_break.search(text, start + BLOCK)
            end = boundary.end() if boundary else len(text)
            block, start = text[start:end], end
            tokens = self.split(block)
            _close(tokens)
            yield _drop_typed_markers(tokens) if "s>" in block or "S>" in block else tokens


def _unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _close(tokens: list[str]) -> None:
    if tokens and tokens[-1] not in (START, END):
        tokens.append(END)


def _drop_typed_markers(tokens: list[str]) -> list[str]:
    kept: list[str] = []
    for token in tokens:
        if token == END:
            _close(kept)
        elif token != START:
            kept.append(token)
    return kept
