"""Putting the Flask application together."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from flask import Flask, Request, Response, current_app, request
from flask.sessions import NullSession, SessionInterface
from flask.signals import appcontext_tearing_down, request_tearing_down
from flask.typing import ResponseReturnValue
from flask_swagger_ui import get_swaggerui_blueprint
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound
from werkzeug.routing import MapAdapter

from nextword.api import anthropic, gemini, ollama, openai, operations, testing
from nextword.api.http.context import Service
from nextword.api.http.middleware import AccessLog, check_key, with_request_ids
from nextword.api.http.replies import json_reply
from nextword.api.http.routing import current_provider, mount, provider_error_reply
from nextword.api.native import analysis, convert, generate, inspect, models, score, stages, vectors
from nextword.errors import HangUpError, NextwordError, did_you_mean, quote
from nextword.playground import playground
from nextword.simulation.faults import SimulatedError

PUBLIC_ROUTES = (
    *generate.routes,
    *score.routes,
    *stages.routes,
    *models.routes,
    *analysis.routes,
    *vectors.routes,
    *inspect.routes,
    *convert.routes,
    *openai.routes,
    *anthropic.routes,
    *gemini.routes,
    *ollama.routes,
    *operations.routes,
)

SIMULATED_ROUTES = list(dict.fromkeys(route.name for route in PUBLIC_ROUTES if route.streams))

CLIENT_CLOSED_REQUEST = "499 Client Closed Request"  # as nginx logs it
# Without this, Swagger UI sends the document's address to an outside validator.
SWAGGER_CONFIG = {"app_name": "nextword API", "validatorUrl": None, "layout": "BaseLayout"}


class NoSessions(SessionInterface):
    _none = NullSession()

    def open_session(self, app: Flask, request: Request) -> NullSession:
        return self._none


class App(Flask):
    """Flask, less the work that it does on each request for things that we do not use.

    Together with `JsonReply`, this saves over a tenth of a short request. tests/api/test_wsgi.py
    checks that it changes no behaviour.
    """

    session_interface = NoSessions()

    def __init__(self) -> None:
        super().__init__(__name__, static_folder=None)
        routes = self.url_map
        routes.strict_slashes = routes.merge_slashes = routes.redirect_defaults = False
        self._bind = lru_cache(maxsize=64)(routes.bind)
        self.ensure_sync = lru_cache(self.ensure_sync)  # type: ignore[method-assign]

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        if request is None:
            return None
        host = request.environ.get("HTTP_HOST", "")
        return self._bind(
            host, request.root_path, None, request.scheme, request.method, request.path
        )

    def preprocess_request(self) -> ResponseReturnValue | None:
        is_needed = self.before_request_funcs or self.url_value_preprocessors
        return super().preprocess_request() if is_needed else None

    def do_teardown_request(self, *args: Any) -> None:
        if self.teardown_request_funcs or request_tearing_down.receivers:
            super().do_teardown_request(*args)

    def do_teardown_appcontext(self, *args: Any) -> None:
        if self.teardown_appcontext_funcs or appcontext_tearing_down.receivers:
            super().do_teardown_appcontext(*args)


def create_app(
    service: Service,
    *,
    reload_scenario: Callable[[], None] | None = None,
    api_key: str | None = None,
    cors_origins: Sequence[str] = (),
    access_log: bool = True,
    for_testing: bool = False,
) -> Flask:
    app = App()
    app.config["OPENAPI_YAML"] = openapi_document
    for route in PUBLIC_ROUTES:
        mount(app, service, route)
    app.register_blueprint(playground)
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.yaml", SWAGGER_CONFIG))
    app.register_error_handler(NextwordError, _handle_error)
    app.register_error_handler(HangUpError, lambda _: Response(status=CLIENT_CLOSED_REQUEST))
    app.register_error_handler(
        HTTPException, lambda error: provider_error_reply(_flask_error(error))
    )

    if reload_scenario:
        app.before_request(reload_scenario)
    if for_testing:
        testing.install(app, service, api_key)
    if api_key:
        app.before_request(partial(check_key, api_key))
    if cors_origins:
        from flask_cors import CORS

        # Given plain strings, flask-cors would take "http://[::1]" for a regular expression.
        exact = [".*" if url == "*" else re.escape(url.rstrip("/")) + "$" for url in cors_origins]
        CORS(
            app,
            origins=list(map(re.compile, exact)),
            expose_headers=["X-Request-Id", "Request-Id", "Retry-After"],
        )
    log = AccessLog() if access_log else None
    app.wsgi_app = with_request_ids(app.wsgi_app, log, service.metrics)  # type: ignore[method-assign,assignment]
    return app


@cache
def openapi_document() -> str:
    from nextword.api.http.openapi import openapi_yaml  # slow to import

    return openapi_yaml([*PUBLIC_ROUTES, *testing.routes])


def _handle_error(error: NextwordError) -> Response:
    # marshmallow binds its errors to locals, which creates a reference cycle with the traceback.
    # Dropping the tracebacks frees the request's body now, not at the next garbage collection.
    link: BaseException | None = error
    while link:
        link = link.with_traceback(None).__context__
    if isinstance(error, SimulatedError) and error.body is not None:
        return json_reply(error.body, error.status, error.headers)
    return provider_error_reply(error)


def _flask_error(error: HTTPException) -> NextwordError:
    """One of Flask's own errors, as one of ours."""
    message, headers = error.description or error.name, {}
    if isinstance(error, NotFound | MethodNotAllowed) and current_provider().lacks(request.path):
        message = (
            f"The provider has the route {quote(request.path)}, but nextword does not support it."
        )
        return NextwordError(message, code="unsupported_route", status=404)
    if isinstance(error, NotFound):
        paths = [route.path for route in PUBLIC_ROUTES]
        advice = did_you_mean(request.path, [path for path in paths if "<" not in path])
        is_for_tests = request.path.startswith(("/scopes/", "/testing"))
        if is_for_tests and testing.EXTENSION not in current_app.extensions:
            advice = " Scopes and /testing need `nextword serve --testing`."
        message = f"There is no route {quote(request.path)}.{advice} /docs lists them all."
    elif isinstance(error, MethodNotAllowed):
        headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
        message = f"{quote(request.path)} takes {headers['Allow']}, not {request.method}."
    code = error.name.lower().replace(" ", "_")
    return NextwordError(message, code=code, status=error.code or 500, headers=headers)
