"""The requests that a server under --testing has received."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from nextword.errors import NextwordError
from nextword.files import decode_text
from nextword.json_text import parse_json

MOST_REQUESTS = 1000
MOST_BYTES = 32 * 2**20


@dataclass
class Received:
    method: str
    path: str
    headers: dict[str, str]
    content: bytes
    status: int | None = None  # until the reply begins

    @property
    def size(self) -> int:
        return len(self.content) + len(self.path) + sum(map(len, self.headers.values()))

    def describe(self) -> dict[str, Any]:
        try:
            body = parse_json(decode_text(self.content))
        except NextwordError:
            body = None
        facts = {"method": self.method, "path": self.path, "headers": self.headers}
        return facts | {"body": body, "status": self.status}


class Journal:
    """The latest requests, bounded in number and in bytes."""

    def __init__(self) -> None:
        self.entries: deque[Received] = deque()
        self.dropped = 0
        self._size = 0

    def add(self, entry: Received) -> None:
        self.entries.append(entry)
        self._size += entry.size
        while len(self.entries) > MOST_REQUESTS or self._size > MOST_BYTES:
            self._size -= self.entries.popleft().size
            self.dropped += 1
