"""Finding the part of a text that each of its tokens came from.

A tokenizer may rewrite a token: it curls a quote, joins an accent to its letter, lowers a capital
or drops an underscore. None of that changes the token's size, which is its number of characters
once accents are taken apart and spaces and underscores are left out.
"""

import re
import unicodedata
from functools import lru_cache

from nextword.models.tokenizers.blocks import BLOCK
from nextword.models.tokenizers.punctuation import JOINER
from nextword.models.vocabulary import END

# What may lie between two tokens. A typed `</s>` gives no token if a sentence has just ended.
GAP = re.compile(rf"(?:[\s_]{{1,64}}+|(?i:{END})){{1,{BLOCK // 64}}}")
LINE_ENDS = re.compile(rf"[\r\n]{{1,{BLOCK}}}+")
TYPED_END = re.compile(rf"\s{{0,2}}+{END}", re.IGNORECASE)


def align(text: str, tokens: list[str]) -> list[str]:
    """Cut the text into one piece for each of its tokens, so that the pieces join to the text.

    "Hi,  you" with ["Hi", ",", "you"] gives ["Hi", ",", "  you"].
    """
    pieces = []
    start = 0
    ahead = 0  # the size already taken for later tokens, since one character may give several
    for token in tokens:
        if token == END:
            typed = TYPED_END.match(text, start)
            end = typed.end() if typed else start
        elif not ahead and text.startswith(token, start):
            end = start + len(token)
        elif not ahead and text.startswith(" " + token, start):
            end = start + len(token) + 1
        else:
            end, ahead = _measure(token, text, start, ahead)
        pieces.append(text[start:end])
        start = end
    if pieces:
        pieces[-1] += text[start:]
    return pieces


def _measure(token: str, text: str, at: int, ahead: int) -> tuple[int, int]:
    """Take text of the token's size. Returns where that ends, and how much too much it was."""
    size = sum(map(_size, token))
    if size == 0:
        at = _skip(LINE_ENDS, text, at)
        return at + (at < len(text) and _size(text[at]) == 0), ahead
    if ahead < size:
        at = _skip(GAP, text, at)
    while ahead < size and at < len(text):
        ahead += _size(text[at])
        at += 1
    return at, max(ahead - size, 0)


@lru_cache(maxsize=4096)
def _size(character: str) -> int:
    if character.isspace() or character in ("_", JOINER):
        return 0
    return len(unicodedata.normalize("NFD", character))


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    while found := pattern.match(text, at):
        at = found.end()
    return at
