"""Solving x = b + Qx: if a visit to state i pays b[i], a run from i expects x[i] in all.

With b the chance of stopping at once, x is the chance of ever stopping. With b = 1, x is the
number of steps. A general solver starts from I - Q, and 1 - 0.999999999 has lost half its digits
already. This is Gaussian elimination, but where the textbook divides by 1 - Q[i, i], it divides by
the sum of the other ways out of i. That is the same number without a subtraction, as in the
Grassmann-Taksar-Heyman algorithm, so small chances keep their digits.
"""

import numpy as np

from nextword.background import check_cancelled
from nextword.loop.distribution import Floats
from nextword.models.table.analysis.chain import Moves

TILE = 256


class Elimination:
    """Removes a group of TILE states at a time, the farthest from `<s>` first.

    Q is kept in square tiles, and a tile that holds no move costs nothing.
    """

    def __init__(self, moves: Moves) -> None:
        self._cuts = range(TILE, moves.size, TILE)
        self._exits = np.split(moves.exits.copy(), self._cuts)
        self._tiles = self._cut_into_tiles(moves)  # [i][j] has the moves from group i to group j
        self._visits: dict[int, Floats] = {}
        for group in reversed(range(len(self._tiles))):
            check_cancelled()
            self._remove(group)

    def solve(self, pay: Floats) -> Floats:
        totals = pay.copy()
        parts = np.split(totals, self._cuts)
        for group, visits in self._visits.items():
            parts[group][:] = visits @ parts[group]
            for source, way_in in self._ways_in(group):
                parts[source] += way_in @ parts[group]
        for group in range(len(parts)):
            for target, way_out in self._ways_out(group):
                parts[group] += way_out @ parts[target]
        return totals

    def _remove(self, group: int) -> None:
        exits, ways_out = self._exits, self._ways_out(group)
        leaving = exits[group] + sum(tile.sum(axis=1) for _, tile in ways_out)
        inside = self._tiles[group].pop(group, np.zeros((len(leaving), len(leaving))))
        visits = self._visits[group] = _expected_visits(inside, leaving)
        exits[group] = visits @ exits[group]
        for _, way_out in ways_out:
            way_out[:] = visits @ way_out
        for source, way_in in self._ways_in(group):
            exits[source] += way_in @ exits[group]
            row = self._tiles[source]
            for target, way_out in ways_out:
                if target in row:
                    row[target] += way_in @ way_out
                else:
                    row[target] = way_in @ way_out

    def _ways_in(self, group: int) -> list[tuple[int, Floats]]:
        return [(i, row[group]) for i, row in enumerate(self._tiles[:group]) if group in row]

    def _ways_out(self, group: int) -> list[tuple[int, Floats]]:
        return [(j, tile) for j, tile in self._tiles[group].items() if j < group]

    def _cut_into_tiles(self, moves: Moves) -> list[dict[int, Floats]]:
        tiles = []
        for group, exits in enumerate(self._exits):
            own = moves.sources // TILE == group
            band = np.zeros((len(exits), moves.size))
            band[moves.sources[own] % TILE, moves.targets[own]] = moves.chances[own]
            pieces = enumerate(np.split(band, self._cuts, axis=1))
            tiles.append({j: tile.copy() for j, tile in pieces if tile.any()})
        return tiles


def _expected_visits(inside: Floats, leaving: Floats) -> Floats:
    """The inverse of I - Q for a group: how often a run from i is at j before it leaves."""
    if len(leaving) == 1:
        return 1 / leaving[:, None]
    half = len(leaving) // 2
    a, b = slice(half), slice(half, None)
    within_a = _expected_visits(inside[a, a], leaving[a] + inside[a, b].sum(axis=1))
    a_to_b, b_to_a = within_a @ inside[a, b], inside[b, a] @ within_a

    visits = np.empty_like(inside)
    visits[b, b] = _expected_visits(
        inside[b, b] + inside[b, a] @ a_to_b, leaving[b] + b_to_a @ leaving[a]
    )
    visits[b, a] = visits[b, b] @ b_to_a
    visits[a, b] = a_to_b @ visits[b, b]
    visits[a, a] = within_a + a_to_b @ visits[b, a]
    return visits
