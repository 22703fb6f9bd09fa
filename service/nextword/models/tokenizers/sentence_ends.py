"""Where the sentences of prose end.

A stop, with any closing quotes after it, ends a sentence or not by the words before it and the
one word after it. Nothing later has a say, so a prompt splits as it does inside a longer text.
"""

import re

from nextword.models.tokenizers.punctuation import CLOSING, JOINED_CLOSING, PAUSES, STOPS
from nextword.models.vocabulary import END, START

SENTENCE_ENDS = frozenset([*STOPS, "..."])
CLOSERS = frozenset([*CLOSING, *JOINED_CLOSING, "_"])
TRAILING = SENTENCE_ENDS | CLOSERS
MARKS_AND_MARKERS = SENTENCE_ENDS | {START, END}

# A few words that start a sentence far more often than they follow an abbreviation.
STARTERS = "I|A|The|It|He|She|We|They"
STARTER = re.compile(rf"(?:{STARTERS})\b(?!\.)", re.IGNORECASE)
NUMBER = re.compile(r"[#§$€£]?\d|[IVXLC]{2,}$")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Abbreviations of English, French, German, Spanish and Italian, by what comes after them.
BEFORE_NUMBER = _words(
    """
    no nos nr núm fig figs abb tab tbl eq eqn vol vols bd ch chap kap cap sec sect art abs para
    p pp pág págs pag s op ref tel apt est c jan feb mar apr jun jul aug sep sept oct okt nov dec
    dez janv févr juil déc mon tue tues thu thur thurs fri
    """
)
BEFORE_NAME = _words(
    """
    mr mrs ms messrs mme mlle mm mgr mons dr dra prof rev revd fr hr frl sra srta dott ing st ste
    capt cpt lt lieut sgt cpl maj adm cmdr gov sen pres supt hon mt v vs cf viz approx ca
    bzw vgl ggf evtl inkl exkl zzgl sog geb bspw
    """
)
TWO_PART = _words("z.b z.t d.h u.a u.u v.a o.ä s.o s.u i.d d.r v.chr n.chr p.ex p.ej e.g i.e")
# German writes an ordinal number with a full stop: "am 3. Oktober", "im 19. Jahrhundert".
BEFORE_ORDINAL = _words("im vom zum zur beim der dem des den")
AFTER_ORDINAL = _words(
    """
    januar jänner februar märz april mai juni juli august september oktober november dezember
    jahrhundert jahrhunderts jh
    """
)


def end_sentences(tokens: list[str], known: int, lowercase: bool) -> list[str]:
    """Put `</s>` between the sentences. The first `known` tokens have been through this already."""
    ended: list[str] = []
    copied = start = 0
    end = max(_last_word(tokens[:known]), 0)  # a stop before this has been decided
    for at in [at for at, token in enumerate(tokens) if token in MARKS_AND_MARKERS]:
        if at < end:
            continue  # the first stop of "?!" has decided for both
        end = at + 1
        if tokens[at] in (START, END):
            start = end
            continue
        while end < len(tokens) and tokens[end] in TRAILING:
            end += 1
        if end < len(tokens) and _is_break(tokens, start, at, end, lowercase):
            ended += tokens[copied:end]
            ended.append(END)
            copied = start = end
    return ended + tokens[copied:] if ended else tokens


def open_sentence(tokens: list[str]) -> list[str]:
    """The last sentence, cut down to what `end_sentences` will look at: its start and its end."""
    start = len(tokens)
    while start and tokens[start - 1] not in (START, END):
        start -= 1
    if start == len(tokens):
        return tokens[-1:]
    last = max(_last_word(tokens), start)
    trailing = tokens[last + 1 :]
    stops = [token for token in trailing if token in SENTENCE_ENDS]
    if len(trailing) > 2:  # a run of marks acts as its first stop and any one closing mark
        trailing = [*stops[:1], ")"]
    return [tokens[start], *tokens[max(last - 2, start + 1) : last + 1], *trailing]


def _last_word(tokens: list[str]) -> int:
    """Where the last token is that is no stop or closing mark, or else -1."""
    at = len(tokens) - 1
    while at >= 0 and tokens[at] in TRAILING:
        at -= 1
    return at


def _is_break(tokens: list[str], start: int, stop: int, end: int, lowercase: bool) -> bool:
    """Whether the sentence from `start` ends with the marks from `stop` to `end`."""
    following = tokens[end]
    if following in PAUSES or following in (START, END):
        return False
    # In `"Why?" she asked.` the small letter carries on, unless the writer uses no capitals.
    if following[0].islower() and not (lowercase or tokens[start][0].islower()):
        return False
    if tokens[stop] != "." or end > stop + 1 or stop == start:
        return True
    return not _is_abbreviation(tokens[max(stop - 3, start) : stop], following, lowercase)


def _is_abbreviation(before: list[str], following: str, lowercase: bool) -> bool:
    """Whether the last of these tokens owns the full stop that comes after it."""
    word = before[-1].lower()
    if word in BEFORE_NUMBER and NUMBER.match(following):
        return True
    if len(word) > 2 and word not in BEFORE_NAME:
        return False  # as with most words
    if word.isdigit():
        article = before[-2].lower() if len(before) > 1 else ""
        return article in BEFORE_ORDINAL or following.lower() in AFTER_ORDINAL
    if f"{word}.{following.lower().rstrip('.')}" in TWO_PART:
        return True
    if STARTER.match(following) or not following[0].isalnum():
        return False
    is_letter = len(word) == 1 and word.islower() and word != "i"
    is_initial = is_letter and (word != "a" if lowercase else before[-1].isupper())
    return (
        word in BEFORE_NAME
        or (is_initial and following[0].isalpha())
        or "".join(before).lower() in TWO_PART
    )
