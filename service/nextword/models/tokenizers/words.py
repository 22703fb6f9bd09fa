"""The tokenizer for prose: sentences, words and punctuation, and the way back to prose."""

import re
import unicodedata
from collections.abc import Sequence

from nextword.models.tokenizers.base import BLOCK, SentenceTokenizer
from nextword.models.vocabulary import END, START

OPENING = "([{“‘«¿¡「『（《【"
CLOSING = ")]}”’»」』）》】"
STOPS = ".!?…。！？।؟"
PAUSES = ",;:、，；：،"
DASHES = "—–"
PUNCTUATION = OPENING + CLOSING + STOPS + PAUSES + DASHES + "'\"-"

# Japanese and Chinese put no space between words, so each character is a token.
IDEOGRAPHS = "\u3000-\u9fff"
ABBREVIATIONS = "Mrs|Mr|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|Capt|Col|Gen|St|Mt|Jr|Sr|vs|cf"

LETTER = rf"[^\s{re.escape(PUNCTUATION)}{IDEOGRAPHS}]"
JOINER = r"(?:['-]|\.(?![A-Z][a-z]|_)|[,:](?=[\d/]))"  # inside a word, unlike in "sat.The"
TOKEN = re.compile(
    rf"""
      [a-z]++(?=\s)                                  # most words, found quickly
    | (?:[A-Za-z]\.){{2,}}(?!{LETTER})               # C.I.A.  e.g.
    | (?:{ABBREVIATIONS})\.                          # Mr.
    | [A-HJ-Z]\.(?=\s+[A-ZÀ-Þ])(?!\s+(?:I|A|The|It|He|She|We|They)\b)   # J. Smith
    | {LETTER}++(?:{JOINER}(?:{LETTER})++)*+   # don't  well-known  3.14  1,000
    | \.{{2,}}+ | -{{2,}}+ | \S
    """,
    re.VERBOSE,
)
LOWERCASE_TOKEN = re.compile(
    TOKEN.pattern.replace(ABBREVIATIONS, ABBREVIATIONS.lower()), re.VERBOSE
)
# Quotes are curled as they are read. That is what lets `detokenize` put the space back on the
# right side of each.
QUOTE = re.compile(r"""["'’]""")
SPACE_BEFORE_NONE = frozenset([*CLOSING, *STOPS, *PAUSES, *DASHES, "_", "--", "..", "...", "...."])
SPACE_AFTER_NONE = frozenset([*OPENING, *DASHES, *"。！？、，；：」』）》】", "--", START])
DIALOGUE_DASHES = frozenset([*DASHES, "--"])
UNSPACED = re.compile(f"[{IDEOGRAPHS}\uff00-\uffef…※―]")  # with the full-width forms
SENTENCE_ENDS = frozenset([*STOPS, "..."])
TRAILING = frozenset([*CLOSING, *SENTENCE_ENDS, "_"])  # plain text marks _italics._ so


class Words(SentenceTokenizer):
    """Cuts `Mr. Lee won't go. Why?` into `Mr.` `Lee` `won't` `go` `.` `</s>` `Why` `?`."""

    kind = "words"
    sentence_break = re.compile(r"\n[ \t]*+\n")  # a blank line; a wrapped line is no break

    def split_words(self, passage: str) -> list[str]:
        passage = QUOTE.sub(_curl, unicodedata.normalize("NFC", passage))
        pattern = LOWERCASE_TOKEN if self.lowercase else TOKEN
        if len(passage) <= BLOCK:
            return pattern.findall(passage)
        # findall would let no other thread run until it had finished.
        return [found[0] for found in pattern.finditer(passage)]

    def split_passage(self, passage: str) -> list[str]:
        words = self.split_words(passage)
        tokens: list[str] = []
        start = 0
        for stop in [at for at, word in enumerate(words) if word in SENTENCE_ENDS]:
            if stop >= start and (end := _sentence_end(words, start, stop, self.lowercase)):
                tokens += words[start:end]
                tokens.append(END)
                start = end
        return tokens + words[start:]

    def detokenize(self, tokens: Sequence[str], previous: str) -> list[str]:
        pieces = []
        for token in tokens:
            if token == END:
                pieces.append("")
            elif previous == END and token in DIALOGUE_DASHES:
                pieces.append(" " + token)
            elif token in SPACE_BEFORE_NONE or previous in SPACE_AFTER_NONE:
                pieces.append(token)
            else:
                is_unspaced = not token.isascii() and _is_unspaced(previous, token)
                pieces.append(token if is_unspaced else " " + token)
            previous = token
        return pieces


def _is_unspaced(previous: str, token: str) -> bool:
    return bool(UNSPACED.match(token) and (previous == END or UNSPACED.match(previous[-1])))


def _curl(quote: re.Match[str]) -> str:
    text, at, mark = quote.string, quote.start(), quote.group()
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if mark != '"' and before.isalnum() and after.isalnum():
        return "'"
    if mark == "’":
        return mark
    ends_prompt = at + 1 == len(text)
    opens = (ends_prompt or not after.isspace()) and (
        before.isspace() or before in OPENING or (after.isalnum() and not before.isalnum())
    )
    return ("“" if opens else "”") if mark == '"' else ("‘" if opens else "’")


def _sentence_end(words: list[str], start: int, stop: int, lowercase: bool) -> int | None:
    """Where the sentence ends, if the stop at `stop` ends it and another follows."""
    if stop > start and words[stop - 1] in SENTENCE_ENDS:
        return None  # the first stop of "?!" has decided for both
    end = stop + 1
    while end < len(words) and words[end] in TRAILING:
        end += 1
    if end == len(words) or words[end] in PAUSES:
        return None
    # In `"Why?" she asked.` the small letter carries on, unless the writer uses no capitals.
    if words[end][0].islower() and not (lowercase or words[start][0].islower()):
        return None
    return end
