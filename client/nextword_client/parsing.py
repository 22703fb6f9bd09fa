"""From the JSON of a reply to a typed result."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from nextword_client.results import Step, Trace
from nextword_client.tables import Distribution, Table

T = TypeVar("T")


def build(kind: type[T], data: Any) -> T:
    """Make `kind` from JSON, following its annotations. Fields of a newer server are left out."""
    make = _maker(kind)  # type: ignore[arg-type]
    built: T = make(data) if make else data
    return built


@cache
def _maker(kind: Any) -> Callable[[Any], Any] | None:
    """The function that builds this type from JSON, or None if the JSON is right as it is."""
    if is_dataclass(kind) and isinstance(kind, type):
        makers = {name: _maker(hint) for name, hint in get_type_hints(kind).items()}
        return lambda data: kind(
            **{
                name: make(data[name]) if make else data[name]
                for name, make in makers.items()
                if name in data
            }
        )
    if kind is Trace:
        return lambda steps: Trace(build(list[Step], steps))
    if kind in (Distribution, Table):
        return cast(Callable[[Any], Any], kind)
    origin = get_origin(kind)
    if origin in (tuple, dict):  # JSON has a list for a tuple, and may have pairs for a dict
        return cast(Callable[[Any], Any], origin)
    if origin in (list, UnionType) and (inner := _maker(get_args(kind)[0])):
        if origin is list:
            return lambda items: list(map(inner, items))
        return lambda data: None if data is None else inner(data)
    return None
