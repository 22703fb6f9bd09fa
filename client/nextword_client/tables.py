"""Distributions and tables. They come back as dicts, and are sent as dicts, pairs or DataFrames."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, islice
from typing import Any, Protocol

from nextword_client import views
from nextword_client.notebook import Columns, Tabular, brief_dict

START, TOKENIZER_KEY = "<s>", "<tokenizer>"


class DataFrame(Protocol):
    """pandas' DataFrame, which the client takes without importing pandas."""

    @property
    def columns(self) -> Any: ...


Pairs = list[tuple[str, float]]
RowLike = Mapping[str, float] | Sequence[Sequence[str | float]]
TableLike = Mapping[str, Any] | DataFrame | str


class Distribution(dict[str, float], Tabular):
    """Each token's probability, in ruler order. `Client.distribution` fills in the rest."""

    context: Sequence[str] = ()  # the part of the context that the model looked at
    logits: Mapping[str, float] | None = None  # if the model has them
    withheld = 0.0  # the probability of what is never drawn, such as <unk>

    def __repr__(self) -> str:
        return brief_dict(self)

    def _repr_html_(self) -> str:
        withheld = f"{self.withheld:.3g} is withheld for tokens that are never drawn."
        return views.view(views.bars(self), views.note(withheld) if self.withheld else "")

    def to_columns(self) -> Columns:
        columns: Columns = {"token": list(self), "probability": list(self.values())}
        return {**columns, "logit": list(map(self.logits.get, self))} if self.logits else columns


class Table(dict[str, Any], Tabular):
    """Each word's row. `rows` leaves out "<tokenizer>", the one key that is not a row."""

    def __init__(self, document: Mapping[str, Any] | Iterable[tuple[str, Any]] = ()) -> None:
        # The server writes a row that has a word such as "1984" as pairs, for JavaScript's sake.
        super().__init__(
            (word, Distribution(row) if isinstance(row, (dict, list)) else row)
            for word, row in dict(document).items()
        )

    @property
    def rows(self) -> dict[str, dict[str, float]]:
        return {word: row for word, row in self.items() if isinstance(row, dict)}

    def __repr__(self) -> str:
        return brief_dict(self)

    def _repr_html_(self) -> str:
        rows, lines = self.rows, []
        for word, row in islice(rows.items(), views.MAX_LINES):
            ends = accumulate(row.values())
            slices = [(name, end - row[name], end) for name, end in zip(row, ends, strict=True)]
            lines.append((views.token(word), views.ruler(slices[: views.MAX_TOKENS], None, None)))
        header = ("After", "What may follow, from 0 to 1")
        return views.view(views.grid(header, lines), views.left_out(len(rows) - len(lines), "rows"))

    def to_columns(self) -> Columns:
        """A line for each entry, as in a CSV file. A matrix would lose the order of each row."""
        rows = {word: {row: None} if isinstance(row, str) else row for word, row in self.items()}
        return {
            "from": [word for word, row in rows.items() for _ in row],
            "to": [token for row in rows.values() for token in row],
            "probability": [probability for row in rows.values() for probability in row.values()],
        }


def table_from_dataframe(frame: Any) -> dict[str, Any]:
    """Read a matrix, or from, to and probability columns. The server checks the numbers."""
    is_text = [not _has_numbers(column) for _, column in frame.items()]
    names = [str(name).lower() for name in frame.columns]
    if sorted(names) == ["from", "probability", "to"]:
        places = [names.index(name) for name in ("from", "to", "probability")]
        entries = frame.iloc[:, places].to_numpy(object).tolist()
    elif is_text == [True, True, False]:
        entries = frame.to_numpy(object).tolist()
    else:
        entries = _matrix_entries(frame.set_index(frame.columns[0]) if any(is_text[:1]) else frame)

    table: dict[str, Any] = {}
    for word, token, probability in entries:
        if word == TOKENIZER_KEY:
            table[word] = token
        else:
            # Pairs let the server notice an entry that is there twice. NaN is not equal to itself.
            entry = (_word(token), probability if probability == probability else None)
            table.setdefault(_word(word), []).append(entry)
    return table


def _matrix_entries(frame: Any) -> Iterable[tuple[object, object, float]]:
    # DataFrame(table) makes a column of each row. Nothing leads to <s>, so that is easy to tell.
    frame = frame.fillna(0)
    if START in frame.columns and not frame[frame.index == START].to_numpy(object).any():
        frame = frame.T
    for word, *cells in frame.itertuples(name=None):
        yield from ((word, token, p) for token, p in zip(frame.columns, cells, strict=True) if p)


def _has_numbers(column: Any) -> bool:
    return not any(isinstance(cell, str) for cell in column)


def _word(label: object) -> str:
    """pandas reads the word 1984 as a number, and the word "null" as no value at all."""
    if isinstance(label, bool) or not isinstance(label, (str, int)):
        raise ValueError(
            f"The DataFrame has {label!r} where a word should be. To keep words such as "
            '"null" as they are, read the file with keep_default_na=False.'
        )
    return str(label)
