"""Reading a table from CSV or TSV text, in either of two layouts.

    from,to,probability              ,tea,</s>
    <s>,tea,1                        <s>,1,
    tea,tea,0.2                      tea,0.2,0.8
    tea,</s>,0.8

What people put around a table in a spreadsheet is left out: a title, notes and totals.
"""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from statistics import multimode
from typing import Any, NamedTuple

from nextword.errors import NextwordError, quote
from nextword.json_text import RepeatedKeys
from nextword.models.formats.csv_cells import BLANKS, NumberReader, is_number, read_word
from nextword.models.table.validation import TOKENIZER_KEY
from nextword.models.vocabulary import END, START

OPENING_LINES = 50  # the header is among these
TOTAL = re.compile(r".*\b(totals?|totale|totaal|sum|suma|summe|somme|all|gesamt\w*)\b.*", re.I)

Entries = list[list[Any]]  # [token, probability] pairs
DELIMITERS = "\t;,|"
HEADINGS = (
    ("from", "previous", "prev", "current", "context", "source", "word"),
    ("to", "next", "target", "token", "word"),
    ("probability", "prob", "p", "chance", "percent", "count", "frequency", "weight", "n"),
)
NO_ENTRY = BLANKS | {"0", "NA", "NaN"}  # R and pandas write the last two
TOTAL_TOLERANCE = 0.05  # the cells above a total may have been rounded

Matrix = list[dict[int, Any]]  # for each line, the cells that are neither blank nor zero, by column


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def word(self, column: int) -> str:
        if "\n" in self.cell(column):
            message = f"Line {self.number} has a line break inside a word. Is a quote left open?"
            raise csv_error(message)
        return read_word(self.cell(column))


def read_lines(text: str, delimiter: str) -> Iterator[Line]:
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise csv_error(
            f"Line {number} is not valid CSV ({error}). A cell that starts with a double quote "
            "must end with one, and any inside it are doubled."
        ) from None


def csv_error(message: str) -> NextwordError:
    return NextwordError(message, code="invalid_csv")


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


def read_matrix(lines: list[Line]) -> list[tuple[str, Entries]]:
    at = _find_header(lines)
    header, headings = lines[at], lines[at].cells[1:]
    body = [line for line in lines[at + 1 :] if line.cells[1:] != headings]
    numbers = NumberReader(cell for line in body for cell in line.cells[1:])
    matrix = [
        {
            column: value
            for column, cell in enumerate(line.cells[1:], 1)
            if cell not in NO_ENTRY and (value := numbers.read(cell, line.number))
        }
        for line in body
    ]
    _drop_notes(header, body, matrix)
    _drop_totals(header, body, matrix)

    rows = []
    for line, values in zip(body, matrix, strict=True):
        if values and not line.cell(0):
            raise csv_error(f"Line {line.number} has numbers, but no word at its left.")
        if nameless := [column + 1 for column in values if not header.cell(column)]:
            raise csv_error(
                f"Line {line.number} has a number in column {nameless[0]}, "
                f"for which line {header.number}, the header, has no word."
            )
        entries = [[header.word(column), p] for column, p in values.items()]
        rows.append((line.word(0) if entries else read_word(line.cell(0)), entries))
    return _upright(rows)


def _find_header(lines: list[Line]) -> int:
    """The line that lists the most of the rows' names."""
    names = {read_word(line.cell(0)) for line in lines if line.cell(0)} | {END}
    listed = [len(names & set(map(read_word, line.cells[1:]))) for line in lines[:OPENING_LINES]]
    if not any(listed):
        raise csv_error(
            "There is no table here. Name three columns from, to and probability, or lay out "
            f"a matrix: a line for each word, and a column for each word that may follow and {END}."
        )
    return listed.index(max(listed))


def _drop_notes(header: Line, body: list[Line], matrix: Matrix) -> None:
    """A column of notes has no numbers, and its heading names no row. Likewise a line of notes."""
    names, headings = {line.cell(0) for line in body} | {END}, set(header.cells[1:]) | {START}
    numeric = {column for values in matrix for column in _numbers_in(values)}
    for line, values in zip(body, matrix, strict=True):
        if line.cell(0) not in headings and not _numbers_in(values):
            values.clear()
        for column in [column for column in values if column not in numeric]:
            if not header.cell(column) or header.cell(column) not in names:
                del values[column]


def _drop_totals(header: Line, body: list[Line], matrix: Matrix) -> None:
    """Totals come last, add up, and are not a word: that would have both a line and a column."""
    filled = [at for at, values in enumerate(matrix) if values]
    if not filled:
        return
    line, column = filled[-1], max(max(matrix[at]) for at in filled)
    name, heading = body[line].cell(0), header.cell(column)

    def adds_up(label: str, totals: dict[int, Any], parts: Iterable[tuple[int, Any]]) -> bool:
        sums: defaultdict[int, float] = defaultdict(float)
        for at, value in parts:
            sums[at] += math.nan if isinstance(value, str) else value
        # In a tiny table, numbers add up by chance.
        plausible = len(filled) > 3 or not label or TOTAL.fullmatch(label)
        return bool(plausible and label not in (START, END)) and all(
            math.isclose(sums[at], total, rel_tol=TOTAL_TOLERANCE)
            for at, total in _numbers_in(totals).items()
        )

    above = (each for values in matrix[:line] for each in values.items())
    beside = ((at, p) for at in filled for other, p in matrix[at].items() if other != column)
    line_adds_up = bool(_numbers_in(matrix[line])) and adds_up(name, matrix[line], above)
    column_adds_up = adds_up(heading, {at: matrix[at].get(column, 0) for at in filled}, beside)
    both = line_adds_up and column_adds_up and len(filled) > 2  # a pivot table names them alike

    if both or (line_adds_up and name not in header.cells[1:]):
        matrix[line].clear()
    if both or (column_adds_up and heading not in {body[at].cell(0) for at in filled}):
        for values in matrix:
            values.pop(column, None)


def _numbers_in(values: dict[int, Any]) -> dict[int, float]:
    return {at: value for at, value in values.items() if not isinstance(value, str)}


def _upright(rows: list[tuple[str, Entries]]) -> list[tuple[str, Entries]]:
    """Some books give each word a column, not a line. Nothing leads to <s>, so it shows."""
    starts_a_line = any(word == START and entries for word, entries in rows)
    if starts_a_line or not any(token == START for _, entries in rows for token, _ in entries):
        return rows
    columns: dict[str, Entries] = {START: []}
    for token, entries in rows:
        for word, probability in entries:
            columns.setdefault(word, []).append([token, probability])
    return list(columns.items())
