"""The requests that a server under --testing has received, and what it replied."""

import re
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nextword.errors import NextwordError
from nextword.files import decode_text
from nextword.json_text import parse_json

MAX_REQUESTS = 1000
MAX_BYTES = 32 * 2**20
MAX_BODY_BYTES, MAX_REPLY_BYTES = (
    8 * 2**20,
    2**20,
)  # so that no one request pushes out all the others
SECRET_NAME = re.compile(
    r"(auth|authorization|cookie|credentials?|jwt|(?<!idempotency.)key|passw(or)?d|secret|sig"
    r"|signature|token)(?![a-z])",
    re.IGNORECASE,
)


def without_keys(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Headers or a query, less any whose name speaks of a secret: gateways have their own names."""
    return {name: value for name, value in pairs if not SECRET_NAME.search(name)}


@dataclass
class Received:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    content: bytes
    status: int | None = None  # until the reply begins
    media_type: str = ""
    reply: bytearray = field(default_factory=bytearray)  # so far
    body_truncated: bool = False
    reply_truncated: bool = False
    disconnected: bool = False
    size: int = 0  # what it counts for in the journal; 0 once it has been dropped

    def describe(self) -> dict[str, Any]:
        as_kept = (
            "method",
            "path",
            "query",
            "headers",
            "status",
            "body_truncated",
            "reply_truncated",
            "disconnected",
        )
        facts = {name: getattr(self, name) for name in as_kept}
        return facts | {"body": _parse(self.content), "reply": self._parse_reply()}

    def _parse_reply(self) -> Any:
        """Its JSON, or for a stream a list with the JSON of each event."""
        reply = bytes(self.reply)
        lines = reply.split(b"\n")[:-1]  # an unfinished line is no event yet
        if self.media_type == "text/event-stream":
            events = [line.removeprefix(b"data: ") for line in lines if line.startswith(b"data: ")]
            return [_parse(each) for each in events if each != b"[DONE]"]
        if self.media_type == "application/x-ndjson":
            return [_parse(line) for line in lines if line.strip()]
        return _parse(reply)


def _parse(content: bytes) -> Any:
    try:
        return parse_json(decode_text(content))
    except NextwordError:
        return None


class Journal:
    """The latest requests, bounded in number and in bytes."""

    def __init__(self) -> None:
        self.entries: deque[Received] = deque()
        self.dropped = 0
        self._size = 0
        self._lock = threading.Lock()  # waitress answers on many threads

    def add(self, entry: Received) -> None:
        if len(entry.content) > MAX_BODY_BYTES:
            entry.content, entry.body_truncated = b"", True
        with self._lock:
            self.entries.append(entry)
            self._grow(entry, len(entry.content) + len(f"{entry.path}{entry.query}{entry.headers}"))

    def add_to_reply(self, entry: Received, piece: bytes) -> None:
        with self._lock:
            if entry.size:
                kept = piece[: MAX_REPLY_BYTES - len(entry.reply)]
                entry.reply += kept
                entry.reply_truncated |= len(kept) < len(piece)
                self._grow(entry, len(kept))

    def _grow(self, entry: Received, size: int) -> None:
        entry.size += size
        self._size += size
        while len(self.entries) > MAX_REQUESTS or self._size > MAX_BYTES:
            oldest = self.entries.popleft()
            self._size -= oldest.size
            oldest.size = 0
            self.dropped += 1
