"""One line on standard error for each request.

No body, query or header goes in, and so no prompt and no key.
"""

import atexit
import os
import re
import threading
import time
from collections import deque
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote_from_bytes
from wsgiref.types import WSGIEnvironment

STANDARD_ERROR = 2
SAFE_TO_LOG = re.compile(r"[\w./:-]{1,128}", re.ASCII)
DELAY_SECONDS = 0.05
LINES_PER_WRITE = 24  # usually under the 4 KB that a pipe takes whole, so workers do not interleave


class AccessLog:
    """Lines wait a moment for company: a write costs a twentieth of a request."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque()
        self._is_scheduled = False
        atexit.register(self._flush)

    def add(self, environ: WSGIEnvironment, status: str, began: float, request_id: str) -> None:
        path = environ["PATH_INFO"]
        if not SAFE_TO_LOG.fullmatch(path):
            path = quote_from_bytes(path[:128].encode("latin-1", "replace"))
        took = (time.monotonic() - began) * 1000
        when, method = _timestamp(int(time.time())), environ["REQUEST_METHOD"]
        self._lines.append(f"{when} {method} {path} {status} {took:.1f}ms {request_id}\n")
        if len(self._lines) >= LINES_PER_WRITE:
            self._flush()
        elif not self._is_scheduled:
            self._is_scheduled = True
            threading.Timer(DELAY_SECONDS, self._flush_late).start()

    def _flush_late(self) -> None:
        self._is_scheduled = False
        self._flush()

    def _flush(self) -> None:
        taken = []
        with suppress(IndexError):  # one at a time, as another thread may be adding or taking
            while True:
                taken.append(self._lines.popleft())
        with suppress(OSError):  # a closed pipe or a full disk is no reason to fail a request
            os.write(STANDARD_ERROR, "".join(taken).encode())


@lru_cache(maxsize=1)
def _timestamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
