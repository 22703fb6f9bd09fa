"""Scopes: below /scopes/ID/, each test has rules, counts and requests of its own."""

import re
import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from nextword.api.http.context import Service
from nextword.api.http.replies import new_id
from nextword.api.testing.journal import BYTES_PER_VALUE, Journal
from nextword.api.testing.script import MAX_PROBLEMS, Script
from nextword.shared import SharedFile
from nextword.simulation.scenario import read_scenario

MAX_SCOPES = 256
MAX_BYTES = 256 * 2**20  # of all their requests and rules together
MAX_FORGOTTEN = 4096  # names
FORGOTTEN = "This scope was forgotten to make room for others, with its rules and requests."
SCOPE_PATH = re.compile(r"/scopes/[^/]{1,256}(?=/|\Z)")
SCOPE_NAME = "nextword.scope"  # in a request's environ; "" is the server's own


def with_scopes(app: WSGIApplication) -> WSGIApplication:
    """Take /scopes/ID off the path, so that every route works below it."""

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        found = SCOPE_PATH.match(environ["PATH_INFO"])
        prefix = environ[SCOPE_NAME] = found[0] if found else ""
        environ["SCRIPT_NAME"] += prefix
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        return app(environ, start_response)

    return wrapped


class InMemory(SharedFile):
    """--testing has one worker, so its scopes need not hold a file open each."""

    def __init__(self) -> None:
        self.file = BytesIO()  # type: ignore[assignment]
        self._threads = threading.Lock()

    def __enter__(self) -> None:
        self._threads.acquire()

    def __exit__(self, *exception: object) -> None:
        self._threads.release()


class Scope:
    def __init__(self, server: Service, problems: list[str]) -> None:
        self._server = server
        self.service = replace(server, simulator=None, prompt_cache=InMemory())
        self.journal = Journal()
        self._problems = problems
        self._rules_size = 0
        self.set_scenario({})

    @property
    def script(self) -> Script:
        assert isinstance(self.service.simulator, Script)
        return self.service.simulator

    @property
    def size(self) -> int:
        return self.journal.size + self._rules_size

    def set_scenario(self, document: Any, size: int = 0) -> None:
        """Lay it over the server's own scenario. Requests under way keep the one they had."""
        assert self._server.simulator
        base = self._server.simulator
        scenario = read_scenario(document, base.scenario)
        own_rules = len(scenario.rules) - len(base.scenario.rules)
        service = replace(self.service, counts=InMemory())
        script = partial(Script, journal=self.journal, own_rules=own_rules)
        service.use_scenario(scenario, new_id(), script)
        if self.service.simulator:
            self._problems = self.take_problems()[:MAX_PROBLEMS]
            self.script.close()
        self.service, self._rules_size = service, size * BYTES_PER_VALUE
        self._following = None if document else base
        self.awaits_verify = bool(document or self._problems)

    def follow_file(self) -> None:
        """A scope with no scenario of its own takes up a reloaded --scenario at once."""
        if self._following not in (None, self._server.simulator):
            self.set_scenario({})

    def take_problems(self) -> list[str]:
        """Also those of scenarios that it had earlier."""
        earlier, self._problems, self.awaits_verify = self._problems, [], False
        return earlier + self.script.take_problems()


class Scopes:
    """A scope is made on first use. Past the limits the oldest goes, a finished one if any is."""

    def __init__(self, server: Service) -> None:
        self._server = server
        self._scopes: dict[str, Scope] = {}  # in the order of their last use
        self._forgotten: deque[str] = deque(maxlen=MAX_FORGOTTEN)  # before they were verified
        self._lock = threading.RLock()
        self.use("")

    def find(self, name: str) -> Scope | None:
        return self._scopes.get(name)

    def use(self, name: str) -> Scope:
        with self._lock:
            scope = self._scopes.pop(name, None) or self._new_scope(name)
            self._scopes[name] = scope
            scope.follow_file()
            others = [each for each in self._scopes if each not in ("", name)]
            size = sum(each.size for each in self._scopes.values())
            while others and (len(self._scopes) > 1 + MAX_SCOPES or size > MAX_BYTES):
                oldest = min(others, key=lambda each: self._scopes[each].awaits_verify)
                others.remove(oldest)
                size -= self._scopes[oldest].size
                if self._scopes[oldest].awaits_verify:
                    self._forgotten.append(oldest)
                self.delete(oldest)
        return scope

    def _new_scope(self, name: str) -> Scope:
        if name not in self._forgotten:
            return Scope(self._server, [])
        self._forgotten.remove(name)
        return Scope(self._server, [FORGOTTEN])  # or its test would pass, with nothing checked

    def delete(self, name: str) -> None:
        with self._lock:
            if scope := self._scopes.pop(name, None):
                scope.script.close()
            if not name:  # the server's own is always there
                self.use(name)
