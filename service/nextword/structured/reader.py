"""Turn a caller's schema into a graph of checked Nodes, with every `$ref` followed.

Checking one keyword at a time is far quicker than the official meta-schema, and it reaches
subschemas that only a `$ref` points to.
"""

import json
import math
import sys
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator

from nextword.errors import MAX_QUOTE_LENGTH, quote
from nextword.structured.budget import (
    MAX_SCHEMA_CHARACTERS,
    MAX_SCHEMA_DEPTH,
    MAX_SUBSCHEMAS,
    InvalidError,
    TooComplexError,
    UnsupportedError,
    current_budget,
)
from nextword.structured.patterns import read_pattern

TOO_DEEP = f"is nested more than {MAX_SCHEMA_DEPTH} levels deep"
TYPES = ("string", "integer", "number", "boolean", "object", "array", "null")

HOLDS_SCHEMA = (
    *("items", "contains", "additionalProperties", "propertyNames", "contentSchema"),
    *("not", "if", "then", "else"),
)
HOLDS_SCHEMA_LIST = ("allOf", "anyOf", "oneOf", "prefixItems")
HOLDS_SCHEMA_MAP = ("properties", "patternProperties", "dependentSchemas")
UNSUPPORTED = ("unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef")

BOUNDS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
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
    (BOUNDS, "a finite number", _NUMBER),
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


class Node(dict[str, Any]):
    """Keywords in the spelling of draft 2020-12. Subschemas and `$ref` targets are Nodes too.

    A recursive schema is therefore a graph with cycles: compare Nodes with `is`, never `==`.
    """

    subschemas: list["Node"]  # only the root has this: every Node, itself included

    def __init__(self, location: str, **keywords: Any) -> None:
        super().__init__(keywords)
        self.location = location
        self.is_false = False
        self.height = math.inf  # how deep its smallest value is

    def __repr__(self) -> str:
        # jsonschema prints subschemas into its messages; a whole graph could be enormous.
        return self.location


def read_schema(schema: object) -> Node:
    """The root Node. It is cached and shared between threads, so nothing may change it."""
    try:
        text = json.dumps(schema, allow_nan=False, separators=(",", ":"))
    except RecursionError:
        raise TooComplexError("", "#", TOO_DEEP) from None
    except (TypeError, ValueError):
        raise InvalidError("", "#", "holds something that is not JSON") from None
    if len(text) > MAX_SCHEMA_CHARACTERS:
        raise TooComplexError("", "#", f"is over {MAX_SCHEMA_CHARACTERS:,} characters long")
    return _read_text(text)


@lru_cache(maxsize=64)
def _read_text(text: str) -> Node:
    document = json.loads(text)
    _check_depth(document)
    return _Reader(document).read()


def _check_depth(document: object) -> None:
    level = [document]
    for _ in range(MAX_SCHEMA_DEPTH):
        containers = [value for value in level if isinstance(value, dict | list)]
        level = [v for c in containers for v in (c.values() if isinstance(c, dict) else c)]
    if level:
        raise TooComplexError("", "#", TOO_DEEP)


def _pointer_step(name: str) -> str:
    return name[:MAX_QUOTE_LENGTH].replace("~", "~0").replace("/", "~1")


class _Reader:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.found: list[tuple[Node, dict[str, Any]]] = []
        self.node_by_identity: dict[int, Node] = {}
        self.nested_ids: tuple[str, ...] = ()

    def read(self) -> Node:
        root = self.node(self.document, "", "#")
        # The list grows as it is read. Recursion would go too deep on a chain of `$ref`s.
        for node, schema in self.found:
            self.fill(node, schema)
        root.subschemas = [node for node, _ in self.found]
        _measure_heights(root.subschemas[::-1])
        return root

    def node(self, schema: object, keyword: str, location: str) -> Node:
        """The Node for `schema`. A new one is empty, and is queued for `fill`."""
        if id(schema) in self.node_by_identity:
            return self.node_by_identity[id(schema)]
        if len(self.found) == MAX_SUBSCHEMAS:
            reason = f"takes the schema past {MAX_SUBSCHEMAS:,} subschemas"
            raise TooComplexError(keyword, location, reason)
        node = Node(location)
        if isinstance(schema, dict):
            self.node_by_identity[id(schema)] = node
            self.found.append((node, schema))
        elif isinstance(schema, bool):
            node.is_false = not schema
            self.found.append((node, {} if schema else {"not": True}))
        else:
            raise InvalidError(keyword, location, "must be an object, true or false")
        return node

    def fill(self, node: Node, schema: dict[str, Any]) -> None:
        if "$id" in schema and schema is not self.document:
            self.nested_ids += (node.location + "/",)
        for keyword, value in _known_keywords(schema, node.location).items():
            current_budget.get().check_time(keyword, node.location)
            node[keyword] = self.link(keyword, value, node.location)
        if "pattern" in node:
            read_pattern(node["pattern"], "pattern", node.location)
        for pattern in node.get("patternProperties", ()):
            read_pattern(pattern, "patternProperties", node.location)

    def link(self, keyword: str, value: Any, location: str) -> object:
        """A keyword's value, with Nodes in place of its subschemas."""
        inside = f"{location}/{keyword}"
        if keyword == "$ref":
            return self.follow(value, location)
        if keyword in HOLDS_SCHEMA:
            return self.node(value, keyword, inside)
        if keyword in HOLDS_SCHEMA_LIST:
            return [self.node(each, keyword, f"{inside}/{i}") for i, each in enumerate(value)]
        if keyword in HOLDS_SCHEMA_MAP:
            return {
                name: self.node(each, keyword, f"{inside}/{_pointer_step(name)}")
                for name, each in value.items()
            }
        return value

    def follow(self, reference: str, location: str) -> Node:
        address, _, fragment = reference.partition("#")
        if address and address != self.document.get("$id"):
            reason = f"points outside the schema, to {quote(reference)}, which is never fetched"
            raise UnsupportedError("$ref", location, reason)
        anchor, *steps = unquote(fragment).split("/")
        if anchor or f"{location}/".startswith(self.nested_ids):
            reason = "must be a pointer from the root, with no anchor and no nested '$id'"
            raise UnsupportedError("$ref", location, reason)
        target, target_location = self.document, "#"
        for step in steps:
            name = step.replace("~1", "/").replace("~0", "~")
            try:
                target = target[int(name) if isinstance(target, list) else name]
            except (LookupError, TypeError, ValueError):
                reason = f"points to {quote(reference)}, which does not exist"
                raise InvalidError("$ref", location, reason) from None
            target_location += "/" + _pointer_step(name)
        return self.node(target, "$ref", target_location)


def _known_keywords(schema: dict[str, Any], location: str) -> dict[str, Any]:
    """The keywords of `schema` that restrict its values, each checked. Others are left out."""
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


def _measure_heights(nodes: list[Node]) -> None:
    """Find how deep each Node's smallest value is, by lowering heights until none changes.

    To end a recursion, the builder takes the lowest branch: Number, in `Expression = Sum | Number`.
    """
    moved = True
    while moved:
        current_budget.get().check_time("$ref", "#")
        moved = False
        for node in nodes:
            height = _height(node)
            if height < node.height:
                node.height, moved = height, True


def _height(node: Node) -> float:
    heights = [part.height for part in node.get("allOf", ())]
    if "$ref" in node:
        heights.append(node["$ref"].height)
    for union in ("anyOf", "oneOf"):
        if union in node:
            heights.append(min(branch.height for branch in node[union]))
    if "null" not in node.get("type", ()):
        heights += [member.height + 1 for member in _needed_members(node)]
    return max(heights, default=0)


def _needed_members(node: Node) -> list[Node]:
    properties, prefix = node.get("properties", {}), node.get("prefixItems", [])
    members = [properties[name] for name in node.get("required", ()) if name in properties]
    members += prefix[: node.get("minItems", 0)]
    if "items" in node and node.get("minItems", 0) > len(prefix):
        members.append(node["items"])
    if "additionalProperties" in node and node.get("minProperties", 0) > len(properties):
        members.append(node["additionalProperties"])
    return members
