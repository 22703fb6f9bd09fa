"""The tokenizers that take each line as a sentence."""

import re
from collections.abc import Sequence

from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.blocks import normalize
from nextword.models.tokenizers.words import Words
from nextword.models.vocabulary import END, START

ASCII_FIELD = re.compile(r"[^\t-\r\x1c-\x20]+")


def split_at_spaces(line: str) -> list[str]:
    """Split as KenLM does. `str.split` is faster, but would also split at a no-break space."""
    return line.split() if line.isascii() or line.isprintable() else ASCII_FIELD.findall(line)


class Lines(Words):
    """For lists and chats: the tokens of `words`, with one sentence on each line."""

    kind = "lines"
    sentence_break = re.compile(r"\n\s*+")

    def _end_sentences(self, tokens: list[str], known: int) -> list[str]:
        return tokens

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        pieces = super().detokenize(tokens, previous)
        return [
            "\n" + piece.removeprefix(" ") if before == END and piece else piece
            for before, piece in zip((previous, *tokens), pieces, strict=False)
        ]


class Whitespace(SentenceTokenizer):
    """For text that is already tokenized: "the cat , sat" gives the, cat, ",", sat."""

    kind = "whitespace"
    sentence_break = re.compile(r"\n\s*+", re.ASCII)
    split_passage = staticmethod(split_at_spaces)  # type: ignore[assignment]

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        pieces = ["" if token == END else " " + token for token in tokens]
        if pieces and previous == START:
            pieces[0] = pieces[0][1:]
        return pieces


class Characters(SentenceTokenizer):
    """Every character is a token, the space included."""

    kind = "characters"
    separator = ""
    sentence_break = re.compile(r"\n\n*+")

    def split_passage(self, passage: str) -> list[str]:
        return list(normalize(passage))

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        return [
            "" if token == END else "\n" + token if before == END else token
            for before, token in zip((previous, *tokens), tokens, strict=False)
        ]

    def _resume(self, ending: str, block: str) -> str:
        """One space after a typed marker belongs to the marker."""
        ending = ending.lower() if self.lowercase else ending
        return block.removeprefix(" ") if ending.endswith((START, END)) else block
