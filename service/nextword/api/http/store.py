"""Stored responses, which all the workers of one server share. The newest push out the oldest.

They live in memory that is mapped before the workers are forked. So nothing is written to a disk,
no other user can read them, and they end with the server, however it ends.

    head     how many records, and how many bytes, have ever been put
    slots    a ring that says where each record is
    bytes    a ring with the records themselves

A record holds one turn, and may continue an earlier record: its parent. It can be read for as long
as the first record of that chain, its root, has not been written over.
"""

import mmap
import struct
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

from nextword.shared import SharedFile

KEY_BYTES = 16
NO_PARENT = -1
HEAD = struct.Struct("2Q")
SLOT = struct.Struct(f"{KEY_BYTES}s9q")


class Record(NamedTuple):
    key: bytes
    input: bytes
    output: bytes
    envelope: bytes  # the rest of the response


class Slot(NamedTuple):
    key: bytes
    start: int
    input_length: int
    output_length: int
    envelope_length: int
    root_number: int  # how many records had been put before its root
    root_start: int
    parent: int  # a place in the ring of slots
    children: int = 0
    is_live: bool = True  # false once it is deleted, and in a slot that was never used


class Store:
    def __init__(self, max_records: int = 10_000, max_bytes: int = 64 * 2**20) -> None:
        self.max_records, self.max_bytes = max_records, max_bytes
        self._head = mmap.mmap(-1, HEAD.size)
        self._slots = mmap.mmap(-1, SLOT.size * max_records)
        self._bytes = mmap.mmap(-1, max_bytes)
        self._lock = SharedFile()

    def put(self, record: Record, parent_key: bytes | None = None) -> bool:
        """A record must be within `max_bytes`.

        Returns False if the parent is gone, or its root is in the older half of the store. The
        caller then puts the whole conversation, so that a new record never goes soon after.
        """
        key, *fields = record
        content = b"".join(fields)
        with self._lock:
            count, start = HEAD.unpack(self._head)
            if start % self.max_bytes + len(content) > self.max_bytes:
                start += -start % self.max_bytes  # a record is never split at the ring's end
            end = start + len(content)
            input_length, output_length, envelope_length = map(len, fields)
            slot = Slot(
                key, start, input_length, output_length, envelope_length, count, start, NO_PARENT
            )
            if parent_key:
                if (place := self._find(parent_key)) is None:
                    return False
                parent = self._slot(place)
                if self._age(parent, count + 1, end) > 0.5:
                    return False
                self._set(place, parent._replace(children=parent.children + 1))
                slot = slot._replace(
                    root_number=parent.root_number, root_start=parent.root_start, parent=place
                )
            # In this order, a worker that dies part-way leaves no slot that points at wrong bytes.
            HEAD.pack_into(self._head, 0, count + 1, end)
            self._bytes[self._span(start, end)] = content
            self._set(count % self.max_records * SLOT.size, slot)
            return True

    def get(self, key: bytes) -> Record | None:
        with self._lock:
            place = self._find(key)
            return None if place is None else self._record(self._slot(place))

    def chain(self, key: bytes) -> list[Record]:
        """A record and those that it continues, the root first. Empty if there is no such key."""
        records = []
        with self._lock:
            place = self._find(key)
            while place is not None and place != NO_PARENT:
                records.append(self._record(slot := self._slot(place)))
                place = slot.parent
        return records[::-1]

    def delete(self, key: bytes) -> bool:
        """Its bytes are erased too, as soon as no other record continues it."""
        with self._lock:
            if (place := self._find(key)) is None:
                return False
            self._set(place, slot := self._slot(place)._replace(is_live=False))
            while not slot.is_live and not slot.children:
                start, *_, end = self._bounds(slot)
                self._bytes[self._span(start, end)] = bytes(end - start)
                if (place := slot.parent) == NO_PARENT:
                    break
                slot = self._slot(place)
                self._set(place, slot := slot._replace(children=slot.children - 1))
            return True

    def _find(self, key: bytes) -> int | None:
        count, end = HEAD.unpack(self._head)
        newest = count % self.max_records * SLOT.size
        place = self._slots.rfind(key, 0, newest)  # what is asked for is most often recent
        if place < 0:
            place = self._slots.rfind(key, newest)
        if place < 0 or place % SLOT.size:
            return None
        slot = self._slot(place)
        return place if slot.is_live and self._age(slot, count, end) <= 1 else None

    def _age(self, slot: Slot, count: int, end: int) -> float:
        """How far round either ring has gone since the root was put. Past 1, it is lost."""
        records, size = count - slot.root_number, end - slot.root_start
        return max(records / self.max_records, size / self.max_bytes)

    def _slot(self, place: int) -> Slot:
        return Slot._make(SLOT.unpack_from(self._slots, place))

    def _set(self, place: int, slot: Slot) -> None:
        SLOT.pack_into(self._slots, place, *slot)

    def _record(self, slot: Slot) -> Record:
        spans = starmap(self._span, pairwise(self._bounds(slot)))
        return Record(slot.key, *map(self._bytes.__getitem__, spans))

    def _bounds(self, slot: Slot) -> list[int]:
        lengths = slot.input_length, slot.output_length, slot.envelope_length
        return list(accumulate(lengths, initial=slot.start))

    def _span(self, start: int, end: int) -> slice:
        return slice(start % self.max_bytes, start % self.max_bytes + end - start)
