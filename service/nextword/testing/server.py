"""A nextword server in a process of its own, on a free port."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import requests

TIMEOUT_SECONDS = 60


class ReceivedRequest(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]  # with lower-case names, and without keys or cookies
    body: Any
    status: int | None  # None until the reply begins
    query: dict[str, str]  # without keys
    reply: Any  # its JSON so far; of a stream, a list with the JSON of each event
    body_truncated: bool  # it was too long to be kept whole
    reply_truncated: bool
    disconnected: bool  # the client left before the reply had been sent


class NextwordServer:
    """Starts `nextword serve` with these arguments. Rules and requests need --testing."""

    def __init__(self, *arguments: str, api_key: str | None = None) -> None:
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--api-key", default=api_key)
        self.api_key = api_key = parser.parse_known_args(arguments)[0].api_key
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "server.log")
        self._session = requests.Session()
        self._session.trust_env = False  # no proxy stands between us and our own server
        # A developer's own NEXTWORD_PORT or NEXTWORD_SCENARIO must not change what tests see.
        env = {key: value for key, value in os.environ.items() if not key.startswith("NEXTWORD_")}
        if api_key:
            env["NEXTWORD_API_KEY"] = api_key
            self._session.headers["Authorization"] = f"Bearer {api_key}"

        command = [sys.executable, "-m", "nextword.testing.supervisor", "--port=0", *arguments]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=env
            )
        assert self.process.stdout
        announced = re.search(r"http://\S+", self.process.stdout.readline().decode())
        if announced is None:
            log_text = self.log
            self.stop()
            raise RuntimeError(f"nextword did not start:\n{log_text}")
        self.url = announced[0]
        self._call("GET", "/health")

    @property
    def base_url(self) -> str:
        """Under this URL any model name, such as "gpt-4o", is answered by `assistant`."""
        return f"{self.url}/models/assistant"

    @property
    def openai_base_url(self) -> str:
        return f"{self.base_url}/v1"

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def set_rules(self, rules: Sequence[Mapping[str, Any]] = (), **scenario: Any) -> None:
        """Set this test's rules, and any other key of a scenario, such as unmatched="error"."""
        self._call("PUT", "/testing/scenario", {"scenario": {"rules": list(rules), **scenario}})

    @property
    def requests(self) -> list[ReceivedRequest]:
        """What the server has been asked during this test, oldest first."""
        listed = self._call("GET", "/testing/requests")
        if dropped := listed["dropped"]:
            warnings.warn(f"The oldest {dropped} requests were not kept.", stacklevel=2)
        return [ReceivedRequest(**entry) for entry in listed["requests"]]

    def reset(self) -> None:
        self._call("DELETE", "/testing")

    def stop(self) -> None:
        self._session.close()
        self.process.communicate(timeout=TIMEOUT_SECONDS)  # closes its input, and waits
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        response = self._session.request(
            method, self.url + path, json=body, timeout=TIMEOUT_SECONDS
        )
        if not response.ok:
            raise ValueError(response.json()["error"]["message"])
        return response.json()
