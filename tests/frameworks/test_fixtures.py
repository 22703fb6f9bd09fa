"""The fixtures' variables and their guard, as the frameworks meet them."""

import aiohttp
import litellm
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from pydantic_ai import Agent

from nextword.testing.guard import redirect
from nextword.testing.providers import PROVIDERS
from tests.helpers import HELLO
from tests.testing.stand_in import stand_in


@pytest.mark.parametrize(
    ("make", "path"),
    [
        (lambda: ChatOpenAI(model="gpt-4o"), "/v1/chat/completions"),
        (lambda: AzureChatOpenAI(azure_deployment="mine"), "/deployments/mine/chat/completions"),
        (lambda: ChatAnthropic(model="claude-sonnet-4-5"), "/v1/messages"),
        (lambda: ChatGoogleGenerativeAI(model="gemini-2.5-flash"), ":generateContent"),
        (lambda: ChatOllama(model="llama3.2"), "/api/chat"),
    ],
)
def test_langchain_needs_only_the_variables(nextword_providers, make, path):
    assert make().invoke("Hello").text
    assert nextword_providers.requests[-1].path.endswith(path)


@pytest.mark.parametrize(
    "model",
    [
        "gpt-4o",
        "azure/mine",
        "anthropic/claude-sonnet-4-5",
        "gemini/gemini-2.5-flash",
        "ollama_chat/llama3.2",
    ],
)
def test_litellm_needs_only_the_variables(nextword_providers, model):
    nextword_providers.set_rules([{"reply": "Hi."}])
    assert litellm.completion(model, HELLO).choices[0].message.content == "Hi."


@pytest.mark.parametrize("model", ["ollama:llama3.2", "google:gemini-2.5-flash"])
def test_pydantic_ai_needs_only_the_variables(nextword_providers, model, wait):
    nextword_providers.set_rules([{"reply": "Hi."}])
    assert wait(Agent(model).run("Hello")).output == "Hi."


@pytest.fixture
def provider(monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server


def test_the_guard_stops_aiohttp_and_litellm(provider, nextword_server, monkeypatch, wait):

    async def get(**options):
        async with aiohttp.ClientSession() as session:
            await session.get(provider.url, **options)

    redirect(monkeypatch, nextword_server, PROVIDERS, [])
    for call in (
        lambda: wait(get()),
        lambda: wait(get(proxy=nextword_server.url)),
        lambda: wait(litellm.acompletion("gpt-4o", HELLO, api_base=provider.url)),
        lambda: litellm.completion("anthropic/claude-sonnet-4-5", HELLO, api_base=provider.url),
    ):
        with pytest.raises(pytest.fail.Exception, match="Nothing was sent"):
            call()
    assert provider.heard == [] and nextword_server.requests == []
