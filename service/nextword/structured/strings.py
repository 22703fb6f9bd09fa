"""Strings: in a format, matching a pattern, or else the model's own text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, islice
from random import Random
from typing import TYPE_CHECKING

import orjson

from nextword.structured.budget import MAX_VALUE_CHARACTERS
from nextword.structured.constraints import Constraints, Place
from nextword.structured.formats import FORMATS, is_in_format, write_format
from nextword.structured.pattern_writer import write_match
from nextword.structured.patterns import matches, read_pattern
from nextword.structured.prose import without_surrogates

if TYPE_CHECKING:
    from nextword.structured.builder import ValueBuilder

# Formats of our own, for made-up keys. They are dropped if another keyword conflicts with them.
WORD = "nextword-word"
NUMERAL = "nextword-numeral"

FORMAT_ATTEMPTS = 20
PATTERN_ATTEMPTS = 100
SPLICE_ATTEMPTS = 10


def build_string(builder: ValueBuilder, constraints: Constraints, place: Place) -> str:
    least, most = constraints.size_range("Length", MAX_VALUE_CHARACTERS)
    keyword = next((each for each in ("pattern", "format") if each in constraints), "minLength")
    location = constraints.location(keyword)
    names = constraints.each("format") + constraints.each("contentEncoding")

    def fits(text: str) -> bool:
        builder.budget.spend(keyword, location)
        return least <= len(text) <= most and all(
            matches(pattern, text, "pattern", location) for pattern in constraints.each("pattern")
        )

    found = filter(fits, _candidates(builder, constraints, names, place, least, most))
    formats = [name for name in names if name in FORMATS]
    if formats and "pattern" in constraints:
        text = _also_in_format(builder, found, formats, fits, location)
    else:
        text = next(found, None)
    if text is None:
        in_format = f" in the format {formats[0]!r}" if formats and keyword == "pattern" else ""
        raise constraints.unsatisfiable(
            keyword, f"no string of an allowed length{in_format} was found for it"
        )
    builder.budget.add_text(keyword, location, len(text))
    return text


def _candidates(
    builder: ValueBuilder,
    constraints: Constraints,
    names: list[str],
    place: Place,
    least: int,
    most: int,
) -> Iterator[str]:
    rng, prose = builder.rng, builder.prose
    if "contentSchema" in constraints:
        yield orjson.dumps(builder.build(constraints.each("contentSchema"), place)).decode()
    formats = [name for name in names if name in FORMATS]
    if formats:
        yield from (write_format(formats[0], rng, prose) for _ in range(FORMAT_ATTEMPTS))
    if "pattern" in constraints:
        yield from map(
            without_surrogates, _matching(builder, constraints, place.attempt, least, most)
        )
    elif not formats:
        yield from _model_text(builder, names, place.attempt, least, most)


def _also_in_format(
    builder: ValueBuilder,
    found: Iterator[str],
    formats: list[str],
    fits: Callable[[str], bool],
    location: str,
) -> str | None:
    """A pattern's match that is in the format too, or else one spliced with a string that is.

    "@acme.com" and "cat7@example.org" give "cat7@acme.com".
    """
    for match in islice(found, SPLICE_ATTEMPTS):
        if is_in_format(match, formats):
            return match
        sample = write_format(formats[0], builder.rng, builder.prose)
        cuts = [0, *(part.end() for part in re.finditer(r"\d+|[a-zA-Z]+|.", sample))]
        for i, j in sorted(combinations_with_replacement(cuts, 2), key=lambda cut: cut[1] - cut[0]):
            builder.budget.check_time("format", location)
            for text in (sample[:i] + match + sample[j:], match[:i] + sample[i:j] + match[j:]):
                if is_in_format(text, formats) and fits(text):
                    return text
    return None


def _model_text(
    builder: ValueBuilder, names: list[str], attempt: int, least: int, most: int
) -> Iterator[str]:
    rng, prose = builder.rng, builder.prose
    digits = _retry_digits(rng, attempt)
    if NUMERAL in names:
        yield _numeral(rng, attempt)
    if WORD in names:
        yield prose.word() + digits
    if "binary" in names or "password" in names:
        # For bytes, pydantic counts the length in bytes, which only ASCII keeps the same.
        text = prose.text(least, most).encode("ascii", "replace").decode()
    else:
        text = prose.text(least, most)
    yield (f"{digits} {text}"[:most].rstrip() if digits else text).ljust(least, ".")


def _matching(
    builder: ValueBuilder, constraints: Constraints, attempt: int, least: int, most: int
) -> Iterator[str]:
    rng, location = builder.rng, constraints.location("pattern")
    patterns = [read_pattern(source, "pattern", location) for source in constraints.each("pattern")]
    for _ in range(PATTERN_ATTEMPTS):
        pieces = [write_match(pattern, rng, least, most, location) for pattern in patterns]
        if attempt == 0:
            yield rng.choice(pieces)
        # A pattern need not span the whole string, so several may sit side by side (zod's
        # startsWith and endsWith are one each), with other text to add length or variety.
        missing = least - sum(map(len, pieces))
        filler = (
            builder.prose.text(missing, missing) if missing > 0 else _retry_digits(rng, attempt)
        )
        parts = [*pieces, filler]
        yield "".join(rng.sample(parts, len(parts)))
        if attempt > 0:
            yield rng.choice(pieces)


def _retry_digits(rng: Random, attempt: int) -> str:
    """Digits that make a retry differ, as a greedy model always writes the same sentence."""
    return _numeral(rng, attempt) if attempt > 1 else ""


def _numeral(rng: Random, attempt: int) -> str:
    return str(rng.randrange(1, 10 ** min(attempt + 1, 6)))
