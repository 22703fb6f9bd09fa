"""The keywords that we follow, the shape each must have, and their older spellings.

Checking one keyword at a time is far quicker than the official meta-schema, and it reaches
subschemas that only a `$ref` points to.
"""

import sys
from typing import Any

from jsonschema import Draft202012Validator

from nextword.structured.errors import InvalidError, UnsupportedError

TYPES = ("string", "integer", "number", "boolean", "object", "array", "null")

HOLDS_SCHEMA = (
    *("items", "contains", "additionalProperties", "propertyNames", "contentSchema"),
    *("not", "if", "then", "else"),
)
HOLDS_SCHEMA_LIST = ("allOf", "anyOf", "oneOf", "prefixItems")
HOLDS_SCHEMA_MAP = ("properties", "patternProperties", "dependentSchemas")
UNSUPPORTED = ("unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef")

_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = tuple(
    end + counted
    for end in ("min", "max")
    for counted in ("Length", "Items", "Properties", "Contains")
)
_NUMBER = {"type": "number", "minimum": -sys.float_info.max, "maximum": sys.float_info.max}
_NAMES = {"type": "array", "items": {"type": "string"}}
_TYPE = {"enum": list(TYPES)}
_TYPE_LIST = {"type": "array", "items": _TYPE, "minItems": 1, "maxItems": len(TYPES)}

_SHAPES: list[tuple[tuple[str, ...], str, dict[str, Any]]] = [
    (("const", *HOLDS_SCHEMA), "anything", {}),
    (("anyOf", "oneOf", "allOf"), "a list of schemas", {"type": "array", "minItems": 1}),
    (("enum", "prefixItems"), "a list", {"type": "array"}),
    (HOLDS_SCHEMA_MAP, "an object", {"type": "object"}),
    (("$ref", "pattern", "format", "contentEncoding"), "a string", {"type": "string"}),
    (_BOUNDS, "a finite number", _NUMBER),
    (_COUNTS, "a whole number, 0 or more", {"type": "integer", "minimum": 0}),
    (("multipleOf",), "a number above 0", {**_NUMBER, "exclusiveMinimum": 0}),
    (("uniqueItems",), "true or false", {"type": "boolean"}),
    (("required",), "a list of names", _NAMES),
    (("dependentRequired",), "lists by name", {"type": "object", "additionalProperties": _NAMES}),
    (("type",), f"one of {', '.join(TYPES)}, or a list of them", {"anyOf": [_TYPE, _TYPE_LIST]}),
]
_SHAPE_OF = {
    keyword: (description, Draft202012Validator(shape))
    for keywords, description, shape in _SHAPES
    for keyword in keywords
}


def known_keywords(schema: dict[str, Any], location: str) -> dict[str, Any]:
    """The keywords of `schema` that bear on its values, each checked. Titles and such drop out."""
    known = {}
    for keyword, value in _modernise(schema).items():
        if keyword in UNSUPPORTED:
            raise UnsupportedError(keyword, location, "is not supported")
        if keyword in _SHAPE_OF:
            description, shape = _SHAPE_OF[keyword]
            if not shape.is_valid(value):
                raise InvalidError(keyword, location, f"must be {description}")
            known[keyword] = int(value) if keyword in _COUNTS else value
    return known


def _modernise(schema: dict[str, Any]) -> dict[str, Any]:
    """Rewrite the keywords of drafts 4 to 7 as draft 2020-12 has them."""
    schema = dict(schema)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema["items"]
        schema["items"] = schema.get("additionalItems", True)
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    if isinstance(schema.get("dependencies"), dict):
        needs = schema["dependencies"].items()
        names = {name: need for name, need in needs if isinstance(need, list)}
        schemas = {name: need for name, need in needs if name not in names}
        schema = {"dependentRequired": names, "dependentSchemas": schemas} | schema
    return schema
