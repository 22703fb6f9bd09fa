"""Declaring a route once, for both Flask and the OpenAPI document."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from flask import Flask, Response, current_app, request

from nextword.api.http.body import RequestSchema, load_body, parse_body, read_body
from nextword.api.http.context import (
    SCOPE_SERVICE,
    SIMULATION_KEYS,
    RequestContext,
    Service,
    caller_has_left,
)
from nextword.api.http.replies import (
    EVENT_STREAM,
    ID_HEADER,
    JsonReply,
    error_reply,
    json_reply,
    rate_limit_headers,
)
from nextword.background import Task, compute, current_task
from nextword.engine.limits import Limits
from nextword.engine.scheduler import LARGE_REPLY_BYTES, reply_needs
from nextword.errors import NextwordError
from nextword.simulation.rate_limit import Allowances
from nextword.simulation.simulator import fail_if_asked

Handler = Callable[[RequestContext], Response | Mapping[str, object]]

View = Callable[..., Response]

MODEL_PREFIX = "/models/<name>"
MODEL_URL = re.compile(r"^/models/[^/]+(?=/)")


class Provider(NamedTuple):
    """What is the same for all the routes of one API."""

    error_reply: Callable[[NextwordError], Response] = error_reply
    key_header: str | None = None  # where its clients put the API key, if not in Authorization
    key_parameter: str | None = None  # or in the query
    is_native: bool = False  # if not, its routes are under /models/NAME too, and take large bodies
    prefixes: tuple[str, ...] = ()  # a path that starts so gets its errors, route or no route
    unsupported: str = "(?!)"  # a pattern for the paths that the real provider has and we do not
    marker_header: str | None = None  # only its clients send this, so it settles a shared path
    id_header: str | None = None  # where its clients look for the request's id
    rate_limit_headers: Callable[[Allowances], dict[str, str]] = rate_limit_headers
    stream_type: str = EVENT_STREAM
    error_schema: type | None = None  # for the document, if its errors are not like ours

    def max_bytes(self, limits: Limits) -> int:
        return limits.body_bytes if self.is_native else limits.provider_body_bytes

    def lacks(self, path: str) -> bool:
        return re.fullmatch(self.unsupported, MODEL_URL.sub("", path)) is not None

    def is_marked(self) -> bool:
        """Whether the request being answered has the header that only its clients send."""
        return self.marker_header is not None and self.marker_header in request.headers


NATIVE = Provider(is_native=True)


class Route(NamedTuple):
    method: str
    path: str
    handler: Handler  # its docstring is the route's description
    request: type[RequestSchema] | None
    reply: object  # a TypedDict that describes it, or its media types with commas between
    examples: Mapping[str, object]
    streams: bool  # it generates or embeds, so a scenario's rules and faults apply to it
    tag: str
    provider: Provider
    name: str  # the path that a scenario knows it by, which its copies at other paths share


class Routes(list[Route]):
    """The routes of one part of the API, under the heading that they have in the document."""

    def __init__(self, tag: str, provider: Provider = NATIVE) -> None:
        self._shared = tag, provider

    def add(
        self,
        method: str,
        path: str,
        request: type[RequestSchema] | None = None,
        reply: object = "text/plain",
        examples: Mapping[str, object] = {},
        *,
        streams: bool = False,
        per_model: bool | None = None,
    ) -> Callable[[Handler], Handler]:
        """A decorator. With `per_model`, the route is also served under /models/NAME."""
        tag, provider = self._shared
        has_copy = not provider.is_native if per_model is None else per_model

        def declare(handler: Handler) -> Handler:
            route = Route(
                method, path, handler, request, reply, examples, streams, tag, provider, path
            )
            self.append(route)
            if has_copy:
                self.append(route._replace(path=MODEL_PREFIX + path))
            return handler

        return declare


def mount(app: Flask, service: Service, route: Route) -> None:
    endpoint, view = f"{route.method} {route.path}", _view(service, route)
    views: dict[Provider, View] = _mounted(app).setdefault(endpoint, {})
    views[route.provider] = view
    if len(views) == 1:
        app.add_url_rule(route.path, endpoint, view, methods=[route.method])
    else:
        app.view_functions[endpoint] = lambda **parts: views[current_provider()](**parts)


def current_provider() -> Provider:
    """The provider whose API the request being answered uses."""
    if sharing := _mounted(current_app).get(request.endpoint or ""):
        marked = [each for each in sharing if each.is_marked()]
        unmarked = [each for each in sharing if each.marker_header is None]
        return [*marked, *unmarked, *sharing][0]
    path = MODEL_URL.sub("", request.path)
    providers = dict.fromkeys(each for views in _mounted(current_app).values() for each in views)
    marked = [each for each in providers if each.is_marked()]
    owners = [each for each in providers if path.startswith(each.prefixes) or each.lacks(path)]
    return [*marked, *owners, NATIVE][0]


def provider_error_reply(error: NextwordError) -> Response:
    """The error, in the words of the protocol that the request speaks."""
    provider = current_provider()
    request.environ[ID_HEADER] = provider.id_header
    return provider.error_reply(error)


def _mounted(app: Flask) -> dict[str, dict[Provider, View]]:
    """For each method and path, the view of each protocol that has a route there."""
    mounted: dict[str, dict[Provider, View]] = app.extensions.setdefault("nextword.routes", {})
    return mounted


def _view(service: Service, route: Route) -> View:
    schema, limits = route.request, service.limits
    max_bytes = route.provider.max_bytes(limits)

    def view(name: str | None = None, **_: str) -> Response:
        # `request` is a proxy that works only on this thread, so take the object behind it.
        current = request._get_current_object()  # type: ignore[attr-defined]
        current.environ[ID_HEADER] = route.provider.id_header
        content = read_body(current.environ, max_bytes) if schema else b""
        current_task.set(Task(partial(caller_has_left, current.environ)))
        own = current.environ.get(SCOPE_SERVICE, service)
        context = RequestContext(own, current, route.name, len(content), name)
        if schema:
            compute(partial(_read_fields, context, schema, content), context.size)
        if not current.environ.keys().isdisjoint(SIMULATION_KEYS):
            context.read_simulation_headers()
            if not route.streams:
                fail_if_asked(route.name, context.simulation_headers)
        reply = route.handler(context)
        sent = reply if isinstance(reply, Response) else context.compute(partial(json_reply, reply))
        if isinstance(sent, JsonReply) and (size := len(sent.response[0])) > LARGE_REPLY_BYTES:
            # It stays in memory until its caller has read it.
            sent.call_on_close(service.queue.enter(reply_needs("unread", size, 0)).close)
        return sent

    return view


def _read_fields(context: RequestContext, schema: type[RequestSchema], content: bytes) -> None:
    context.as_sent = parse_body(content, context.service.limits)
    context.body = load_body(schema, context.as_sent)
