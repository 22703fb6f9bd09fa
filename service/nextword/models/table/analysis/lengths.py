"""The exact chance of each length, found by moving all possible runs forward together."""

from typing import NamedTuple

import numpy as np

from nextword.loop.distribution import Floats
from nextword.models.table.analysis.chain import Chain

NOTHING_LEFT = 1e-300


class Lengths(NamedTuple):
    exactly: Floats  # entry n is the chance of n words and then `</s>`
    at_least: Floats  # entry n is the chance of n words or more; it has one entry more


def exact_lengths(chain: Chain, longest: int) -> Lengths:
    exactly, at_least = np.zeros(longest + 1), np.ones(longest + 2)
    if chain.moves.size == 0:
        return Lengths(exactly, at_least)

    whereabouts = np.zeros(chain.moves.size)
    whereabouts[0] = 1
    trapped = 0.0
    for words in range(longest + 1):
        exactly[words] = whereabouts @ chain.stops
        trapped += float(whereabouts @ chain.traps)
        whereabouts = chain.moves.forward(whereabouts)
        going = whereabouts.sum()
        at_least[words + 1] = trapped + going
        if going < NOTHING_LEFT:
            at_least[words + 2 :] = trapped
            break
    return Lengths(exactly.clip(max=1), at_least.clip(max=1))
