"""Walking a caller's JSON Schema, which may not have been checked yet."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from nextword.json_text import Json

Place = tuple[str, ...]  # the keys that lead to a subschema

ONE = ("items", "additionalProperties")
BY_NAME = ("properties", "$defs", "definitions")
BRANCHES = ("anyOf", "oneOf", "allOf")
MAX_BRANCHES = 100


class PlainEnum(dict[str, list[str]]):
    """{"enum": ["yes", "no"]}, for an answer that is written without JSON's quotation marks."""


def subschemas(schema: object) -> Iterator[tuple[Place, Json]]:
    """The schema and each one within it, with its place."""
    stack: list[tuple[Place, object]] = [((), schema)]
    while stack:
        place, each = stack.pop()
        if isinstance(each, dict):
            yield place, each
            stack += [(place + steps, inner) for steps, inner in _children(each)][::-1]


def branches(schemas: list[Any], root: Json) -> Iterator[Json]:
    """These schemas, and the others that they name for the same value, by `anyOf` or `$ref`."""
    waiting = list(schemas)
    for schema in islice(waiting, MAX_BRANCHES):
        if isinstance(schema, dict):
            yield schema
            waiting += [inner for steps, inner in _children(schema) if steps[0] in BRANCHES]
            if str(schema.get("$ref")).startswith("#"):
                target: Any = root
                for key in schema["$ref"].split("/")[1:]:
                    target = target.get(key) if isinstance(target, dict) else None
                waiting.append(target)


def _children(schema: Json) -> Iterator[tuple[Place, object]]:
    for keyword, value in schema.items():
        if keyword in ONE:
            yield (keyword,), value
        elif keyword in BY_NAME and isinstance(value, dict):
            yield from (((keyword, name), inner) for name, inner in value.items())
        elif keyword in (*BRANCHES, "prefixItems") and isinstance(value, list):
            yield from (((keyword, str(at)), inner) for at, inner in enumerate(value))
