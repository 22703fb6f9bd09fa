import pytest
from ollama import Client


@pytest.fixture(scope="session")
def _ollama(_testing_server):
    with Client(_testing_server.url) as client:
        yield client


@pytest.fixture
def ollama(_ollama, scripted):
    """The official client, which checks each reply against its types, on the `scripted` server."""
    return _ollama
