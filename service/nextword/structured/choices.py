"""The choices that a schema leaves open, in the order to try them: its branches, then its types."""

from collections.abc import Iterator
from random import Random

from nextword.structured.budget import Budget
from nextword.structured.constraints import Constraints
from nextword.structured.keywords import TYPES
from nextword.structured.node import Node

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
