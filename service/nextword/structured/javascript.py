"""A schema's patterns are JavaScript's. This translates what Python would refuse or misread.

Syntax that only Python or Rust has, such as `\\A` or `[[:alpha:]]`, keeps its meaning, because
pydantic copies patterns into its schemas as they were written.
"""

import re

import regex  # Python 3.11.2's own `re` gets a possessive repeat of a group wrong

_ESCAPE = r"""
    \\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}  # one character, in two halves
  | \\u\{[0-9a-fA-F]{1,6}\} | \\u[0-9a-fA-F]{4} | \\x[0-9a-fA-F]{2} | \\U[0-9a-fA-F]{8}
  | \\[pPN]\{[^}]{0,90}\} | \\[pP]\w | \\k<\w+> | \\c[a-zA-Z] | \\[0-7]{1,3} | \\.
"""
_MEMBER = rf"\[:\^?\w+:\] | {_ESCAPE} | [^\]\\]"
_MEMBERS = regex.compile(rf"({_MEMBER}|\]) (?:-({_MEMBER}))?", regex.VERBOSE | regex.DOTALL)
_SYNTAX = regex.compile(
    rf"""
    {_ESCAPE} | \[\^\] | (?P<opening>\[\^?+) (?P<members>\]?+ (?:{_MEMBER})*+) \] | \[\]
  | \(\?<(?![=!]) | \{{(?!\d*,?\d*\}})
    """,
    regex.VERBOSE | regex.DOTALL,
)
_TRANSLATIONS = {"(?<": "(?P<", "[^]": r"[\s\S]", "[]": "(?!)", "{": r"\{", r"\z": r"\Z"}
_MEANINGFUL_LETTERS = "abfnrtvdDsSwWABZ"
_CLASS_OF_MANY = regex.compile(r"\\[dDsSwWpP]|\[:")


def translate(pattern: str) -> str:
    r"""
    >>> print(translate(r"(?<name>[\w-.]\e)"))
    (?P<name>[\w\-\.]e)
    """
    return _SYNTAX.sub(_translate_part, pattern)


def _translate_part(match: regex.Match[str]) -> str:
    if match["opening"]:
        return f"{match['opening']}{_MEMBERS.sub(_translate_range, match['members'])}]"
    return _TRANSLATIONS.get(match[0]) or _translate_escape(match[0])


def _translate_range(match: regex.Match[str]) -> str:
    """Beside a class such as `\\w`, a hyphen makes no range and stands for itself."""
    ends = [end for end in match.groups() if end]
    hyphen = r"\-" if any(map(_CLASS_OF_MANY.match, ends)) else "-"
    return hyphen.join(re.escape(end) if len(end) == 1 else _translate_escape(end) for end in ends)


def _translate_escape(escape: str) -> str:
    letter, rest = escape[1], escape[2:]
    if not rest:  # a letter with no meaning of its own stands for itself
        return letter if letter.isalpha() and letter not in _MEANINGFUL_LETTERS else escape
    if letter == "k":
        return f"(?P={rest[1:-1]})"
    if letter == "c":
        return f"\\x{ord(rest) % 32:02x}"
    if letter == "u" and rest.startswith("{"):
        return f"\\U{int(rest[1:-1], 16):08x}"
    if letter == "u" and "\\u" in rest:
        return bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be")
    return escape
