"""Declaring a route once, for both Flask and the OpenAPI document."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from flask import Flask, Response, request
from marshmallow import Schema

from nextword.api.http.body import RequestSchema, load_body, parse_body, read_body
from nextword.api.http.context import RequestContext, Service, caller_has_left
from nextword.api.http.replies import error_reply, json_reply
from nextword.background import Task, current_task
from nextword.errors import NextwordError
from nextword.simulation.simulator import fail_if_asked

Handler = Callable[[RequestContext], Response | Mapping[str, object]]

MODEL_PREFIX = "/models/<name>"


class Protocol(NamedTuple):
    """What is the same for all the routes of one API."""

    error_reply: Callable[[NextwordError], Response] = error_reply
    key_header: str | None = None  # where its clients put the API key, if not in Authorization
    is_provider: bool = False  # its routes are also under /models/NAME, and take large bodies


NATIVE = Protocol()


class Route(NamedTuple):
    method: str
    path: str
    handler: Handler  # its docstring is the route's description
    request: type[RequestSchema] | None
    reply: type[Schema] | str  # a schema, or a media type
    examples: Mapping[str, object]
    streams: bool  # it generates tokens
    tag: str
    protocol: Protocol


class Routes(list[Route]):
    """The routes of one part of the API, under the heading that they have in the document."""

    def __init__(self, tag: str, protocol: Protocol = NATIVE) -> None:
        self._shared = tag, protocol

    def add(
        self,
        method: str,
        path: str,
        request: type[RequestSchema] | None = None,
        reply: type[Schema] | str = "text/plain",
        examples: Mapping[str, object] = {},
        *,
        streams: bool = False,
        per_model: bool | None = None,
    ) -> Callable[[Handler], Handler]:
        """A decorator. With `per_model`, the route is also served under /models/NAME."""
        tag, protocol = self._shared
        has_copy = protocol.is_provider if per_model is None else per_model

        def declare(handler: Handler) -> Handler:
            for full in (path, MODEL_PREFIX + path) if has_copy else (path,):
                self.append(
                    Route(method, full, handler, request, reply, examples, streams, tag, protocol)
                )
            return handler

        return declare


def mount(app: Flask, service: Service, route: Route) -> None:
    plain_path, schema = route.path.removeprefix(MODEL_PREFIX), route.request

    def view(name: str | None = None, **_: str) -> Response:
        current = request._get_current_object()  # type: ignore[attr-defined]
        content = read_body(current.environ, service.limits.body_bytes) if schema else b""
        current_task.set(Task(partial(caller_has_left, current.environ)))
        context = RequestContext(service, current, plain_path, len(content), name)
        if schema:
            context.as_sent = context.compute(lambda: parse_body(content))
            context.body = context.compute(lambda: load_body(schema, context.as_sent))
        if not route.streams:
            fail_if_asked(plain_path, context.simulation_headers())
        reply = route.handler(context)
        return reply if isinstance(reply, Response) else context.compute(lambda: json_reply(reply))

    endpoint = f"{route.method} {route.path}"
    app.extensions.setdefault("nextword.routes", {})[endpoint] = route
    app.add_url_rule(route.path, endpoint, view, methods=[route.method])


def current_protocol(app: Flask) -> Protocol:
    """That of the request being answered."""
    route: Route | None = app.extensions["nextword.routes"].get(request.endpoint)
    return route.protocol if route else NATIVE
