import pytest
from google import genai


@pytest.fixture(scope="session")
def _gemini(_testing_server):
    options = {"base_url": _testing_server.url + "/models/assistant"}
    with genai.Client(api_key="unused", vertexai=False, http_options=options) as client:
        yield client


@pytest.fixture
def gemini(_gemini, scripted):
    """The official client, on the `scripted` server. It asks for /v1/, and `path` for /v1beta/."""
    return _gemini
