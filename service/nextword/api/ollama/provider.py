"""What all of Ollama's routes share: JSON lines, its words for an error, and its model names."""

import time
from typing import Annotated, NamedTuple, TypedDict

import orjson
from flask import Response

from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import JSON_LINES, json_reply
from nextword.api.http.routing import Provider
from nextword.engine.limits import ContextLengthError
from nextword.errors import NextwordError
from nextword.fields import MAX_NAME_LENGTH, text
from nextword.loop.model import Model

LATEST = ":latest"
# JSON allows these unescaped in a string, but Python's client would take each for a line's end.
LINE_BREAKS = {each.encode(): b"\\u%04x" % ord(each) for each in "\x85\u2028\u2029"}


class OllamaErrorReply(TypedDict):
    error: Annotated[str, "What to change."]


def json_line(payload: object) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z
    return escape_line_breaks(orjson.dumps(payload, option=options))


def escape_line_breaks(lines: bytes) -> bytes:
    if not lines.isascii():
        for raw, escaped in LINE_BREAKS.items():
            lines = lines.replace(raw, escaped)
    return lines


def error_body(error: NextwordError) -> dict[str, str]:
    if not isinstance(error, ContextLengthError):
        return {"error": error.message}
    if error.param == "input":
        return {"error": "the input length exceeds the context length"}
    # These are llama.cpp's words, which Ollama passes on.
    sizes = f"({error.count} tokens) exceeds the available context size ({error.limit} tokens)"
    return {"error": f"request {sizes}"}


def error_reply(error: NextwordError) -> Response:
    return json_reply(error_body(error), error.status, error.headers)


OLLAMA = Provider(
    error_reply,
    prefixes=("/api/",),
    stream_type=JSON_LINES,
    error_schema=OllamaErrorReply,
)


class OllamaModelField(LenientSchema):
    model = text(
        "With or without `:latest`. Under a model's URL it is only echoed.",
        MAX_NAME_LENGTH,
        required=True,
    )


class Loaded(NamedTuple):
    """A request's model, and when the wait for it began and ended."""

    model: Model
    began: float
    ended: float

    def durations(self, now: float) -> dict[str, int]:
        return {
            "total_duration": nanoseconds(now - self.began),
            "load_duration": nanoseconds(self.ended - self.began),
        }


def load_model(context: RequestContext) -> Loaded:
    began, name = time.monotonic(), context.body["model"]
    if name.endswith(LATEST) and context.service.catalog.find(name) is None:
        context.body["model"] = name.removesuffix(LATEST)
    try:
        return Loaded(context.provider_model(""), began, time.monotonic())
    except NextwordError as error:
        if error.status == 404:  # programs look for these words, and then pull the model
            error.message = f"model '{context.url_model or name}' not found. {error.message}"
        raise


def nanoseconds(seconds: float) -> int:
    """Never 0, as front ends divide by it."""
    return max(round(seconds * 1e9), 1)
