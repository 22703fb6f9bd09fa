"""CSV text as numbered lines of cells, which both layouts of a table are read from."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from nextword.errors import NextwordError
from nextword.models.formats.csv_cells import read_word

OPENING_LINES = 50  # the header is among these
TOTAL = re.compile(r".*\b(totals?|totale|totaal|sum|suma|summe|somme|all|gesamt\w*)\b.*", re.I)

Entries = list[list[Any]]  # [token, probability] pairs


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
