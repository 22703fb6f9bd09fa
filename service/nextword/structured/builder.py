"""Build one value: try the ways that its schemas allow until one gives something valid."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import orjson

from nextword.structured.arrays import build_array
from nextword.structured.budget import MAX_VALUE_DEPTH, Budget
from nextword.structured.checker import first_fault
from nextword.structured.choices import alternatives, possible_types
from nextword.structured.constraints import Constraints, Place
from nextword.structured.errors import UnsatisfiableError
from nextword.structured.node import Node
from nextword.structured.numbers import build_number, is_past_64_bits, safest_multiples_first
from nextword.structured.objects import build_object
from nextword.structured.prose import Prose
from nextword.structured.strings import build_string

ATTEMPTS = 20
# Keywords that building alone does not guarantee: the value is checked, and drawn again if need be.
NEEDS_CHECK = frozenset(
    ("not", "oneOf", "if", "dependentSchemas", "maxContains", "multipleOf", "contentSchema")
)


@dataclass
class ValueBuilder:
    rng: Random
    prose: Prose
    budget: Budget

    def build_checked(self, root: Node) -> object:
        value = self.build([root], Place())
        if fault := first_fault(value, [root]):
            raise fault
        return value

    def build(self, nodes: list[Node], place: Place) -> object:
        """A value that all of `nodes` accept. Failing that, the first reason why not is raised."""
        place = place.inside(nodes[0].location)
        if len(place.path) > MAX_VALUE_DEPTH:
            reason = f"cannot be met within {MAX_VALUE_DEPTH} levels of nesting"
            raise UnsatisfiableError("$ref", nodes[0].location, reason)
        faults: list[UnsatisfiableError] = []
        for constraints in alternatives(
            nodes, self.rng, self.budget, place.is_minimal(self.budget)
        ):
            written = self.budget.characters
            try:
                if "const" in constraints or "enum" in constraints:
                    return self._pick_listed(constraints, nodes)
                return self._build_any_type(constraints, nodes, place)
            except UnsatisfiableError as fault:
                # An error kept in a frame of its own traceback is a cycle, and slow to be freed.
                fault.__traceback__ = None
                faults = faults or [fault]
                self.budget.characters = written
        raise faults.pop()

    def _pick_listed(self, constraints: Constraints, nodes: list[Node]) -> object:
        keyword = "const" if "const" in constraints else "enum"
        location = constraints.location(keyword)
        listed = self._shuffled(constraints.each("const") or constraints.each("enum")[0])
        for value in safest_multiples_first(listed, constraints):
            self.budget.spend(keyword, location)
            try:
                text = orjson.dumps(value)
            except orjson.JSONEncodeError:
                continue
            if not is_past_64_bits(value) and not first_fault(value, nodes):
                self.budget.write(keyword, location, len(text))
                return orjson.loads(text)  # a copy, since the schema is cached
        reason = "no listed value fits the other keywords and can be sent exactly"
        raise constraints.unsatisfiable(keyword, reason)

    def _shuffled(self, values: list[object]) -> Iterator[object]:
        """Shuffle lazily: the first of a long `enum` nearly always does."""
        left = list(values)
        while left:
            yield left.pop(self.rng.randrange(len(left)))

    def _build_any_type(self, constraints: Constraints, nodes: list[Node], place: Place) -> object:
        for node in constraints.nodes:
            if node.is_false:
                raise UnsatisfiableError("false", node.location, "allows no value")
            # zod writes "never" so, in every optional value. No number of attempts would do.
            if "not" in node and not node["not"]:
                raise UnsatisfiableError("not", node.location, "allows no value")
        faults = []
        written = self.budget.characters

        def attempts(kind: str) -> Iterator[object]:
            for attempt in range(ATTEMPTS):
                self.budget.characters = written
                yield self._build_type(kind, constraints, place.retried(attempt))

        needs_check = not NEEDS_CHECK.isdisjoint(constraints.values)
        for kind in possible_types(constraints, self.rng, place.is_minimal(self.budget)):
            try:
                for value in safest_multiples_first(attempts(kind), constraints):
                    if not (needs_check and (fault := first_fault(value, nodes))):
                        return value
                    faults.append(fault)
            except UnsatisfiableError as unsatisfiable:
                faults.append(unsatisfiable)
        raise faults[0]

    def _build_type(self, kind: str, constraints: Constraints, place: Place) -> object:
        match kind:
            case "object":
                return build_object(self, constraints, place)
            case "array":
                return build_array(self, constraints, place)
            case "string":
                return build_string(self, constraints, place)
            case "integer" | "number":
                return build_number(constraints, self.rng, place.attempt, whole=kind == "integer")
            case "boolean":
                return self.rng.random() < 0.5
            case _:
                return None
