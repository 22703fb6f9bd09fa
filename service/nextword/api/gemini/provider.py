"""What all of Gemini's routes share: its errors, its model names and its way of reading JSON."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, TypedDict

from flask import Response, request

from nextword.api.http.context import RequestContext
from nextword.api.http.middleware import WrongKeyError
from nextword.api.http.replies import json_reply
from nextword.api.http.routing import Provider
from nextword.api.http.validation import expect
from nextword.engine.limits import ContextLengthError
from nextword.errors import ModelNotFoundError, NextwordError
from nextword.json_text import Json
from nextword.loop.model import Model

MODEL_PATH = "/v1beta/models/<id>"
METHODS = {"streamGenerateContent": "generateContent", "batchEmbedContents": "embedContent"}
STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    499: "CANCELLED",
    501: "UNIMPLEMENTED",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


class GeminiErrorReply(TypedDict):
    error: Annotated[Json, "`code`, `message`, `status` and sometimes `details`."]


def invalid(path: str, problem: str, root: str = "GenerateContentRequest") -> NextwordError:
    return NextwordError(f"* {root}.{path}: {problem}\n")


def unknown_name(name: str, path: str, problem: str = "Cannot find field.") -> NextwordError:
    place = f" at '{path}'" if path else ""
    return NextwordError(f'Invalid JSON payload received. Unknown name "{name}"{place}: {problem}')


def error_body(error: NextwordError) -> Json:
    if isinstance(error, WrongKeyError):
        error.status = 400  # where every other provider gives a 401
    usual = "INVALID_ARGUMENT" if error.status < 500 else "INTERNAL"
    status = error.type or STATUSES.get(error.status, usual)
    body: Json = {"code": error.status, "message": error.message, "status": status}
    if isinstance(error, ContextLengthError):
        body["message"] = (
            f"The input token count ({error.count}) exceeds the maximum number of tokens allowed "
            f"({error.limit})."
        )
    elif isinstance(error, ModelNotFoundError):
        body["message"] = _not_found(error.name)
        body["details"] = _details("LocalizedMessage", locale="en-US", message=error.message)
    elif isinstance(error, WrongKeyError):
        body["message"] = "API key not valid. Please pass a valid API key."
        body["details"] = _details("ErrorInfo", reason="API_KEY_INVALID", domain="googleapis.com")
    elif error.status == 429 and "Retry-After" in error.headers:
        body["details"] = _details("RetryInfo", retryDelay=f"{error.headers['Retry-After']}s")
    return {"error": body}


def _not_found(name: str) -> str:
    version = "v1beta" if "/v1beta/" in request.path else "v1"
    called = request.path.rpartition(":")[2]
    method = METHODS.get(called, called) if request.method == "POST" else "getModel"
    listing = "ModelService.ListModels" if method == "generateContent" else "ListModels"
    return (
        f"models/{name} is not found for API version {version}, or is not supported for {method}. "
        f"Call {listing} to see the list of available models and their supported methods."
    )


def _details(kind: str, **facts: str) -> list[Json]:
    return [{"@type": f"type.googleapis.com/google.rpc.{kind}", **facts}]


def error_reply(error: NextwordError) -> Response:
    return json_reply(error_body(error), error.status, error.headers)


GEMINI = Provider(
    error_reply,
    key_header="x-goog-api-key",
    key_parameter="key",
    prefixes=("/v1beta/",),
    unsupported=(
        r"(/upload)?/v1(beta)?/(files|batches|cachedContents|fileSearchStores|tunedModels|corpora"
        r"|interactions|openai)\b.*|/v1(beta)?/models/.+:(predict|batchGenerate|async)\w*"
        r"|/v1alpha/.*"
    ),
    marker_header="x-goog-api-key",
    rate_limit_headers=lambda _: {},  # it gives the wait in the error's body instead
    error_schema=GeminiErrorReply,
)


def load_model(context: RequestContext) -> Model:
    context.body["model"] = context.path_part("id")  # other providers have it in the body
    return context.provider_model("")


def message(value: object, path: str) -> Json:
    """Gemini reads JSON as protobuf does: `topK` is also `top_k`, and null means unset."""
    pairs = expect(value, dict, path).items()
    return {snake_case(name[:60]): each for name, each in pairs if each is not None}


def repeated(value: object, path: str) -> Iterator[tuple[Json, str]]:
    """Each message of a list, with its path. A list of one may be sent without its brackets."""
    for index, each in enumerate(value if isinstance(value, list) else [value]):
        yield message(each, place := f"{path}[{index}]"), place


@lru_cache(maxsize=1024)
def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), name)
