"""Cutting a long text into blocks, so that tokenizing it never stalls the server.

Python runs no other thread during a call to a regular expression or to `unicodedata`, so each call
gets only a block. That also lets a reader stop once it has too many tokens.
"""

import re
import unicodedata
from collections.abc import Iterator

BLOCK = 2**14  # characters

SPACE, NON_SPACE = r"[ \t\r\n]", r"[^ \t\r\n]"
IDEOGRAPH = "[、。ぁ-ゖァ-\u9fff]"  # with kana, but without the marks that combine with them
SPACES = re.compile(f"{SPACE}*+")
# A block ends after its last whole word, if possible not at a mark that depends on what follows.
AMBIGUOUS = """[."'“‘«‹_]"""
LAST_WORD_END = re.compile(
    rf".*{NON_SPACE}(?={SPACE})(?<!{AMBIGUOUS})|.*{NON_SPACE}(?={SPACE})", re.DOTALL
)
# Otherwise: at the end of one long word, in front of a typed marker, or between ideographs.
OTHER_CUT = re.compile(f"{NON_SPACE}*+(?={SPACE})|.+(?=<)|.*{IDEOGRAPH}(?={IDEOGRAPH})")
MANY_MARKS = re.compile(r"([^\x00-\xff\w]{30})")


def blocks(text: str) -> Iterator[str]:
    """The text in parts of about BLOCK characters, cut between words wherever it has spaces."""
    start = 0
    while len(text) - start > BLOCK:
        end = _block_end(text, start)
        yield text[start:end]
        start = end
    yield text[start:]


def _block_end(text: str, start: int) -> int:
    if found := LAST_WORD_END.match(text, start, start + BLOCK + 1):
        return found.end()
    # Count from the start of the long word, so that it is cut alike wherever it stands.
    spaces = SPACES.match(text, start, start + BLOCK)
    word = spaces.end() if spaces else start
    if len(text) - word > BLOCK and (found := OTHER_CUT.match(text, word, word + BLOCK + 1)):
        return found.end()
    return word + BLOCK


def normalize(text: str) -> str:
    """Unicode's form NFC, in which "e" and a combining accent are the one character "é".

    Normalizing sorts a letter's accents in quadratic time. No language has more than a few, so a
    long run of them is taken thirty at a time, as in Unicode's stream-safe text format.
    """
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join([unicodedata.normalize("NFC", part) for part in MANY_MARKS.split(text)])
