"""The bits that it takes to get from a sentence model's tokens back to the text as it was typed.

A model predicts only what its tokenizer kept. One that turns rare words into `<unk>`, or drops
capitals and line ends, has less to predict, so it must pay for those before it is compared.
"""

import math
from collections import Counter

from nextword.models.tokenizers.alignment import align
from nextword.models.vocabulary import END

BITS_IN_A_BYTE = 8
# Each of these stands for the token, in a description of what was typed in its place.
AS_IT_IS, CAPITALIZED, IN_CAPITALS = "\0", "\1", "\2"

Place = tuple[bool, str]  # whether a sentence starts there, and the token if it is punctuation


def literal_bits(text: str) -> int:
    return BITS_IN_A_BYTE * len(text.encode())


def correction_bits(text: str, tokens: list[str], written: list[str]) -> float:
    """The cost of each difference between a text and the pieces that its tokens are `written` as.

    A kind of difference, such as a capital or a line end for a space, is spelled out once. After
    that, each token pays -log2 of how often its kind is seen in such a place: if one space in 16 is
    a line end, a line end costs 4 bits. A text that comes back unchanged costs nothing.
    """
    text = text.removesuffix("\n").removesuffix("\r")
    if text.removeprefix(" ") == "".join(written).removeprefix(" "):
        return 0.0
    typed = align(text, tokens)
    if typed and typed[0] == " " + written[0]:
        typed[0] = written[0]  # the space after a prompt

    starts = map(END.__eq__, [END, *tokens])
    seen: Counter[tuple[Place, str | None]] = Counter()
    for (is_start, ours, theirs), count in Counter(
        zip(starts, written, typed, strict=False)
    ).items():
        word = ours.strip()
        place = is_start, "" if word[:1].isalnum() else ours
        seen[place, None if ours == theirs else _describe(word, theirs)] += count

    totals: Counter[Place] = Counter()
    for (place, _), count in seen.items():
        totals[place] += count
    spelled = sum(literal_bits(each or AS_IT_IS) for _, each in seen if each is not None)
    return spelled + sum(n * math.log2(totals[place] / n) for (place, _), n in seen.items())


def _describe(word: str, typed: str) -> str:
    """What was typed, with a mark in place of the word, so that it is the same for any word."""
    forms = {AS_IT_IS: word, CAPITALIZED: word.capitalize(), IN_CAPITALS: word.upper()}
    for mark, form in forms.items():
        if form and form in typed:
            return typed.replace(form, mark, 1)
    return typed
