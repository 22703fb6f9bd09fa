"""Reading ARPA files as real toolkits write them. `parse_arpa` is the place to start.

A large file has tens of millions of fields. Making a Python string of each would take most of the
time, so `Fields` and `WordIds` handle a block of lines at once, as arrays of bytes.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from io import StringIO

import numpy as np

from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Floats, Ints
from nextword.models.formats import arpa
from nextword.models.ngram.convert import rows_from_ids
from nextword.models.ngram.level import Listing, assemble
from nextword.models.ngram.model import MAX_BACKOFF, MAX_LOADED_ORDER, NgramModel
from nextword.models.table.model import Table
from nextword.models.table.validation import (
    TOKENIZER_KEY,
    InvalidModelError,
    Rows,
    check_token_lengths,
    finding,
)
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import UNKNOWN_ID, Vocabulary, growing_ids

WIDTH = 16  # bytes; a field that does not fit is handled as a Python string
# PADDING[n] fills a field up after its first n bytes. The byte 255 never occurs in UTF-8.
PADDING = ~(255 * np.tri(WIDTH + 1, WIDTH, -1, np.uint8)).view(np.uint64)
SLOTS_PER_WORD = 32  # so that few words share one
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # any large odd numbers
HEADING = re.compile(r"^(\\.*\n)", re.MULTILINE)
# Nearly every number is like -2.7416411. For each of its bytes: the least, the range and a value.
USUAL_LEAST = np.frombuffer(b"-0.0000000000000", np.uint64) | PADDING
USUAL_RANGE = np.array([0, 9, 0] + [9] * 13, np.uint8)
USUAL_VALUES = np.array([0, 1e13, 0, *10.0 ** np.arange(12, -1, -1)])
COUNT = re.compile(r"\s*+ngram\s++(\d{1,9})\s*+=\s*+(\d{1,12})\s*+")


class Lines:
    """A file's lines, a section at a time. A section ends at a heading such as `\\2-grams:`."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self.number = 0  # of the last line read
        self._parts = (part for block in blocks for part in _cut_at_headings(block))
        self._heading: str | None = None

    def section(self) -> Iterator[str]:
        """The lines up to the next heading, in blocks. The caller adds them to `number`."""
        for part in self._parts:
            if part.startswith("\\"):
                self._heading = part.rstrip()
                return
            yield part

    def each(self) -> Iterator[str]:
        """The lines up to the next heading, one by one."""
        for block in self.section():
            for line in block.split("\n")[:-1]:
                self.number += 1
                yield line

    def heading(self) -> str | None:
        """The heading that ended the section, or None at the end of the file."""
        heading, self._heading = self._heading, None
        self.number += heading is not None
        return heading

    def error(self, problem: str) -> NextwordError:
        return NextwordError(f"Line {self.number}: {problem}.", code="bad_arpa")


def _cut_at_headings(block: str) -> list[str]:
    block += "" if block.endswith("\n") else "\n"
    return HEADING.split(block) if "\\" in block else [block]


class Fields:
    """Whole lines, split at ASCII white space. Methods take the indexes of fields."""

    def __init__(self, block: str) -> None:
        self._bytes = b"\n%b%b" % (block.encode(), b" " * WIDTH)
        data = np.frombuffer(self._bytes, np.uint8)[: 1 - WIDTH]
        self._windows = np.ndarray(len(data), f"V{WIDTH}", self._bytes, strides=(1,))
        is_space = (data == ord(" ")) | (data - ord("\t") <= ord("\r") - ord("\t"))
        spaces = np.flatnonzero(is_space)
        # A field lies between two spaces, unless they are side by side.
        starts = spaces[:-1] + 1
        lengths = spaces[1:] - starts
        is_field = lengths > 0
        self._starts, self._lengths = starts[is_field], lengths[is_field]

        line_ends = np.flatnonzero(data.take(spaces) == ord("\n"))
        firsts = line_ends - np.flatnonzero(~is_field).searchsorted(line_ends)
        counts = np.diff(firsts)
        self.lines = len(counts)
        # For each line that is not blank: its first field, and how many it has.
        self.firsts, self.counts = firsts[:-1][counts > 0], counts[counts > 0]

    def texts(self, which: Ints) -> list[str]:
        spans = zip(self._starts[which].tolist(), self._lengths[which].tolist(), strict=True)
        return [self._bytes[start : start + length].decode() for start, length in spans]

    def packed(self, which: Ints) -> tuple[np.ndarray, Ints]:
        """Each field's first bytes and its padding, as two numbers; and its whole length."""
        lengths = self._lengths.take(which)
        halves = self._windows[self._starts.take(which)].view(np.uint64).reshape(-1, 2)
        halves |= PADDING.take(lengths, axis=0, mode="clip")
        return halves, lengths

    def numbers(self, which: Ints) -> Floats:
        halves, lengths = self.packed(which)
        digits = (halves ^ USUAL_LEAST.take(lengths, axis=0, mode="clip")).view(np.uint8)
        numbers: Floats = digits.astype(np.float64) @ USUAL_VALUES / -1e13
        is_odd = _either((digits > USUAL_RANGE).view(np.uint64))
        others = np.flatnonzero(is_odd | (lengths == 1) | (lengths > WIDTH))
        numbers[others] = np.array(self.texts(which[others]), np.float64)
        return numbers


def _either(halves: np.ndarray) -> np.ndarray:
    """`halves.any(axis=1)`, which NumPy does slowly for such short rows."""
    return (halves[:, 0] | halves[:, 1]) != 0  # type: ignore[no-any-return]


class WordIds:
    """Looks up many words at once, in a hash table of NumPy arrays.

    A word with no padding, or whose slot another word has, is looked up in the dict.
    """

    def __init__(self, ids: dict[str, int]) -> None:
        self._ids = ids
        bits = (SLOTS_PER_WORD * len(ids)).bit_length()
        self._shift, self._table = np.uint64(64 - bits), np.zeros(2**bits, np.int32)
        self._halves, lengths = Fields(" ".join(ids)).packed(np.arange(len(ids)))
        short = np.flatnonzero(lengths < WIDTH)
        places, earliest = np.unique(self._places(self._halves[short]), return_index=True)
        self._table[places] = short[earliest]

    def find(self, fields: Fields, which: Ints) -> np.ndarray:
        halves, _ = fields.packed(which)
        ids: np.ndarray = self._table.take(self._places(halves))
        missed = np.flatnonzero(_either(halves ^ self._halves.take(ids, axis=0)))
        ids[missed] = list(map(self._ids.__getitem__, fields.texts(which[missed])))
        return ids

    def _places(self, halves: np.ndarray) -> Ints:
        mixed = halves[:, 0] * MIXERS[0] + halves[:, 1] * MIXERS[1]
        places: Ints = (mixed >> self._shift).view(np.int64)
        return places


def parse_arpa(blocks: Iterable[str]) -> Table | NgramModel:
    lines = Lines(blocks)
    ours = _read_preamble(lines)
    kind, tokenizer, smoothing = ours.groups() if ours else ("ngram", "whitespace", "backoff")
    if not TOKENIZERS.knows(tokenizer):
        raise lines.error(f"there is no tokenizer called {quote(tokenizer)}")
    counts = _read_counts(lines)

    # The 1-grams give each word its id. After them, a new word is an error.
    ids = growing_ids()
    words, listings = WordIds(ids), []
    heading = lines.heading()
    for order, count in enumerate(counts, 1):
        is_present = heading == f"\\{order}-grams:"
        if not is_present and count:
            raise lines.error(f"the {order}-grams are missing; the file may be cut off")
        listings.append(_read_section(lines, lines.section() if is_present else (), order, words))
        if is_present and (heading := lines.heading()) is None:
            raise lines.error(f"the file is cut off inside the {order}-grams")
        if (found := len(listings[-1].logprobs)) != count:
            raise lines.error(f"the header promises {count} {order}-grams, and {found} are here")
        if order == 1:
            words = WordIds(dict(ids))
    if heading != "\\end\\":
        raise lines.error("expected \\end\\; the file may be cut off")

    vocabulary = Vocabulary(map(arpa.unescape, ids) if ours else ids)
    if len(vocabulary) != len(ids):
        raise lines.error("two of the 1-grams spell the same word")
    if kind == "table" and len(listings) == 2:
        return Table({TOKENIZER_KEY: tokenizer, **_rows(listings[1], vocabulary)})
    if "<UNK>" in ids and UNKNOWN_ID not in listings[0].words:
        vocabulary = _rename_unknown(vocabulary, listings)
    levels = assemble(listings, vocabulary)
    if UNKNOWN_ID not in listings[0].words:
        levels[0].logprobs[UNKNOWN_ID] = arpa.LOG10_ABSENT_UNKNOWN * arpa.LN_10
    return NgramModel(vocabulary, levels, TOKENIZERS[tokenizer], smoothing)


def parse_inline_arpa(text: str) -> Table | NgramModel:
    """ARPA text that a request sends in place of a table."""
    try:
        model = parse_arpa([StringIO(text, newline=None).read()])
        check_token_lengths(model.vocab.tokens)
    except NextwordError as error:
        findings = [finding(error.code, None, error.message)]
        raise InvalidModelError("The ARPA text", findings, "invalid_table", "table") from None
    return model


def _read_preamble(lines: Lines) -> re.Match[str] | None:
    """Read past `\\data\\`, and return our own comment if it comes before that."""
    ours = None
    while True:
        for line in lines.each():
            ours = ours or arpa.COMMENT_PATTERN.match(line)
        heading = lines.heading()
        if heading is None:
            raise NextwordError("It has no \\data\\ line, so it is not ARPA.", code="bad_arpa")
        if heading == "\\data\\":
            return ours


def _read_counts(lines: Lines) -> list[int]:
    """How many n-grams of each order the header promises."""
    expected = f'expected "ngram 1=COUNT" and so on, for 1 to {MAX_LOADED_ORDER} orders'
    counts: list[int] = []
    for line in filter(str.strip, lines.each()):
        match = COUNT.fullmatch(line)
        if not match or not int(match[1]) == len(counts) + 1 <= MAX_LOADED_ORDER:
            raise lines.error(expected)
        counts.append(int(match[2]))
    if not counts:
        raise lines.error(expected)
    return counts


def _read_section(lines: Lines, blocks: Iterable[str], order: int, words: WordIds) -> Listing:
    parts = [_parse_block(Fields(""), order, words)]
    for block in blocks:
        fields = Fields(block)
        try:
            parts.append(_parse_block(fields, order, words))
        except ValueError:
            raise _first_error(lines, block.split("\n")[:-1], order, words) from None
        lines.number += fields.lines
    return Listing(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))


def _first_error(lines: Lines, block: list[str], order: int, words: WordIds) -> NextwordError:
    """Find the first bad line of a block by bisection, and say what is wrong with it."""

    def problem_in(some: list[str]) -> str:
        try:
            _parse_block(Fields("\n".join(some) + "\n"), order, words)
        except ValueError as error:
            return str(error)
        return ""

    at = bisect_left(range(len(block)), True, key=lambda last: problem_in(block[: last + 1]) != "")
    lines.number += at + 1
    return lines.error(problem_in([block[at]]))


def _rename_unknown(vocabulary: Vocabulary, listings: list[Listing]) -> Vocabulary:
    """Some toolkits write `<UNK>`. Give it the id of `<unk>`, and close up the ids after it."""
    theirs = vocabulary.ids["<UNK>"]
    for words, _, _ in listings:
        words[words == theirs] = UNKNOWN_ID
        words[words > theirs] -= 1
    return Vocabulary(word for word in vocabulary.tokens if word != "<UNK>")


def _parse_block(fields: Fields, order: int, words: WordIds) -> Listing:
    firsts, has_backoff = fields.firsts, fields.counts == order + 2
    if not (has_backoff | (fields.counts == order + 1)).all():
        raise ValueError(f"expected a log-probability, {order} word(s) and perhaps a backoff")
    try:
        ids = words.find(fields, np.add.outer(np.arange(1, order + 1), firsts).ravel())
    except KeyError as error:
        raise ValueError(f"{quote(error.args[0])} is not among the 1-grams") from None
    logprobs, backoffs = _logs(fields, firsts, 0.0, "log-probability"), np.zeros(len(firsts))
    backoffs[has_backoff] = _logs(fields, firsts[has_backoff] + order + 1, MAX_BACKOFF, "backoff")
    return Listing(ids.reshape(order, len(firsts)), logprobs, backoffs)


def _logs(fields: Fields, which: Ints, largest: float, what: str) -> Floats:
    try:
        log10 = fields.numbers(which)
    except ValueError:
        raise ValueError(
            f"the {what} {quote(fields.texts(which[:1])[0])} is not a number"
        ) from None
    if not (log10 <= largest / arpa.LN_10).all():
        shown = quote(fields.texts(which[:1])[0])
        raise ValueError(f"the {what} {shown} is above {largest / arpa.LN_10:.0f}")
    is_zero = (log10 <= arpa.LOG10_ZERO) & (log10 != arpa.LOG10_ABSENT_UNKNOWN)
    log10[is_zero] = -np.inf
    return log10 * arpa.LN_10


def _rows(bigrams: Listing, vocabulary: Vocabulary) -> Rows:
    """The rows of a table that was saved as ARPA, in their first order."""
    firsts, seconds = bigrams.words
    probabilities = [float(f"{p:.14g}") for p in np.exp(bigrams.logprobs)]
    return rows_from_ids(vocabulary, firsts, seconds, probabilities)
