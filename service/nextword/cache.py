"""A cache for work that the loop would otherwise repeat at every step."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

BYTES_PER_ITEM = 600  # the Python objects around an item's arrays, roughly


class Cache(dict[K, V]):
    """A dict that empties itself when it is full, so reading it costs no more than a dict.

    It is read for every token. With cachetools' LRUCache, a token takes a third longer.
    """

    def __init__(self, megabytes: int) -> None:
        self._capacity = megabytes * 2**20
        self._used = 0

    def put(self, key: K, value: V, size: int) -> V:
        """Store a value that holds `size` bytes, and return it."""
        if self._used > self._capacity:
            self.clear()
            self._used = 0
        self._used += size + BYTES_PER_ITEM
        self[key] = value
        return value
