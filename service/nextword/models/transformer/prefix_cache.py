"""Keeping what the model made of a text's start, so that the next turn need not read it again.

A block from the cache holds the very bits that reading it afresh would give, so a seed gives the
same text whether the cache is cold or warm.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nextword.models.transformer.attention import BLOCK
from nextword.models.transformer.linear import Array


class Block(NamedTuple):
    keys_and_values: Array  # one block of each layer's KVCache
    hidden: Array  # (BLOCK, hidden)

    @property
    def size(self) -> int:
        return self.keys_and_values.nbytes + self.hidden.nbytes


def block_hashes(ids: Sequence[int], salt: str, known: Sequence[bytes] = ()) -> list[bytes]:
    """A hash for each whole block. It covers the tokens before, as the block depends on them."""
    hashes = list(known)
    for start in range(len(hashes) * BLOCK, len(ids) - BLOCK + 1, BLOCK):
        before = hashes[-1] if hashes else hashlib.sha256(ascii(salt).encode()).digest()
        block = np.array(ids[start : start + BLOCK], np.int64)
        hashes.append(hashlib.sha256(before + block.tobytes()).digest())
    return hashes


class PrefixCache:
    """Drops the blocks that were used longest ago, but holds the latest text whole.

    It needs no lock: only the thread that is running a pass changes it.
    """

    def __init__(self, megabytes: int) -> None:
        self.capacity = megabytes * 2**20
        self.size = 0
        self._blocks: OrderedDict[bytes, Block] = OrderedDict()

    def get(self, key: bytes) -> Block | None:
        return self._blocks.get(key)

    def put(self, hashes: Sequence[bytes], new: dict[bytes, Block]) -> None:
        """Add a text's new blocks, given the hashes of all its blocks so far."""
        self.size += sum(block.size for key, block in new.items() if key not in self._blocks)
        self._blocks |= new
        held = [key for key in hashes if key in self._blocks]
        # Later blocks are dropped first, because they are no use without the earlier ones.
        for key in reversed(held):
            self._blocks.move_to_end(key)
        while self.size > self.capacity and len(self._blocks) > len(held):
            self.size -= self._blocks.popitem(last=False)[1].size
