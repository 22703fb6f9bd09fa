"""Checks on the values deep inside a provider's request, where marshmallow would be too slow.

They raise a `FieldError`, which each provider puts into its own words with a `Wording`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from nextword.errors import NextwordError, quote
from nextword.json_text import Json

T = TypeVar("T")


class FieldError(NextwordError):
    """`problem` is missing, type or choice. The path is written as in messages[0].content."""

    def __init__(self, problem: str, path: str, expected: Any = None, value: object = None) -> None:
        self.problem, self.path, self.expected, self.value = problem, path, expected, value
        super().__init__(OUR_WORDING.message(self), param=path)


class Wording(NamedTuple):
    messages: Mapping[str, str]  # for each problem, with {path}, {expected} and {got}
    type_names: Mapping[object, str]
    last_choice: str = "or"
    spell_path: Callable[[str], str] = str

    def message(self, error: FieldError) -> str:
        expected = self.type_names.get(error.expected, error.expected)
        got = self.type_names.get(type(error.value))
        if error.problem == "choice":
            *others, last = map(quote, error.expected)
            comma = "," if len(others) > 1 and self.last_choice == "and" else ""
            expected = f"{', '.join(others)}{comma} {self.last_choice} {last}" if others else last
            got = quote(str(error.value))
        path = self.spell_path(error.path)
        return self.messages[error.problem].format(path=path, expected=expected, got=got)


OBJECT_LIST = list[Json]
TYPE_NAMES: dict[object, str] = {
    OBJECT_LIST: "an array of objects",
    str: "a string",
    int: "an integer",
    float: "a decimal",
    bool: "a boolean",
    list: "an array",
    dict: "an object",
    type(None): "null",
}
OUR_WORDING = Wording(
    {
        "missing": "{path} is required.",
        "type": "{path} must be {expected}, not {got}.",
        "choice": "{path} must be {expected}, not {got}.",
    },
    TYPE_NAMES,
)


def expect(value: object, kind: type[T], path: str) -> T:
    if type(value) is not kind:
        raise FieldError("type", path, kind, value)
    return value


def field(holder: Json, key: str, kind: type, path: str, required: bool = True) -> Any:
    """The value at `key`, which must be of this type. `path` leads to the holder."""
    value = holder.get(key)
    if type(value) is kind or (value is None and not required):
        return value
    raise FieldError("type" if key in holder else "missing", f"{path}.{key}", kind, value)


def one_of(holder: Json, key: str, choices: Sequence[str], path: str) -> str:
    value: str = field(holder, key, str, path)
    if value not in choices:
        raise FieldError("choice", f"{path}.{key}", tuple(choices), value)
    return value


def objects(value: object, path: str) -> Iterator[tuple[Json, str]]:
    """Each object of an array, with its own path."""
    if not isinstance(value, list):
        raise FieldError("type", path, OBJECT_LIST, value)
    for index, each in enumerate(value):
        place = f"{path}[{index}]"
        yield expect(each, dict, place), place
