"""Write a string that is likely to match a pattern, by walking the pattern's tree.

Anchors and negative look-arounds are ignored, so the caller must test the result.
"""

import string
from functools import lru_cache
from random import Random
from typing import Any

import regex

from nextword.structured.budget import current_budget
from nextword.structured.patterns import Pattern

USUAL_SPARE = 10
CHARACTERS_PER_STEP = 8

PLAIN = string.ascii_letters + string.digits
# Tried in turn for a set that is defined by exclusion or by name, the most readable first.
ALPHABETS = (" ", string.punctuation, "éßñÉαβΩжяЖאبक中文あア한٣€©😀\u0301", "\t\n")
CATEGORIES = {
    "CATEGORY_DIGIT": r"\d",
    "CATEGORY_NOT_DIGIT": r"\D",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_SPACE": r"\S",
    "CATEGORY_WORD": r"\w",
    "CATEGORY_NOT_WORD": r"\W",
}
MAX_RANGE_LENGTH = 96


def write_match(pattern: Pattern, rng: Random, least: int, most: int, location: str) -> str:
    shortest = pattern.tree.getwidth()[0]
    length = min(most, max(least, shortest) + rng.randint(0, USUAL_SPARE))
    writer = _Writer(pattern, rng, max(0, length - shortest), location)
    text = writer.write(pattern.tree)
    # A look-ahead such as (?=.*\d) asks for something somewhere: write it over a random spot.
    for wanted in writer.lookarounds if rng.random() < 0.5 else ():
        start = rng.randint(0, max(0, len(text) - len(wanted)))
        text = text[:start] + wanted + text[start + len(wanted) :]
    return text


class _Writer:
    def __init__(self, pattern: Pattern, rng: Random, spare: int, location: str) -> None:
        self.pattern = pattern
        self.rng = rng
        self.spare = spare  # characters that repeats may add to the shortest match
        self.location = location
        self.greedy = rng.random() < 0.5
        self.groups: dict[int, str] = {}
        self.lookarounds: list[str] = []
        self.uncounted = 0  # characters that have not yet made up a step

    def write(self, tree: Any) -> str:
        text = "".join([self.write_part(operation.name, argument) for operation, argument in tree])
        self.count(1 + len(tree))
        return text

    def count(self, characters: int) -> None:
        steps, self.uncounted = divmod(self.uncounted + characters, CHARACTERS_PER_STEP)
        if steps:
            current_budget.get().spend("pattern", self.location, steps)

    def write_part(self, operation: str, argument: Any) -> str:
        match operation:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return self.rng.choice(_characters(operation, argument, self.pattern.named_classes))
            case "BRANCH":
                return self.write(self.rng.choice(argument[1]))
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                return self.repeat(*argument)
            case "SUBPATTERN":
                self.groups[argument[0]] = self.write(argument[-1])
                return self.groups[argument[0]]
            case "ATOMIC_GROUP":
                return self.write(argument)
            case "GROUPREF":
                text = self.groups.get(argument, "")
                self.count(len(text))
                return text
            case "ASSERT":
                spare, self.spare = self.spare, 0
                self.lookarounds.append(self.write(argument[1]))
                self.spare = spare
        return ""

    def repeat(self, least: int, most: int, body: Any) -> str:
        width = max(1, body.getwidth()[0])
        extra = min(most - least, self.spare // width)
        if not self.greedy:
            extra = self.rng.randint(0, extra)
        self.spare -= extra * width
        return "".join([self.write(body) for _ in range(least + extra)])


def _characters(operation: str, argument: Any, named_classes: dict[int, str]) -> str:
    """Some characters that one position accepts, such as `[a-f]` or `.`."""
    if operation == "ANY":
        return PLAIN
    if operation == "LITERAL" and argument not in named_classes:
        return chr(argument)
    if operation == "IN":
        parts = [(kind.name, value) for kind, value in argument]
    else:
        parts = [("NEGATE", None)] * (operation == "NOT_LITERAL") + [("LITERAL", argument)]
    return _characters_of_set(tuple(parts), tuple(named_classes.items()))


@lru_cache(maxsize=256)
def _characters_of_set(
    parts: tuple[tuple[str, Any], ...], named: tuple[tuple[int, str], ...]
) -> str:
    named_classes = dict(named)
    listed, source = "", ""
    for kind, value in parts:
        if kind == "NEGATE":
            source += "^"
        elif kind == "CATEGORY":
            source += CATEGORIES[value.name]
        elif kind == "LITERAL" and value in named_classes:
            source += named_classes[value]
        else:
            first, last = value if kind == "RANGE" else (value, value)
            source += f"\\U{first:08x}-\\U{last:08x}"
            listed += "".join(map(chr, range(first, last + 1)[:MAX_RANGE_LENGTH]))
    try:
        accepted = regex.compile(f"[{source}]", cache_pattern=False).findall
    except regex.error:  # what looked like a named class was plain text
        return PLAIN
    printable = "".join(filter(str.isprintable, listed))
    for alphabet in (PLAIN + printable, *ALPHABETS, listed):
        if found := accepted(alphabet):
            return "".join(dict.fromkeys(found))
    return PLAIN
