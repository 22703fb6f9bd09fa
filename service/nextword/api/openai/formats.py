"""Reading the format that a request wants its answer in."""

from typing import Any, NamedTuple

from nextword.api.http.validation import expect, field, one_of
from nextword.api.openai.errors import name_of
from nextword.api.openai.tools import facts_of
from nextword.engine.request import ANY_OBJECT
from nextword.json_text import Json

TYPES = ("json_object", "json_schema", "text")


class OutputFormat(NamedTuple):
    type: str = "text"
    schema: Json | None = None
    name: str = ""
    strict: bool = False
    param: str = ""  # what an error in the schema blames


PLAIN_TEXT = OutputFormat()


def parse_response_format(value: Any) -> OutputFormat:
    """As chat has it."""
    expect(value, dict, "response_format")
    return _read_format(value, "response_format", nested=True)._replace(param="response_format")


def parse_text_options(value: Any) -> OutputFormat:
    """As Responses has it."""
    expect(value, dict, "text")
    wanted = field(value, "format", dict, "text", required=False)
    if not wanted:
        return PLAIN_TEXT
    return _read_format(wanted, "text.format", nested=False)._replace(param="text.format.schema")


def _read_format(wanted: Json, path: str, nested: bool) -> OutputFormat:
    kind = one_of(wanted, "type", TYPES, path)
    if kind == "text":
        return PLAIN_TEXT
    if kind == "json_object":  # huggingface_hub puts a schema in `value`
        return OutputFormat(kind, field(wanted, "value", dict, path, required=False) or ANY_OBJECT)
    facts, path = facts_of(wanted, kind, path, nested)
    name = name_of(facts, path)
    schema = field(facts, "schema", dict, path, required=not nested)
    strict = bool(field(facts, "strict", bool, path, required=False))
    return OutputFormat(kind, ANY_OBJECT if schema is None else schema, name, strict)
