"""Routes for those who run the server."""

from typing import Literal, TypedDict

from flask import Response, current_app

from nextword import __version__
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.background import in_thread
from nextword.errors import NextwordError

routes = Routes("Operation")


class HealthReply(TypedDict):
    status: Literal["ok"]
    version: str


@routes.add("GET", "/health", reply=HealthReply, per_model=True)
def health(context: RequestContext) -> dict[str, object]:
    """Say that the server, or the model in the URL, is ready. No API key is needed."""
    if context.url_model:
        try:
            context.model()
        except NextwordError as error:
            # This route is open to all, so it names no other model and quotes no file.
            raise NextwordError(
                "That model is not ready.", code=error.code, status=error.status
            ) from None
    return {"status": "ok", "version": __version__}


@routes.add("GET", "/metrics")
def metrics(context: RequestContext) -> Response:
    """Give Prometheus metrics under vLLM's names, and failures by status, over all workers."""
    from nextword.api.monitoring.exposition import exposition  # slow to import, and seldom needed

    totals = context.service.metrics.totals()
    # A model that has had no request yet shows zeros.
    models = sorted({*totals, *context.service.catalog.entries()})
    text = exposition(
        {model: totals[model] for model in models}, context.service.metrics.failures()
    )
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


@routes.add("GET", "/openapi.yaml", reply="application/yaml")
def openapi(context: RequestContext) -> Response:
    """Give this document."""
    return Response(in_thread(current_app.config["OPENAPI_YAML"]), content_type="application/yaml")
