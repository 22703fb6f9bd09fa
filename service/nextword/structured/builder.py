"""Build one value: choose a branch of each `anyOf` and the like, then a type, then a value of it.

If no valid value comes of those choices, the next ones are tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import orjson

from nextword.structured.budget import MAX_VALUE_DEPTH, Budget, UnsatisfiableError
from nextword.structured.checker import first_error
from nextword.structured.constraints import Constraints, Place
from nextword.structured.containers import ObjectBuilder, build_array
from nextword.structured.numbers import build_number, is_past_64_bits, safest_multiples_first
from nextword.structured.prose import Prose
from nextword.structured.reader import BOUNDS, TYPES, Node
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
    "number": (*BOUNDS, "multipleOf"),
}


@dataclass
class ValueBuilder:
    rng: Random
    prose: Prose
    budget: Budget

    def build_checked(self, root: Node) -> object:
        value = self.build([root], Place())
        if error := first_error(value, [root]):
            raise error
        return value

    def build(self, nodes: list[Node], place: Place) -> object:
        """A value that all of `nodes` accept. Failing that, the first reason why not is raised."""
        place = place.inside(nodes[0].location)
        if len(place.path) > MAX_VALUE_DEPTH:
            reason = f"cannot be met within {MAX_VALUE_DEPTH} levels of nesting"
            raise UnsatisfiableError("$ref", nodes[0].location, reason)
        errors: list[UnsatisfiableError] = []
        is_minimal = place.is_minimal(self.budget)
        for constraints in _alternatives(nodes, self.rng, self.budget, is_minimal):
            written = self.budget.characters
            try:
                if "const" in constraints or "enum" in constraints:
                    return self._pick_listed(constraints, nodes)
                return self._build_any_type(constraints, nodes, place)
            except UnsatisfiableError as error:
                # Keeping the error with its traceback would create a reference cycle.
                error.__traceback__ = None
                errors = errors or [error]
                self.budget.characters = written
        raise errors.pop()

    def _pick_listed(self, constraints: Constraints, nodes: list[Node]) -> object:
        keyword = "const" if "const" in constraints else "enum"
        location = constraints.location(keyword)
        listed = self._shuffled(constraints.each("const") or constraints.each("enum")[0])
        for value in safest_multiples_first(listed, constraints):
            self.budget.spend(keyword, location)
            if not is_past_64_bits(value) and not first_error(value, nodes):
                text = orjson.dumps(value)
                self.budget.add_text(keyword, location, len(text))
                return orjson.loads(text)  # a copy, since the schema is cached
        reason = "no listed value fits the other keywords and can be sent exactly"
        raise constraints.unsatisfiable(keyword, reason)

    def _shuffled(self, values: list[object]) -> Iterator[object]:
        """Shuffle lazily, as the first value of a long `enum` is nearly always valid."""
        left = list(values)
        while left:
            yield left.pop(self.rng.randrange(len(left)))

    def _build_any_type(self, constraints: Constraints, nodes: list[Node], place: Place) -> object:
        for node in constraints.nodes:
            if node.is_false:
                raise UnsatisfiableError("false", node.location, "allows no value")
            # zod puts {"not": {}} in every optional value. It allows nothing, so do not retry.
            if "not" in node and not node["not"]:
                raise UnsatisfiableError("not", node.location, "allows no value")
        errors = []
        written = self.budget.characters

        def attempts(kind: str) -> Iterator[object]:
            for attempt in range(ATTEMPTS):
                self.budget.characters = written
                yield self._build_type(kind, constraints, place.retried(attempt))

        needs_check = not NEEDS_CHECK.isdisjoint(constraints.values)
        for kind in _possible_types(constraints, self.rng, place.is_minimal(self.budget)):
            try:
                for value in safest_multiples_first(attempts(kind), constraints):
                    if not (needs_check and (error := first_error(value, nodes))):
                        return value
                    errors.append(error)
            except UnsatisfiableError as unsatisfiable:
                errors.append(unsatisfiable)
        raise errors[0]

    def _build_type(self, kind: str, constraints: Constraints, place: Place) -> object:
        match kind:
            case "object":
                return ObjectBuilder(self, constraints, place).build()
            case "array":
                return build_array(self, constraints, place)
            case "string":
                return build_string(self, constraints, place)
            case "integer" | "number":
                return build_number(constraints, self.rng, place.attempt, kind == "integer")
            case "boolean":
                return self.rng.random() < 0.5
            case _:
                return None


def _alternatives(
    nodes: list[Node], rng: Random, budget: Budget, is_minimal: bool
) -> Iterator[Constraints]:
    """Each combination of branches, the preferred first. It is lazy, as there may be very many."""
    stack: list[tuple[list[Node], list[Choice], Option]] = [([], [], nodes)]
    while stack:
        applied, choices, option = stack.pop()
        added = _reachable(option, applied, budget)
        applied = applied + added
        choices = choices + [choice for node in added for choice in _choices(node, rng, is_minimal)]
        if choices:
            (keyword, owner, options), *later = choices
            budget.spend(keyword, owner.location, steps=1 + len(options) // 20)
            stack += [(applied, later, option) for option in reversed(options)]
        else:
            yield Constraints(applied)


def _possible_types(constraints: Constraints, rng: Random, is_minimal: bool) -> list[str]:
    if "type" not in constraints:
        hinted = [kind for kind, hints in HINTS.items() if constraints.values.keys() & hints]
        return hinted or list(TYPES)
    kinds = list(TYPES)
    for named in constraints.each("type"):
        allowed = [named] if isinstance(named, str) else named
        if "number" in allowed:
            allowed = [*allowed, "integer"]
        kinds = [kind for kind in kinds if kind in allowed]
    if not kinds:
        reason = "it conflicts with another 'type' for the same value"
        raise constraints.unsatisfiable("type", reason)
    if "number" in kinds:
        kinds.remove("integer")
    if len(kinds) > 1:
        rng.shuffle(kinds)
        null_first = is_minimal or rng.random() < CHANCE_OF_NULL
        kinds.sort(key=lambda kind: (kind == "null") != null_first)
    return kinds


def _reachable(option: Option, applied: list[Node], budget: Budget) -> list[Node]:
    """`option` and all that it includes, each Node once however many paths lead to it."""
    seen = set(map(id, applied))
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


def _choices(node: Node, rng: Random, is_minimal: bool) -> Iterator[Choice]:
    for keyword in ("anyOf", "oneOf"):
        if keyword in node:
            yield keyword, node, _union_options(node[keyword], rng, is_minimal)
    if "if" in node:
        holds = [node[keyword] for keyword in ("if", "then") if keyword in node]
        fails = [node["else"]] if "else" in node else []
        yield "if", node, rng.sample([holds, fails], 2)
    for dependent in node.get("dependentSchemas", {}).values():
        yield "dependentSchemas", node, [[dependent], []]


def _union_options(branches: list[Node], rng: Random, is_minimal: bool) -> list[Option]:
    branches = rng.sample(branches, len(branches))
    null_first = is_minimal or rng.random() < CHANCE_OF_NULL
    branches.sort(key=lambda branch: (branch.get("type") == "null") != null_first)
    if is_minimal:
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
