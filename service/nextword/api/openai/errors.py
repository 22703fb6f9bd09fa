"""Errors in OpenAI's own words, since programs match on them."""

import math
from collections.abc import Sequence

from flask import Response, request

from nextword.api.http.replies import error_reply
from nextword.api.http.validation import TYPE_NAMES, FieldError, Wording, field
from nextword.engine.checks import NAME
from nextword.engine.limits import ContextLengthError
from nextword.errors import NextwordError, quote
from nextword.json_text import Json
from nextword.simulation.rate_limit import RateLimitError

MAX_TOOL_NAME_LENGTH = 64  # or a format's
WORDING = Wording(
    {
        "missing": "Missing required parameter: '{path}'.",
        "type": "Invalid type for '{path}': expected {expected}, but got {got} instead.",
        "choice": "Invalid value: {got}. Supported values are: {expected}.",
    },
    TYPE_NAMES,
    last_choice="and",
)
CODES = {"missing": "missing_required_parameter", "type": "invalid_type", "choice": "invalid_value"}


def name_of(holder: Json, path: str) -> str:
    name: str = field(holder, "name", str, path)
    if len(name) > MAX_TOOL_NAME_LENGTH:
        raise too_long(f"{path}.name", name, MAX_TOOL_NAME_LENGTH)
    if not NAME.fullmatch(name):
        message = (
            f"Invalid '{path}.name': string does not match pattern. "
            f"Expected a string that matches the pattern '^{NAME.pattern}$'."
        )
        raise NextwordError(message, param=f"{path}.name")
    return name


def bare(text: str) -> str:
    """A caller's text for a message that has no quotation marks round it."""
    return quote(text)[1:-1]


def too_long(param: str, value: Sequence[object], most: int) -> NextwordError:
    noun, one = ("string", "a string") if isinstance(value, str) else ("array", "an array")
    message = (
        f"Invalid '{param}': {noun} too long. Expected {one} with maximum length {most}, "
        f"but got {one} with length {len(value)} instead."
    )
    return NextwordError(message, code=f"{noun}_above_max_length", param=param)


def unsupported(param: str, reason: str) -> NextwordError:
    message = f"Unsupported parameter: '{param}'. {reason}"
    return NextwordError(message, code="unsupported_parameter", param=param)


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
        error.message, error.code = WORDING.message(error), CODES[error.problem]
    return error_reply(error)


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
    where = f"for organization org-nextword on {error.kind} per min ({error.kind[0].upper()}PM)"
    if error.requested > limit:
        return (
            f"Request too large {where}: Limit {limit}, Requested {error.requested}. "
            "The input or output tokens must be reduced in order to run successfully."
        )
    return (
        f"Rate limit reached {where}: Limit {limit}, Used {limit - remaining}, "
        f"Requested {error.requested}. Please try again in {round(error.wait, 3):g}s."
    )
