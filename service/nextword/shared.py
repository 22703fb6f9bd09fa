"""State that all the workers of one server share.

It is made before they are forked, in a file that has no name. So nobody else can read or remove
it, and it ends with the server.
"""

import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

if sys.platform != "win32":
    import fcntl


class SharedFile:
    """`with` keeps out other threads and workers. A killed worker cannot leave it locked."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._threads = threading.Lock()

    def __enter__(self) -> None:
        self._threads.acquire()
        if sys.platform != "win32":  # where there is only one worker
            fcntl.lockf(self.file, fcntl.LOCK_EX)

    def __exit__(self, *exception: object) -> None:
        if sys.platform != "win32":
            fcntl.lockf(self.file, fcntl.LOCK_UN)
        self._threads.release()

    @contextmanager
    def as_dict(self) -> Iterator[dict[str, Any]]:
        """The file's first line, as JSON. Changes are saved unless the block raises."""
        with self:
            self.file.seek(0)
            before = self.file.read().partition(b"\n")[0]
            yield (state := orjson.loads(before or b"{}"))
            if (after := orjson.dumps(state)) != before:
                self.file.seek(0)
                self.file.write(after + b"\n")
                self.file.truncate()
