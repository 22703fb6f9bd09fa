"""What one value is built from: the subschemas that apply to it, and its place in the whole."""

from dataclasses import dataclass
from typing import Any

from nextword.structured.budget import Budget, TooComplexError, UnsatisfiableError
from nextword.structured.reader import Node

# Past any of these a value is kept minimal: it holds only what its schema requires.
MINIMAL_RECURSIONS = 2
MINIMAL_DEPTH = 10
MINIMAL_CHARACTERS = 8_000
MINIMAL_STEPS = 5_000


class Constraints:
    """Subschemas that must all hold at once, such as a `$ref`'s target and its siblings."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.values: dict[str, list[Any]] = {}
        for node in nodes:
            for keyword, value in node.items():
                self.values.setdefault(keyword, []).append(value)

    def __contains__(self, keyword: str) -> bool:
        return keyword in self.values

    def each(self, keyword: str) -> list[Any]:
        return self.values.get(keyword, [])

    def location(self, keyword: str) -> str:
        return next((node for node in self.nodes if keyword in node), self.nodes[0]).location

    def unsatisfiable(self, keyword: str, reason: str) -> UnsatisfiableError:
        return UnsatisfiableError(keyword, self.location(keyword), f"cannot be met: {reason}")

    def size_range(self, counted: str, limit: int) -> tuple[int, int]:
        """The tightest of `minItems` and `maxItems`, say, when `counted` is "Items"."""
        lower, upper = f"min{counted}", f"max{counted}"
        least = max(self.each(lower), default=0)
        most = min([*self.each(upper), limit])
        if least > limit:
            raise TooComplexError(lower, self.location(lower), f"is over the limit of {limit:,}")
        if least > most:
            raise self.unsatisfiable(lower, f"it is above {upper!r}")
        return least, most


@dataclass(frozen=True, slots=True)
class Place:
    """A value's position: the subschemas on the way down to it, and how often it was tried."""

    path: tuple[str, ...] = ()
    # A first attempt gives an ordinary value. Later ones try more unusual values.
    attempt: int = 0

    def inside(self, location: str) -> "Place":
        return Place((*self.path, location), self.attempt)

    def retried(self, times: int) -> "Place":
        return Place(self.path, self.attempt + times) if times else self

    def is_minimal(self, budget: Budget) -> bool:
        return (
            len(self.path) - len(set(self.path)) >= MINIMAL_RECURSIONS
            or len(self.path) > MINIMAL_DEPTH
            or budget.characters > MINIMAL_CHARACTERS
            or budget.steps > MINIMAL_STEPS
        )
