"""Frameworks on their defaults, told of nextword only through the environment."""

import asyncio
import os
import sys
import tempfile

import pytest

from tests.frameworks import loopback

# All of this comes before any framework is imported, as some call home on import.
sys.addaudithook(loopback.refuse_other_hosts)
HF_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    DSPY_CACHEDIR=HF_HOME.name,
    HF_DATASETS_OFFLINE="1",
    HF_EVALUATE_OFFLINE="1",
    HF_HOME=HF_HOME.name,
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    LANGSMITH_TRACING_V2="false",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",  # or it reads a .env file, which may hold a real key
    OPENAI_AGENTS_DISABLE_TRACING="true",
    no_proxy="*",  # a proxy on loopback would be a way out
)


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::UserWarning:pydantic")  # on LiteLLM's types


def pytest_unconfigure():
    HF_HOME.cleanup()


@pytest.fixture(autouse=True)
def stays_on_loopback(nextword_openai, monkeypatch):
    monkeypatch.delenv("OPENAI_API_BASE")  # the docs say that OPENAI_BASE_URL is enough
    yield
    attempted, loopback.attempts[:] = list(loopback.attempts), []
    assert not attempted, "something tried to reach another host"


@pytest.fixture(scope="session")
def wait():
    """Runs a coroutine. There is one loop, as openai-agents keeps connections between runs."""
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def forecasts():
    """The cities that `get_weather` has been called with."""
    return []


@pytest.fixture
def get_weather(forecasts):
    def get_weather(city: str) -> str:
        """Give the weather in a city."""
        forecasts.append(city)
        return "Sunny"

    return get_weather
