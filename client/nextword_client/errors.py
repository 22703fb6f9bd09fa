"""One family of exceptions: catch NextwordError to catch them all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from urllib3.exceptions import NewConnectionError, ReadTimeoutError


class NextwordError(Exception):
    """Anything that went wrong between the client and the server."""


class UnreachableError(NextwordError):
    """Nothing is listening, or the connection broke."""


class RequestTimeoutError(NextwordError):
    """The server was silent for longer than the client's timeout."""


class APIError(NextwordError):
    """The server sent an error. `str(error)` is its message, and `details` holds any findings."""

    def __init__(
        self,
        message: str,
        status: int = 0,
        facts: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        facts, headers = facts or {}, headers or {}
        self.message = message
        self.status = status
        self.code: str | None = facts.get("code")
        self.param: str | None = facts.get("param")
        self.details: list[dict[str, Any]] = facts.get("details", [])
        self.request_id = headers.get("X-Request-Id")
        wait = headers.get("Retry-After", "")
        self.retry_after = int(wait) if wait.isdecimal() else None


class BadRequestError(APIError):
    """Status 400: the message says what to change."""


class NotFoundError(APIError):
    """Status 404: no such model or route."""


class RateLimitError(APIError):
    """Status 429: try again in `retry_after` seconds."""


BY_STATUS = {400: BadRequestError, 404: NotFoundError, 429: RateLimitError}


def api_error(response: requests.Response, body: Any) -> APIError:
    """The exception for an error reply or event. A proxy's own error page has no such body."""
    status = response.status_code
    match body:
        case {"error": {"message": str(message)} as facts}:
            return BY_STATUS.get(status, APIError)(message, status, facts, response.headers)
    message = f"{response.url} gave status {status}, and not a reply in nextword's JSON."
    return BY_STATUS.get(status, APIError)(message, status, {}, response.headers)


@contextmanager
def translated(url: str) -> Iterator[None]:
    """Turn requests' exceptions into ours."""
    try:
        yield
    except requests.RequestException as error:
        cause = error.args[0] if error.args else None
        if isinstance(error, requests.Timeout) or isinstance(cause, ReadTimeoutError):
            message = f"{url} did not answer in time. Client(timeout=...) sets how long to wait."
            raise RequestTimeoutError(message) from error
        if isinstance(getattr(cause, "reason", None), NewConnectionError):
            message = (
                f"Nothing is listening at {url}. Start a server with `nextword serve`, "
                "or say where yours is with Client(url) or NEXTWORD_URL."
            )
            raise UnreachableError(message) from None
        raise UnreachableError(f"The request to {url} broke off: {error}") from error
