"""The one exception for anything a user can put right, and help with wording its message."""

import difflib
import errno
from collections.abc import Iterable, Mapping, Sequence

MAX_QUOTE_LENGTH = 60


class NextwordError(Exception):
    """The API sends it as an error reply, and the command line prints its message."""

    type: str | None = None  # overrides the error type that the provider gives this status

    def __init__(
        self,
        message: str,
        *,
        code: str = "invalid_value",
        param: str | None = None,
        status: int = 400,
        details: Sequence[object] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.param = param
        self.status = status
        self.details = details
        self.headers = headers or {}

    def __str__(self) -> str:
        return self.message


class ModelNotFoundError(NextwordError):
    """It keeps the name, so that each provider can put it in its own words."""

    def __init__(self, name: str, known: Sequence[str]) -> None:
        message = f"There is no model called {quote(name)}.{did_you_mean(name, known)}"
        message += f" The models are: {', '.join(known[:20])}."
        super().__init__(message, code="model_not_found", param="model", status=404)
        self.name = name


class HangUpError(ConnectionResetError):
    """Raised through the WSGI server, this closes the connection without ending the reply."""

    def __init__(self) -> None:
        super().__init__(errno.ECONNRESET, "the connection is being dropped")


def quote(text: str) -> str:
    """Show a user's text inside a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= MAX_QUOTE_LENGTH else text[:MAX_QUOTE_LENGTH] + "…")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to add to a message, or nothing when no known name is close."""
    nearest = difflib.get_close_matches(name[:MAX_QUOTE_LENGTH], list(known), n=1)
    return f" Did you mean {quote(nearest[0])}?" if nearest else ""
