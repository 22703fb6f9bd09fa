"""Check a value with `jsonschema`, within the budget.

By itself, `jsonschema` can take exponential time, and runs patterns with no timeout. Here each
keyword counts as a step, and those that could be slow or round wrongly are replaced.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from nextword.structured.budget import (
    MAX_CHECK_DEPTH,
    TooComplexError,
    UnsatisfiableError,
    current_budget,
)
from nextword.structured.numbers import is_multiple
from nextword.structured.patterns import matches
from nextword.structured.reader import Node

Errors = Iterator[ValidationError]
Keyword = Callable[[Any, Any, Any, Any], Iterable[ValidationError] | None]


def first_error(value: Any, nodes: list[Node]) -> UnsatisfiableError | None:
    """Why `value` is not valid against all of `nodes`, or None if it is."""
    for node in nodes:
        for error in _CHECKER.descend(value, node):
            reason = "cannot be met: none of the values that were tried passes it"
            return UnsatisfiableError(error.validator, error.schema.location, reason)
    return None


def why_invalid(value: Any, root: Node) -> str | None:
    """What is wrong with `value`, in jsonschema's words, or None if it is valid."""
    for error in _CHECKER.descend(value, root):
        return f"{error.json_path}: {error.message[:200]}"
    return None


def fingerprint(value: object) -> object:
    """Something hashable that is equal when JSON values are: 1 is 1.0, but it is not true."""
    if isinstance(value, dict):
        return frozenset((name, fingerprint(member)) for name, member in value.items())
    if isinstance(value, list):
        return ("array", *map(fingerprint, value))
    return ("boolean", value) if isinstance(value, bool) else value


def property_schemas(node: Node, name: str) -> list[Node]:
    """The subschemas that `node` applies to the property called `name`."""
    found = [node["properties"][name]] if name in node.get("properties", ()) else []
    for pattern, schema in node.get("patternProperties", {}).items():
        if matches(pattern, name, "patternProperties", node.location):
            found.append(schema)
    if not found and "additionalProperties" in node:
        found.append(node["additionalProperties"])
    return found


def _ref(validator: Any, target: Node, value: object, node: Node) -> Errors:
    yield from validator.descend(value, target)


def _multiple_of(validator: Any, step: float, value: Any, node: Node) -> Errors:
    if validator.is_type(value, "number") and not is_multiple(value, step):
        yield ValidationError("is not a multiple")


def _pattern(validator: Any, pattern: str, value: object, node: Node) -> Errors:
    if isinstance(value, str) and not matches(pattern, value, "pattern", node.location):
        yield ValidationError("does not match")


def _pattern_properties(validator: Any, patterns: object, value: object, node: Node) -> Errors:
    if isinstance(value, dict):
        for name, member in value.items():
            for schema in property_schemas(node, name):
                yield from validator.descend(member, schema)


def _additional_properties(validator: Any, schema: Node, value: object, node: Node) -> Errors:
    # With patterns beside it, _pattern_properties has applied this keyword too.
    if "patternProperties" not in node:
        yield from _STANDARD["additionalProperties"](validator, schema, value, node) or ()


def _unique_items(validator: Any, unique: bool, value: object, node: Node) -> Errors:
    if unique and isinstance(value, list) and len(set(map(fingerprint, value))) < len(value):
        yield ValidationError("has an item twice")


def _metered(keyword: str, check: Keyword) -> Keyword:
    def metered(validator: Any, argument: Any, value: Any, node: Node) -> list[ValidationError]:
        budget = current_budget.get()
        budget.spend(keyword, node.location)
        if keyword == "$ref" and budget.check_depth > MAX_CHECK_DEPTH:
            raise TooComplexError(keyword, node.location, "leads in a circle, or too deep")
        budget.check_depth += 1
        errors = list(islice(check(validator, argument, value, node) or (), 1))
        budget.check_depth -= 1
        return errors

    return metered


_STANDARD: dict[str, Keyword] = dict(Draft202012Validator.VALIDATORS)
_KEYWORDS: dict[str, Keyword] = _STANDARD | {
    "$ref": _ref,
    "multipleOf": _multiple_of,
    "pattern": _pattern,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "uniqueItems": _unique_items,
}
_MeteredValidator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {keyword: _metered(keyword, check) for keyword, check in _KEYWORDS.items()},
)
# The reader has followed every `$ref` already; an empty registry could not fetch one anyway.
_CHECKER = _MeteredValidator({}, registry=Registry())
