"""Rewrite a schema in the keywords that llguidance can turn into a grammar.

What it cannot enforce, such as `uniqueItems`, is left out. The result is then not exact, and
whatever is written for it must be checked against the whole schema.
"""

import re
from typing import Any

from nextword.json_text import Json
from nextword.structured.budget import TooComplexError
from nextword.structured.patterns import translate
from nextword.structured.reader import BOUNDS, Node

ALWAYS_KEPT = {
    *("type", "enum", "const", "$ref", "allOf", "anyOf", "minLength", "maxLength", *BOUNDS),
    *("items", "prefixItems", "minItems", "maxItems"),
    *("properties", "required", "additionalProperties"),
}
ANNOTATIONS = {"format", "contentEncoding", "contentSchema"}
# llguidance follows most uses of these. The work for some grows with the square of their size.
USUALLY_KEPT = {
    "pattern",
    "patternProperties",
    "minProperties",
    "maxProperties",
    "multipleOf",
    "oneOf",
}
MAX_PATTERN_CHARACTERS = 10_000  # in all
MAX_PATTERN_PROPERTIES = 8
MAX_COUNTED_PROPERTIES = 100
# llguidance recurses through a schema, and a large enough one would crash the process.
MAX_SUBSCHEMAS = 1_000
MAX_VALUES = 5_000

FORMATS = {
    **{name: name for name in ("date", "time", "date-time", "duration", "ipv6", "uuid")},
    **dict.fromkeys(("email", "idn-email", "name-email"), "email"),
    **dict.fromkeys(("hostname", "idn-hostname"), "hostname"),
    **dict.fromkeys(("uri", "url", "iri", "multi-host-uri"), "uri"),
    **dict.fromkeys(("ipv4", "ipv4network", "ipv4interface"), "ipv4"),
    **dict.fromkeys(("ipvanyaddress", "ipvanynetwork", "ipvanyinterface"), "ipv4"),
    **dict.fromkeys(("ipv6network", "ipv6interface"), "ipv6"),
}
_HEX = "[0-9a-f]"
FORMAT_PATTERNS = {
    **{
        f"uuid{v}": f"^{_HEX}{{8}}-{_HEX}{{4}}-{v}{_HEX}{{3}}-[89ab]{_HEX}{{3}}-{_HEX}{{12}}$"
        for v in range(1, 9)
    },
    **dict.fromkeys(("base64", "byte"), "^([a-zA-Z0-9+/]{4})*$"),
    "base64url": "^([a-zA-Z0-9_-]{4})*$",
}


class Simplified:
    """The schema without the `dropped` keywords. If `closed`, unnamed properties are forbidden."""

    def __init__(self, root: Node, dropped: set[str], closed: bool) -> None:
        if len(root.subschemas) > MAX_SUBSCHEMAS:
            raise TooComplexError("", "#", f"has over {MAX_SUBSCHEMAS:,} subschemas")
        self.is_exact = True
        self._closed = closed
        self._kept = ALWAYS_KEPT | (USUALLY_KEPT - dropped - _too_costly(root.subschemas))
        self._targets = [root]  # of every `$ref`; it grows as they are rewritten
        self._values = 0
        definitions = {str(at): self._rewrite(node) for at, node in enumerate(self._targets)}
        self.schema: Json = {"$ref": "#/$defs/0", "$defs": definitions}

    def _rewrite(self, node: Node, in_all_of: bool = False) -> Json | bool:
        if node.is_false:
            return False
        schema: Json = {}
        for keyword, value in node.items():
            if keyword in self._kept:
                schema[keyword] = self._rewrite_value(keyword, value, node)
            elif keyword not in ANNOTATIONS:
                self.is_exact = False
        if node.get("minProperties", 0) > 1:
            self.is_exact = False  # llguidance counts a key each time that it is repeated
        if "oneOf" in node and "oneOf" not in schema:
            either = {"anyOf": [self._rewrite(each) for each in node["oneOf"]]}
            schema.setdefault("allOf", []).append(either)
        if "patternProperties" in node and "patternProperties" not in schema:
            schema.pop("additionalProperties", None)
        elif names := _listed_names(node):  # pydantic's dict[Literal["a", "b"], int]
            self._check_literal("propertyNames", names, node)
            value = {"$ref": self._reference(node.get("additionalProperties", Node("")))}
            schema |= {"properties": dict.fromkeys(names, value), "additionalProperties": False}
        elif self._closed and "properties" in node and not in_all_of:
            schema.setdefault("additionalProperties", False)  # or else a model invents some
        name = node.get("format")
        if name in FORMATS:
            schema["format"] = FORMATS[name]
        elif name in FORMAT_PATTERNS:
            schema.setdefault("allOf", []).append({"pattern": FORMAT_PATTERNS[name]})
        return schema

    def _rewrite_value(self, keyword: str, value: Any, node: Node) -> object:
        match keyword:
            case "$ref":
                return self._reference(value)
            case "items" | "additionalProperties":
                return self._rewrite(value)
            case "allOf" | "anyOf" | "oneOf" | "prefixItems":
                return [self._rewrite(each, keyword == "allOf") for each in value]
            case "properties":
                return {name: self._rewrite(each) for name, each in value.items()}
            case "patternProperties":
                return {_for_rust(name): self._rewrite(each) for name, each in value.items()}
            case "pattern":
                return _for_rust(value)
        self._check_literal(keyword, value, node)
        return value

    def _reference(self, target: Node) -> str:
        if not any(each is target for each in self._targets):
            self._targets.append(target)
        return f"#/$defs/{next(at for at, each in enumerate(self._targets) if each is target)}"

    def _check_literal(self, keyword: str, value: object, node: Node) -> None:
        self._values += 1
        if self._values > MAX_VALUES:
            raise TooComplexError(keyword, node.location, f"takes it past {MAX_VALUES:,} values")
        if isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                self._check_literal(keyword, each, node)
        elif keyword in ("const", "enum") and isinstance(value, int | float) and abs(value) > 2**53:
            self.is_exact = False  # llguidance would round it


def _too_costly(nodes: list[Node]) -> set[str]:
    def total(keyword: str) -> int:
        return sum(len(node.get(keyword, ())) for node in nodes)

    keywords = set()
    if total("pattern") > MAX_PATTERN_CHARACTERS:
        keywords |= {"pattern"}
    if total("patternProperties") > MAX_PATTERN_PROPERTIES:
        keywords |= {"patternProperties"}
    if total("properties") + total("propertyNames") * MAX_VALUES > MAX_COUNTED_PROPERTIES:
        keywords |= {"minProperties", "maxProperties"}
    return keywords


def _listed_names(node: Node) -> list[str]:
    """The keys of a dictionary whose `propertyNames` lists them."""
    if "propertyNames" not in node or "properties" in node:
        return []
    rule = node["propertyNames"].get("$ref", node["propertyNames"])
    return [name for name in rule.get("enum", [rule.get("const")]) if isinstance(name, str)]


def _for_rust(pattern: str) -> str:
    r"""Rust's syntax is near to Python's, but writes \Z as \z."""
    return re.sub(r"\\.", lambda found: found[0].replace("Z", "z"), translate(pattern))
