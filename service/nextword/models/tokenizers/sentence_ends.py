"""Where the sentences of prose end.

A "stop" is one of . ! ? and the like. Whether it ends a sentence depends on the words before it
and the one word after it. Nothing later counts, so a prompt splits as it does in a longer text.
"""

import re

from nextword.models.tokenizers.punctuation import CLOSING, JOINED_CLOSING, PAUSES, STOPS
from nextword.models.vocabulary import END, START

SENTENCE_ENDS = frozenset([*STOPS, "..."])
TRAILING = SENTENCE_ENDS | {*CLOSING, *JOINED_CLOSING, "_"}  # these stay with the stop before them
STOPS_AND_MARKERS = SENTENCE_ENDS | {START, END}
MAX_INNER_STOPS = 8  # "Oh! dear! how odd!" has two

# A few words that start a sentence far more often than they follow an abbreviation.
STARTERS = "I|A|The|It|He|She|We|They"
STARTER = re.compile(rf"(?:{STARTERS})\b(?!\.)", re.IGNORECASE)
CAPITAL_STARTER = re.compile(r"(?:The|It|He|She|We|They|But|Then)\b")
ACRONYM = re.compile(r"(?!e\.g\.|i\.e\.|z\.B\.)(?:[A-Za-z]\.){2,}")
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
BEFORE_SMALL_LETTER = _words(
    """
    etc &c al inc co corp bros esq dept univ assn govt ave misc esp incl excl resp ibid ed eds min
    max avg oz sq gal doz mi yd yr usw allg env chr
    """
)
NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz]+")  # ft, lbs, Ltd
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
    """Put `</s>` between the sentences. The first `known` tokens have theirs already."""
    ended: list[str] = []
    copied = start = 0
    end = max(_last_word(tokens[:known]), 0)  # the stops before this are settled
    for at in [at for at, token in enumerate(tokens) if token in STOPS_AND_MARKERS or "." in token]:
        if at < end:
            continue  # "?!" is settled at its first stop
        end = at + 1
        if tokens[at] in (START, END):
            start = end
            continue
        while end < len(tokens) and tokens[end] in TRAILING and tokens[at] in SENTENCE_ENDS:
            end += 1
        if end < len(tokens) and _is_break(tokens, start, at, end, lowercase):
            ended += tokens[copied:end]
            ended.append(END)
            copied = start = end
    return ended + tokens[copied:] if ended else tokens


def open_sentence(tokens: list[str]) -> list[str]:
    """The last sentence, cut down to what the rules look at: its start, its stops and its end."""
    start = len(tokens)
    while start and tokens[start - 1] not in (START, END):
        start -= 1
    if start == len(tokens):
        return tokens[-1:]
    last = max(_last_word(tokens), start)
    tail = max(last - 2, start + 1)
    trailing = tokens[last + 1 :]
    if len(trailing) > 2:
        trailing = [*_stops(trailing), ")"]  # one closing mark acts as any number of them
    return [tokens[start], *_stops(tokens[start + 1 : tail]), *tokens[tail : last + 1], *trailing]


def _stops(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token in SENTENCE_ENDS][:MAX_INNER_STOPS]


def _last_word(tokens: list[str]) -> int:
    """The index of the last token that is not a stop or a closing mark, or -1."""
    at = len(tokens) - 1
    while at >= 0 and tokens[at] in TRAILING:
        at -= 1
    return at


def _is_break(tokens: list[str], start: int, stop: int, end: int, lowercase: bool) -> bool:
    """Whether the sentence from `start` ends with the marks from `stop` to `end`."""
    following = tokens[end]
    if following in PAUSES or following in (START, END):
        return False
    if tokens[stop] not in SENTENCE_ENDS:  # the stop is inside a word: "at 5 p.m. We left"
        return bool(ACRONYM.fullmatch(tokens[stop]) and CAPITAL_STARTER.match(following))
    is_full_stop = tokens[stop] == "." and end == stop + 1 and stop > start
    if is_full_stop and _is_abbreviation(tokens[max(stop - 3, start) : stop], following, lowercase):
        return False
    if lowercase or not following[0].islower() or tokens[start][0].islower():
        return True
    # Where a writer uses capitals, a small letter carries on: `"Why?" she asked`, `5 ft. tall`.
    if is_full_stop and not _may_be_abbreviation(tokens[stop - 1].lower()):
        return True
    # The limit keeps one capital in a lower-case text from joining all that follows it.
    return len(_stops(tokens[start:stop])) == MAX_INNER_STOPS


def _may_be_abbreviation(word: str) -> bool:
    is_listed = word in BEFORE_SMALL_LETTER or word in BEFORE_NUMBER or word in BEFORE_NAME
    return is_listed or word.isdigit() or "." in word or bool(NO_VOWEL.fullmatch(word))


def _is_abbreviation(before: list[str], following: str, lowercase: bool) -> bool:
    """Whether the full stop after these tokens is part of an abbreviation, as in `Fig. 3`."""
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
