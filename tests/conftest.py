"""Real servers for the tests. `server` is shared; `start_server` makes one for a single test."""

from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import settings

from nextword.models.catalog import scan
from nextword.models.formats import load_model
from nextword.models.specs import BUNDLED
from nextword_client import Client
from tests.helpers import Server

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def server():
    """A server on its defaults."""
    with Server() as started:
        yield started


@pytest.fixture(scope="session")
def client(server):
    with Client(server.url) as connected:
        yield connected


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Server(*arguments, **options))


@pytest.fixture(scope="session")
def _testing_server():
    with Server("--testing") as started:
        yield started


@pytest.fixture
def scripted(_testing_server):
    """A server under --testing, with no rules yet."""
    _testing_server.reset()
    return _testing_server


@pytest.fixture(scope="session")
def bundled():
    """A function from a bundled model's name to the model."""
    return cache(lambda name: load_model(scan([BUNDLED])[name][0].path))


@pytest.fixture(scope="session")
def toy(bundled):
    return bundled("toy")
