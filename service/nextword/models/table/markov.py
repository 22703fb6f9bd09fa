"""Exact answers about a table, read as a Markov chain: words are states, and `</s>` is the exit."""

import math
from typing import Annotated, Literal, NamedTuple, TypedDict

import numpy as np

from nextword.background import check_cancelled
from nextword.errors import NextwordError
from nextword.loop.distribution import Floats, Ints
from nextword.models.table.validation import Rows
from nextword.models.table.walks import able_to_stop, as_drawn, reachable
from nextword.models.vocabulary import END

NEGLIGIBLE = 1e-300
TILE = 256


class Moves(NamedTuple):
    """A sparse matrix Q: move i goes from `sources[i]` to `targets[i]` with `chances[i]`."""

    sources: Ints
    targets: Ints
    chances: Floats
    # What each row of Q lacks of 1. Working it out by subtraction would lose a chance of 1e-17.
    exits: Floats

    @property
    def size(self) -> int:
        return len(self.exits)

    def forward(self, occupancy: Floats) -> Floats:
        """Given the chance of being at each state, the same a step later."""
        return self.total_by(self.targets, self.chances * occupancy[self.sources])

    def average_next(self, values: Floats) -> Floats:
        """For each state, the value to expect a step later. Leaving is worth 0."""
        return self.total_by(self.sources, self.chances * values[self.targets])

    def total_by(self, states: Ints, amounts: Floats) -> Floats:
        return np.bincount(states, amounts, self.size).astype(np.float64, copy=False)


class Chain(NamedTuple):
    """Its states are the words that a run can both come to and stop from. `<s>` is state 0.

    A run leaves them by stopping, or by getting trapped among words that never lead to `</s>`.
    When `<s>` is such a word itself, there are no states.
    """

    moves: Moves
    stops: Floats
    traps: Floats


def build_chain(written: Rows) -> Chain:
    rows = as_drawn(written)
    stopping = able_to_stop(rows)
    words = [word for word in reachable(rows) if word in stopping]
    states = {word: state for state, word in enumerate(words)}

    sources, targets, chances = [], [], []
    stops, traps = np.zeros(len(words)), np.zeros(len(words))
    for word, state in states.items():
        for token, chance in rows[word].items():
            if token in states:
                sources.append(state)
                targets.append(states[token])
                chances.append(chance)
            else:
                (stops if token == END else traps)[state] += chance
    moves = Moves(
        np.array(sources, np.int64),
        np.array(targets, np.int64),
        np.array(chances, np.float64),
        exits=stops + traps,
    )
    return Chain(moves, stops, traps)


class Lengths(NamedTuple):
    exactly: Floats  # entry n is the chance of n words and then `</s>`
    at_least: Floats  # entry n is the chance of n words or more; it has one entry more


def exact_lengths(chain: Chain, longest: int) -> Lengths:
    exactly, at_least = np.zeros(longest + 1), np.ones(longest + 2)
    if chain.moves.size == 0:
        return Lengths(exactly, at_least)

    occupancy = np.zeros(chain.moves.size)
    occupancy[0] = 1
    trapped = 0.0
    for words in range(longest + 1):
        exactly[words] = occupancy @ chain.stops
        trapped += float(occupancy @ chain.traps)
        occupancy = chain.moves.forward(occupancy)
        going = occupancy.sum()
        at_least[words + 1] = trapped + going
        if going < NEGLIGIBLE:
            at_least[words + 2 :] = trapped
            break
    return Lengths(exactly.clip(max=1), at_least.clip(max=1))


class Stopping(TypedDict):
    stops: Literal["always", "sometimes", "never"]  # from the graph, so rounding cannot change it
    stop_probability: Annotated[float, "The chance that a run without a cap ever stops."]
    expected_length: Annotated[float | None, "Null if infinite, or past a float."]
    expected_length_if_stops: Annotated[float | None, "Of the runs that do stop."]


def stopping(chain: Chain) -> Stopping:
    if chain.moves.size == 0:
        return {
            "stops": "never",
            "stop_probability": 0.0,
            "expected_length": None,
            "expected_length_if_stops": None,
        }
    always = not chain.traps.any()
    # A table can expect 2**5000 words. What overflows is dealt with below.
    with np.errstate(all="ignore"):
        solve = Elimination(chain.moves).solve
        will_stop = np.ones(chain.moves.size) if always else solve(chain.stops)
        if not math.isfinite(will_stop[0]):
            message = "Runs of this table last too long to tell how they end: over 1e300 words."
            raise NextwordError(message, code="limit_exceeded", param="table")
        # The reward for a step is the chance that it writes a word in a run that will stop.
        length = float(solve(chain.moves.average_next(will_stop))[0] / will_stop[0])
    if_stops = length if math.isfinite(length) else None
    return {
        "stops": "always" if always else "sometimes",
        "stop_probability": min(float(will_stop[0]), 1.0),
        "expected_length": if_stops if always else None,
        "expected_length_if_stops": if_stops,
    }


class Elimination:
    """Solves x = b + Qx: with a reward b[i] at each visit to i, a run from i expects x[i].

    With b the chance of stopping at once, x is the chance of ever stopping. With b = 1, x is the
    number of steps. A general solver starts from I - Q, and 1 - 0.999999999 has lost half its
    digits already. So this Gaussian elimination divides by the sum of the other ways out of i
    instead of by 1 - Q[i, i], as the Grassmann-Taksar-Heyman algorithm does.

    It removes TILE states at a time, the farthest from `<s>` first. Empty tiles of Q cost nothing.
    """

    def __init__(self, moves: Moves) -> None:
        self._cuts = range(TILE, moves.size, TILE)
        self._exits = np.split(moves.exits.copy(), self._cuts)
        self._tiles = self._cut_into_tiles(moves)  # [i][j] has the moves from group i to group j
        self._visits: dict[int, Floats] = {}
        for group in reversed(range(len(self._tiles))):
            check_cancelled()
            self._remove(group)

    def solve(self, rewards: Floats) -> Floats:
        totals = rewards.copy()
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
