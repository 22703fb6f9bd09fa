"""What all of Anthropic's routes share: its errors, its paths and its headers."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, NotRequired, TypedDict

from flask import Response, request

from nextword.api.http.replies import REQUEST_ID, json_reply
from nextword.api.http.routing import Provider
from nextword.api.http.validation import OBJECT_LIST, FieldError, Wording
from nextword.engine.limits import ContextLengthError
from nextword.errors import ModelNotFoundError, NextwordError, quote
from nextword.json_text import Json
from nextword.simulation.faults import SimulatedError
from nextword.simulation.rate_limit import Allowances, RateLimitError

WORDING = Wording(
    {
        "missing": "{path}: Field required",
        "type": "{path}: Input should be a valid {expected}",
        "choice": "{path}: Input should be {expected}",
        "minimum": "{path}: Input should be greater than or equal to {expected}",
        "maximum": "{path}: Input should be less than or equal to {expected}",
    },
    {
        **{str: "string", int: "integer", float: "number", bool: "boolean"},
        **{list: "list", OBJECT_LIST: "list", dict: "dictionary"},
    },
    spell_path=lambda path: path.replace("[", ".").replace("]", ""),
)
# On this code, the SDK's tool runner goes on by sending the whole conversation.
NO_THREADS = "thread_unsupported_request"
ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class AnthropicErrorDetail(TypedDict):
    type: str
    message: Annotated[str, "What to change."]
    details: NotRequired[Annotated[Json, "With an `error_code`, or our `advice`."]]


class AnthropicErrorReply(TypedDict):
    type: Literal["error"]
    error: AnthropicErrorDetail
    request_id: str


def invalid(path: str, problem: str) -> NextwordError:
    """Anthropic says where a fault is with dots, as in "messages.0.content: Field required"."""
    return NextwordError(f"{WORDING.spell_path(path)}: {problem}")


def unknown_tag(tag: str, expected: str) -> str:
    return (
        f"Input tag {quote(tag)} found using 'type' does not match any of the expected tags: "
        f"{expected}"
    )


def error_body(error: NextwordError, request_id: str) -> dict[str, object]:
    usual = "invalid_request_error" if error.status < 500 else "api_error"
    detail: dict[str, object] = {
        "type": error.type or ERROR_TYPES.get(error.status, usual),
        "message": _message(error),
    }
    if isinstance(error, SimulatedError) or error.code == NO_THREADS:
        detail["details"] = {"error_code": error.code}  # the SDK chooses its exception by this
    elif isinstance(error, ModelNotFoundError):  # pydantic-ai compares the whole message
        detail |= {"message": f"model: {error.name}", "details": {"advice": error.message}}
    return {"type": "error", "error": detail, "request_id": request_id}


def _message(error: NextwordError) -> str:
    if isinstance(error, ContextLengthError):
        return f"prompt is too long: {error.count} tokens > {error.limit} maximum"
    if isinstance(error, RateLimitError):
        limit = f"{error.allowances[error.kind].limit:,} {error.kind} per minute"
        return f"This request would exceed the rate limit for your organization of {limit}."
    if isinstance(error, FieldError):
        is_range = error.path == "temperature" and error.problem in ("minimum", "maximum")
        return "temperature: range: 0..1" if is_range else WORDING.message(error)
    return error.message


def error_reply(error: NextwordError) -> Response:
    request_id = request.environ[REQUEST_ID]
    return json_reply(error_body(error, request_id), error.status, error.headers)


def rate_limit_headers(allowances: Allowances) -> dict[str, str]:
    """A reset is the time at which the allowance will be whole again."""
    headers = {}
    for kind, (limit, remaining, seconds) in allowances.items():
        reset = datetime.now(UTC) + timedelta(seconds=seconds, microseconds=999_999)  # rounded up
        headers[f"anthropic-ratelimit-{kind}-limit"] = str(limit)
        headers[f"anthropic-ratelimit-{kind}-remaining"] = str(remaining)
        headers[f"anthropic-ratelimit-{kind}-reset"] = f"{reset:%Y-%m-%dT%H:%M:%SZ}"
    return headers


ANTHROPIC = Provider(
    error_reply,
    key_header="x-api-key",
    prefixes=("/v1/messages",),
    unsupported=r"/v1/(messages/batches|complete|files|skills|organizations)(/.*)?",
    marker_header="anthropic-version",
    id_header="request-id",
    rate_limit_headers=rate_limit_headers,
    error_schema=AnthropicErrorReply,
)
