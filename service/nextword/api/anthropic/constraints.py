"""Strict schemas: Anthropic enforces only a part of JSON Schema, and its clients work round that.

They take a keyword such as `maximum` out of the schema and note it in the description, which
Claude reads. Most models here read no descriptions, so the notes are turned back into keywords.

    the SDK     "Nights to stay\\n\\n{maximum: 14, minimum: 1}"
    LiteLLM     "Nights to stay Note: minimum value: 1, maximum value: 14."
    the AI SDK  "Nights to stay\\nminimum: 1; maximum: 14."
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

import orjson

from nextword.api.anthropic.provider import invalid
from nextword.errors import NextwordError
from nextword.json_schema import subschemas
from nextword.json_text import Json, parse_json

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
    label: keyword
    for keyword in (*BOUNDS, "uniqueItems", "pattern", "format", "prefixItems")
    for label in (keyword, re.sub("(?=[A-Z])", " ", keyword).lower(), BOUNDS.get(keyword, keyword))
}
LABEL = re.compile(r"(?:^|[,;] )([A-Za-z ]{1,30}(?=:)|must be a multiple of):? ")
REGEX_SIGNS = re.compile(r"[\^$\\[|+]")  # which tell "pattern: ^a+$." from "pattern: stripes."
MAX_LITERAL_LENGTH = 10_000
UNENFORCED = (
    "exclusiveMaximum",
    "exclusiveMinimum",
    "maxItems",
    "maximum",
    "minimum",
    "multipleOf",
)
REFERENCE = re.compile(r"#(?:/(?:\$defs|definitions)/([^/]+))?")


def check_strict(schema: object, path: str) -> None:
    """Claude's own rules."""
    references = defaultdict(list)  # from each definition; "#" is the schema itself
    for place, each in subschemas(schema):
        if problem := _problem(each):
            raise invalid(path, problem)
        if found := REFERENCE.fullmatch(str(each.get("$ref"))):
            is_defined = place[:1] in (("$defs",), ("definitions",))
            references[place[1] if is_defined else "#"].append(found[1] or "#")
    try:
        TopologicalSorter(references).prepare()
    except CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))[:200]
        raise invalid(
            path,
            f"Circular reference detected in schema definitions: {cycle}. Self-referencing or "
            "mutually-referencing definitions are not supported.",
        ) from None


def _problem(schema: Json) -> str | None:
    kind, fewest = schema.get("type"), schema.get("minItems", 0)
    if "oneOf" in schema:
        return "Schema type 'oneOf' is not supported"
    if kind == "object" and schema.get("additionalProperties") is not False:
        return "For 'object' type, 'additionalProperties' must be explicitly set to false"
    if kind in ("integer", "number", "array") and (found := [k for k in UNENFORCED if k in schema]):
        named = f"properties {', '.join(found)} are" if found[1:] else f"property '{found[0]}' is"
        return f"For '{kind}' type, {named} not supported"
    if kind == "array" and fewest not in (0, 1):
        return "For 'array' type, 'minItems' values other than 0 or 1 are not supported"
    return None


def restore_constraints(schema: object) -> None:
    for _, each in list(subschemas(schema)):
        if isinstance(description := each.get("description"), str):
            for keyword, value in _noted(description):
                each.setdefault(keyword, value)


def _noted(description: str) -> Iterator[tuple[str, object]]:
    note = description.rpartition("\n")[2]
    if is_braced := note.startswith("{") and note.endswith("}"):
        note = note[1:-1]
    elif note.endswith("."):
        note = note[:-1].rpartition("Note: ")[2]
    else:
        return
    note = note.replace("all array items must be unique", "uniqueItems: true")
    prose, *pieces = LABEL.split(note)
    if prose or not pieces or not (is_braced or pieces[0] in KEYWORDS):
        return
    for label, written in zip(pieces[::2], pieces[1::2], strict=True):
        keyword, value = KEYWORDS.get(label, ""), _value(written)
        if keyword == "uniqueItems":
            yield keyword, written.lower() == "true"
        elif keyword in ("pattern", "format"):  # some write these as JSON, and some as they are
            if is_braced or keyword == "format" or REGEX_SIGNS.search(written):
                yield keyword, value if isinstance(value, str) else written
        elif keyword and type(value) in ((int, float) if keyword in BOUNDS else (list,)):
            yield keyword, value


def _value(written: str) -> object:
    """It is JSON, except that the Python SDK writes a list of schemas as Python does."""
    with suppress(NextwordError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        if written.startswith("[{'") and len(written) < MAX_LITERAL_LENGTH:
            written = orjson.dumps(ast.literal_eval(written)).decode()
        return parse_json(written)
    return None
