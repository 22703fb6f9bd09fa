"""Build a JSON value that is valid against a caller's JSON Schema.

    schema -> read (reader) -> choose branches (choices) -> build (builder) -> check (checker)

The language model supplies the words; a seed makes every other choice.
"""

from collections.abc import Callable
from hashlib import sha256
from random import Random
from threading import Lock

from cachetools import LRUCache, cached

from nextword.errors import NextwordError
from nextword.structured.budget import Budget
from nextword.structured.builder import ValueBuilder
from nextword.structured.errors import BuildError, InvalidError
from nextword.structured.prose import Prose
from nextword.structured.reader import read_schema, schema_text

__all__ = ["build_json", "check_schema"]


def build_json(schema: object, seed: int, sentence: Callable[[], str], param: str) -> object:
    """A value that `schema` accepts, or a NextwordError that blames the request's `param`.

    >>> build_json({"type": "string"}, 7, lambda: "the cat sat", "schema")
    'the cat sat'
    """
    rng = Random(seed)
    try:
        with Budget() as budget:
            prose = Prose(budget.off_the_clock(sentence), rng)
            return ValueBuilder(rng, prose, budget).build_checked(read_schema(schema_text(schema)))
    except BuildError as refusal:
        raise NextwordError(str(refusal), code=refusal.code, param=param) from None


def check_schema(schema: object, param: str) -> None:
    """Refuse what is not a JSON Schema. One that we cannot build for passes, as at a provider."""
    try:
        fault = _why_invalid(schema_text(schema))
    except BuildError as refusal:
        fault = _message_if_invalid(refusal)
    if fault:
        raise NextwordError(fault, code=InvalidError.code, param=param)


# An agent offers the same tools with every request. A digest keeps a large schema out of memory.
@cached(LRUCache(4096), key=lambda text: sha256(text.encode()).digest(), lock=Lock())
def _why_invalid(text: str) -> str | None:
    try:
        with Budget():
            read_schema(text)
    except BuildError as refusal:
        return _message_if_invalid(refusal)
    return None


def _message_if_invalid(refusal: BuildError) -> str | None:
    return str(refusal) if isinstance(refusal, InvalidError) else None
