"""Arrays: lists, tuples and sets."""

from nextword.structured.budget import MAX_MEMBERS, UnsatisfiableError
from nextword.structured.checker import fingerprint
from nextword.structured.constraints import Builder, Constraints, Place
from nextword.structured.reader import Node

USUAL_MEMBERS = (1, 3)
EXHAUSTED = object()


def build_array(builder: Builder, constraints: Constraints, place: Place) -> list[object]:
    least, most = constraints.size_range("Items", MAX_MEMBERS)
    wanted = builder.rng.randint(*USUAL_MEMBERS)
    if "prefixItems" in constraints:
        wanted = max(map(len, constraints.each("prefixItems")))
    if place.is_minimal(builder.budget):
        wanted = 0
    owed = _owed_matches(constraints, most)
    unique = any(constraints.each("uniqueItems"))
    seen: set[object] = set()

    def build_item(nodes: list[Node], needed: bool) -> object:
        if not unique:
            return builder.build(nodes, place)
        if (item := build_unseen(builder, nodes, place, seen, needed)) is EXHAUSTED:
            raise constraints.unsatisfiable("uniqueItems", "too few different items were found")
        return item

    items: list[object] = []
    while len(items) < most and (owed or len(items) < max(least, wanted)):
        builder.budget.spend("minItems", constraints.location("minItems"))
        nodes = _item_schemas(constraints, len(items))
        if owed:
            try:
                items.append(build_item([*nodes, owed[-1]], needed=True))
                owed.pop()
                continue
            except UnsatisfiableError:
                # Only within a tuple can a later position do better than this one.
                if all(len(items) >= len(prefix) for prefix in constraints.each("prefixItems")):
                    raise constraints.unsatisfiable(
                        "contains", "no item fits it and 'items'"
                    ) from None
        needed = bool(owed) or len(items) < least
        try:
            items.append(build_item(nodes, needed))
        except UnsatisfiableError:
            if needed:
                raise
            break
    return items


def build_unseen(
    builder: Builder, nodes: list[Node], place: Place, seen: set[object], needed: bool
) -> object:
    """A value that is not in `seen` yet and is added to it, or else EXHAUSTED."""
    # The last of n possible values turns up once in n draws, so patience grows with n.
    for attempt in range(30 + 15 * len(seen) if needed else 3):
        written = builder.budget.characters
        value = builder.build(nodes, place.retried(attempt))
        if (mark := fingerprint(value)) not in seen:
            seen.add(mark)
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


def _owed_matches(constraints: Constraints, most: int) -> list[Node]:
    """Each `contains` schema, once for every item that must match it."""
    owed: list[Node] = []
    for node in constraints.nodes:
        if "contains" in node:
            if node.get("minContains", 1) > most:
                raise constraints.unsatisfiable("contains", "the array may not be that long")
            owed += [node["contains"]] * node.get("minContains", 1)
    return owed
