"""A schema as the reader leaves it: a graph of subschemas, each with its height."""

import math
from typing import Any

from nextword.structured.budget import current_budget


class Node(dict[str, Any]):
    """Keywords in the spelling of draft 2020-12. Subschemas and `$ref` targets are Nodes too.

    A recursive schema is therefore a graph with cycles: compare Nodes with `is`, never `==`.
    """

    def __init__(self, location: str, **keywords: Any) -> None:
        super().__init__(keywords)
        self.location = location
        self.is_false = False
        self.height = math.inf  # how deep its smallest value is

    def __repr__(self) -> str:
        # jsonschema prints subschemas into its messages; a whole graph could be enormous.
        return self.location


def measure_heights(nodes: list[Node]) -> None:
    """Lower every height from infinity until none moves. Quickest with the leaves first.

    Heights show a recursive value its way out: in `Expression = Sum | Number`, Number is lower than
    Sum. They only put a union's branches in order, so an estimate will do.
    """
    moved = True
    while moved:
        current_budget.get().spend("$ref", "#", steps=0)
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
