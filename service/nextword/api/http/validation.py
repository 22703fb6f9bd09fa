"""Checks on the values in a provider's request. Deep inside one, marshmallow would be too slow.

They raise a `FieldError`, which each provider puts into its own words with a `Wording`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from marshmallow import fields, validate

from nextword.errors import NextwordError, quote
from nextword.json_text import Json

T = TypeVar("T")

KINDS = {fields.Integer: int, fields.Float: float, fields.Boolean: bool, fields.String: str}


class FieldError(NextwordError):
    """`problem` is missing, type, choice, minimum or maximum. A path is like messages[0].role."""

    def __init__(self, problem: str, path: str, expected: Any = None, value: object = None) -> None:
        self.problem, self.path, self.expected, self.value = problem, path, expected, value
        super().__init__(OUR_WORDING.message(self), param=path)

    @property
    def number_kind(self) -> str:
        return "integer" if type(self.expected) is int else "decimal"


class Wording(NamedTuple):
    messages: Mapping[str, str]  # for each problem, with {path}, {expected}, {got} and {kind}
    type_names: Mapping[object, str]
    last_choice: str = "or"
    spell_path: Callable[[str], str] = str

    def message(self, error: FieldError) -> str:
        """A problem that the provider has no words for keeps ours."""
        if error.problem not in self.messages:
            return error.message
        if error.problem == "choice":
            *others, last = map(quote, error.expected)
            comma = "," if len(others) > 1 and self.last_choice == "and" else ""
            expected = f"{', '.join(others)}{comma} {self.last_choice} {last}" if others else last
            got = quote(str(error.value))
        elif error.problem in ("minimum", "maximum"):
            expected, got = (str(each).removesuffix(".0") for each in (error.expected, error.value))
        else:
            expected = self.type_names.get(error.expected, error.expected)
            got = self.type_names.get(type(error.value), "")
        path, message = self.spell_path(error.path), self.messages[error.problem]
        return message.format(path=path, expected=expected, got=got, kind=error.number_kind)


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
        "minimum": "{path} must be at least {expected}, not {got}.",
        "maximum": "{path} must be at most {expected}, not {got}.",
    },
    TYPE_NAMES,
)


def check_declared(declared: "fields.Field[Any]", value: Any, path: str) -> None:
    """Find the problem with a value that marshmallow refused, as its errors have only words."""
    kind = next((kind for base, kind in KINDS.items() if isinstance(declared, base)), None)
    if kind is None:
        return
    if kind is not float or type(value) is not int:
        expect(value, kind, path)
    for rule in declared.validators:
        if isinstance(rule, validate.OneOf):
            raise FieldError("choice", path, tuple(rule.choices), value)
        if isinstance(rule, validate.Range):
            is_low = value < rule.min
            bound = kind(rule.min if is_low else rule.max)
            raise FieldError("minimum" if is_low else "maximum", path, bound, value)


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


def is_mistyped(name: str, known: frozenset[str]) -> bool:
    """Whether a name is within a letter of a known one. A newer SDK's fields are not so close."""
    return name not in known and not _misspellings(known).isdisjoint(_less_a_letter(name[:40]))


@cache
def _misspellings(known: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*map(_less_a_letter, known))


def _less_a_letter(name: str) -> set[str]:
    """The name, and each way to drop a letter from it. A short name must keep them all."""
    letters = name.lower().replace("_", "")
    drops = range(len(letters) if len(letters) > 4 else 0)
    return {letters, *(letters[:at] + letters[at + 1 :] for at in drops)}
