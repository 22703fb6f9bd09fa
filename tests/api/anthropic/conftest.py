import pytest
from anthropic import Anthropic


@pytest.fixture(scope="session")
def _claude(_testing_server):
    with Anthropic(
        base_url=_testing_server.url + "/models/assistant",
        api_key="unused",
        max_retries=0,
        _strict_response_validation=True,
    ) as client:
        yield client


@pytest.fixture
def claude(_claude, scripted):
    """The official client, checking each reply against its types, on the `scripted` server."""
    return _claude
