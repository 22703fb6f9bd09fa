"""Model files. A file's ending says which format it is in, and the rest of it names the model."""

import re
from collections.abc import Iterable
from pathlib import Path

from nextword.errors import NextwordError
from nextword.files import naming_file, read_blocks, read_bytes, read_text, write_atomically
from nextword.loop.model import Model
from nextword.models.formats.arpa_reader import parse_arpa
from nextword.models.formats.arpa_writer import format_arpa
from nextword.models.formats.csv_reader import read_csv
from nextword.models.formats.csv_writer import format_csv
from nextword.models.formats.safetensors_file import format_safetensors, parse_safetensors
from nextword.models.neural.model import NeuralModel
from nextword.models.ngram.convert import as_table
from nextword.models.ngram.model import NgramModel
from nextword.models.ngram.training import train
from nextword.models.table.counts import normalized, table_from_sheet
from nextword.models.table.model import Table, format_table, parse_table, read_json

AnyModel = Table | NgramModel | NeuralModel

MODEL_FILE = re.compile(
    r"(.+?)\.(json|csv|tsv|safetensors|arpa|lm|corpus\.txt)(?:\.gz)?", re.IGNORECASE
)
SPREADSHEETS = ("csv", "tsv")
TABLES = ("json", *SPREADSHEETS)
WRITABLE = (*TABLES, "safetensors", "arpa", "lm")


def load_model(path: Path, encoding: str = "utf-8") -> AnyModel:
    kind = format_of(path, (*WRITABLE, "corpus.txt"))
    with naming_file(path):
        if kind == "safetensors":
            return parse_safetensors(read_bytes(path))
        if kind in ("arpa", "lm"):
            return parse_arpa(read_blocks(path, encoding))
        text = read_text(path, encoding)
        if kind in SPREADSHEETS:
            return table_from_sheet(read_csv(text))
        return parse_table(text) if kind == "json" else train([text])


def read_table_file(path: Path, encoding: str = "utf-8") -> object:
    """A table's file as parsed JSON, not yet validated."""
    read = read_json if format_of(path, TABLES) == "json" else read_csv
    with naming_file(path):
        return read(read_text(path, encoding))


def load_counts(path: Path, encoding: str = "utf-8") -> Table:
    """A table's file, with each row divided by its sum."""
    document = read_table_file(path, encoding)
    with naming_file(path):
        return Table(normalized(document))


def save_model(model: Model, path: Path, **layout: bool) -> None:
    """`layout` is for a spreadsheet: see `format_csv`."""
    if not isinstance(model, AnyModel):
        message = "A transformer stays in its Hugging Face folder, and a function in its own file."
        raise NextwordError(f"{message} Neither is converted.", code="unknown_format")
    blocks: Iterable[bytes]
    match format_of(path, WRITABLE):
        case "json":
            blocks = [format_table(_table_of(model))]
        case "csv" | "tsv" as kind:
            blocks = [
                format_csv(_table_of(model).to_document(), tabs=kind == "tsv", **layout).encode()
            ]
        case "safetensors":
            blocks = [format_safetensors(model)]
        case _:
            blocks = format_arpa(_not_neural(model))
    write_atomically(path, blocks)


def _not_neural(model: AnyModel) -> Table | NgramModel:
    if isinstance(model, NeuralModel):
        message = "A neural model computes its rows and lists none, so it is saved as .safetensors."
        raise NextwordError(message, code="unknown_format")
    return model


def _table_of(model: AnyModel) -> Table:
    counted = _not_neural(model)
    return counted if isinstance(counted, Table) else as_table(counted)


def format_of(path: Path, allowed: tuple[str, ...]) -> str:
    match = MODEL_FILE.fullmatch(path.name)
    if match is None or match[2].lower() not in allowed:
        endings = ", ".join(f".{ending}" for ending in allowed)
        message = f"{path.name}: The name of a model file ends in one of {endings}."
        raise NextwordError(message, code="unknown_format")
    return match[2].lower()
