"""Reading a table from CSV or TSV text, in either of two layouts.

    from,to,probability              ,tea,</s>
    <s>,tea,1                        <s>,1,
    tea,tea,0.2                      tea,0.2,0.8
    tea,</s>,0.8

What people put around a table in a spreadsheet is left out: a title, notes and totals.
"""

import re
from contextlib import suppress
from itertools import islice
from statistics import multimode
from typing import Any

from nextword.errors import NextwordError, quote
from nextword.json_text import RepeatedKeys
from nextword.models.formats.csv_cells import BLANKS, NumberReader, is_number, read_word
from nextword.models.formats.csv_lines import (
    OPENING_LINES,
    TOTAL,
    Entries,
    Line,
    csv_error,
    read_lines,
)
from nextword.models.formats.csv_matrix import read_matrix
from nextword.models.table.validation import TOKENIZER_KEY
from nextword.models.vocabulary import END, START

DELIMITERS = "\t;,|"
HEADINGS = (
    ("from", "previous", "prev", "current", "context", "source", "word"),
    ("to", "next", "target", "token", "word"),
    ("probability", "prob", "p", "chance", "percent", "count", "frequency", "weight", "n"),
)


def read_csv(text: str) -> dict[str, Any]:
    """The table as its JSON would be parsed, faults and all, with each row a list of pairs."""
    lines = _split(text.removeprefix("\ufeff"))
    for at, line in enumerate(lines[:OPENING_LINES]):
        if columns := _named_columns(line):
            body = [each for each in lines[at + 1 :] if each.cells != line.cells]
            return _read_entries(body, columns)

    if left := _left_margin(lines):
        lines = [Line(number, cells[left:]) for number, cells in lines if cells[left:]]
    # Three columns may have no header, or one in another language.
    entries = [_is_entry(line) for line in lines if len(line.cells) > 2]
    if 2 * sum(entries) > len(entries):
        first = next(at for at, each in enumerate(lines) if _starts_entries(each))
        return _read_entries(lines[first:], (0, 1, 2))
    tokenizer = next((line.cell(1) for line in lines if line.cell(0) == TOKENIZER_KEY), None)
    rows = read_matrix([line for line in lines if line.cell(0) != TOKENIZER_KEY])
    return _document(rows, tokenizer)


def _split(text: str) -> list[Line]:
    """The lines that are not blank, cut at the delimiter that makes the most sense of them."""

    def sense(delimiter: str) -> tuple[bool, int]:
        opening: list[Line] = []
        with suppress(NextwordError):
            opening.extend(islice(read_lines(text, delimiter), OPENING_LINES))
        known = any(_named_columns(line) or {START, END} & set(line.cells) for line in opening)
        return known, sum(len(line.cells) - 1 for line in opening)

    return list(read_lines(text, max(DELIMITERS, key=sense)))


def _named_columns(line: Line) -> tuple[int, ...]:
    """Where a header has from, to and probability. "From word" and "Probability (%)" will do."""
    if {START, END} & set(line.cells):  # a matrix of prose has columns for "from" and "to" too
        return ()
    names = [re.split("[^a-z]", cell.lower(), maxsplit=1)[0] for cell in line.cells]
    columns: list[int] = []
    for headings in HEADINGS:
        places = (at for heading in headings for at, name in enumerate(names) if name == heading)
        column = next((at for at in places if at not in columns), None)
        if column is None:
            return ()
        columns.append(column)
    return tuple(columns)


def _left_margin(lines: list[Line]) -> int:
    """The column where most lines of numbers begin, since a table need not start in the first."""
    numbers = (line.cells for line in lines[:OPENING_LINES] if any(map(is_number, line.cells)))
    starts = (next(at for at, cell in enumerate(cells) if cell) for cells in numbers)
    return min(multimode(starts), default=0)


def _is_entry(line: Line) -> bool:
    return line.cell(1) not in BLANKS and not is_number(line.cell(1)) and is_number(line.cell(2))


def _starts_entries(line: Line) -> bool:
    return line.cell(0) in (START, TOKENIZER_KEY) or is_number(line.cell(2))


def _read_entries(lines: list[Line], columns: tuple[int, ...]) -> dict[str, Any]:
    numbers = NumberReader(line.cell(columns[2]) for line in lines)
    rows: dict[str, Any] = {}
    tokenizer, word = None, ""
    for line in lines:
        name, token, cell = map(line.cell, columns)
        if name == TOKENIZER_KEY:
            tokenizer = token
        elif token:
            # A blank is the word above it, as merged cells and pivot tables leave it.
            word = line.word(columns[0]) or word
            if not word:
                raise csv_error(f"Line {line.number} has a next word, but none that it follows.")
            entries = rows.setdefault(word, [])
            if cell not in BLANKS:
                entries.append([line.word(columns[1]), numbers.read(cell, line.number)])
        elif not is_number(cell):
            word = read_word(name) or word
            rows.setdefault(word, [])
        elif name and not TOTAL.fullmatch(name):
            raise csv_error(f"Line {line.number} gives {quote(name)} a number, but no next word.")
    return _document(list(rows.items()), tokenizer)


def _document(rows: list[tuple[str, Entries]], tokenizer: str | None) -> dict[str, Any]:
    drawn = {START} | {token for _, entries in rows for token, _ in entries}
    kept: list[tuple[str, Any]] = [
        (word, entries)
        for word, entries in rows
        # A line of words alone is a note. A square matrix has </s> lead nowhere, or to itself.
        if (any(token != END for token, _ in entries) if word == END else entries or word in drawn)
    ]
    return RepeatedKeys([(TOKENIZER_KEY, read_word(tokenizer)), *kept] if tokenizer else kept)
