"""Finding the part of a text that each of its tokens came from."""

import re
import unicodedata

from nextword.models.vocabulary import END, START

SPACE = re.compile(r"\s*")
TYPED_MARKERS = {marker: re.compile(rf"(?:\s*{marker})*") for marker in (START, END)}


def align(text: str, tokens: list[str]) -> list[str]:
    """Cut the text into one piece for each of its tokens, so that the pieces join to the text.

    "Hi,  you" with ["Hi", ",", "you"] gives ["Hi", ",", "  you"].
    """
    pieces = []
    start = 0
    for token in tokens:
        end = _end_of(token, text, start)
        pieces.append(text[start:end])
        start = end
    if pieces:
        pieces[-1] += text[start:]
    return pieces


def _end_of(token: str, text: str, start: int) -> int:
    if token not in TYPED_MARKERS and text.startswith(token, start):
        return start + len(token)
    skipped = TYPED_MARKERS.get(token, SPACE).match(text, start)
    after = skipped.end() if skipped else start
    if token in TYPED_MARKERS:
        return after
    found = text.find(token, start, after + len(token))
    if found >= 0:
        return found + len(token)
    # The tokenizer respelled it: it curled a quote, or joined an accent to its letter.
    end = after + len(token)
    while end < len(text) and len(unicodedata.normalize("NFC", text[after : end + 1])) <= len(
        token
    ):
        end += 1
    return end
