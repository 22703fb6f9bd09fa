"""The tokenizer for prose: words and punctuation, and the way back to prose."""

import re
from collections.abc import Sequence
from functools import cache

from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.blocks import normalize
from nextword.models.tokenizers.punctuation import (
    CLOSING,
    DASHES,
    IDEOGRAPHS,
    JOINED,
    JOINED_CLOSING,
    JOINED_OPENING,
    JOINER,
    OPENING,
    PAUSES,
    PUNCTUATION,
    STOPS,
    normalize_marks,
)
from nextword.models.tokenizers.sentence_ends import STARTERS, end_sentences, open_sentence
from nextword.models.vocabulary import END, START

# These keep their full stop, as one token. Saved models depend on that, so do not change the list.
TITLES = "Mrs|Mr|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|Capt|Col|Gen|St|Mt|Jr|Sr|vs|cf"
# Anything that can be part of a word, digits and symbols included.
LETTER = rf"[^\s{re.escape(PUNCTUATION)}{IDEOGRAPHS}]"
INSIDE = r"(?:['-]|\.(?![A-Z][a-z]|_)|[,:](?=[\d/]))"  # inside a word, unlike in "sat.The"
SIGN = rf"(?=[-–.])(?<![^\s{re.escape(OPENING)}])[-–]?[$€£.]?(?=\d)"  # of -5, -$5 and .5

NO_SPACE_BEFORE = frozenset(
    [*CLOSING, *JOINED_CLOSING, *STOPS, *PAUSES, *DASHES, "_", "--", "..", "...", "...."]
)
NO_SPACE_AFTER = frozenset(
    [*OPENING, *JOINED_OPENING, *DASHES, *"。！？、，；：」』）》】", "--", START]
)
DIALOGUE_DASHES = frozenset([*DASHES, "--"])
UNSPACED = re.compile(f"[{IDEOGRAPHS}\uff00-\uffef…※―]")  # with the full-width forms


@cache
def token_pattern(lowercase: bool) -> re.Pattern[str]:
    # Python 3.11.2 mishandles a possessive repeat of a group, so only single characters have one.
    return re.compile(
        rf"""
        (?=\S) (?:
          [a-z]++(?=\s)                                          # most words, found quickly
        | (?:[A-Za-z]\.){{2,}}(?!{LETTER})                       # C.I.A.  e.g.
        | (?:{TITLES.lower() if lowercase else TITLES})\.        # Mr.
        | [A-HJ-Z]\.(?=\s+[A-ZÀ-ÖØ-Þ])(?!\s+(?:{STARTERS})\b)    # J. Smith
        | (?:'|{SIGN})?{LETTER}++(?:{INSIDE}{LETTER}++)*         # don't  'Tis  well-known  1,000
        | \.{{2,}}+ | -{{2,}}+ | {JOINER}[“‘«‹›] | [„‚‹»›”]{JOINER} | \S
        )
        """,
        re.VERBOSE,
    )


class Words(SentenceTokenizer):
    """Cuts `Mr. Lee won't go. Why?` into `Mr.` `Lee` `won't` `go` `.` `</s>` `Why` `?`."""

    kind = "words"
    sentence_break = re.compile(r"\n[ \t]*+\n\s*+")  # a blank line; a wrapped line is no break

    def split_passage(self, passage: str) -> list[str]:
        return token_pattern(self.lowercase).findall(normalize_marks(normalize(passage)))

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        pieces = []
        for token in tokens:
            text = token.strip(JOINER) if token in JOINED else token
            if token == END:
                pieces.append("")
            elif previous == END and token in DIALOGUE_DASHES:
                pieces.append(" " + text)
            elif token in NO_SPACE_BEFORE or previous in NO_SPACE_AFTER:
                pieces.append(text)
            else:
                is_unspaced = not text.isascii() and _is_unspaced(previous, text)
                pieces.append(text if is_unspaced else " " + text)
            previous = token
        return pieces

    def _end_sentences(self, tokens: list[str], known: int) -> list[str]:
        return end_sentences(tokens, known, self.lowercase)

    def _context(self, tokens: list[str]) -> list[str]:
        return open_sentence(tokens)

    def _resume(self, ending: str, block: str) -> str:
        """Repeat the last line end, since it may be the first half of a blank line or a CRLF."""
        if ending.endswith("\r"):
            return "\r" + block
        return "\n" + block if ending.endswith(("\n", "\n ", "\r ")) else block


def _is_unspaced(previous: str, token: str) -> bool:
    """Whether both tokens are Chinese or Japanese, which have no space between them."""
    return bool(UNSPACED.match(token) and (previous == END or UNSPACED.match(previous[-1])))
