"""Stopping a call that is bound for a real provider, before any of it is sent.

A client that was made before the variables were set still has the provider's address. So each HTTP
library is wrapped where it knows a request's URL, which also catches a call that would go through a
proxy or over a connection that is open already. Any other library is stopped as it looks up a host.
"""

import functools
import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import pytest

from nextword.testing.providers import AZURE, PROVIDERS, Provider
from nextword.testing.server import NextwordServer

LOOPBACK_NAMES = ("127.0.0.1", "::1", "0.0.0.0")
OLLAMA_PORT = 11434  # OLLAMA_HOST may be a bare host
# An xdist worker inherits variables that are set already, so this tells it what they were before.
NAMED_BEFORE = "NEXTWORD_GUARDED_HOSTS"


def address(host: object, port: object) -> str:
    """HOST:PORT, with one spelling for each host."""
    name = (host.decode("latin-1") if isinstance(host, bytes) else str(host)).lower().strip("[].")
    return f"{'localhost' if name in LOOPBACK_NAMES else name}:{port}"


def address_of(url: object) -> str:
    text = str(url).strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        usual_port = {"https": 443, "wss": 443, "": OLLAMA_PORT}.get(parts.scheme, 80)
        return address(parts.hostname or "localhost", parts.port or usual_port)
    except ValueError:
        return ""  # no client can call it either


def named_by(environ: Mapping[str, str]) -> set[str]:
    """The addresses that an environment gives for any provider."""
    names = (name for provider in PROVIDERS for name in provider.url_variables)
    return {address_of(environ[name]) for name in names if environ.get(name)} - {""}


def named_so_far() -> set[str]:
    return named_by(os.environ).union(os.environ.get(NAMED_BEFORE, "").split())


def _of_request(self: object, request: Any, *_: object, **__: object) -> str:
    return address_of(request.url)


def _of_pool(self: Any, method: str, url: str, *_: object, **__: object) -> str:
    # A request to a proxy has the whole URL in place of a path.
    return address(self.host, self.port) if url.startswith("/") else address_of(url)


# The functions that requests pass through, each with a way to find the address in its arguments.
CHECKPOINTS: dict[str, Callable[..., str]] = {
    "httpx:HTTPTransport.handle_request": _of_request,
    "httpx:AsyncHTTPTransport.handle_async_request": _of_request,
    "httpx2:HTTPTransport.handle_request": _of_request,
    "httpx2:AsyncHTTPTransport.handle_async_request": _of_request,
    "aiohttp:BaseConnector.connect": lambda self, req, *_, **__: address_of(req.url),
    "urllib3:HTTPConnectionPool.urlopen": _of_pool,  # which requests uses
    "urllib.request:AbstractHTTPHandler.do_open": lambda self, _, req, **__: address_of(
        req.full_url
    ),
    "socket:.getaddrinfo": lambda host, port, *_, **__: address(host, port),
}


class Guard:
    def __init__(self, own_url: str, named_before: Iterable[str], stopped: list[str]) -> None:
        self._own = address_of(own_url)
        self._named_before = set(named_before)
        self._stopped = stopped  # gains the message for each call that is stopped

    def forbids(self, bound_for: str) -> bool:
        hosts = (host for provider in PROVIDERS for host in provider.hosts)
        return bound_for != self._own and (
            bound_for in self._named_before or any(fnmatchcase(bound_for, host) for host in hosts)
        )

    def install(self, patch: pytest.MonkeyPatch) -> None:
        for target, find_address in CHECKPOINTS.items():
            path, _, name = target.rpartition(".")
            # A library may be absent. One that has changed its names still meets the last check.
            with suppress(ImportError, AttributeError):
                owner = pkgutil.resolve_name(path)
                patch.setattr(owner, name, self._guarded(getattr(owner, name), find_address))

    def _guarded(
        self, send: Callable[..., Any], find_address: Callable[..., str]
    ) -> Callable[..., Any]:
        @functools.wraps(send)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if self.forbids(bound_for := find_address(*args, **kwargs)):
                self._stopped.append(explain(bound_for))
                # A client would retry an Exception, and then report only "Connection error".
                pytest.fail(explain(bound_for))
            return send(*args, **kwargs)

        return guarded


def explain(bound_for: str) -> str:
    return (
        f"nextword stopped a call to the real provider at {bound_for}. Nothing was sent.\n"
        "- If the client is made on import, add `nextword_env = true` to pytest's settings.\n"
        "- If it is for Azure, Anthropic, Gemini or Ollama, use the fixture `nextword_providers`.\n"
        "- If it is given a URL, give it the fixture's `openai_base_url` or `base_url`."
    )


def redirect(
    patch: pytest.MonkeyPatch,
    server: NextwordServer,
    providers: Sequence[Provider],
    stopped: list[str],
) -> None:
    """Set the providers' variables and install the guard, until `patch` is undone."""
    named_before = named_so_far()
    variables: dict[str, str | None] = {NAMED_BEFORE: " ".join(named_before)}
    for provider in providers:
        variables |= provider.variables(server.base_url, server.api_key)
    if AZURE in providers:  # given both keys, `openai.chat` and the like refuse to choose
        variables["OPENAI_API_TYPE"] = os.environ.get("OPENAI_API_TYPE") or "openai"
    # A company's proxy cannot reach a server on this machine.
    if any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ):
        exempt = os.environ.get("no_proxy", os.environ.get("NO_PROXY"))
        if exempt != "*":
            hosts = ",".join(filter(None, [exempt, urlsplit(server.url).hostname]))
            variables |= {"no_proxy": hosts, "NO_PROXY": hosts}

    for name, value in variables.items():
        if value is None:
            patch.delenv(name, raising=False)
        else:
            patch.setenv(name, value)
    # LlamaIndex reads only OPENAI_API_BASE, which Azure's settings unset, and then this.
    if AZURE in providers and find_spec("llama_index") and find_spec("openai"):
        patch.setattr("openai.base_url", f"{server.openai_base_url}/")
    _reset_module_client(patch)
    Guard(server.url, named_before, stopped).install(patch)


def _reset_module_client(patch: pytest.MonkeyPatch) -> None:
    """`openai.chat` and the like use one client, which keeps the variables that it first saw."""
    if openai := sys.modules.get("openai"):
        api_type = getattr(openai, "api_type", None) or os.environ.get("OPENAI_API_TYPE")
        fresh = {"_client": None, "api_key": None, "azure_endpoint": None, "api_type": api_type}
        for name, value in fresh.items():
            patch.setattr(openai, name, value, raising=False)
