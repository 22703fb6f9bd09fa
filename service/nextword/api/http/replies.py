"""Writing JSON replies, errors, server-sent events and JSON lines."""

import random
from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus
from typing import TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Response

from nextword.errors import NextwordError
from nextword.simulation.rate_limit import Allowances

T = TypeVar("T")
EventTemplate = Callable[[Iterable[str]], bytes]

JSON = "application/json"
EVENT_STREAM = "text/event-stream"
JSON_LINES = "application/x-ndjson"
# In a request's environ: its id, and any header besides X-Request-Id that is to carry it.
REQUEST_ID, ID_HEADER = "nextword.request_id", "nextword.id_header"
ERROR_TYPES = {
    HTTPStatus.UNAUTHORIZED: "authentication_error",
    HTTPStatus.FORBIDDEN: "permission_error",
    HTTPStatus.NOT_FOUND: "not_found_error",
    HTTPStatus.TOO_MANY_REQUESTS: "rate_limit_error",
}
# Marks where the text goes in an event's template. JSON itself never holds a raw NUL.
PLACEHOLDER = orjson.Fragment(b"\0")


class JsonReply(Response):
    """A finished body, which skips werkzeug's checks on the way out. See `App` for the gain."""

    response: list[bytes]

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._on_close:
            return super().__call__(environ, start_response)
        length = ("Content-Length", str(len(self.response[0])))
        start_response(self.status, [*self.headers, length])
        return () if environ["REQUEST_METHOD"] == "HEAD" else self.response


def json_reply(payload: object, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    """orjson keeps the order of keys, which is data in a row, and writes an infinity as null."""
    return JsonReply([orjson.dumps(payload)], status, headers, content_type=JSON)


def error_body(error: NextwordError) -> dict[str, dict[str, object]]:
    usual = "invalid_request_error" if error.status < 500 else "server_error"
    body: dict[str, object] = {
        "message": error.message,
        "type": error.type or ERROR_TYPES.get(error.status, usual),  # type: ignore[call-overload]
        "code": error.code,
        "param": error.param,
    }
    return {"error": body | {"details": error.details} if error.details else body}


def error_reply(error: NextwordError) -> Response:
    return json_reply(error_body(error), error.status, error.headers)


def rate_limit_headers(allowances: Allowances) -> dict[str, str]:
    """OpenAI's, which most other providers have taken over. A reset is written as in "1m2.5s"."""
    headers = {}
    for kind, (limit, remaining, seconds) in allowances.items():
        minutes, seconds = divmod(round(seconds, 3), 60)
        headers[f"x-ratelimit-limit-{kind}"] = str(limit)
        headers[f"x-ratelimit-remaining-{kind}"] = str(remaining)
        headers[f"x-ratelimit-reset-{kind}"] = f"{minutes:.0f}m" * (minutes > 0) + f"{seconds:g}s"
    return headers


def json_object(text: str) -> orjson.Fragment | None:
    """A tool call's arguments, to be placed in a reply as they are. None if they are broken."""
    try:
        is_object = isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return None
    # In valid JSON a line break is only spacing, but in a stream it would end the event.
    return orjson.Fragment(text.replace("\n", " ").replace("\r", " ")) if is_object else None


def new_id() -> str:
    return random.randbytes(12).hex()


def event(payload: object) -> bytes:
    return b"data: %b\n\n" % orjson.dumps(payload)


def named_event(payload: Mapping[str, object]) -> bytes:
    """An event whose name is its `type`."""
    return f"event: {payload['type']}\n".encode() + event(payload)


def event_template(payload: T, write: Callable[[T], bytes] = event) -> EventTemplate:
    """Serialize an event once. The result repeats it, with each text for its PLACEHOLDER.

    A stream's events differ only in their text, so this makes it several times as fast.
    """
    before, after = write(payload).split(b"\0")
    between = after + before

    def fill(texts: Iterable[str]) -> bytes:
        # One call quotes all the texts. Indented, each is on a line of its own, so the
        # separators can be replaced with the rest of the event.
        listed = orjson.dumps(list(texts), option=orjson.OPT_INDENT_2)[4:-2]
        return before + listed.replace(b",\n  ", between) + after if listed else b""

    return fill
