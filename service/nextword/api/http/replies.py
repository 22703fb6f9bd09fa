"""Writing JSON replies, errors and server-sent events."""

import random
from collections.abc import Callable, Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Response

from nextword.errors import NextwordError

JSON = "application/json"
ERROR_TYPES = {
    HTTPStatus.UNAUTHORIZED: "authentication_error",
    HTTPStatus.FORBIDDEN: "permission_error",
    HTTPStatus.NOT_FOUND: "not_found_error",
    HTTPStatus.TOO_MANY_REQUESTS: "rate_limit_error",
}
# JSON never holds a raw NUL, so this marks a place in an event beyond doubt.
HOLE = orjson.Fragment(b"\0")


class JsonReply(Response):
    """A finished body. It needs none of the checks that werkzeug makes on a reply's way out."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(self.status, list(self.headers))
        return () if environ["REQUEST_METHOD"] == "HEAD" else self.response  # type: ignore[return-value]


def json_reply(payload: object, status: int = 200) -> Response:
    """orjson keeps the order of keys, which is data in a row, and writes an infinity as null."""
    return JsonReply(orjson.dumps(payload), status, content_type=JSON)


def error_body(error: NextwordError) -> dict[str, dict[str, object]]:
    usual = "invalid_request_error" if error.status < 500 else "server_error"
    body: dict[str, object] = {
        "message": error.message,
        "type": ERROR_TYPES.get(error.status, usual),  # type: ignore[call-overload]
        "code": error.code,
        "param": error.param,
    }
    return {"error": body | {"details": error.details} if error.details else body}


def error_reply(error: NextwordError) -> Response:
    reply = json_reply(error_body(error), error.status)
    reply.headers.update(error.headers)
    return reply


def new_id() -> str:
    return random.randbytes(12).hex()


def event(payload: object) -> bytes:
    return b"data: %b\n\n" % orjson.dumps(payload)


def event_stamp(payload: object) -> Callable[[Iterable[str]], bytes]:
    """Write an event with a HOLE in it once, and get a quick way to repeat it for many texts."""
    before, after = event(payload).split(b"\0")
    between = after + before

    def stamp(texts: Iterable[str]) -> bytes:
        filled = between.join(map(orjson.dumps, texts))
        return before + filled + after if filled else b""

    return stamp
