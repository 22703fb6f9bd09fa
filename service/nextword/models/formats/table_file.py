"""Bigram tables as JSON text."""

import orjson

from nextword.json_text import parse_json, reparse_noting_repeats
from nextword.models.table.model import Table


def read_json(text: str) -> object:
    parse_json(text)
    return reparse_noting_repeats(text)


def parse_table(text: str) -> Table:
    return Table(read_json(text))


def format_table(table: Table) -> bytes:
    """One row to a line, so that the file can be read and edited."""
    lines = (
        b"  %b: %b" % (orjson.dumps(word), orjson.dumps(row))
        for word, row in table.to_document().items()
    )
    return b"{\n%b\n}\n" % b",\n".join(lines)
