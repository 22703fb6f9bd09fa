"""Keeping what the model made of a prompt's start, so that the next turn need not read it again.

A prompt is read in blocks. The size of a block changes the last digits of a matrix product, so
where a block ends depends only on the tokens up to there. A block from the cache then holds the
very bits that reading it afresh would give, and a seed gives the same text cold or warm.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nextword.background import native_lock
from nextword.models.transformer.llama import Array

MAX_BLOCK_LENGTH = 128  # longer ones are little quicker, and keep other runs waiting
MIN_BLOCK_LENGTH = 64  # the weights are gone through once for each block, however short


class Span(NamedTuple):
    start: int
    end: int
    key: bytes  # a hash of all the tokens up to `end`, as each block depends on those before it


class Block(NamedTuple):
    keys_and_values: Array  # (layers, 2 * kv_heads, tokens, head_dim)
    hidden: Array  # (tokens, hidden)

    @property
    def size(self) -> int:
        return self.keys_and_values.nbytes + self.hidden.nbytes


def split(ids: Sequence[int], stop_ids: Container[int]) -> Iterator[Span]:
    """A block ends early with a message, since that is where the next turn's prompt may differ."""
    start, so_far = 0, hashlib.sha256()
    for end, token_id in enumerate(ids, 1):
        enough = MIN_BLOCK_LENGTH if token_id in stop_ids else MAX_BLOCK_LENGTH
        if end - start >= enough or end == len(ids):
            so_far.update(np.array(ids[start:end], np.int64).data)
            yield Span(start, end, so_far.digest())
            start = end


class PrefixCache:
    """Drops the blocks that were used longest ago, but always holds the latest prompt whole."""

    def __init__(self, megabytes: int) -> None:
        self.capacity = megabytes * 2**20
        self.size = 0
        self._blocks: OrderedDict[bytes, Block] = OrderedDict()
        self._lock = native_lock()

    def get(self, span: Span) -> Block | None:
        return self._blocks.get(span.key)

    def keep(self, prompt: dict[bytes, Block]) -> None:
        """Remember the blocks of a prompt, as far as it has been read."""
        with self._lock:
            # Later blocks are dropped first, because they are no use without the earlier ones.
            for key, block in reversed(prompt.items()):
                self.size += 0 if key in self._blocks else block.size
                self._blocks[key] = block
                self._blocks.move_to_end(key)
            while self.size > self.capacity and len(self._blocks) > len(prompt):
                self.size -= self._blocks.popitem(last=False)[1].size
