"""Strict schemas: Anthropic enforces only a part of JSON Schema, and its clients work round that.

They take a keyword such as `maximum` out of the schema and note it in the description, which
Claude reads. Most models here read no descriptions, so the notes are turned back into keywords.

    the SDK     "Nights to stay\\n\\n{maximum: 14, minimum: 1}"
    LiteLLM     "Nights to stay Note: minimum value: 1, maximum value: 14."
    the AI SDK  "Nights to stay\\nminimum: 1; maximum: 14."
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from nextword.api.anthropic.provider import invalid
from nextword.json_schema import subschemas

# A note names a keyword by itself, by its words ("min length"), or in LiteLLM's words, given here.
BOUNDS = {
    "minimum": "minimum value",
    "maximum": "maximum value",
    "exclusiveMinimum": "exclusive minimum value",
    "exclusiveMaximum": "exclusive maximum value",
    "multipleOf": "must be a multiple of",
    "minLength": "minimum length",
    "maxLength": "maximum length",
    "minItems": "minimum number of items",
    "maxItems": "maximum number of items",
}
KEYWORDS = {
    words.replace(" ", "").lower(): keyword
    for keyword in (*BOUNDS, "uniqueItems", "pattern", "format")
    for words in (keyword, BOUNDS.get(keyword, keyword))
}
LABEL = re.compile(r"(?:^|[,;] )([A-Za-z ]{1,30}(?=:)|must be a multiple of):? ")
UNENFORCED = (
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "maxItems",
)


def check_strict(schema: object, path: str) -> None:
    """Claude's own rules."""
    for _, each in subschemas(schema):
        kind = each.get("type")
        if kind == "object" and each.get("additionalProperties") is not False:
            problem = "'additionalProperties' must be explicitly set to false"
            raise invalid(path, f"For 'object' type, {problem}")
        for keyword in UNENFORCED:
            if keyword in each and kind in ("integer", "number", "array"):
                raise invalid(path, f"For '{kind}' type, property '{keyword}' is not supported")


def restore_constraints(schema: object) -> None:
    for _, each in list(subschemas(schema)):
        if isinstance(description := each.get("description"), str):
            for keyword, value in _noted(description):
                each.setdefault(keyword, value)


def _noted(description: str) -> Iterator[tuple[str, object]]:
    note = description.rpartition("\n")[2]
    if note.startswith("{") and note.endswith("}"):
        note = note[1:-1]
    elif note.endswith("."):
        note = note[:-1].rpartition("Note: ")[2]
    else:
        return
    _, *pieces = LABEL.split(note.replace("all array items must be unique", "uniqueItems: true"))
    for label, written in zip(pieces[::2], pieces[1::2], strict=True):
        keyword, value = KEYWORDS.get(label.replace(" ", "").lower()), None
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(written)
        if keyword == "uniqueItems":
            yield keyword, written.lower() == "true"
        elif keyword in ("pattern", "format"):  # some write these as JSON, and some as they are
            yield keyword, value if isinstance(value, str) else written
        elif keyword and type(value) in (int, float):
            yield keyword, value
