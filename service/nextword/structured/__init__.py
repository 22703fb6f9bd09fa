"""Build a JSON value that is valid against a caller's JSON Schema.

    schema -> read (reader) -> choose branches (choices) -> build (builder) -> check (checker)

The language model supplies the words; a seed makes every other choice.
"""

from collections.abc import Callable
from random import Random

from nextword.errors import NextwordError
from nextword.structured.budget import Budget, BuildError, InvalidError
from nextword.structured.builder import ValueBuilder
from nextword.structured.checker import why_invalid
from nextword.structured.prose import Prose
from nextword.structured.reader import read_schema, schema_text

__all__ = ["build_json", "check_schema", "check_value"]


def build_json(schema: object, seed: int, sentence: Callable[[], str], param: str) -> object:
    """A value that `schema` accepts, or a NextwordError that names the request's `param`.

    >>> build_json({"type": "string"}, 7, lambda: "the cat sat", "schema")
    'the cat sat'
    """
    rng = Random(seed)
    try:
        with Budget() as budget:
            prose = Prose(budget.off_the_clock(sentence), rng)
            return ValueBuilder(rng, prose, budget).build_checked(read_schema(schema_text(schema)))
    except BuildError as error:
        raise NextwordError(str(error), code=error.code, param=param) from None


def check_schema(schema: object, param: str) -> None:
    """Raise unless this is a JSON Schema. One that we cannot build for passes."""
    try:
        with Budget():
            read_schema(schema_text(schema))
    except InvalidError as error:
        raise NextwordError(str(error), code=error.code, param=param) from None
    except BuildError:
        return


def check_value(value: object, schema: object) -> str | None:
    """Why `schema` rejects `value`. None if it does not, or if we cannot follow the schema."""
    try:
        with Budget():
            return why_invalid(value, read_schema(schema_text(schema)))
    except BuildError:
        return None
