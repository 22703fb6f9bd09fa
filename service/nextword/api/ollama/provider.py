"""What all of Ollama's routes share: JSON lines, its words for an error, and its model names."""

import re
import time
from typing import Annotated, NamedTuple, TypedDict

import orjson
from flask import Response, request

from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import JSON_LINES, json_reply
from nextword.api.http.routing import Provider
from nextword.api.http.validation import OBJECT_LIST, FieldError, Wording
from nextword.engine.limits import ContextLengthError
from nextword.errors import ModelNotFoundError, NextwordError, quote
from nextword.fields import MAX_NAME_LENGTH, parsed, text
from nextword.loop.model import Model

LATEST = ":latest"
# JSON allows these unescaped in a string, but Python's client would take each for a line's end.
LINE_BREAKS = {each.encode(): b"\\u%04x" % ord(each) for each in "\x85\u2028\u2029"}
WORDING = Wording(
    {
        "missing": "{path} is required",
        "type": "json: cannot unmarshal {got} into Go struct field {path} of type {expected}",
    },
    {str: "string", int: "number", float: "number", bool: "bool", dict: "object"}
    | {list: "array", OBJECT_LIST: "array", type(None): "null"},
)
# A length of time as Go writes it, such as "1h30m".
NUMBER = r"(\d+(\.\d*)?|\.\d+)"
DURATION = re.compile(rf"[+-]?(0|({NUMBER}(ns|[uµμ]s|ms|s|m|h))+)")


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
    return {"error": _message(error)}


def _message(error: NextwordError) -> str:
    if isinstance(error, FieldError):
        return WORDING.message(error)
    if isinstance(error, ModelNotFoundError):  # programs look for these words, and then pull it
        advice = error.message.partition(f"{quote(error.name)}.")[2]
        if request.path.endswith(("/embed", "/embeddings")):
            return f'model "{error.name}" not found, try pulling it first.{advice}'
        return f"model '{error.name}' not found.{advice}"
    if not isinstance(error, ContextLengthError):
        return error.message
    if error.param == "input":
        return "the input length exceeds the context length"
    # These are llama.cpp's words, which Ollama passes on.
    sizes = f"({error.count} tokens) exceeds the available context size ({error.limit} tokens)"
    return f"request {sizes}"


def error_reply(error: NextwordError) -> Response:
    return json_reply(error_body(error), error.status, error.headers)


OLLAMA = Provider(
    error_reply,
    prefixes=("/api/",),
    unsupported=r"/api/(create|copy|delete|push|status|me|signout|(blobs|experimental|user)/.+)",
    stream_type=JSON_LINES,
    error_schema=OllamaErrorReply,
)


def parse_keep_alive(value: object) -> None:
    if not isinstance(value, str):
        if type(value) not in (int, float):
            raise FieldError("type", "keep_alive", "Duration", value)
    elif not DURATION.fullmatch(value := value[:MAX_NAME_LENGTH]):
        has_no_unit = re.fullmatch(f"[+-]?{NUMBER}", value)
        problem = "missing unit in duration" if has_no_unit else "invalid duration"
        raise NextwordError(f"time: {problem} {orjson.dumps(value).decode()}", param="keep_alive")


class OllamaModelField(LenientSchema):
    model = text(
        "With or without `:latest`. Under a model's URL it is only echoed.",
        MAX_NAME_LENGTH,
        required=True,
    )
    keep_alive = parsed(
        "It is checked, but a model stays loaded.",
        parse_keep_alive,
        [{"type": ["string", "number"]}],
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
    if name.endswith(LATEST) and context.find_model(name) is None:
        context.body["model"] = name.removesuffix(LATEST)
    try:
        return Loaded(context.provider_model(""), began, time.monotonic())
    except ModelNotFoundError as error:
        if error.name + LATEST == name:  # Ollama gives the name back as it was sent
            error.message, error.name = (
                error.message.replace(quote(error.name), quote(name), 1),
                name,
            )
        raise


def nanoseconds(seconds: float) -> int:
    """Never 0, as front ends divide by it."""
    return max(round(seconds * 1e9), 1)
