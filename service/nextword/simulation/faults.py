"""The ways a request can be made to go wrong, written alike in a scenario and in a header."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NamedTuple

from marshmallow import ValidationError

from nextword.errors import NextwordError

MAX_WAIT_MS = 600_000
SYNTAX = re.compile(
    r"([45][0-9][0-9]|stall|cut|error|malformed)(?::([0-9]{1,6}))?(?::([0-9]{1,6}))?"
)
HELP = (
    "must be a status from 400 to 599 (429, or 429:SECONDS for Retry-After), "
    f"stall:MS[:TOKENS] with MS up to {MAX_WAIT_MS}, cut[:TOKENS], error[:TOKENS] "
    "or malformed[:TOKENS]"
)


class SimulatedError(NextwordError):
    """An error that was asked for. A script may also give its `type`, or the whole `body`."""

    def __init__(self, type: str | None = None, body: object = None, **facts: Any) -> None:
        super().__init__(**facts)
        self.type, self.body = type, body


class Fault(NamedTuple):
    kind: str  # "status", "stall", "cut", "error" or "malformed"
    after_tokens: int = 0
    seconds: float = 0.0  # the length of a stall, or a status's Retry-After
    status: int = HTTPStatus.INTERNAL_SERVER_ERROR
    wording: Mapping[str, Any] = {}  # a scripted error's own message, code, headers and so on

    def raise_if_status(self) -> None:
        """A status is the whole reply, so nothing else is to happen."""
        if self.kind == "status":
            raise self.as_error()

    def as_error(self) -> NextwordError:
        code = "rate_limit_exceeded" if self.status == 429 else "simulated_fault"
        headers = {"Retry-After": f"{self.seconds:.0f}"} if self.status in (429, 503) else {}
        message = f"A simulated fault with status {self.status}."
        usual: dict[str, Any] = {"message": message, "code": code, "status": self.status}
        own = {name.title(): value for name, value in self.wording.get("headers", {}).items()}
        return SimulatedError(**{**usual, **self.wording, "headers": headers | own})


def parse_fault(written: object) -> Fault:
    """Read 429, "503:10", "stall:2000", "cut:5" and the like."""
    match = SYNTAX.fullmatch(str(written)) if isinstance(written, (int, str)) else None
    if match is None:
        raise ValidationError(HELP)
    kind, first, second = match.groups()
    if kind == "stall" and first and int(first) <= MAX_WAIT_MS:
        return Fault(kind, after_tokens=int(second or 0), seconds=int(first) / 1000)
    if kind == "stall" or second:
        raise ValidationError(HELP)
    if kind.isdigit():
        return Fault("status", seconds=int(first or 1), status=int(kind))
    return Fault(kind, after_tokens=int(first or 0))
