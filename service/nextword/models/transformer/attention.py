"""Attention, which is how a token reads from the tokens before it, and the KV cache.

One pass through the network can serve many sequences. Their tokens are simply rows of one matrix,
since every step but attention works on each token alone.

Shapes are in the comments. `new` counts the tokens being read, and `all` adds those before them.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nextword.models.transformer.activations import causal_softmax
from nextword.models.transformer.linear import PANEL, Array, matmul

BLOCK = PANEL  # keys and values are kept in blocks of this many tokens
SPARE_BLOCKS = 8  # so that a cache seldom has to grow


def attention(queries: Array, keys: Array, values: Array, start: int) -> tuple[Array, Array]:
    """Each token's query is compared with every key so far, and takes a blend of the values.

    The queries are (heads, new, head_dim), for the tokens from position `start` on. They all lie
    in the last block of the keys and values. Gives the blends, and the weights that made them.
    """
    heads, new, head_dim = queries.shape
    # In grouped-query attention, a group of query heads shares one head of keys and values.
    grouped = queries.reshape(len(keys), -1, head_dim)  # (kv_heads, group * new, head_dim)
    scores = matmul(grouped, keys)  # queries @ keys.T: (kv_heads, group * new, all)
    weights = scores.reshape(heads, new, -1)
    causal_softmax(weights, start)  # in place
    blends = matmul(scores, values)  # weights @ values: (kv_heads, group * new, head_dim)
    return blends.reshape(heads, new, -1)[:, :, :head_dim], weights


class KVCache:
    """One layer's keys and values for the tokens that a sequence has read so far.

    A token never looks ahead, so its key and value never change. Keeping them means that each
    new token costs one token's work, and not the whole text's.
    """

    def __init__(self, kv_heads: int, head_dim: int) -> None:
        self._head_dim = head_dim
        block_size = BLOCK * math.ceil(head_dim / PANEL) * PANEL
        self.blocks: Array = np.zeros((2, kv_heads, 0, block_size), np.float32)  # keys, values

    def reserve(self, tokens: int) -> None:
        """Make room for this many tokens in all."""
        _, kv_heads, held, size = self.blocks.shape
        if tokens > held * BLOCK:
            count = tokens // BLOCK + SPARE_BLOCKS
            larger = np.zeros((2, kv_heads, count, size), np.float32)
            larger[:, :, :held] = self.blocks
            self.blocks = larger
            # Views in the panels that `matmul` takes: 16 tokens wide, and 16 dimensions wide.
            self._keys = larger[0].reshape(kv_heads, count, -1, BLOCK)[:, :, : self._head_dim]
            self._values = larger[1].reshape(kv_heads, count * BLOCK, -1)
            in_panels = self._values.reshape(kv_heads, count * BLOCK, -1, PANEL)
            self._value_panels = in_panels.swapaxes(1, 2)

    def update(self, keys: Array, values: Array, start: int) -> tuple[Array, Array]:
        """Store (kv_heads, new, head_dim) in one block. Gives all blocks up to that one."""
        (block, first), new = divmod(start, BLOCK), keys.shape[1]
        self._keys[:, block, :, first : first + new] = keys.swapaxes(1, 2)
        self._values[:, start : start + new, : self._head_dim] = values
        return self._keys[:, : block + 1], self._value_panels[:, :, : (block + 1) * BLOCK]


@dataclass
class Inspection:
    """What each layer did at the last position of a segment."""

    attention: dict[int, Array] = field(default_factory=dict)  # (heads, all)
    hidden: dict[int, Array] = field(default_factory=dict)  # (hidden,)


class Segment(NamedTuple):
    """Some tokens of one sequence. The caches, one for each layer, hold those before `start`."""

    ids: Sequence[int]
    start: int
    caches: list[KVCache]
    inspection: Inspection | None = None

    def split(self, count: int) -> tuple["Segment", "Segment"]:
        head = self._replace(ids=self.ids[:count], inspection=None)
        return head, self._replace(ids=self.ids[count:], start=self.start + count)


class Batch:
    """The tokens of one pass: segments laid end to end, with a row for each token."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._pieces: list[tuple[slice, Segment]] = []
        ids: list[int] = []
        positions: list[int] = []
        for segment in segments:
            for piece in _split_at_blocks(segment):
                self._pieces.append((slice(len(ids), len(ids) + len(piece.ids)), piece))
                ids += piece.ids
                positions += range(piece.start, piece.start + len(piece.ids))
        self.ids, self.positions = np.array(ids), np.array(positions)

    def attend(self, layer: int, queries: Array, keys: Array, values: Array) -> Array:
        """Attention within each sequence: (new, heads, head_dim) -> (new, heads * head_dim)."""
        blends = np.empty(queries.shape, np.float32)
        queries = queries * queries.shape[-1] ** -0.5  # so that wide heads give no larger scores
        queries, keys, values = (each.swapaxes(0, 1) for each in (queries, keys, values))
        for rows, (_, start, caches, inspection) in self._pieces:
            so_far = caches[layer].update(keys[:, rows], values[:, rows], start)
            blend, weights = attention(queries[:, rows], *so_far, start)
            blends[rows] = blend.swapaxes(0, 1)
            if inspection:
                inspection.attention[layer] = weights[:, -1].copy()
        return blends.reshape(len(blends), -1)

    def record(self, layer: int, hidden: Array) -> None:
        """Note a layer's output for any sequence that is being inspected."""
        for rows, piece in self._pieces:
            if piece.inspection:
                piece.inspection.hidden[layer] = hidden[rows][-1].copy()


def _split_at_blocks(segment: Segment) -> Iterator[Segment]:
    """A token's sums then run to the end of its own block, however its sequence was cut up.

    So it gets the same bits whether it is read in a prompt, scored, or written.
    """
    while len(segment.ids) > (room := BLOCK - segment.start % BLOCK):
        head, segment = segment.split(room)
        yield head
    yield segment
