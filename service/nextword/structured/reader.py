"""Turn a caller's schema into a graph of checked Nodes, with every `$ref` followed."""

import json
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from nextword.errors import MAX_QUOTE_LENGTH, quote
from nextword.structured.budget import (
    MAX_SCHEMA_CHARACTERS,
    MAX_SCHEMA_DEPTH,
    MAX_SUBSCHEMAS,
    current_budget,
)
from nextword.structured.errors import InvalidError, TooComplexError, UnsupportedError
from nextword.structured.keywords import (
    HOLDS_SCHEMA,
    HOLDS_SCHEMA_LIST,
    HOLDS_SCHEMA_MAP,
    known_keywords,
)
from nextword.structured.node import Node, measure_heights
from nextword.structured.patterns import read_pattern

TOO_DEEP = f"is nested more than {MAX_SCHEMA_DEPTH} levels deep"
TOO_LONG = f"is over {MAX_SCHEMA_CHARACTERS:,} characters long"


def schema_text(schema: object) -> str:
    """The schema as compact JSON, by which it is cached."""
    try:
        text = json.dumps(schema, allow_nan=False, separators=(",", ":"))
        if len(text) > MAX_SCHEMA_CHARACTERS:
            raise TooComplexError("", "#", TOO_LONG)
    except RecursionError:
        raise TooComplexError("", "#", TOO_DEEP) from None
    except (TypeError, ValueError):
        raise InvalidError("", "#", "holds something that is not JSON") from None
    return text


@lru_cache(maxsize=64)
def read_schema(text: str) -> Node:
    """The root Node. It is shared between threads, so nothing may change it."""
    try:
        document = json.loads(text)
    except RecursionError:
        raise TooComplexError("", "#", TOO_DEEP) from None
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
        # The list grows as it is read: a queue, where recursion would follow `$ref`s too deep.
        for node, schema in self.found:
            self.fill(node, schema)
        measure_heights([node for node, _ in reversed(self.found)])
        return root

    def node(self, schema: object, keyword: str, location: str) -> Node:
        """The one Node for `schema`, to be filled when its turn comes."""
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
        for keyword, value in known_keywords(schema, node.location).items():
            # No steps: whether a schema was in the cache must not change its answer.
            current_budget.get().spend(keyword, node.location, steps=0)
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
