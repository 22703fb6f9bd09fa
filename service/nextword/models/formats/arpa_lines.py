"""Going through an ARPA file a block of lines at a time, and cutting each block into fields.

A large file has tens of millions of fields. Making a Python string of each would take most of the
time, so they are found, and compared with the vocabulary, as arrays of bytes.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nextword.errors import NextwordError
from nextword.loop.distribution import Floats, Ints

WIDTH = 16  # bytes; a longer field is handled as a Python string
# Row n keeps the first n bytes of a field, as two 64-bit halves.
MASKS = (255 * np.tri(WIDTH + 1, WIDTH, -1, np.uint8)).view(np.uint64)
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # any large odd numbers


class Lines:
    """A file's lines, in the stretches between its headings, which begin with a backslash."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self.number = 0  # of the last line read
        self._blocks = (block if block.endswith("\n") else block + "\n" for block in blocks)
        self._ahead = ""

    def stretch(self) -> Iterator[str]:
        """The lines up to the next heading, in blocks."""
        while block := self._ahead or next(self._blocks, ""):
            end = ("\n" + block).find("\n\\") if "\\" in block else -1
            block, self._ahead = (block, "") if end < 0 else (block[:end], block[end:])
            self.number += block.count("\n")
            yield block
            if self._ahead:
                return

    def each(self) -> Iterator[str]:
        """The same, one by one."""
        return (line for block in self.stretch() for line in block.split("\n"))

    def heading(self) -> str | None:
        """The heading that ended the stretch, or None at the end of the file."""
        if not self._ahead:
            return None
        self.number += 1
        heading, _, self._ahead = self._ahead.partition("\n")
        return heading.rstrip()

    def error(self, problem: str, lines_back: int = 0) -> NextwordError:
        return NextwordError(f"Line {self.number - lines_back}: {problem}.", code="bad_arpa")


class Fields:
    """What lies between the ASCII spaces of a block, numbered from 0."""

    def __init__(self, block: str) -> None:
        self._bytes = b"\n%b%b" % (block.encode(), b" " * WIDTH)
        data = np.frombuffer(self._bytes, np.uint8)
        is_space = (data == ord(" ")) | (data - ord("\t") <= ord("\r") - ord("\t"))
        edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
        self._starts, self._lengths = edges[::2].copy(), edges[1::2] - edges[::2]
        self._windows = sliding_window_view(data, WIDTH).view(f"V{WIDTH}")[:, 0]

        firsts = self._starts.searchsorted(np.flatnonzero(data == ord("\n")))
        counts = np.diff(firsts)
        # For each line that is not blank: its first field, and how many it has.
        self.firsts, self.counts = firsts[:-1][counts > 0], counts[counts > 0]

    def texts(self, which: Ints) -> list[str]:
        spans = zip(self._starts[which].tolist(), self._lengths[which].tolist(), strict=True)
        return [self._bytes[start : start + length].decode() for start, length in spans]

    def packed(self, which: Ints) -> tuple[np.ndarray, Ints]:
        """Each field's first bytes, padded with zeros, as two numbers; and its whole length."""
        lengths = self._lengths[which]
        halves = self._windows[self._starts[which]].view(np.uint64).reshape(-1, 2)
        return halves & MASKS.take(lengths, axis=0, mode="clip"), lengths

    def numbers(self, which: Ints) -> Floats:
        halves, lengths = self.packed(which)
        if lengths.max(initial=0) > WIDTH:
            return np.array(self.texts(which), np.float64)
        return halves.view(f"S{WIDTH}")[:, 0].astype(np.float64)


class WordIds:
    """Finds the ids of many fields at once, with a hash table in front of the dict of all words.

    The table has the short words, less any whose place an earlier one has taken.
    """

    def __init__(self, ids: dict[str, int]) -> None:
        self._ids = ids
        self._shift = np.uint64(64 - (8 * len(ids)).bit_length())
        self._halves, lengths = Fields(" ".join(ids)).packed(np.arange(len(ids)))
        self._lengths = np.where(lengths <= WIDTH, lengths, 0)
        self._table = np.zeros(2 ** (64 - int(self._shift)), np.int32)
        places, earliest = np.unique(self._places(self._halves), return_index=True)
        self._table[places] = earliest

    def find(self, fields: Fields, which: Ints) -> np.ndarray:
        halves, lengths = fields.packed(which)
        ids: np.ndarray = self._table[self._places(halves)]
        changed = halves ^ self._halves.take(ids, axis=0)
        is_other = (changed[:, 0] | changed[:, 1]) != 0
        missed = np.flatnonzero(is_other | (self._lengths[ids] != lengths))
        ids[missed] = list(map(self._ids.__getitem__, fields.texts(which[missed])))
        return ids

    def _places(self, halves: np.ndarray) -> Ints:
        mixed = halves[:, 0] * MIXERS[0] + halves[:, 1] * MIXERS[1]
        places: Ints = (mixed >> self._shift).view(np.int64)
        return places
