"""A table as an absorbing Markov chain: words are states, and `</s>` is the way out."""

from typing import NamedTuple

import numpy as np

from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Floats, Ints
from nextword.loop.model import Model
from nextword.models.table.model import Table
from nextword.models.table.validation import Rows
from nextword.models.table.walks import able_to_stop, as_drawn, reachable
from nextword.models.vocabulary import END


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

    def forward(self, whereabouts: Floats) -> Floats:
        """Given the chance of being at each state, the same a step later."""
        return self.total_by(self.targets, self.chances * whereabouts[self.sources])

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


def require_table(name: str, model: Model) -> Table:
    """An n-gram model's states are whole contexts, and a smoothed one joins each to every word."""
    if isinstance(model, Table):
        return model
    message = (
        f"{quote(name)} is another kind of model, and this needs a table. Name one, such as 'toy', "
        "or make one with /train or `nextword train -o NAME.json`."
    )
    raise NextwordError(message, code="not_a_table", param="model")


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
