"""What every result offers a notebook: a short repr, and a DataFrame."""

import dataclasses
from collections.abc import Mapping
from itertools import islice
from typing import Any

MAX_ITEMS = 12
MAX_CHARACTERS = 200

Columns = Mapping[str, list[Any]]


class Brief:
    """A dataclass whose repr stays short, however long its text and its lists are."""

    def __repr__(self) -> str:
        names = [each.name for each in dataclasses.fields(self) if each.repr]  # type: ignore[arg-type]
        shown = (f"{name}={brief(getattr(self, name))}" for name in names)
        return f"{type(self).__name__}({', '.join(shown)})"


class Tabular:
    """A result that goes into a DataFrame."""

    def to_columns(self) -> Columns:
        """A list for each column, which Polars or `csv` can take. The log of zero is -inf."""
        raise NotImplementedError

    def to_dataframe(self, *args: Any, **options: Any) -> Any:
        """`to_columns` as a pandas DataFrame. Nothing else in the client needs pandas."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_dataframe() needs pandas: pip install pandas") from None
        return pandas.DataFrame(self.to_columns(*args, **options))


def columns_of(items: list[Any], *names: str) -> dict[str, list[Any]]:
    return {name: [getattr(item, name) for item in items] for name in names}


def brief_dict(entries: Mapping[str, Any]) -> str:
    """A dict's own repr, cut after the first few entries."""
    shown = [f"{key!r}: {value!r}" for key, value in islice(entries.items(), MAX_ITEMS)]
    return "{" + _joined(shown, len(entries)) + "}"


def brief(value: object) -> str:
    if isinstance(value, float):
        return repr(float(f"{value:.5g}"))
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        return repr(value[:MAX_CHARACTERS] + "…")
    if isinstance(value, list):
        return "[" + _joined([brief(item) for item in value[:MAX_ITEMS]], len(value)) + "]"
    return repr(value)


def _joined(shown: list[str], count: int) -> str:
    return ", ".join(shown if count == len(shown) else [*shown, f"… {count - len(shown):,} more"])
