"""Reading a stream of server-sent events."""

import json
from collections.abc import Iterator
from typing import Any, Self

import requests

from nextword_client.errors import NextwordError, UnreachableError, api_error, translated
from nextword_client.parsing import build
from nextword_client.results import Generation, Token


class Stream:
    """Iterate for the tokens as they come; `result` is then the whole reply.

    Leaving a `with` block early hangs up, which stops the generation on the server.
    """

    def __init__(self, response: requests.Response) -> None:
        self._response = response
        self._result: Generation | None = None
        self._tokens = self._read()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Token:
        return next(self._tokens)

    @property
    def result(self) -> Generation:
        """The whole reply. Any tokens not yet read are waited for."""
        for _ in self:
            pass
        if self._result is None:
            raise NextwordError("The stream was closed before its end, so there is no whole reply.")
        return self._result

    def close(self) -> None:
        self._response.close()
        self._tokens = iter(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> Iterator[Token]:
        with self._response as response, translated(response.url):
            for line in response.iter_lines(chunk_size=None):
                if not line.startswith(b"data:"):
                    continue
                event = _parse(line[5:])
                if "finish_reason" not in event:
                    raise api_error(response, event)
                if event["finish_reason"] is None:
                    yield build(Token, event)
                else:
                    self._result = build(Generation, event)
        if self._result is None:
            raise UnreachableError(f"The stream from {response.url} ended early.")


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data.decode())
    except ValueError:
        return {}
