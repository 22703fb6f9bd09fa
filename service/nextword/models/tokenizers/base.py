"""What the tokenizers share: line endings, sentence breaks, and `<s>` or `</s>` typed in the text.

A subclass says where sentences break, how to split the text between breaks, and how to join tokens.
A long text is read a block at a time, and a small `State` carries the context to the next block.
"""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

from nextword.models.tokenizers import blocks
from nextword.models.vocabulary import END, START

TYPED_MARKER = re.compile(f" ?({START}|{END}) ?")


class State(NamedTuple):
    """The end of the text read so far: just enough to split what follows it."""

    tokens: Sequence[str] = ()
    text: str = ""


AT_START = State()


class SentenceTokenizer(ABC):
    kind: str
    separator = " "
    sentence_break: re.Pattern[str]  # ends a sentence, whatever comes before or after it

    def __init__(self, lowercase: bool = False, min_count: int = 1) -> None:
        self.lowercase = lowercase
        self.min_count = min_count  # only recorded here: training drops the rarer words
        # Every model format records this name, and with it the options.
        self.name = f"{self.kind}+lowercase" if lowercase else self.kind
        if min_count > 1:
            self.name += f"+min_count={min_count}"

    def with_options(self, lowercase: bool, min_count: int) -> Self:
        options = (lowercase or self.lowercase, max(min_count, self.min_count))
        return self if options == (self.lowercase, self.min_count) else type(self)(*options)

    @abstractmethod
    def split_passage(self, passage: str) -> list[str]:
        """The tokens of a stretch of text that has no break and no typed marker in it."""

    @abstractmethod
    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        """The text that each token adds, with any space that it needs after the one before."""

    def split(self, text: str, limit: int = sys.maxsize) -> list[str]:
        """Text to tokens. The last sentence gets no `</s>` unless a break follows it.

        Once there are more than `limit` tokens, the rest of the text may be left unread.
        """
        return self._split(text, limit, AT_START)

    def split_after(self, prompt: str) -> Callable[[str, int], list[str]]:
        """A function like `split`, for texts that follow this prompt, which is read only once.

        After "It is hot.", the text "Yes" gives `</s>` `Yes`, as it would in "It is hot. Yes".
        """
        *_, state = (after for _, after in self._read(prompt, AT_START))
        return lambda text, limit: self._split(text, limit, state)

    def split_document(self, text: str) -> Iterator[list[str]]:
        """A whole text's tokens in blocks. Each sentence ends in `</s>`, and none has `<s>`."""
        last: list[str] = []
        for tokens, _ in self._read(text, AT_START, keep_markers=False):
            last = tokens[-1:] or last
            yield tokens
        if _is_open(last):
            yield [END]

    def _split(self, text: str, limit: int, state: State) -> list[str]:
        if len(text) <= blocks.BLOCK:
            return self._split_block(self._resume(state.text, text), state.tokens)
        tokens: list[str] = []
        for more, _ in self._read(text, state):
            tokens += more
            if len(tokens) > limit:
                break
        return tokens

    def _read(
        self, text: str, state: State, keep_markers: bool = True
    ) -> Iterator[tuple[list[str], State]]:
        """Each block's tokens, and the state after that block."""
        for block in blocks.blocks(text):
            block = self._resume(state.text, block)
            tokens = self._split_block(block, state.tokens, keep_markers)
            # Enough to recognize a marker or a line end, with any spaces after it kept as one.
            stripped = block.rstrip(" \t")
            ending = stripped[-len(END) :] + " " * (len(stripped) < len(block))
            state = State(self._context([*state.tokens, *tokens]), ending)
            yield tokens, state

    def _split_block(
        self, block: str, context: Sequence[str], keep_markers: bool = True
    ) -> list[str]:
        """The tokens that a block adds after those of `context`."""
        if self.lowercase:
            block = block.lower()
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        tokens = list(context)
        for part in TYPED_MARKER.split(block) if "s>" in block else [block]:
            if part in (START, END):
                if _is_open(tokens):
                    tokens.append(END)
                if keep_markers and (part == START or tokens[-1:] != [END]):
                    tokens.append(part)
            elif part:
                *closed, last = self.sentence_break.split(part)
                for words in map(self.split_passage, closed):
                    if words or _is_open(tokens):
                        tokens += words
                        tokens.append(END)
                tokens += self.split_passage(last)
        tokens = self._end_sentences(tokens, len(context))
        del tokens[: len(context)]
        return tokens

    # Hooks for a tokenizer that needs more context than the last token.

    def _end_sentences(self, tokens: list[str], known: int) -> list[str]:
        """Add `</s>` where punctuation ends a sentence, after the first `known` tokens."""
        return tokens

    def _context(self, tokens: list[str]) -> list[str]:
        """The few of these tokens that the next block's sentence ends depend on."""
        return tokens[-1:]

    def _resume(self, ending: str, block: str) -> str:
        """The block, adjusted for the last characters of the text before it."""
        return block


def _is_open(tokens: Sequence[str]) -> bool:
    """Whether the last sentence has words but no `</s>` yet."""
    return bool(tokens) and tokens[-1] not in (START, END)
