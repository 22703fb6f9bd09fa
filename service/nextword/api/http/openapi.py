"""The OpenAPI document, built from the same routes and schemas that serve requests."""

import inspect
import io
import re
from collections.abc import Sequence
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    TypedDict,
    Union,
    get_args,
    get_origin,
    is_typeddict,
)

import orjson
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from ruamel.yaml import YAML

from nextword import __version__
from nextword.api.http.body import LenientSchema
from nextword.api.http.replies import JSON
from nextword.api.http.routing import MODEL_PREFIX, Provider, Route
from nextword.fields import declared_fields
from nextword.json_text import Json
from nextword.models.catalog import DEFAULT_CHAT_MODEL
from nextword.simulation.simulator import HEADERS

INTRODUCTION = (
    "A real inference server around a model small enough to read. A body is read as JSON whatever "
    "its Content-Type, an empty one is `{}`, and `null` means unset. Logs are natural. "
    "The log of zero is `null` in the native API and -9999 in the providers'."
)
PLACEHOLDER = re.compile(r"<(?:path:)?(\w+)>")
TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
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


class Error(TypedDict):
    message: Annotated[str, "What to change."]
    type: str
    code: str
    param: str | None
    details: NotRequired[Annotated[list[Json], "Each finding, if there are several."]]


class ErrorReply(TypedDict):
    error: Error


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
    for header in dict.fromkeys(filter(None, (route.provider.key_header for route in routes))):
        spec.components.security_scheme(header, {"type": "apiKey", "in": "header", "name": header})
    for errors in dict.fromkeys(_errors(route.provider) for route in routes):
        spec.components.response(_response_name(errors), _error_response(spec, errors))

    strict = set()
    operations: dict[str, dict[str, list[Route]]] = {}
    for route in sorted(routes, key=lambda route: route.provider.marker_header is not None):
        if route.request and not issubclass(route.request, LenientSchema):
            strict.add(route.request.__name__)
        methods = operations.setdefault(PLACEHOLDER.sub(r"{\1}", route.path), {})
        methods.setdefault(route.method.lower(), []).append(route)
    for path, methods in operations.items():
        spec.path(path, operations={at: _operation(spec, *each) for at, each in methods.items()})

    # Through JSON, so that no two parts are one object, which YAML would write as an anchor.
    document = orjson.loads(orjson.dumps(spec.to_dict()))
    for name, schema in document["components"]["schemas"].items():
        # Replies may gain fields, and the providers' routes ignore those that they do not know.
        schema["additionalProperties"] = name not in strict

    yaml, written = YAML(pure=True), io.StringIO()
    yaml.width = 1000
    yaml.dump(document, written)
    return written.getvalue()


def _operation(spec: APISpec, route: Route, *variants: Route) -> dict[str, Any]:
    """OpenAPI allows one operation for a method and a path, so providers may have to share it."""
    routes = [route, *variants]
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    in_path = [PATH_PARAMETER | {"name": name} for name in PLACEHOLDER.findall(route.path)]
    content: dict[str, Any] = {}
    if isinstance(route.reply, str):
        content |= {media_type: {} for media_type in route.reply.split(", ")}
    else:
        content[JSON] = {"schema": _json_schema(spec, reduce(or_, (r.reply for r in routes)))}
    if route.streams and route.request and "stream" in declared_fields(route.request):
        content[route.provider.stream_type] = {}

    errors = reduce(or_, (_errors(each.provider) for each in routes))
    keys: list[Json] = [{header: []} for each in routes if (header := each.provider.key_header)]
    is_copy = route.path.startswith(MODEL_PREFIX + "/")
    operation: dict[str, Any] = {
        "tags": ["Under a model's URL" if is_copy else route.tag],
        "operationId": route.handler.__name__ + ("_for_model" if is_copy else ""),
        "summary": summary,
        "description": " ".join(description.split()),
        "parameters": [*in_path, *SIMULATION_PARAMETERS * route.streams, *map(_marker, variants)],
        "responses": {
            "200": {"description": "Success.", "content": content},
            "default": _error_response(spec, errors) if variants else _response_name(errors),
        },
        "security": keys and [{}, {"apiKey": []}, *keys],
    }
    if route.request:
        examples = {name: {"value": value} for name, value in route.examples.items()}
        body = {"schema": route.request, "examples": examples}
        operation["requestBody"] = {"content": {JSON: body}}
    return {key: value for key, value in operation.items() if value}


def _marker(route: Route) -> Json:
    marker = {"name": route.provider.marker_header, "in": "header", "schema": {"type": "string"}}
    return marker | {"description": f"With this header, the reply is in {route.tag}'s form."}


def _errors(provider: Provider) -> type:
    return provider.error_schema or ErrorReply


def _response_name(errors: type) -> str:
    return errors.__name__.removesuffix("Reply")


def _error_response(spec: APISpec, errors: object) -> Json:
    return {"description": "An error.", "content": {JSON: {"schema": _json_schema(spec, errors)}}}


def _json_schema(spec: APISpec, hint: Any) -> Json:
    """A reply's type as JSON Schema. In `Annotated`, a string is the description."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Annotated, NotRequired):
        schema = _json_schema(spec, arguments[0])
        for note in arguments[1:]:
            schema |= {"description": note} if isinstance(note, str) else note
        return schema
    if origin is Literal:
        return {"enum": arguments}
    if is_typeddict(hint):
        if hint.__name__ not in spec.components.schemas:
            fields = {name: _json_schema(spec, each) for name, each in hint.__annotations__.items()}
            required = [name for name in fields if name in hint.__required_keys__]
            schema = {"type": "object", "properties": fields, "required": required}
            spec.components.schema(hint.__name__, schema)
        return {"$ref": f"#/components/schemas/{hint.__name__}"}
    inner = [_json_schema(spec, each) for each in arguments]
    if origin in (Union, UnionType):
        return {"anyOf": inner}
    if origin is list:
        return {"type": "array", "items": inner[0]}
    if origin is tuple:
        size = len(inner)  # `prefixItems` would be exact, but not every tool reads it
        return {"type": "array", "items": {"anyOf": inner}, "minItems": size, "maxItems": size}
    return {} if hint is Any else {"type": "object" if origin is dict else TYPES[hint]}
