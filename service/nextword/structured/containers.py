"""Arrays and objects. Each calls the builder back for the values inside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nextword.errors import quote
from nextword.structured.budget import MAX_MEMBERS, UnsatisfiableError
from nextword.structured.checker import fingerprint, first_error, property_schemas
from nextword.structured.constraints import Constraints, Place
from nextword.structured.reader import Node
from nextword.structured.strings import NUMERAL, WORD

if TYPE_CHECKING:
    from nextword.structured.builder import ValueBuilder

USUAL_MEMBERS = (1, 3)
CHANCE_OF_OPTIONAL = 0.9
CHANCE_OF_OPTIONAL_ON_RETRY = 0.5
MAX_FAILED_KEYS = 10
EXHAUSTED = object()


def build_array(builder: ValueBuilder, constraints: Constraints, place: Place) -> list[object]:
    least, most = constraints.size_range("Items", MAX_MEMBERS)
    wanted = builder.rng.randint(*USUAL_MEMBERS)
    if "prefixItems" in constraints:
        wanted = max(map(len, constraints.each("prefixItems")))
    if place.is_minimal(builder.budget):
        wanted = 0
    to_contain = _must_contain(constraints, most)
    unique = any(constraints.each("uniqueItems"))
    seen: set[object] = set()

    def build_item(nodes: list[Node], needed: bool) -> object:
        if not unique:
            return builder.build(nodes, place)
        if (item := _build_unique(builder, nodes, place, seen, needed)) is EXHAUSTED:
            raise constraints.unsatisfiable("uniqueItems", "too few different items were found")
        return item

    items: list[object] = []
    while len(items) < most and (to_contain or len(items) < max(least, wanted)):
        builder.budget.spend("minItems", constraints.location("minItems"))
        nodes = _item_schemas(constraints, len(items))
        if to_contain:
            try:
                items.append(build_item([*nodes, to_contain[-1]], needed=True))
                to_contain.pop()
                continue
            except UnsatisfiableError:
                # A later position has another schema only in a tuple, so elsewhere give up.
                if all(len(items) >= len(prefix) for prefix in constraints.each("prefixItems")):
                    reason = "no item fits it and 'items'"
                    raise constraints.unsatisfiable("contains", reason) from None
        needed = bool(to_contain) or len(items) < least
        try:
            items.append(build_item(nodes, needed))
        except UnsatisfiableError:
            if needed:
                raise
            break
    return items


def _build_unique(
    builder: ValueBuilder, nodes: list[Node], place: Place, seen: set[object], needed: bool
) -> object:
    """A value that is not in `seen` yet and is added to it, or else EXHAUSTED."""
    # The last of n possible values turns up once in n draws, so the attempts grow with n.
    for attempt in range(30 + 15 * len(seen) if needed else 3):
        written = builder.budget.characters
        value = builder.build(nodes, place.retried(attempt))
        if (key := fingerprint(value)) not in seen:
            seen.add(key)
            return value
        builder.budget.characters = written
    return EXHAUSTED


def _item_schemas(constraints: Constraints, index: int) -> list[Node]:
    schemas = []
    for node in constraints.nodes:
        if index < len(node.get("prefixItems", ())):
            schemas.append(node["prefixItems"][index])
        elif "items" in node:
            schemas.append(node["items"])
    return schemas or [Node(constraints.location("type") + "/items")]


def _must_contain(constraints: Constraints, most: int) -> list[Node]:
    """Each `contains` schema, once for every item that must match it."""
    to_contain: list[Node] = []
    for node in constraints.nodes:
        if "contains" in node:
            if node.get("minContains", 1) > most:
                raise constraints.unsatisfiable("contains", "the array may not be that long")
            to_contain += [node["contains"]] * node.get("minContains", 1)
    return to_contain


class ObjectBuilder:
    """Adds the required properties, then optional ones, then made-up keys if more are needed."""

    def __init__(self, builder: ValueBuilder, constraints: Constraints, place: Place) -> None:
        self.builder = builder
        self.constraints = constraints
        self.place = place
        self.least, self.most = constraints.size_range("Properties", MAX_MEMBERS)
        self.members: dict[str, object] = {}

    def build(self) -> dict[str, object]:
        declared = [name for names in self.constraints.each("properties") for name in names]
        self.add([name for names in self.constraints.each("required") for name in names])
        for name in dict.fromkeys(declared):
            if name not in self.members and self.wants(name):
                self.try_to_add(name)
        for name in declared:
            if len(self.members) < self.least:
                self.try_to_add(name)
        self.invent_members()
        in_order = {name: self.members[name] for name in declared if name in self.members}
        return in_order | self.members

    def wants(self, name: str) -> bool:
        chance = CHANCE_OF_OPTIONAL_ON_RETRY
        if self.place.attempt == 0:
            # A union's tag often has a default and so looks optional, but pydantic needs it.
            schemas = [each[name] for each in self.constraints.each("properties") if name in each]
            if any("const" in schema or "enum" in schema for schema in schemas):
                return True
            chance = 0 if self.place.is_minimal(self.builder.budget) else CHANCE_OF_OPTIONAL
        return self.builder.rng.random() < chance

    def add(self, names: list[str]) -> None:
        """Add these properties and those that they depend on: all of them, or none."""
        new = [name for name in self.with_dependents(names) if name not in self.members]
        if len(self.members) + len(new) > self.most:
            keyword = "maxProperties" if "maxProperties" in self.constraints else "required"
            reason = f"over {self.most:,} properties are required"
            raise self.constraints.unsatisfiable(keyword, reason)
        self.members |= {name: self.build_member(name) for name in new}

    def try_to_add(self, name: str) -> bool:
        written = self.builder.budget.characters
        try:
            self.add([name])
        except UnsatisfiableError:
            self.builder.budget.characters = written
            return False
        return True

    def with_dependents(self, names: list[str]) -> list[str]:
        location = self.constraints.location("dependentRequired")
        waiting = names[::-1]
        found: dict[str, None] = {}
        while waiting:
            if (name := waiting.pop()) not in found:
                found[name] = None
                for needs in self.constraints.each("dependentRequired"):
                    self.builder.budget.spend("dependentRequired", location)
                    waiting += needs.get(name, ())
        return list(found)

    def build_member(self, name: str) -> object:
        constraints = self.constraints
        location = constraints.location("properties")
        self.builder.budget.spend("properties", location)
        self.builder.budget.add_text("properties", location, len(name))
        if error := first_error(name, constraints.each("propertyNames")):
            raise error
        schemas = [schema for node in constraints.nodes for schema in property_schemas(node, name)]
        if any(schema.is_false for schema in schemas):
            reason = f"the property {quote(name)} is not allowed"
            raise constraints.unsatisfiable("required", reason)
        return self.builder.build(schemas or [Node(f"{location}/additionalProperties")], self.place)

    def invent_members(self) -> None:
        wanted = self.least
        is_dictionary = not self.members and "properties" not in self.constraints
        if is_dictionary and not self.place.is_minimal(self.builder.budget):
            wanted = min(self.most, max(wanted, self.builder.rng.randint(*USUAL_MEMBERS)))
        seen: set[object] = set(self.members)
        failures = 0
        while len(self.members) < wanted and failures < MAX_FAILED_KEYS:
            self.builder.budget.spend("minProperties", self.constraints.location("minProperties"))
            name = self.invent_name(seen)
            if name is None or not self.try_to_add(name):
                failures += 1
        if len(self.members) < self.least:
            reason = "too few allowed properties were found"
            raise self.constraints.unsatisfiable("minProperties", reason)

    def invent_name(self, seen: set[object]) -> str | None:
        constraints = self.constraints
        key = Node(constraints.location("propertyNames") + "/propertyNames", type="string")
        patterns = [pattern for each in constraints.each("patternProperties") for pattern in each]
        if patterns:
            key["pattern"] = self.builder.rng.choice(patterns)
        elif "propertyNames" not in constraints and any(constraints.each("additionalProperties")):
            # dict[int, X] and dict[str, X] have the same schema; a numeral suits them both.
            key["format"] = NUMERAL
        else:
            key["format"] = WORD
        needed = len(self.members) < self.least
        nodes = [*constraints.each("propertyNames"), key]
        try:
            name = _build_unique(self.builder, nodes, self.place, seen, needed)
        except UnsatisfiableError:
            return None
        return None if name is EXHAUSTED else str(name)
