"""The requests that a server under --testing has received, and what it replied."""

import re
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import orjson

from nextword.errors import NextwordError
from nextword.files import decode_text
from nextword.json_text import parse_json
from nextword.simulation.rules import RuleInput

MAX_REQUESTS = 1000
MAX_KEYLESS_REQUESTS = 20
MAX_BYTES = 32 * 2**20
# These two keep any one request from pushing out all the others.
MAX_BODY_BYTES = 8 * 2**20
MAX_REPLY_BYTES = 2**20
BYTES_PER_VALUE = 32  # about what a JSON value takes once it is parsed
SECRET_NAME = re.compile(
    r"(auth|authentication|authorization|bearer|connection.?string|cookies?|credentials?|jwt"
    r"|(?<!idempotency.)keys?|passw(or)?d|secrets?|sig|signature|token|(access|api|auth).?tokens)"
    r"(?![a-z])",
    re.IGNORECASE,
)
# The fields of a body that tell the provider how to reach another service, and so may hold a key.
CONNECTION_FIELDS = ("api_key", "data_sources", "extra_headers", "mcp_servers", "tools")

next_order = count().__next__


def without_keys(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Headers or a query, less any whose name speaks of a secret: gateways have their own names."""
    return {name: value for name, value in pairs if not SECRET_NAME.search(name)}


def parsed_size(content: bytes) -> int:
    """Roughly the memory that parsing it takes: 8 MB of `[{},{},...]` is far more than 8 MB."""
    return max(len(content), BYTES_PER_VALUE * sum(map(content.count, b",[{")))


@dataclass
class Received:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    content: bytes = b""
    status: int | None = None  # until the reply begins
    media_type: str = ""
    reply: bytearray = field(default_factory=bytearray)  # so far
    body_truncated: bool = False
    reply_truncated: bool = False
    disconnected: bool = False
    rule: int | None = None  # the number of the rule that answered
    rule_input: RuleInput | None = None  # kept to explain why a rule missed it
    size: int = 0  # what it counts for in the journal; 0 once it has been dropped
    order: int = field(default_factory=next_order)

    def describe(self) -> orjson.Fragment:
        """As JSON already, so that only one request at a time is held as Python objects."""
        names = ("method", "path", "query", "headers", "status", "rule", "disconnected")
        facts = {
            name: getattr(self, name) for name in (*names, "body_truncated", "reply_truncated")
        }
        parsed = {"body": _parse(self.content), "reply": self._parse_reply()}
        return orjson.Fragment(orjson.dumps(facts | parsed))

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
    """The JSON without any keys, or None if it is broken."""
    try:
        value = parse_json(decode_text(content))
    except NextwordError:
        return None
    if isinstance(value, dict):
        # An event of OpenAI's Responses repeats the request's tools inside its `response`.
        for holder in (value, value.get("response")):
            if isinstance(holder, dict):
                _drop_keys(holder, CONNECTION_FIELDS)
    return value


def _drop_keys(holder: Any, names: Iterable[Any]) -> None:
    """Only text is dropped, so a tool's parameter that is called "password" keeps its schema."""
    for name in names:
        value = holder.get(name) if isinstance(holder, dict) else holder[name]
        if isinstance(value, dict | list):
            _drop_keys(value, list(value) if isinstance(value, dict) else range(len(value)))
        elif isinstance(value, str) and SECRET_NAME.search(str(name)):
            del holder[name]


class Journal:
    """The latest requests, bounded in number and in bytes."""

    def __init__(self) -> None:
        self.dropped = self.size = 0
        self._entries: deque[Received] = deque()
        # Kept apart, so that a caller without the API key cannot push out real requests.
        self._keyless: deque[Received] = deque(maxlen=MAX_KEYLESS_REQUESTS)
        self._lock = threading.Lock()  # waitress answers on many threads

    @property
    def entries(self) -> list[Received]:
        with self._lock:
            return sorted([*self._entries, *self._keyless], key=lambda entry: entry.order)

    def add(self, entry: Received) -> None:
        size = parsed_size(entry.content)
        if size > MAX_BODY_BYTES:
            entry.content, entry.body_truncated, size = b"", True, 0
        with self._lock:
            self._entries.append(entry)
            self._grow(entry, size + len(f"{entry.path}{entry.query}{entry.headers}"))

    def add_keyless(self, entry: Received) -> None:
        with self._lock:
            self._keyless.append(entry)

    def add_rule_input(self, entry: Received, request: RuleInput) -> None:
        size = sum(len(message.text) + BYTES_PER_VALUE for message in request.messages)
        with self._lock:
            if entry.size and size <= MAX_REPLY_BYTES:
                entry.rule_input = request
                self._grow(entry, size)

    def add_to_reply(self, entry: Received, piece: bytes) -> None:
        with self._lock:
            if entry.size:
                kept = piece[: MAX_REPLY_BYTES - len(entry.reply)]
                entry.reply += kept
                entry.reply_truncated |= len(kept) < len(piece)
                self._grow(entry, len(kept))

    def _grow(self, entry: Received, size: int) -> None:
        entry.size += size
        self.size += size
        while len(self._entries) > MAX_REQUESTS or self.size > MAX_BYTES:
            oldest = self._entries.popleft()
            self.size -= oldest.size
            oldest.size = 0
            self.dropped += 1
