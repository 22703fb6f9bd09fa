"""What all of Anthropic's routes share: its headers, and its words for an error."""

from datetime import UTC, datetime, timedelta

from flask import Response, request
from marshmallow import Schema, fields

from nextword.api.http.replies import REQUEST_ID, json_reply
from nextword.api.http.routing import Protocol
from nextword.api.http.schemas import sent
from nextword.engine.limits import ContextLengthError
from nextword.errors import NextwordError
from nextword.simulation.faults import SimulatedError
from nextword.simulation.rate_limit import Allowances, RateLimitError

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


class AnthropicErrorDetail(Schema):
    type = sent(fields.String)
    message = sent(fields.String, "What to change.")
    details = sent(fields.Dict, "With an `error_code`.", required=False)


class AnthropicErrorReply(Schema):
    type = sent(fields.String, shape={"const": "error"})
    error = sent(fields.Nested, "", AnthropicErrorDetail)
    request_id = sent(fields.String)


def invalid(path: str, problem: str) -> NextwordError:
    """Anthropic says where a fault is with dots, as in "messages.0.content: Field required"."""
    return NextwordError(f"{path}: {problem}")


def error_body(error: NextwordError, request_id: str) -> dict[str, object]:
    usual = "invalid_request_error" if error.status < 500 else "api_error"
    detail: dict[str, object] = {
        "type": error.type or ERROR_TYPES.get(error.status, usual),
        "message": _message(error),
    }
    if isinstance(error, SimulatedError) or error.code == NO_THREADS:
        detail["details"] = {"error_code": error.code}  # the SDK chooses its exception by this
    return {"type": "error", "error": detail, "request_id": request_id}


def _message(error: NextwordError) -> str:
    if isinstance(error, ContextLengthError):
        return f"prompt is too long: {error.count} tokens > {error.most} maximum"
    if isinstance(error, RateLimitError):
        limit = f"{error.allowances[error.kind].limit:,} {error.kind} per minute"
        return f"This request would exceed the rate limit for your organization of {limit}."
    if error.code == "invalid_value" and error.message.startswith(f"{error.param} is required."):
        return f"{error.param}: Field required"
    return error.message


def error_reply(error: NextwordError) -> Response:
    request_id = request.environ[REQUEST_ID]
    reply = json_reply(error_body(error, request_id), error.status)
    reply.headers.update(error.headers)
    return reply


def rate_limit_headers(allowances: Allowances) -> dict[str, str]:
    """A reset is the time at which the allowance will be whole again."""
    headers = {}
    for kind, (limit, remaining, seconds) in allowances.items():
        reset = datetime.now(UTC) + timedelta(seconds=seconds, microseconds=999_999)  # rounded up
        headers[f"anthropic-ratelimit-{kind}-limit"] = str(limit)
        headers[f"anthropic-ratelimit-{kind}-remaining"] = str(remaining)
        headers[f"anthropic-ratelimit-{kind}-reset"] = f"{reset:%Y-%m-%dT%H:%M:%SZ}"
    return headers


ANTHROPIC = Protocol(
    error_reply,
    key_header="x-api-key",
    is_provider=True,
    prefixes=("/v1/messages",),
    marker_header="anthropic-version",
    id_header="request-id",
    rate_limit_headers=rate_limit_headers,
    error_schema=AnthropicErrorReply,
)
