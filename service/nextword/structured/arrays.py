"""Arrays: lists, tuples and sets."""

from nextword.structured.budget import MAX_MEMBERS
from nextword.structured.checker import fingerprint
from nextword.structured.demands import Builder, Demands, Place
from nextword.structured.node import Node
from nextword.structured.refusals import UnmetError

USUAL_MEMBERS = (1, 3)
EXHAUSTED = object()


def build_array(builder: Builder, demands: Demands, place: Place) -> list[object]:
    least, most = demands.size_range("Items", MAX_MEMBERS)
    wanted = builder.rng.randint(*USUAL_MEMBERS)
    if "prefixItems" in demands:
        wanted = max(map(len, demands.each("prefixItems")))
    if place.is_lean(builder.budget):
        wanted = 0
    owed = _owed_matches(demands, most)
    unique = any(demands.each("uniqueItems"))
    seen: set[object] = set()

    def build_item(nodes: list[Node], needed: bool) -> object:
        if not unique:
            return builder.build(nodes, place)
        if (item := build_unseen(builder, nodes, place, seen, needed)) is EXHAUSTED:
            raise demands.unmet("uniqueItems", "too few different items were found")
        return item

    items: list[object] = []
    while len(items) < most and (owed or len(items) < max(least, wanted)):
        builder.budget.spend("minItems", demands.location("minItems"))
        nodes = _item_schemas(demands, len(items))
        if owed:
            try:
                items.append(build_item([*nodes, owed[-1]], needed=True))
                owed.pop()
                continue
            except UnmetError:
                # Only within a tuple can a later position do better than this one.
                if all(len(items) >= len(prefix) for prefix in demands.each("prefixItems")):
                    raise demands.unmet("contains", "no item fits it and 'items'") from None
        needed = bool(owed) or len(items) < least
        try:
            items.append(build_item(nodes, needed))
        except UnmetError:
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


def _item_schemas(demands: Demands, index: int) -> list[Node]:
    schemas = []
    for node in demands.nodes:
        if index < len(node.get("prefixItems", ())):
            schemas.append(node["prefixItems"][index])
        elif "items" in node:
            schemas.append(node["items"])
    return schemas or [Node(demands.location("type") + "/items")]


def _owed_matches(demands: Demands, most: int) -> list[Node]:
    """Each `contains` schema, once for every item that must match it."""
    owed: list[Node] = []
    for node in demands.nodes:
        if "contains" in node:
            if node.get("minContains", 1) > most:
                raise demands.unmet("contains", "the array may not be that long")
            owed += [node["contains"]] * node.get("minContains", 1)
    return owed
