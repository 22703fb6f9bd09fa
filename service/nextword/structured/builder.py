"""Build one value: try the ways that its schemas allow until one gives something valid."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import orjson

from nextword.structured.arrays import build_array
from nextword.structured.budget import MAX_VALUE_DEPTH, Budget, UnsatisfiableError
from nextword.structured.checker import first_fault
from nextword.structured.constraints import Constraints, Place
from nextword.structured.numbers import build_number, is_past_64_bits, safest_multiples_first
from nextword.structured.objects import build_object
from nextword.structured.prose import Prose
from nextword.structured.reader import TYPES, Node
from nextword.structured.strings import build_string

ATTEMPTS = 20
# Keywords that building alone does not guarantee: the value is checked, and drawn again if need be.
NEEDS_CHECK = frozenset(
    ("not", "oneOf", "if", "dependentSchemas", "maxContains", "multipleOf", "contentSchema")
)
Option = list[Node]
Choice = tuple[str, Node, list[Option]]  # the keyword, the Node that has it, and its options

CHANCE_OF_NULL = 0.15
# With no `type`, the other keywords show what the author had in mind.
HINTS = {
    "object": (
        *("properties", "required", "additionalProperties", "patternProperties"),
        *("propertyNames", "minProperties", "maxProperties"),
    ),
    "array": ("items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems"),
    "string": ("pattern", "format", "minLength", "maxLength"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}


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


def alternatives(
    nodes: list[Node], rng: Random, budget: Budget, lean: bool
) -> Iterator[Constraints]:
    """Each way to settle every choice, the preferred first. Lazy: there may be very many."""
    stack: list[tuple[list[Node], list[Choice], Option]] = [([], [], nodes)]
    while stack:
        settled, choices, option = stack.pop()
        added = _reachable(option, settled, budget)
        settled = settled + added
        choices = choices + [choice for node in added for choice in _choices(node, rng, lean)]
        if choices:
            (keyword, owner, options), *later = choices
            budget.spend(keyword, owner.location, steps=1 + len(options) // 20)
            stack += [(settled, later, option) for option in reversed(options)]
        else:
            yield Constraints(settled)


def possible_types(constraints: Constraints, rng: Random, lean: bool) -> list[str]:
    if "type" not in constraints:
        hinted = [
            kind for kind, hints in HINTS.items() if any(hint in constraints for hint in hints)
        ]
        return hinted or list(TYPES)
    kinds = list(TYPES)
    for named in constraints.each("type"):
        allowed = [named] if isinstance(named, str) else named
        if "number" in allowed:
            allowed = [*allowed, "integer"]
        kinds = [kind for kind in kinds if kind in allowed]
    if not kinds:
        raise constraints.unsatisfiable(
            "type", "it conflicts with another 'type' for the same value"
        )
    if "number" in kinds:
        kinds.remove("integer")
    if len(kinds) > 1:
        rng.shuffle(kinds)
        null_first = _wants_null(rng, lean)
        kinds.sort(key=lambda kind: (kind == "null") != null_first)
    return kinds


def _reachable(option: Option, settled: list[Node], budget: Budget) -> list[Node]:
    """`option` and all that it includes, each Node once however many paths lead to it."""
    seen = set(map(id, settled))
    found = []
    waiting = [("type", node) for node in reversed(option)]
    while waiting:
        keyword, node = waiting.pop()
        if id(node) not in seen:
            budget.spend(keyword, node.location)
            seen.add(id(node))
            found.append(node)
            waiting += [("allOf", part) for part in reversed(node.get("allOf", ()))]
            if "$ref" in node:
                waiting.append(("$ref", node["$ref"]))
    return found


def _choices(node: Node, rng: Random, lean: bool) -> Iterator[Choice]:
    for keyword in ("anyOf", "oneOf"):
        if keyword in node:
            yield keyword, node, _union_options(node[keyword], rng, lean)
    if "if" in node:
        holds = [node[keyword] for keyword in ("if", "then") if keyword in node]
        fails = [node["else"]] if "else" in node else []
        yield "if", node, rng.sample([holds, fails], 2)
    for dependent in node.get("dependentSchemas", {}).values():
        yield "dependentSchemas", node, [[dependent], []]


def _wants_null(rng: Random, lean: bool) -> bool:
    """Whether to try null before the other things that a value may be."""
    return lean or rng.random() < CHANCE_OF_NULL


def _union_options(branches: list[Node], rng: Random, lean: bool) -> list[Option]:
    branches = rng.sample(branches, len(branches))
    null_first = _wants_null(rng, lean)
    branches.sort(key=lambda branch: (branch.get("type") == "null") != null_first)
    if lean:
        branches.sort(key=lambda branch: branch.height)
    if not (any(map(_is_number, branches)) and any(map(_is_open_string, branches))):
        return [[branch] for branch in branches]
    # pydantic describes a Decimal as "a number or a string" and leaves out most of its rules.
    # The string must spell a number, and a whole number fits any limit on decimal places.
    options: list[Option] = []
    for branch in sorted(branches, key=_is_open_string):
        if _is_number(branch):
            options.append([branch, Node(branch.location, type="integer")])
        options.append([branch])
    return options


def _is_number(branch: Node) -> bool:
    return branch.get("type") in ("number", "integer")


def _is_open_string(branch: Node) -> bool:
    return branch.get("type") == "string" and branch.keys() <= {"type", "pattern"}
