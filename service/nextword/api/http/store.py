"""Records that all the workers of one server share. The newest push out the oldest.

They live in memory that is mapped before the workers are forked. So nothing is written to a disk,
no other user can read them, and they end with the server, however it ends.

    head     how many records, and how many bytes, have ever been put
    slots    a ring with each record's key, its start, and the lengths of its three fields
    bytes    a ring with the fields themselves
"""

import mmap
import struct

from nextword.shared import SharedFile

KEY_BYTES = 16
HEAD = struct.Struct("2Q")
SLOT = struct.Struct(f"{KEY_BYTES}s4Q")


class Store:
    def __init__(self, max_records: int = 10_000, max_bytes: int = 64 * 2**20) -> None:
        self.max_records, self.max_bytes = max_records, max_bytes
        self._head = mmap.mmap(-1, HEAD.size)
        self._slots = mmap.mmap(-1, SLOT.size * max_records)
        self._bytes = mmap.mmap(-1, max_bytes)
        self._lock = SharedFile()

    def put(self, key: bytes, first: bytes, second: bytes, third: bytes) -> None:
        """The fields must together be within `most_bytes`."""
        record = b"".join((first, second, third))
        with self._lock:
            count, start = HEAD.unpack(self._head)
            if start % self.max_bytes + len(record) > self.max_bytes:
                start += -start % self.max_bytes  # a record is never split at the ring's end
            # In this order, a worker that dies part-way leaves no slot that points at wrong bytes.
            HEAD.pack_into(self._head, 0, count + 1, start + len(record))
            self._bytes[self._span(start, len(record))] = record
            place = count % self.max_records * SLOT.size
            SLOT.pack_into(self._slots, place, key, start, len(first), len(second), len(third))

    def get(self, key: bytes, field: int) -> bytes | None:
        with self._lock:
            if (found := self._find(key)) is None:
                return None
            _, start, *lengths = SLOT.unpack_from(self._slots, found)
            return self._bytes[self._span(start + sum(lengths[:field]), lengths[field])]

    def delete(self, key: bytes) -> bool:
        with self._lock:
            if (found := self._find(key)) is None:
                return False
            _, start, *lengths = SLOT.unpack_from(self._slots, found)
            self._slots[found : found + SLOT.size] = bytes(SLOT.size)
            self._bytes[self._span(start, sum(lengths))] = bytes(sum(lengths))
            return True

    def _find(self, key: bytes) -> int | None:
        """The place of a record's slot, unless later records have been written over its bytes."""
        count, end = HEAD.unpack(self._head)
        newest = count % self.max_records * SLOT.size
        found = self._slots.rfind(key, 0, newest)  # what is asked for is most often recent
        if found < 0:
            found = self._slots.rfind(key, newest)
        if found < 0 or found % SLOT.size:
            return None
        _, start, *lengths = SLOT.unpack_from(self._slots, found)
        return found if any(lengths) and start >= end - self.max_bytes else None

    def _span(self, start: int, length: int) -> slice:
        return slice(start % self.max_bytes, start % self.max_bytes + length)
