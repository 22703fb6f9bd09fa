"""Pointing this process's clients at a nextword server, and away from the real providers."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

import pytest

from nextword.testing.guard import Guard, named_by
from nextword.testing.providers import Provider
from nextword.testing.server import NextwordServer

# An xdist worker inherits variables that are set already, so this tells it what they were before.
NAMED_BEFORE = "NEXTWORD_GUARDED_HOSTS"


def redirect(
    patch: pytest.MonkeyPatch,
    server: NextwordServer,
    providers: Sequence[Provider],
    stopped: list[str],
) -> None:
    """Set the providers' variables and install the guard, until `patch` is undone."""
    named_before = named_by(os.environ).union(os.environ.get(NAMED_BEFORE, "").split())
    variables: dict[str, str | None] = {NAMED_BEFORE: " ".join(named_before)}
    for provider in providers:
        variables |= provider.variables(server.base_url, server.api_key)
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
    Guard(server.url, named_before, stopped).install(patch)
