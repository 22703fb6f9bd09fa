"""Errors in OpenAI's own words, since programs match on them."""

import math
from collections.abc import Sequence

from flask import Response, request

from nextword.api.http.replies import error_reply
from nextword.api.http.validation import TYPE_NAMES, FieldError, Wording, field
from nextword.engine.checks import NAME
from nextword.engine.limits import ContextLengthError
from nextword.errors import ModelNotFoundError, NextwordError, quote
from nextword.json_text import Json
from nextword.simulation.rate_limit import RateLimitError

WORDING = Wording(
    {
        "missing": "Missing required parameter: '{path}'.",
        "type": "Invalid type for '{path}': expected {expected}, but got {got} instead.",
        "choice": "Invalid value: {got}. Supported values are: {expected}.",
        "minimum": "Invalid '{path}': {kind} below minimum value. "
        "Expected a value >= {expected}, but got {got} instead.",
        "maximum": "Invalid '{path}': {kind} above maximum value. "
        "Expected a value <= {expected}, but got {got} instead.",
    },
    TYPE_NAMES,
    last_choice="and",
)
CODES = {
    "missing": "missing_required_parameter",
    "type": "invalid_type",
    "choice": "invalid_value",
    "minimum": "{kind}_below_min_value",
    "maximum": "{kind}_above_max_value",
}


def name_of(holder: Json, path: str, max_length: int) -> str:
    name: str = field(holder, "name", str, path)
    if len(name) > max_length:
        raise too_long(f"{path}.name", name, max_length)
    if not NAME.fullmatch(name):
        message = (
            f"Invalid '{path}.name': string does not match pattern. "
            f"Expected a string that matches the pattern '^{NAME.pattern}$'."
        )
        raise NextwordError(message, param=f"{path}.name")
    return name


def unquoted(text: str) -> str:
    """A caller's text for a message that has no quotation marks round it."""
    return quote(text)[1:-1]


def too_long(param: str, value: Sequence[object], limit: int) -> NextwordError:
    noun, one = ("string", "a string") if isinstance(value, str) else ("array", "an array")
    message = (
        f"Invalid '{param}': {noun} too long. Expected {one} with maximum length {limit}, "
        f"but got {one} with length {len(value)} instead."
    )
    return NextwordError(message, code=f"{noun}_above_max_length", param=param)


def unsupported(param: str, reason: str) -> NextwordError:
    message = f"Unsupported parameter: '{param}'. {reason}"
    return NextwordError(message, code="unsupported_parameter", param=param)


def moved(param: str, place: str) -> NextwordError:
    advice = "Try again with the new parameter."
    return unsupported(
        param, f"In the Responses API, this parameter has moved to '{place}'. {advice}"
    )


def not_found(message: str, param: str | None = None) -> NextwordError:
    error = NextwordError(message, code="not_found", param=param, status=404)
    error.type = "invalid_request_error"
    return error


def openai_error_reply(error: NextwordError) -> Response:
    if isinstance(error, ContextLengthError):
        # LangChain and LiteLLM both look for these last words. LangChain misses OpenAI's own.
        error.message = f"{_context_overflow(error)} The prompt is too long."
    elif isinstance(error, RateLimitError):
        error.message, error.type = _rate_limited(error), error.kind
        error.headers = {**error.headers, "retry-after-ms": str(math.ceil(error.wait * 1000))}
    elif isinstance(error, FieldError):
        error.message = WORDING.message(error)
        error.code = CODES[error.problem].format(kind=error.number_kind)
    elif isinstance(error, ModelNotFoundError):
        _word_missing_model(error)
    return error_reply(error)


def _word_missing_model(error: ModelNotFoundError) -> None:
    """The provider's words take the place of our first sentence, and our advice follows."""
    advice, name = error.message.partition(f"{quote(error.name)}.")[2], unquoted(error.name)
    error.type, error.param = "invalid_request_error", None
    if "/openai/" in request.path and not request.path.endswith(f"/models/{error.name}"):
        error.code = "DeploymentNotFound"
        words = (
            "The API deployment for this resource does not exist. If you created the deployment "
            "within the last 5 minutes, please wait a moment and try again."
        )
    elif request.path.endswith("/responses"):
        error.status, error.param = 400, "model"
        words = f"The requested model '{name}' does not exist."
    else:
        words = f"The model `{name}` does not exist or you do not have access to it."
    error.message = words + advice


def _context_overflow(error: ContextLengthError) -> str:
    limit = f"This model's maximum context length is {error.limit} tokens."
    if request.path.endswith("/responses"):
        return (
            "Your input exceeds the context window of this model. "
            f"Please adjust your input and try again. {limit} "
            f"Yours has {error.count} or more."
        )
    # Counting may have stopped just past the limit.
    return (
        f"{limit} However, your {error.param} resulted in {error.count} tokens or more. "
        f"Please reduce the length of the {error.param}."
    )


def _rate_limited(error: RateLimitError) -> str:
    limit, remaining, _ = error.allowances[error.kind]
    unit = f"{error.kind} per min ({error.kind[0].upper()}PM)"
    where = f"for this model in organization org-nextword on {unit}"
    if error.requested > limit:
        return (
            f"Request too large {where}: Limit {limit}, Requested {error.requested}. "
            "The input or output tokens must be reduced in order to run successfully."
        )
    return (
        f"Rate limit reached {where}: Limit {limit}, Used {limit - remaining}, "
        f"Requested {error.requested}. Please try again in {round(error.wait, 3):g}s."
    )
