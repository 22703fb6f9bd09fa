"""Reading a matrix: a line for each word, and a column for each word that may follow it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from nextword.models.formats.csv_cells import BLANKS, NumberReader, read_word
from nextword.models.formats.csv_lines import OPENING_LINES, TOTAL, Entries, Line, csv_error
from nextword.models.vocabulary import END, START

NO_ENTRY = BLANKS | {"0", "NA", "NaN"}  # R and pandas write the last two
TOTAL_TOLERANCE = 0.05  # the cells above a total may have been rounded

Matrix = list[dict[int, Any]]  # for each line, the cells that are neither blank nor zero, by column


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
