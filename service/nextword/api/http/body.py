"""From a request's bytes to a checked dict."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar
from wsgiref.types import WSGIEnvironment

from marshmallow import Schema, ValidationError, missing

from nextword.api.http.validation import FieldError, check_declared
from nextword.engine.limits import Limits
from nextword.errors import NextwordError, did_you_mean, quote
from nextword.fields import declared_fields, flatten
from nextword.files import decode_text
from nextword.json_text import parse_json, reparse_noting_repeats


class RequestSchema(Schema):
    """A request's fields. Unless a subclass says otherwise, any other field is refused."""

    @classmethod
    def check_unknown(cls, name: str, value: object) -> None:
        known = declared_fields(cls)
        advice = did_you_mean(name, known)
        if isinstance(value, (dict, list)) and "table" in known and not advice:
            advice = ' To send a table, wrap it: {"table": {...}}.'
        advice = advice or f" The fields are: {', '.join(known)}."
        message = f"There is no field {quote(name)}.{advice}"
        raise NextwordError(message, code="unknown_field", param=name[:60])


class LenientSchema(RequestSchema):
    """A provider's request. Unknown fields are ignored, as clients send many that do not matter."""

    # Those that would change the answer, each with the values at which it would not.
    unsupported: ClassVar[Mapping[str, tuple[object, ...]]] = {}

    @classmethod
    def check_unknown(cls, name: str, value: object) -> None:
        if value is not None and name in cls.unsupported and value not in cls.unsupported[name]:
            message = f"{name} is not supported here, and it would change the answer. Leave it out."
            raise NextwordError(message, code="unsupported_parameter", param=name)


def read_body(environ: WSGIEnvironment, limit: int) -> bytes:
    """The whole body, whatever its Content-Type: `curl -d` labels JSON as a form."""
    # With no length, reading would hang unless the server marks the end of the input.
    is_terminated = environ.get("wsgi.input_terminated")
    promised = int(environ.get("CONTENT_LENGTH") or (-1 if is_terminated else 0))
    try:
        wanted = limit + 1 if promised < 0 else promised
        content: bytes = b"" if promised > limit else environ["wsgi.input"].read(wanted)
    except TimeoutError:
        raise NextwordError("The body stopped arriving.", code="timeout", status=408) from None
    except Exception as error:  # each server has its own kinds, for a broken chunk or connection
        raise NextwordError("The body could not be read whole.", code="bad_body") from error
    if max(promised, len(content)) > limit:
        raise NextwordError(f"The body is over {limit} bytes.", code="too_large", status=413)
    if len(content) < promised:
        message = f"The body ended after {len(content)} of its {promised} bytes."
        raise NextwordError(message, code="bad_body")
    return content


def parse_body(content: bytes, limits: Limits) -> dict[str, Any]:
    # No other thread runs while the parser does. A large body is quick if it is one image, and
    # slow if it is a million values, so count those first.
    limit = limits.body_bytes // 2
    if len(content) > limits.body_bytes and sum(map(content.count, b",[{")) > limit:
        message = f"The body has over {limit} commas and brackets."
        raise NextwordError(message, code="too_large", status=413)
    try:
        text = decode_text(content)
    except NextwordError as error:
        error.message = f"The body cannot be read. {error.message}"
        raise
    body = parse_json(text) if text.strip() else {}
    if not isinstance(body, dict):
        raise NextwordError('The body must be a JSON object, such as {"seed": 0}.', code="bad_body")
    if "table" in body:
        body["table"] = reparse_noting_repeats(text)["table"]
    return body


def load_body(schema: type[RequestSchema], body: dict[str, Any]) -> dict[str, Any]:
    """Check the fields that were sent, and add the defaults of the rest. Null means unset."""
    known, sent = declared_fields(schema), {}
    for name, value in body.items():
        if name not in known:
            schema.check_unknown(name, value)
        elif value is not None:
            sent[name] = value
    loader, defaults = _loader(schema, frozenset(sent))
    try:
        loaded: dict[str, Any] = defaults | loader.load(sent)
    except ValidationError as error:
        if missing_names := [name for name in error.messages_dict if name not in sent]:
            raise FieldError("missing", missing_names[0]) from None
        if issubclass(schema, LenientSchema):  # a provider names one fault, in its own words
            name = next(iter(error.messages_dict))
            check_declared(known[name], sent[name], name)
        faults = flatten(error.messages)
        problems = [{"param": key, "message": f"{key} {why}."} for key, why in faults]
        message = " ".join(problem["message"] for problem in problems)
        details = problems if len(problems) > 1 else ()
        raise NextwordError(message, param=problems[0]["param"], details=details) from None
    return loaded


@lru_cache(maxsize=512)
def _loader(schema: type[RequestSchema], sent: frozenset[str]) -> tuple[Schema, dict[str, Any]]:
    """A schema of only the fields that were sent, as `load` spends time on absent ones too."""
    fields = declared_fields(schema)
    defaults = {name: f.load_default for name, f in fields.items() if f.load_default is not missing}
    return schema(only=[name for name in fields if name in sent or fields[name].required]), defaults
