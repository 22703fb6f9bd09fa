"""The routes that exist only under --testing: set the scenario, and see what was asked."""

from io import BytesIO

from flask import Flask, Response, current_app, g, request
from marshmallow import Schema, fields

from nextword.api.http.body import RequestSchema, read_body
from nextword.api.http.context import RequestContext, Service
from nextword.api.http.routing import Routes, mount
from nextword.api.http.schemas import as_given
from nextword.api.monitoring.journal import Journal, Received
from nextword.fields import parsed
from nextword.simulation.scenario import read_scenario
from nextword.simulation.simulator import Simulator

UNRECORDED = ("/testing", "/health", "/metrics")
SECRET_HEADERS = ("authorization", "api-key", "x-api-key", "cookie", "proxy-authorization")


class ScenarioRequest(RequestSchema):
    scenario = parsed("The keys of a scenario file.", as_given, [{"type": "object"}], required=True)


class RequestsReply(Schema):
    requests = fields.List(
        fields.Dict(),
        required=True,
        metadata={"description": "Oldest first: `method`, `path`, `headers`, `body`, `status`."},
    )
    dropped = fields.Integer(required=True, metadata={"description": "Older ones not kept."})


class DoneReply(Schema):
    pass


class Controls:
    def __init__(self, service: Service, simulator: Simulator) -> None:
        self.journal = Journal()
        self._service = service
        self._simulator = simulator
        self._base = simulator.scenario

    def apply(self, document: object) -> None:
        scenario = read_scenario(document, self._base)
        self._service.catalog.set_aliases(scenario.aliases)
        self._simulator.scenario = scenario
        self._simulator.ledger.reset()

    def note_arrival(self) -> None:
        """Noted now, so that a test sees a request that its client gave up waiting for."""
        if request.path.startswith(UNRECORDED):
            return
        content = b""
        try:
            content = read_body(request.environ, self._service.limits.body_bytes)
            request.environ["wsgi.input"] = BytesIO(content)  # for the route to read again
        finally:
            sent = ((name.lower(), value) for name, value in request.headers)
            headers = {name: value for name, value in sent if name not in SECRET_HEADERS}
            g.received = Received(request.method, request.path, headers, content)
            self.journal.add(g.received)

    def note_status(self, response: Response) -> Response:
        if "received" in g:
            g.received.status = response.status_code
        return response


routes = Routes("Only with --testing")


def install(app: Flask, service: Service) -> None:
    assert service.simulator
    controls = app.extensions["nextword.testing"] = Controls(service, service.simulator)
    app.before_request(controls.note_arrival)
    app.after_request(controls.note_status)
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
    """List the latest requests, without their keys."""
    journal = _controls().journal
    listed = [entry.describe() for entry in list(journal.entries)]
    return {"requests": listed, "dropped": journal.dropped}


@routes.add("DELETE", "/testing", reply=DoneReply)
def reset(context: RequestContext) -> dict[str, object]:
    """Go back to the scenario that the server started with, and forget all requests."""
    controls = _controls()
    controls.apply({})
    controls.journal = Journal()
    return {}
