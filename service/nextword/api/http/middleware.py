"""What wraps every request: its id, its line in the log, and the API key."""

import hmac
import re
import time
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.wsgi import ClosingIterator

from nextword.api.http.replies import ID_HEADER, REQUEST_ID, new_id
from nextword.api.http.routing import current_provider
from nextword.api.monitoring.access_log import SAFE_TO_LOG, AccessLog
from nextword.errors import NextwordError

# These hold nothing private, and a browser cannot add a key when it loads a page.
OPEN_PATHS = re.compile(r"/|(/models/[^/]+)?/health|/openapi\.yaml|/docs(/.*)?|/playground/.*")


def with_request_ids(app: WSGIApplication, log: AccessLog | None) -> WSGIApplication:
    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = time.monotonic()
        offered = environ.get("HTTP_X_REQUEST_ID")
        request_id = offered if offered and SAFE_TO_LOG.fullmatch(offered) else new_id()
        environ[REQUEST_ID] = request_id
        sent_status, is_sized = "", False

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            nonlocal sent_status, is_sized
            sent_status, is_sized = status[:3], "Content-Length" in dict(headers)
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


def key_check(api_key: str) -> Callable[[], None]:
    def check() -> None:
        if request.method == "OPTIONS" or OPEN_PATHS.fullmatch(request.path):
            return
        header = current_provider().key_header
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        offers = (
            bearer if scheme.lower() == "bearer" else "",
            request.headers.get(header or "", ""),
        )
        keys = [offer.strip().encode("latin-1") for offer in offers]
        if not any(hmac.compare_digest(key, api_key.encode()) for key in keys):
            sent_as = f"{header}: KEY" if header else "Authorization: Bearer KEY"
            raise NextwordError(
                f'This server needs its API key. Send the header "{sent_as}".',
                code="invalid_api_key",
                status=401,
                headers={"WWW-Authenticate": "Bearer"},
            )

    return check
