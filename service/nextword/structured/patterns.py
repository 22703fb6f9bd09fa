r"""Read and run a caller's regular expressions, which may be slow to compile or to match.

A schema's patterns are JavaScript's. This translates what Python would refuse or misread.

Syntax that only Python or Rust has, such as `\A` or `[[:alpha:]]`, keeps its meaning, because
pydantic copies patterns into its schemas as they were written.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import regex

from nextword.structured.budget import (
    MAX_MATCH_SECONDS,
    MAX_PATTERN_CHARACTERS,
    MAX_UNROLLED_PATTERN,
    TooComplexError,
    UnsupportedError,
    current_budget,
)

MAX_GROUP_DEPTH = 30
FIRST_PLACEHOLDER = 0xF0000  # private-use characters

_NAMED_CLASS = re.compile(r"(\\[pP](?:\{[^}]*\}|\w)|\[:[^\]]*:\])|\\.", re.DOTALL)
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


@dataclass(frozen=True)
class Pattern:
    compiled: regex.Pattern[str]
    tree: Any
    # `re` does not know classes such as \p{L}. In the tree a placeholder stands for each.
    named_classes: dict[int, str]


def matches(source: str, text: str, keyword: str, location: str) -> bool:
    compiled = read_pattern(source, keyword, location).compiled
    current_budget.get().spend(keyword, location)
    try:
        # Keep the GIL: the time that other threads take would count towards the timeout.
        return compiled.search(text, timeout=MAX_MATCH_SECONDS, concurrent=False) is not None
    except (TimeoutError, MemoryError):
        raise TooComplexError(keyword, location, "takes too long to match") from None


def read_pattern(source: str, keyword: str, location: str) -> Pattern:
    current_budget.get().check_time(keyword, location)
    try:
        return _read(source)
    except (OverflowError, RecursionError):
        raise TooComplexError(keyword, location, "is too long, deep or repetitive") from None
    except Exception as error:  # neither parser keeps to its own error class
        reason = f"is not a regular expression that can be followed ({ascii(str(error))[1:-1]})"
        raise UnsupportedError(keyword, location, reason) from None


@lru_cache(maxsize=256)
def _read(source: str) -> Pattern:
    if len(source) > MAX_PATTERN_CHARACTERS:
        raise OverflowError
    source = translate(source)
    named_classes: dict[int, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        code = FIRST_PLACEHOLDER + len(named_classes)
        named_classes[code] = match[1]
        return chr(code)

    tree = parse_tree(_NAMED_CLASS.sub(placeholder, source))
    _check_not_verbose(tree.state.flags)
    if _unrolled_size(tree, 0) > MAX_UNROLLED_PATTERN:
        raise OverflowError
    return Pattern(regex.compile(source, cache_pattern=False), tree, named_classes)


def parse_tree(source: str) -> Any:
    """A pattern as (operation, argument) pairs. Python's parser is private, so a test pins it."""
    return re._parser.parse(source)  # type: ignore[attr-defined]


def _check_not_verbose(flags: int) -> None:
    # The two parsers read white space differently, so the size that we measure could be wrong.
    if flags & re.VERBOSE:
        raise ValueError("the x flag is not supported")


def _unrolled_size(tree: Any, depth: int) -> int:
    """`regex` compiles x{1000} into 1,000 copies of x, and no timeout covers that."""
    if depth > MAX_GROUP_DEPTH:
        raise OverflowError
    size = 0
    for operation, argument in tree:
        parts = argument if isinstance(argument, tuple) else (argument,)
        if operation.name == "BRANCH":
            parts = argument[1]
        if operation.name == "SUBPATTERN":
            _check_not_verbose(argument[1])
        subtrees = [part for part in parts if isinstance(part, type(tree))]
        inner = sum(_unrolled_size(subtree, depth + 1) for subtree in subtrees)
        copies = argument[0] + 1 if operation.name.endswith("_REPEAT") else 1
        size += max(1, inner * copies)
    return size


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
