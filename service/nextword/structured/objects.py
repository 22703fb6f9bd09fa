"""Objects: records with declared properties, and dictionaries whose keys we make up."""

from nextword.errors import quote
from nextword.structured.arrays import EXHAUSTED, USUAL_MEMBERS, build_unseen
from nextword.structured.budget import MAX_MEMBERS, UnsatisfiableError
from nextword.structured.checker import first_fault, property_schemas
from nextword.structured.constraints import Builder, Constraints, Place
from nextword.structured.prose import without_surrogates
from nextword.structured.reader import Node
from nextword.structured.strings import NUMERAL, WORD

CHANCE_OF_OPTIONAL = 0.9
CHANCE_OF_OPTIONAL_ON_RETRY = 0.5
FAILED_KEYS = 10


def build_object(builder: Builder, constraints: Constraints, place: Place) -> dict[str, object]:
    return _Draft(builder, constraints, place).build()


class _Draft:
    """An object in the making."""

    def __init__(self, builder: Builder, constraints: Constraints, place: Place) -> None:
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
            raise self.constraints.unsatisfiable(
                keyword, f"over {self.most:,} properties are required"
            )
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
        self.builder.budget.write("properties", location, len(name))
        if name != without_surrogates(name):
            raise constraints.unsatisfiable(
                "required", f"the name {quote(name)} is not valid Unicode"
            )
        if fault := first_fault(name, constraints.each("propertyNames")):
            raise fault
        schemas = [schema for node in constraints.nodes for schema in property_schemas(node, name)]
        if any(schema.is_false for schema in schemas):
            raise constraints.unsatisfiable(
                "required", f"the property {quote(name)} is not allowed"
            )
        return self.builder.build(schemas or [Node(f"{location}/additionalProperties")], self.place)

    def invent_members(self) -> None:
        wanted = self.least
        is_dictionary = not self.members and "properties" not in self.constraints
        if is_dictionary and not self.place.is_minimal(self.builder.budget):
            wanted = min(self.most, max(wanted, self.builder.rng.randint(*USUAL_MEMBERS)))
        seen: set[object] = set(self.members)
        failures = 0
        while len(self.members) < wanted and failures < FAILED_KEYS:
            self.builder.budget.spend("minProperties", self.constraints.location("minProperties"))
            name = self.invent_name(seen)
            if name is None or not self.try_to_add(name):
                failures += 1
        if len(self.members) < self.least:
            raise self.constraints.unsatisfiable(
                "minProperties", "too few allowed properties were found"
            )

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
            name = build_unseen(self.builder, nodes, self.place, seen, needed)
        except UnsatisfiableError:
            return None
        return None if name is EXHAUSTED else str(name)
