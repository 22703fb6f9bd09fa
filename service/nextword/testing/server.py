"""A nextword server in a process of its own, on a free port."""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple, Self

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
    rule: int | None  # the index of the rule that answered


ReplyFunction = Callable[[ReceivedRequest], Any]


class ScriptNotFollowedError(AssertionError):
    """A rule was not used, a request matched no rule, or a scripted call did not fit its tool."""


class NextwordServer:
    """Starts `nextword serve` with these arguments. Rules and requests need --testing."""

    def __init__(self, *arguments: str, api_key: str | None = None) -> None:
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--api-key", default=api_key)
        self.api_key = api_key = parser.parse_known_args(arguments)[0].api_key
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "server.log")
        self._exceptions: list[BaseException] = []  # raised by the replies' functions
        # A developer's own NEXTWORD_PORT or NEXTWORD_SCENARIO must not change what tests see.
        env = {key: value for key, value in os.environ.items() if not key.startswith("NEXTWORD_")}
        if api_key:
            env["NEXTWORD_API_KEY"] = api_key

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
        functions: list[ReplyFunction] = []
        if isinstance(rules, Mapping):
            raise ValueError("set_rules takes a list of rules. Put this one in brackets.")
        scenario["rules"] = [_number_functions(rule, functions) for rule in rules]
        reply = self._call("PUT", "/testing/scenario", {"scenario": scenario})
        if functions:
            path = f"/testing/functions/{reply['id']}"
            threading.Thread(target=self._poll, args=(path, functions), daemon=True).start()

    @property
    def requests(self) -> list[ReceivedRequest]:
        """What the server has been asked during this test, oldest first."""
        listed = self._call("GET", "/testing/requests")
        if dropped := listed["dropped"]:
            warnings.warn(f"The oldest {dropped} requests were not kept.", stacklevel=2)
        return [ReceivedRequest(**entry) for entry in listed["requests"]]

    def verify(self) -> None:
        """Raise what a reply's function raised, or else any `ScriptNotFollowedError`.

        The fixtures call this after each test.
        """
        __tracebackhide__ = True
        problems = self._call("POST", "/testing/verify")["problems"]
        exceptions, self._exceptions[:] = list(self._exceptions), []
        if exceptions:
            raise exceptions[0]
        if problems:
            raise ScriptNotFollowedError("\n".join(problems))

    def reset(self) -> None:
        self._exceptions = []
        self._call("DELETE", "/testing")

    def stop(self) -> None:
        self.process.communicate(timeout=TIMEOUT_SECONDS)  # closes its input, and waits
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _poll(self, path: str, functions: list[ReplyFunction]) -> None:
        """Run a function for each request that waits for one, until the rules are replaced."""
        with suppress(ValueError, OSError, HTTPException):
            while True:
                for call in self._call("GET", path)["calls"]:
                    arguments = (path, functions[call["function"]], call)
                    threading.Thread(target=self._answer, args=arguments, daemon=True).start()

    def _answer(self, path: str, function: ReplyFunction, call: dict[str, Any]) -> None:
        __tracebackhide__ = True
        exceptions = self._exceptions  # a function that outlasts its test must not fail the next
        try:
            answer = function(ReceivedRequest(**call["request"]))
            if asyncio.iscoroutine(answer):
                answer = asyncio.run(answer)
            if answer is None:
                raise TypeError(
                    f"{function} returned None. For the model's own reply, return {{}}."
                )
            self._call("POST", path, {"call": call["call"], "answer": answer})
        except BaseException as error:  # pytest.fail is no Exception
            exceptions.append(error)
            failure = {"status": 400, "message": f"The reply's function raised {error!a}."}
            with suppress(ValueError, OSError, HTTPException):
                self._call("POST", path, {"call": call["call"], "answer": {"error": failure}})

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        """Not by `requests`, which a test may have mocked, and which is several times slower."""
        __tracebackhide__ = True
        headers = {"Authorization": f"Bearer {self.api_key}".encode()} if self.api_key else {}
        content = None if body is None else json.dumps(body, default=_refuse).encode()
        address = self.url.removeprefix("http://")
        with closing(HTTPConnection(address, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            reply = json.load(response)
        if response.status != 200:
            raise ValueError(reply["error"]["message"])
        return reply


def _refuse(value: object) -> None:
    raise TypeError(
        f"A rule cannot hold {value!r:.80}. Use dicts, lists, strings and numbers. "
        "A function may stand only for a whole answer."
    )


def _number_functions(rule: Mapping[str, Any], functions: list[ReplyFunction]) -> dict[str, Any]:
    """The rule as JSON can hold it. Its functions are added to the list, and stand as numbers."""

    def convert(answer: Any) -> Any:
        if isinstance(answer, list | tuple):
            return list(map(convert, answer))
        if callable(answer):
            functions.append(answer)
            return {"function": len(functions) - 1}
        return answer

    return {
        key: convert(value) if key in ("reply", "steps") else value for key, value in rule.items()
    }
