"""The kinds of punctuation, and telling opening quotes from closing ones and apostrophes.

Each quote becomes a token that says which side of it takes the space, so that tokens can be
written back one at a time. A straight quote is curled. Any other quote that is not used in the
English or French way gets a joiner, as in OpenNMT, on the side that has no space:

    „Guten Tag“   gives   „￭  Guten  Tag  ￭“
"""

import re

OPENING = "([{“‘«¿¡「『（《【"
CLOSING = ")]}”’»」』）》】"
STOPS = ".!?…。！？।؟"
PAUSES = ",;:、，；：،"
DASHES = "—–"
# Japanese and Chinese put no space between words, so each character is a token.
IDEOGRAPHS = "\u3000-\u9fff"

JOINER = "￭"
JOINED_OPENING = frozenset(quote + JOINER for quote in "„‚‹»›”")
JOINED_CLOSING = frozenset(JOINER + quote for quote in "“‘«‹›")
JOINED = JOINED_OPENING | JOINED_CLOSING
PUNCTUATION = OPENING + CLOSING + STOPS + PAUSES + DASHES + "'\"-„‚‹›" + JOINER

# What may stand just before a word and just after one, besides a space.
BEFORE_WORD = re.escape(OPENING + DASHES + "'\"-„‚‹»›:")
AFTER_WORD = re.escape(CLOSING + STOPS + PAUSES + DASHES + "'\"-“‘«‹›")

# An underscore at the edge of a word, as in _italics_, but not in snake_case or __init__.
ITALICS = re.compile(
    rf"""
    _ (?: (?<![^\s{BEFORE_WORD}]_) (?=[^\W_]|[{BEFORE_WORD}])
        | (?<=[^\s_]_) (?![^\s{AFTER_WORD}]) )
    """,
    re.VERBOSE,
)
# Words that begin with an apostrophe, such as 'tis and '90s.
ELISION = re.compile(
    r"(?:tis|twas|twere|twill|twould|twixt|tween|(?:tisn|twasn|twon|tain)['’]t"
    r"|em|til|cause|bout|neath|[st]|nen?|\d0s)\b(?![-'’])|n\b",
    re.IGNORECASE,
)
QUOTE = re.compile("""["'’„‚“‘«‹»›”]""")
# These match at a quote that opens a word, or closes one, even with nested quotes in between.
OPENS = re.compile(rf"(?<![^\s{BEFORE_WORD}])[»›”]{{1,3}}[\w¿¡„‚]")
CLOSES = re.compile(
    rf"""
    (?: (?<=[^\s{BEFORE_WORD}’：{IDEOGRAPHS}]) | (?<=[»›])
      | (?<=[^\s{BEFORE_WORD}][“‘«‹]) ) [“‘«‹]{{1,3}}+ (?![^\s{AFTER_WORD}])
    | (?<=[-{DASHES}]) [“‘] [\s,]
    """,
    re.VERBOSE,
)


def normalize_marks(passage: str) -> str:
    """Drop the marks of italics, and write each quote as its token."""
    if "_" in passage:
        passage = ITALICS.sub("", passage)
    return QUOTE.sub(_quote_token, passage)


def _quote_token(quote: re.Match[str]) -> str:
    text, at, mark = quote.string, quote.start(), quote[0]
    if mark in "\"'’":
        return _curl(text, at, mark)
    if mark in "“‘«‹" and CLOSES.match(text, at):
        return f" {JOINER}{mark}"
    if mark in "„‚‹" or (mark in "»›”" and OPENS.match(text, at)):
        return f"{mark}{JOINER} "
    return f" {JOINER}{mark}" if mark == "›" else mark


def _curl(text: str, at: int, mark: str) -> str:
    """A straight quote as an opening or a closing one. An apostrophe becomes straight."""
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if mark != '"' and after.isalnum():
        if before.isalnum():
            return "'"
        if (before.isspace() or before in OPENING + DASHES + '"-') and (
            mark == "’" or ELISION.match(text, at + 1)
        ):
            return " '"
    if mark == "’":
        return mark
    ends_prompt = at + 1 == len(text)
    opens = (ends_prompt or not after.isspace()) and (
        before.isspace() or before in OPENING or (after.isalnum() and not before.isalnum())
    )
    return ("“" if opens else "”") if mark == '"' else ("‘" if opens else "’")
