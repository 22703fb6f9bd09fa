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
from functools import cache
from itertools import islice
from statistics import fmean, multimode
from typing import Any, NamedTuple

from nextword.errors import NextwordError, quote
from nextword.json_text import RepeatedKeys
from nextword.models.formats.csv_cells import BLANKS, NumberReader, is_number, read_word
from nextword.models.table.validation import TOKENIZER_KEY
from nextword.models.vocabulary import END, START

OPENING_LINES = 50  # the header is among these
DELIMITERS = "\t;,|"
HEADINGS = (
    ("from", "previous", "prev", "current", "context", "source", "word"),
    ("to", "next", "target", "token", "word"),
    ("probability", "prob", "p", "chance", "percent", "count", "frequency", "weight", "n"),
)
NO_ENTRY = BLANKS | {"0", "NA", "NaN"}  # R and pandas write the last two
TOTAL = re.compile(r"\b(total[es]?|totaal|sum|suma|summe|somme|all|gesamt\w*)\b", re.IGNORECASE)
TOTAL_TOLERANCE = 0.05  # the cells that a total adds up may have been rounded

Entries = list[list[Any]]  # [token, probability] pairs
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
    """The table as parsed JSON, not yet validated. Each row is a list of [token, probability]."""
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
    """The lines that are not blank, as cells. The delimiter is the one that fits them best."""

    def fit(delimiter: str) -> tuple[bool, int]:
        """Whether it reveals a header or a marker, and then how many cells it makes."""
        opening: list[Line] = []
        with suppress(NextwordError):
            opening.extend(islice(read_lines(text, delimiter), OPENING_LINES))
        known = any(_named_columns(line) or {START, END} & set(line.cells) for line in opening)
        return known, sum(len(line.cells) - 1 for line in opening)

    return list(read_lines(text, max(DELIMITERS, key=fit)))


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
    """The layout with three columns: from, to and probability."""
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
        elif name and not TOTAL.search(line.word(columns[0])):
            raise csv_error(f"Line {line.number} gives {quote(name)} a number, but no next word.")
    return _document(list(rows.items()), tokenizer)


def _document(rows: list[tuple[str, Entries]], tokenizer: str | None) -> dict[str, Any]:
    next_words = {START} | {token for _, entries in rows for token, _ in entries}

    def is_row(word: str, entries: Entries) -> bool:
        if word == END:  # a square matrix has a line for it, which is empty or leads to itself
            return any(token != END for token, _ in entries)
        return bool(entries) or word in next_words  # any other line without entries is a note

    kept: list[tuple[str, Any]] = [row for row in rows if is_row(*row)]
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

    rows, word_of = [], cache(header.word)
    for line, values in zip(body, matrix, strict=True):
        if values and not line.cell(0):
            raise csv_error(f"Line {line.number} has numbers, but no word at its left.")
        if nameless := [column + 1 for column in values if not header.cell(column)]:
            raise csv_error(
                f"Line {line.number} has a number in column {nameless[0]}, "
                f"for which line {header.number}, the header, has no word."
            )
        entries = [[word_of(column), p] for column, p in values.items()]
        rows.append((line.word(0) if entries else read_word(line.cell(0)), entries))
    return _transpose_if_needed(rows)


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
    """Drop each line and column that has no numbers, unless it is named after a word."""
    names, headings = {line.cell(0) for line in body} | {END}, set(header.cells[1:]) | {START}
    numeric = {column for values in matrix for column in _numbers_in(values)}
    for line, values in zip(body, matrix, strict=True):
        if line.cell(0) not in headings and not _numbers_in(values):
            values.clear()
        for column in [column for column in values if column not in numeric]:
            if not header.cell(column) or header.cell(column) not in names:
                del values[column]


def _drop_totals(header: Line, body: list[Line], matrix: Matrix) -> None:
    """Drop the last line and the last column if they hold totals.

    Named totals need not add up, so that the validator can report the row that is wrong.
    """
    filled = [at for at, values in enumerate(matrix) if values]
    if not filled:
        return
    line, column = filled[-1], max(max(matrix[at]) for at in filled)
    name, heading = body[line].cell(0), header.cell(column)
    last_line, last_column = matrix[line], {at: matrix[at].get(column, 0) for at in filled}

    above = (each for values in matrix[:line] for each in values.items())
    beside = ((at, p) for at in filled for other, p in matrix[at].items() if other != column)
    line_share, column_share = _share_right(last_line, above), _share_right(last_column, beside)

    def is_total(label: str, share_right: float, is_plausible: bool) -> bool:
        if TOTAL.search(label):
            return share_right == 1 or is_plausible
        # In a tiny table, numbers add up by chance.
        return share_right == 1 and label not in (START, END) and (len(filled) > 3 or not label)

    is_over_one = sum(_numbers_in(last_line).values()) > 1 + TOTAL_TOLERANCE
    line_is_total = is_total(name, line_share, is_over_one)
    column_is_total = is_total(heading, column_share, all(last_column.values()))
    # A name with both a line and a column is a word, unless both add up, as in a pivot table.
    both = line_is_total and column_is_total and min(line_share, column_share) > 0.5
    is_pivot = both and len(filled) > 2
    if is_pivot or (line_is_total and name not in header.cells[1:]):
        last_line.clear()
    if is_pivot or (column_is_total and heading not in {body[at].cell(0) for at in filled}):
        for values in matrix:
            values.pop(column, None)


def _share_right(totals: dict[int, Any], parts: Iterable[tuple[int, Any]]) -> float:
    """The share of the totals that equal the sum of the parts with the same key."""
    sums: defaultdict[int, float] = defaultdict(float)
    for at, value in parts:
        sums[at] += math.nan if isinstance(value, str) else value
    right = [
        math.isclose(sums[at], total, rel_tol=TOTAL_TOLERANCE)
        for at, total in _numbers_in(totals).items()
    ]
    return fmean(right or [0])


def _numbers_in(values: dict[int, Any]) -> dict[int, float]:
    return {at: value for at, value in values.items() if not isinstance(value, str)}


def _transpose_if_needed(rows: list[tuple[str, Entries]]) -> list[tuple[str, Entries]]:
    """Some books give each word a column. `<s>` then seems to follow words, which it never does."""
    starts_a_line = any(word == START and entries for word, entries in rows)
    if starts_a_line or not any(token == START for _, entries in rows for token, _ in entries):
        return rows
    columns: dict[str, Entries] = {START: []}
    for token, entries in rows:
        for word, probability in entries:
            columns.setdefault(word, []).append([token, probability])
    return list(columns.items())
