"""The OpenAPI document, built from the same routes and schemas that serve requests."""

import inspect
import io
import re
from collections.abc import Sequence
from typing import Any

import orjson
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import Schema, fields
from ruamel.yaml import YAML

from nextword import __version__
from nextword.api.http.body import LenientSchema
from nextword.api.http.routing import MODEL_PREFIX, Route
from nextword.models.catalog import DEFAULT_CHAT_MODEL
from nextword.simulation.simulator import HEADERS

INTRODUCTION = (
    "A real inference server around a model small enough to read. A body is read as JSON whatever "
    "its Content-Type, an empty one is `{}`, and `null` means unset. Logs are natural. "
    "The log of zero is `null` in the native API and -9999 in the OpenAI API."
)
PLACEHOLDER = re.compile(r"<(?:path:)?(\w+)>")
PATH_PARAMETER = {
    "in": "path",
    "required": True,
    "schema": {"type": "string"},
    "example": DEFAULT_CHAT_MODEL,
}
SIMULATION_PARAMETERS = [
    {
        "name": name,
        "in": "header",
        "schema": {"type": "string"},
        "description": "For this request alone. Only with --testing or a scenario.",
    }
    for name in HEADERS
]


class Error(Schema):
    message = fields.String(required=True, metadata={"description": "What to change."})
    type = fields.String(required=True)
    code = fields.String(required=True)
    param = fields.String(required=True, allow_none=True)
    details = fields.List(fields.Dict(), metadata={"description": "Each finding, if several."})


class ErrorReply(Schema):
    error = fields.Nested(Error, required=True)


def openapi_yaml(routes: Sequence[Route]) -> str:
    spec = APISpec(
        "nextword",
        __version__,
        "3.1.0",
        [MarshmallowPlugin()],
        info={"description": INTRODUCTION},
        security=[{}, {"apiKey": []}],
    )
    spec.components.security_scheme("apiKey", {"type": "http", "scheme": "bearer"})
    refusal = {"description": "A refusal.", "content": {"application/json": {"schema": ErrorReply}}}
    spec.components.response("Error", refusal)
    strict = set()
    for route in routes:
        if route.request and not issubclass(route.request, LenientSchema):
            strict.add(route.request.__name__)
        operation = {route.method.lower(): _operation(route)}
        spec.path(PLACEHOLDER.sub(r"{\1}", route.path), operations=operation)

    # Through JSON, so that no two parts are one object, which YAML would write as an anchor.
    document = orjson.loads(orjson.dumps(spec.to_dict()))
    for name, schema in document["components"]["schemas"].items():
        # Replies may gain fields, and the providers' routes ignore those that they do not know.
        schema["additionalProperties"] = name not in strict

    yaml, written = YAML(pure=True), io.StringIO()
    yaml.width = 1000
    yaml.dump(document, written)
    return written.getvalue()


def _operation(route: Route) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    in_path = [PATH_PARAMETER | {"name": name} for name in PLACEHOLDER.findall(route.path)]
    content: dict[str, Any] = {}
    if isinstance(route.reply, str):
        content[route.reply] = {}
    else:
        content["application/json"] = {"schema": route.reply}
    if route.streams:
        content["text/event-stream"] = {}

    is_copy = route.path.startswith(MODEL_PREFIX + "/")
    operation: dict[str, Any] = {
        "tags": ["Under a model's URL" if is_copy else route.tag],
        "operationId": route.handler.__name__ + ("_for_model" if is_copy else ""),
        "summary": summary,
        "description": " ".join(description.split()),
        "parameters": in_path + SIMULATION_PARAMETERS * route.streams,
        "responses": {"200": {"description": "Success.", "content": content}, "default": "Error"},
    }
    if route.request:
        examples = {name: {"value": value} for name, value in route.examples.items()}
        body = {"schema": route.request, "examples": examples}
        operation["requestBody"] = {"content": {"application/json": body}}
    return {key: value for key, value in operation.items() if value}
