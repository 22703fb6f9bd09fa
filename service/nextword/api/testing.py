"""The routes that exist only under --testing: set the scenario, and see what was asked."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Annotated, TypedDict

from flask import Flask, Response, current_app, g, request

from nextword.api.http.body import RequestSchema, read_body
from nextword.api.http.context import RequestContext, Service, caller_has_left
from nextword.api.http.routing import Routes, current_provider, mount
from nextword.api.http.schemas import OBJECT, as_given
from nextword.api.monitoring.journal import Journal, Received, without_keys
from nextword.errors import HangUpError
from nextword.fields import parsed
from nextword.json_text import Json
from nextword.simulation.scenario import Scenario, read_scenario

UNRECORDED = ("/testing", "/health", "/metrics")


class ScenarioRequest(RequestSchema):
    scenario = parsed("The keys of a scenario file.", as_given, [OBJECT], required=True)


class RequestsReply(TypedDict):
    requests: Annotated[
        list[Json],
        "Oldest first: `method`, `path`, `query`, `headers`, `body`, `status`, `reply`, "
        "`body_truncated`, `reply_truncated` and `disconnected`.",
    ]
    dropped: Annotated[int, "Older ones not kept."]


class DoneReply(TypedDict):
    pass


class Controls:
    def __init__(self, service: Service, base: Scenario) -> None:
        self.journal = Journal()
        self._service = service
        self._base = base

    def apply(self, document: object) -> None:
        scenario = read_scenario(document, self._base)
        self._service.use_scenario(scenario)

    def note_arrival(self) -> None:
        """Noted now, so that a test sees a request that its client gave up waiting for."""
        if request.path.startswith(UNRECORDED):
            return
        content = b""
        try:
            limit = current_provider().max_bytes(self._service.limits)
            content = read_body(request.environ, limit)
            request.environ["wsgi.input"] = BytesIO(content)  # for the route to read again
        finally:
            headers = without_keys((name.lower(), value) for name, value in request.headers)
            query = without_keys(request.args.items())
            g.received = Received(request.method, request.path, query, headers, content)
            self.journal.add(g.received)

    def note_reply(self, response: Response) -> Response:
        if "received" not in g:
            return response
        entry, journal, environ = g.received, self.journal, request.environ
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


routes = Routes("Only with --testing")


def install(app: Flask, service: Service) -> None:
    assert service.simulator
    controls = app.extensions["nextword.testing"] = Controls(service, service.simulator.scenario)
    app.before_request(controls.note_arrival)
    app.after_request(controls.note_reply)
    for route in routes:
        mount(app, service, route)


def _controls() -> Controls:
    controls: Controls = current_app.extensions["nextword.testing"]
    return controls


EXAMPLE = {"scenario": {"rules": [{"match": {"contains": "ping"}, "reply": "pong"}]}}


@routes.add("PUT", "/testing/scenario", ScenarioRequest, DoneReply, {"ping": EXAMPLE})
def set_scenario(context: RequestContext) -> dict[str, object]:
    """Lay a scenario over the one that the server started with, and start its counts again."""
    _controls().apply(context.body["scenario"])
    return {}


@routes.add("GET", "/testing/requests", reply=RequestsReply)
def list_requests(context: RequestContext) -> dict[str, object]:
    """List the latest requests and their replies, without any keys."""
    journal = _controls().journal
    listed = [entry.describe() for entry in list(journal.entries)]
    return {"requests": listed, "dropped": journal.dropped}


@routes.add("DELETE", "/testing", reply=DoneReply)
def reset(context: RequestContext) -> dict[str, object]:
    """Go back to the scenario that the server started with, and forget all requests."""
    controls = _controls()
    controls.apply({})
    controls.journal = Journal()
    with context.prompt_cache.as_dict() as prefixes:
        prefixes.clear()
    return {}
