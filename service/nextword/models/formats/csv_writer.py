"""Writing a table as CSV or TSV text that a spreadsheet opens as it is meant."""

import csv
import io
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from nextword.errors import NextwordError
from nextword.models.formats.csv_cells import write_word
from nextword.models.table.validation import TOKENIZER_KEY, pairs_of
from nextword.models.vocabulary import END, START

MAX_MATRIX_WORDS = 1000

Entries = list[tuple[str, Any]]


def format_csv(
    document: dict[str, Any],
    *,
    tabs: bool = False,
    matrix: bool = False,
    decimal_comma: bool = False,
) -> str:
    """The table need not be valid, so that work in progress can be saved."""
    rows = [
        (word, [(token, p) for token, p in pairs_of(row) or ()])
        for word, row in document.items()
        if word != TOKENIZER_KEY
    ]
    delimiter = "\t" if tabs else ";" if decimal_comma else ","
    file = io.StringIO()
    file.write("\ufeff")  # without a byte-order mark, Excel does not read UTF-8
    if not matrix:
        csv.writer(file, delimiter=delimiter).writerow(["from", "to", "probability"])
    # Every word is quoted, since a spreadsheet may take ";" for a delimiter as well as ",".
    writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    for line in _matrix_lines(rows) if matrix else _entry_lines(rows):
        writer.writerow([_cell(value, decimal_comma) for value in line])
    if TOKENIZER_KEY in document:
        writer.writerow([TOKENIZER_KEY, write_word(str(document[TOKENIZER_KEY]))])
    return file.getvalue()


def _cell(value: object, decimal_comma: bool) -> object:
    if type(value) not in (int, float):
        return "" if value is None else write_word(str(value))
    return str(value).replace(".", ",") if decimal_comma else value


def _entry_lines(rows: list[tuple[str, Entries]]) -> Iterator[list[Any]]:
    for word, entries in rows:
        yield from ([word, *entry] for entry in entries) if entries else [[word]]


def _matrix_lines(rows: list[tuple[str, Entries]]) -> Iterator[list[Any]]:
    columns = _columns(rows)
    if max(len(columns), len(rows)) > MAX_MATRIX_WORDS:
        raise NextwordError(
            f"A matrix takes up to {MAX_MATRIX_WORDS:,} words, and this table has more. "
            "Write it as from, to and probability columns.",
            code="limit_exceeded",
            param="matrix",
        )
    yield [None, *columns]
    for word, entries in rows:
        row = dict(entries)
        yield [word, *(row.get(token, 0) for token in columns)]


def _columns(rows: list[tuple[str, Entries]]) -> list[str]:
    """In an order that agrees with every row's own, if there is one, so a seed keeps its text."""
    tokens = dict.fromkeys(token for _, entries in rows for token, _ in entries)
    # Even a word that nothing leads to gets a column, or its line could be read as a total.
    tokens |= dict.fromkeys([*(word for word, _ in rows if word != START), END])
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(tokens, ()))
    for _, entries in rows:
        for (earlier, _), (later, _) in pairwise(entries):
            sorter.add(later, earlier)
    try:
        return list(sorter.static_order())
    except CycleError:
        return list(tokens)
