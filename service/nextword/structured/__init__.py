"""JSON Schema: reading one, checking a value against it, and building a value that fits it.

    schema -> reader -> builder -> checker       for a model that cannot write JSON
    schema -> reader -> simplified -> a grammar for a transformer

In a built value the language model supplies the words, and a seed makes every other choice.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random

from nextword.errors import NextwordError
from nextword.structured.budget import Budget, BuildError, InvalidError
from nextword.structured.builder import ValueBuilder
from nextword.structured.checker import why_invalid
from nextword.structured.prose import Prose
from nextword.structured.reader import read_schema
from nextword.structured.simplified import USUALLY_KEPT, Simplified

__all__ = ["build_json", "check_schema", "check_value", "simplify"]


def build_json(schema: object, seed: int, sentence: Callable[[], str], param: str) -> object:
    """A value that `schema` accepts, or a NextwordError that names the request's `param`.

    >>> build_json({"type": "string"}, 7, lambda: "the cat sat", "schema")
    'the cat sat'
    """
    rng = Random(seed)
    with _reported(param), Budget() as budget:
        prose = Prose(budget.untimed_model(sentence), rng)
        return ValueBuilder(rng, prose, budget).build_checked(read_schema(schema))


def simplify(schema: object, param: str) -> Iterator[Simplified]:
    """Forms of `schema` to make a grammar from, the strictest first."""
    for dropped in (set(), {"oneOf"}, USUALLY_KEPT):
        for closed in (True, False):
            with _reported(param), Budget():
                simplified = Simplified(read_schema(schema), dropped, closed)
            yield simplified


def check_schema(schema: object, param: str) -> None:
    """Raise unless this is a JSON Schema. One that we cannot build for passes."""
    with suppress(BuildError), _reported(param, InvalidError), Budget():
        read_schema(schema)


def check_value(value: object, schema: object) -> str | None:
    """Why `schema` rejects `value`. None if it does not, or if we cannot follow the schema."""
    with suppress(BuildError), Budget():
        return why_invalid(value, read_schema(schema))
    return None


@contextmanager
def _reported(param: str, kind: type[BuildError] = BuildError) -> Iterator[None]:
    try:
        yield
    except kind as error:
        raise NextwordError(str(error), code=error.code, param=param) from None
