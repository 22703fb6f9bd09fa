"""Taking a text of any size and content a little at a time.

Python runs no other thread during one call to a regular expression or to `unicodedata`, so no
such call may be given a whole text. Reading in blocks also lets a reader stop early.
"""

import re
import unicodedata
from collections.abc import Iterator

BLOCK = 2**14  # characters

SPACE, SOLID = r"[ \t\r\n]", r"[^ \t\r\n]"
IDEOGRAPH = "[、。ぁ-ゖァ-\u9fff]"  # with kana, but without the marks that combine with them
SPACES = re.compile(f"{SPACE}*+")
# If it can be helped, no block ends with a mark whose meaning depends on the text after it.
UNSETTLED = """[."'“‘«‹_]"""
LAST_WORD_END = re.compile(rf".*{SOLID}(?={SPACE})(?<!{UNSETTLED})|.*{SOLID}(?={SPACE})", re.DOTALL)
# Failing that: at the end of one long word, in front of a typed marker, or between ideographs.
OTHER_CUT = re.compile(f"{SOLID}*+(?={SPACE})|.+(?=<)|.*{IDEOGRAPH}(?={IDEOGRAPH})")
MANY_MARKS = re.compile(r"([^\x00-\xff\w]{30})")


def blocks(text: str) -> Iterator[str]:
    """Parts that join to the text. Only a stretch of over BLOCK without a space is cut inside."""
    start = 0
    while len(text) - start > BLOCK:
        end = _block_end(text, start)
        yield text[start:end]
        start = end
    yield text[start:]


def _block_end(text: str, start: int) -> int:
    if found := LAST_WORD_END.match(text, start, start + BLOCK + 1):
        return found.end()
    # Measured from its own start, a long stretch is cut alike wherever in a text it stands.
    spaces = SPACES.match(text, start, start + BLOCK)
    word = spaces.end() if spaces else start
    if len(text) - word > BLOCK and (found := OTHER_CUT.match(text, word, word + BLOCK + 1)):
        return found.end()
    return word + BLOCK


def normalize(text: str) -> str:
    """Unicode's form NFC, in which "e" and a combining accent are the one character "é".

    That sorts each letter's marks, in quadratic time. No language has more than a few, so a longer
    run is sorted thirty at a time, which is the bound of Unicode's stream-safe text format.
    """
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join([unicodedata.normalize("NFC", part) for part in MANY_MARKS.split(text)])
