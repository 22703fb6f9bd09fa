"""What wraps every request: its id, its line in the log, the count of failures, and the API key."""

import atexit
import hmac
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import quote_from_bytes
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.wsgi import ClosingIterator

from nextword.api.http.replies import ID_HEADER, REQUEST_ID, new_id
from nextword.api.http.routing import current_provider
from nextword.api.monitoring.metrics import Metrics
from nextword.errors import NextwordError

# These hold nothing private, and a browser cannot add a key when it loads a page.
OPEN_PATHS = re.compile(r"/|(/models/[^/]+)?/health|/openapi\.yaml|/docs(/.*)?|/playground/.*")
# The playground asks this every second or two. Logging it would bury what a user's function prints.
POLL = ("/models", "poll", "200")
STANDARD_ERROR = 2
SAFE_TO_LOG = re.compile(r"[\w./:-]{1,128}", re.ASCII)
DELAY_SECONDS = 0.05
LINES_PER_WRITE = 24  # usually under the 4 KB that a pipe takes whole, so workers do not interleave


class AccessLog:
    """A line on standard error for each request, with no body, query or header, and so no key.

    Lines are written in batches, as one write costs a twentieth of a request.
    """

    def __init__(self) -> None:
        self._lines: deque[str] = deque()
        self._is_scheduled = False
        atexit.register(self._flush)

    def add(self, environ: WSGIEnvironment, status: str, began: float, request_id: str) -> None:
        if (environ["PATH_INFO"], environ.get("QUERY_STRING"), status) == POLL:
            return
        path = environ["SCRIPT_NAME"] + environ["PATH_INFO"]
        if not SAFE_TO_LOG.fullmatch(path):
            path = quote_from_bytes(path[:128].encode("latin-1", "replace"))
        took = (time.monotonic() - began) * 1000
        when, method = _timestamp(int(time.time())), environ["REQUEST_METHOD"]
        self._lines.append(f"{when} {method} {path} {status} {took:.1f}ms {request_id}\n")
        if len(self._lines) >= LINES_PER_WRITE:
            self._flush()
        elif not self._is_scheduled:
            self._is_scheduled = True
            threading.Timer(DELAY_SECONDS, self._flush_late).start()

    def _flush_late(self) -> None:
        self._is_scheduled = False
        self._flush()

    def _flush(self) -> None:
        taken = []
        with suppress(IndexError):  # one at a time, as another thread may be adding or taking
            while True:
                taken.append(self._lines.popleft())
        with suppress(OSError):  # a closed pipe or a full disk is no reason to fail a request
            os.write(STANDARD_ERROR, "".join(taken).encode())


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def with_request_ids(
    app: WSGIApplication, log: AccessLog | None, metrics: Metrics
) -> WSGIApplication:
    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = time.monotonic()
        offered = environ.get("HTTP_X_REQUEST_ID")
        request_id = offered if offered and SAFE_TO_LOG.fullmatch(offered) else new_id()
        environ[REQUEST_ID] = request_id
        sent_status, is_sized = "", False

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            nonlocal sent_status, is_sized
            sent_status, is_sized = status[:3], "Content-Length" in dict(headers)
            if sent_status >= "400":
                metrics.count_failure(int(sent_status))
            headers.append(("X-Request-Id", request_id))
            if environ.get(ID_HEADER):
                headers.append((environ[ID_HEADER], request_id))
            return start_response(status, headers, *rest)

        body = app(environ, start)
        if log and is_sized:
            log.add(environ, sent_status, began, request_id)
        elif log:  # a stream is logged when it ends
            return ClosingIterator(body, lambda: log.add(environ, sent_status, began, request_id))
        return body

    return wrapped


class WrongKeyError(NextwordError):
    """The request has no API key, or not the server's."""


def has_key(api_key: str) -> bool:
    """Whether the request being answered brings this key, in any place where its API has one."""
    provider = current_provider()
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    offers = (
        bearer if scheme.lower() == "bearer" else "",
        request.headers.get(provider.key_header or "", ""),
        request.args.get(provider.key_parameter, "") if provider.key_parameter else "",
    )
    keys = [offer.strip().encode("latin-1", "replace") for offer in offers]
    return any(hmac.compare_digest(key, api_key.encode()) for key in keys)


def check_key(api_key: str) -> None:
    if request.method == "OPTIONS" or OPEN_PATHS.fullmatch(request.path) or has_key(api_key):
        return
    header = current_provider().key_header
    sent_as = f"{header}: KEY" if header else "Authorization: Bearer KEY"
    raise WrongKeyError(
        f'This server needs its API key. Send the header "{sent_as}".',
        code="invalid_api_key",
        status=401,
        headers={"WWW-Authenticate": "Bearer"},
    )
