"""The two kinds of work for a pass: one sequence that may grow, and many texts to be scored."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from nextword.models.transformer.attention import BLOCK, Inspection, KVCache, Segment
from nextword.models.transformer.batching import Job
from nextword.models.transformer.linear import Array
from nextword.models.transformer.prefix_cache import Block, PrefixCache, block_hashes


class Run(Job):
    """One sequence of tokens, and the keys and values of those that have been read."""

    def __init__(
        self, ids: list[int], salt: str, caches: list[KVCache], prefix_cache: PrefixCache
    ) -> None:
        self.ids, self.caches, self.hidden = ids, caches, []
        self.inspection: Inspection | None = None
        self._salt, self._prefix_cache = salt, prefix_cache
        self._hashes: list[bytes] = []

    def remaining(self) -> int:
        return len(self.ids) - len(self.hidden)

    def schedule(self, budget: int, claimed: set[bytes]) -> list[Segment]:
        ids = self.ids.copy()  # its own thread may add to it meanwhile
        for cache in self.caches:
            cache.reserve(len(ids))
        self._hashes = block_hashes(ids, self._salt, self._hashes)
        # The last token is always read, as its pass is what gives the logits.
        for at in range(len(self.hidden) // BLOCK, (len(ids) - 1) // BLOCK):
            if block := self._prefix_cache.get(self._hashes[at]):
                for cache, keys_and_values in zip(self.caches, block.keys_and_values, strict=True):
                    cache.blocks[:, :, at] = keys_and_values
                self.hidden[at * BLOCK :] = block.hidden
            elif self._hashes[at] in claimed:
                return []  # another run is reading this block, so get it from the cache next time
            else:
                claimed.add(self._hashes[at])
                break
        start = len(self.hidden)
        inspection = self.inspection if self.remaining() <= budget else None
        return [Segment(ids[start : start + budget], start, self.caches, inspection)]

    def advance(self, hidden: Array) -> None:
        before = len(self.hidden)
        super().advance(hidden)
        new = {
            self._hashes[at]: Block(
                np.stack([cache.blocks[:, :, at] for cache in self.caches]),
                np.stack(self.hidden[at * BLOCK : (at + 1) * BLOCK]),
            )
            for at in range(before // BLOCK, len(self.hidden) // BLOCK)
        }
        if new or len(hidden) > 1:
            self._prefix_cache.put(self._hashes[: len(self.hidden) // BLOCK], new)


class Pack(Job):
    """Many texts that go on from one run, read so that a shared opening is read only once.

    In sorted order, each text shares the most with the one before it. They all use the run's
    KV cache, where each overwrites the last from the first token at which they differ:

        The cat sat        read: The cat sat
        The cat slept                    slept
        The dog ran                  dog ran
    """

    def __init__(self, opening: Run, texts: Sequence[tuple[int, ...]]) -> None:
        self.hidden = list(opening.hidden)
        self.rows: dict[tuple[int, ...], list[int]] = {}  # where in `hidden` each text's states are
        self._segments: deque[Segment] = deque()
        self._total = len(self.hidden)
        previous, rows = tuple(opening.ids), list(range(self._total))
        for text in sorted(set(texts)):
            shared = shared_length(previous, text)
            start, self._total = self._total, self._total + len(text) - shared
            previous, rows = text, [*rows[:shared], *range(start, self._total)]
            self.rows[text] = rows
            if text[shared:]:
                self._segments.append(Segment(text[shared:], shared, opening.caches))
        for cache in opening.caches:
            cache.reserve(max(map(len, texts)))

    def remaining(self) -> int:
        return self._total - len(self.hidden)

    def schedule(self, budget: int, claimed: set[bytes]) -> list[Segment]:
        taken = []
        for segment in self._segments:
            if budget <= 0:
                break
            taken.append(segment.split(budget)[0])
            budget -= len(segment.ids)
        return taken

    def advance(self, hidden: Array) -> None:
        super().advance(hidden)
        count = len(hidden)
        while count > 0:
            segment = self._segments.popleft()
            if count < len(segment.ids):
                self._segments.appendleft(segment.split(count)[1])
            count -= len(segment.ids)


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    """How many tokens two texts start with in common."""
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
