"""Strict schemas: Anthropic enforces only a part of JSON Schema, and its clients work round that.

They take a keyword such as `maximum` out of the schema and note it in the description, which
Claude reads. Most models here read no descriptions, so the notes are turned back into keywords.

    the SDK     "Nights to stay\\n\\n{maximum: 14, minimum: 1}"
    LiteLLM     "Nights to stay Note: minimum value: 1, maximum value: 14."
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from nextword.api.anthropic.protocol import invalid
from nextword.engine.checks import subschemas

# Each keyword whose value is a number, by LiteLLM's words for it.
BOUNDS = {
    "minimum value:": "minimum",
    "maximum value:": "maximum",
    "exclusive minimum value:": "exclusiveMinimum",
    "exclusive maximum value:": "exclusiveMaximum",
    "must be a multiple of": "multipleOf",
    "minimum length:": "minLength",
    "maximum length:": "maxLength",
    "minimum number of items:": "minItems",
    "maximum number of items:": "maxItems",
}
LITELLM_BOUND = re.compile(rf"(?:Note:|,) ({'|'.join(BOUNDS)}) (-?\d+(?:\.\d+)?(?:e[+-]\d+)?)")
SDK_KEYWORD = re.compile(r"(?:^|, )(\w+): ")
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
    notes = [(BOUNDS[words], value) for words, value in LITELLM_BOUND.findall(description)]
    last = description.rpartition("\n\n")[2]
    if last.startswith("{") and last.endswith("}"):
        _, *pieces = SDK_KEYWORD.split(last[1:-1])
        notes += zip(pieces[::2], pieces[1::2], strict=True)
    if "all array items must be unique" in description or ("uniqueItems", "True") in notes:
        yield "uniqueItems", True
    for keyword, written in notes:
        if keyword in ("pattern", "format"):
            yield keyword, written
        elif keyword in BOUNDS.values():
            with suppress(orjson.JSONDecodeError):
                if type(number := orjson.loads(written)) in (int, float):
                    yield keyword, number
