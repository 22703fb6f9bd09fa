"""Giving each request its scope, and noting it and its reply in that scope's journal."""

from collections.abc import Iterable, Iterator
from io import BytesIO

from flask import Response, g, request

from nextword.api.http.body import read_body
from nextword.api.http.context import SCOPE_SERVICE, caller_has_left
from nextword.api.http.middleware import has_key
from nextword.api.http.routing import current_provider
from nextword.api.testing.journal import Received, without_keys
from nextword.api.testing.scopes import SCOPE_NAME, Scopes
from nextword.errors import HangUpError

UNRECORDED = ("/testing", "/health", "/metrics")


def note_arrival(scopes: Scopes, api_key: str | None) -> None:
    """Noted now, so that a test sees a request that its client gave up waiting for."""
    environ = request.environ
    # A caller without the key makes no scope, and its body is never read.
    is_keyless = api_key and not has_key(api_key)
    name = environ[SCOPE_NAME]
    scope = scopes.find(name) if is_keyless else scopes.use(name)
    if scope is None:
        return
    g.scope, environ[SCOPE_SERVICE] = scope, scope.service
    if request.path.startswith(UNRECORDED):
        return
    headers = without_keys((name.lower(), value) for name, value in request.headers)
    entry = Received(request.method, request.path, without_keys(request.args.items()), headers)
    g.received = entry
    if is_keyless:
        entry.body_truncated = bool(request.content_length)
        scope.journal.add_keyless(entry)
        return
    try:
        entry.content = read_body(environ, current_provider().max_bytes(scope.service.limits))
        environ["wsgi.input"] = BytesIO(entry.content)  # for the route to read again
    finally:
        scope.journal.add(entry)


def note_reply(response: Response) -> Response:
    if "received" not in g:
        return response
    entry, journal, environ = g.received, g.scope.journal, request.environ
    entry.status, entry.media_type = response.status_code, response.mimetype or ""
    if not response.is_streamed:
        entry.disconnected = caller_has_left(environ)
        journal.add_to_reply(entry, response.get_data())
        return response
    if response.direct_passthrough or request.method == "HEAD":  # a page's file, or no body
        return response
    ended_by_us = False

    def copying(body: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal ended_by_us
        try:
            for piece in body:
                journal.add_to_reply(entry, piece)
                yield piece
            ended_by_us = True
        except HangUpError:  # either the caller has left, or this is the fault `cut`
            ended_by_us = not caller_has_left(environ)
            raise

    @response.call_on_close
    def note_end() -> None:
        entry.disconnected = not ended_by_us

    response.response = copying(response.iter_encoded())
    return response
