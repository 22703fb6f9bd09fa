"""Strict marshmallow fields, whose messages say what to send instead.

Out of the box, marshmallow reads "yes" as true and "1.9" as a number. These do not guess.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from nextword.errors import quote

MAX_NAME_LENGTH = 256  # of a model or a tool


def _optional(description: str, options: dict[str, Any], **facts: object) -> dict[str, Any]:
    """Whatever is not required may be null, which means unset."""
    metadata = {"description": description, **facts} if description else facts
    return {"allow_none": not options.get("required"), "metadata": metadata, **options}


def _range_check(low: float, high: float | None, kind: str) -> dict[str, Any]:
    bounds = f" from {low} to {high}" if high is not None else f" of {low} or more"
    message = f"must be {kind}{bounds}"
    return {
        "validate": validate.Range(low, high, error=message),
        "error_messages": dict.fromkeys(("invalid", "special", "too_large"), message),
    }


def integer(description: str = "", low: int = 0, high: int | None = None, **options: Any) -> Any:
    checks = _range_check(low, high, "a whole number")
    return fields.Integer(strict=True, **checks, **_optional(description, options))


class _Number(fields.Float):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if isinstance(value, str):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


def number(description: str = "", low: float = 0, high: float | None = None, **options: Any) -> Any:
    return _Number(**_range_check(low, high, "a number"), **_optional(description, options))


class _Flag(fields.Boolean):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise ValidationError("must be true or false")
        return value


def flag(description: str = "", **options: Any) -> Any:
    return _Flag(**_optional(description, options))


def text(description: str = "", max_length: int | None = None, **options: Any) -> Any:
    if max_length is not None:
        options["validate"] = validate.Length(
            max=max_length, error="must be at most {max} characters"
        )
    return fields.String(
        error_messages={"invalid": "must be a string"}, **_optional(description, options)
    )


def choice(description: str, choices: Sequence[str], **options: Any) -> Any:
    error = f"must be one of: {', '.join(map(quote, choices))}"
    return text(description, validate=validate.OneOf(choices, error=error), **options)


class _Parsed(fields.Raw):
    parse: Callable[[Any], Any]

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        return self.parse(value)


def parsed(
    description: str, parse: Callable[[Any], Any], shapes: Sequence[object], **options: Any
) -> Any:
    """A field read by a plain function, which is far quicker over a long list than nested fields.

    `shapes` are the JSON Schemas of what it takes, for the OpenAPI document.
    """
    nothing = [] if options.get("required") else [{"type": "null"}]
    field = _Parsed(
        **_optional(description, {"allow_none": False, **options}, anyOf=[*shapes, *nothing])
    )
    field.parse = parse
    return field


def declared_fields(schema: type[Schema]) -> Mapping[str, Any]:
    """A schema's fields by name. marshmallow's public way makes an instance and copies them all."""
    return schema._declared_fields


def list_of(kind: type, value: Any, message: str) -> list[Any]:
    if type(value) is not list or not set(map(type, value)) <= {kind}:
        raise ValidationError(message)
    return value


def flatten(messages: object, path: str = "") -> Iterator[tuple[str, str]]:
    """Marshmallow's nested errors as (key, problem), with keys such as rules[0].match.regex."""
    if isinstance(messages, Mapping):
        for key, inner in messages.items():
            step = f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key}"
            yield from flatten(inner, (path + step).lstrip("."))
    elif isinstance(messages, list):
        for inner in messages:
            yield from flatten(inner, path)
    else:
        yield path, STOCK_MESSAGES.get(str(messages), str(messages))


STOCK_MESSAGES = {
    "Missing data for required field.": "is required",
    "Field may not be null.": "must have a value",
    "Invalid input type.": "must be a mapping of keys to values",
    "Not a valid mapping type.": "must be a mapping of keys to values",
    "Not a valid list.": "must be a list",
}
