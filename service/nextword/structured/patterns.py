"""Read and run a caller's regular expressions, which may be slow to compile or to match.

`regex` runs them, because it has a timeout. The parser inside Python's `re` gives their structure,
which pattern_writer.py follows to write a match.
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
    current_budget,
)
from nextword.structured.errors import TooComplexError, UnsupportedError
from nextword.structured.javascript import translate

MAX_GROUP_DEPTH = 30
FIRST_PLACEHOLDER = 0xF0000  # private-use characters

_NAMED_CLASS = re.compile(r"(\\[pP](?:\{[^}]*\}|\w)|\[:[^\]]*:\])|\\.", re.DOTALL)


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
    current_budget.get().spend(keyword, location, steps=0)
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
