"""The guard. Real hosts are only ever put to its decision; every call goes to a local server."""

import asyncio
import http.client
import os
import socket
import urllib.request

import anthropic
import httpx
import httpx2
import ollama
import openai
import pytest
import requests
import urllib3

from nextword.testing.guard import Guard, address_of, named_by, redirect
from nextword.testing.providers import PROVIDERS
from tests.helpers import HELLO
from tests.testing.stand_in import stand_in


@pytest.fixture
def provider(monkeypatch):
    with stand_in() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/v1")
        yield server


@pytest.fixture
def bystander():
    with stand_in() as server:
        yield server


@pytest.fixture
def turn_on(monkeypatch, scripted):
    return lambda: redirect(monkeypatch, scripted, PROVIDERS, [])


def stopped():
    return pytest.raises(pytest.fail.Exception, match="nextword_env = true")


@pytest.mark.parametrize(
    ("url", "is_forbidden"),
    [
        ("https://api.openai.com/v1", True),
        ("wss://API.OpenAI.com./v1/realtime", True),
        ("https://key@eu.api.openai.com:8443/v1", True),
        ("https://mine.openai.azure.com/openai", True),
        ("https://mine.openai.azure.us", True),
        ("https://mine.cognitiveservices.azure.com", True),
        ("https://mine.services.ai.azure.com/anthropic", True),
        ("https://api.anthropic.com", True),
        ("https://generativelanguage.googleapis.com/v1beta", True),
        ("https://ollama.com/api/chat", True),
        ("http://127.0.0.1:11434", True),
        ("http://[::1]:11434", True),
        ("https://gateway.test/anything", True),
        ("http://gpu.test:11434/api/chat", True),
        ("https://gateway.test:444", False),
        ("https://api.openai.com.example.test", False),
        ("https://example.test/api.openai.com", False),
        ("http://localhost:5432", False),
        ("http://localhost:8123/v1", False),
    ],
)
def test_the_decision(url, is_forbidden):
    before = {
        "ANTHROPIC_BASE_URL": "https://gateway.test/claude",
        "OLLAMA_HOST": "gpu.test",
        "OPENAI_BASE_URL": "http://localhost:8123/v1",  # which is our own
        "AZURE_API_BASE": "http://[broken",
    }
    guard = Guard("http://127.0.0.1:8123", named_by(before), [])
    assert guard.forbids(address_of(url)) is is_forbidden


def by_urllib(url, proxy):
    proxies = urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else {})
    urllib.request.build_opener(proxies).open(url).close()


def by_async(library):
    async def get(url, proxy):
        async with library.AsyncClient(proxy=proxy, follow_redirects=True, verify=False) as client:
            await client.get(url)

    return lambda url, proxy: asyncio.run(get(url, proxy))


def by_sync(library):
    return lambda url, proxy: library.get(url, proxy=proxy, follow_redirects=True, verify=False)


LIBRARIES = {
    "httpx": by_sync(httpx),
    "httpx async": by_async(httpx),
    "httpx2": by_sync(httpx2),
    "httpx2 async": by_async(httpx2),
    "requests": lambda url, proxy: requests.get(url, proxies={"all": proxy}),
    "urllib3": lambda url, proxy: (urllib3.ProxyManager(proxy) if proxy else urllib3).request(
        "GET", url
    ),
    "urllib": by_urllib,
}


@pytest.mark.parametrize("get", LIBRARIES.values(), ids=LIBRARIES)
def test_each_library_directly_by_proxy_and_by_redirect(get, provider, bystander, turn_on):
    turn_on()
    tunnelled = provider.url.replace("http", "https")
    for url, proxy in (
        (provider.url, None),
        (provider.url, bystander.url),
        (tunnelled, bystander.url),
    ):
        with stopped():
            get(url, proxy)
    assert bystander.heard == []
    with stopped():
        get(f"{bystander.url}/?redirect={provider.url}", None)
    get(bystander.url + "/mine", None)
    assert provider.heard == [] and bystander.heard[-1] == "/mine"


def test_any_other_library_is_stopped_at_the_lookup(provider, turn_on):
    turn_on()
    with stopped():
        http.client.HTTPConnection("localhost", provider.server_port).request("GET", "/")
    with stopped():
        socket.create_connection(provider.server_address)
    assert provider.heard == []


def test_an_open_connection_is_stopped_and_the_guard_comes_off(provider, turn_on, monkeypatch):
    with requests.Session() as session, httpx2.Client() as client:
        session.get(provider.url), client.get(provider.url)
        provider.heard.clear()
        turn_on()
        for each in (session, client):
            with stopped():
                each.get(provider.url)
        assert provider.heard == []
        monkeypatch.undo()
        assert client.get(provider.url).is_success


def test_each_providers_own_client_made_too_early(provider, turn_on):
    given = {"base_url": provider.url, "api_key": "real"}
    chat = {"model": "m", "messages": HELLO}
    gpt, async_gpt = openai.OpenAI(**given), openai.AsyncOpenAI(**given)
    azure = openai.AzureOpenAI(azure_endpoint=provider.url, api_key="real", api_version="1")
    claude, llama = anthropic.Anthropic(**given), ollama.Client(provider.url)
    turn_on()
    for call in (
        lambda: gpt.chat.completions.create(**chat),
        lambda: asyncio.run(async_gpt.chat.completions.create(**chat)),
        lambda: azure.chat.completions.create(**chat),
        lambda: claude.messages.create(**chat, max_tokens=9),
        lambda: llama.chat(**chat),
    ):
        with stopped():
            call()
    assert provider.heard == []


def test_the_ollama_address_that_pydantic_ai_reads(bystander, turn_on, monkeypatch, scripted):
    monkeypatch.setenv("OLLAMA_BASE_URL", bystander.url + "/v1")
    turn_on()
    assert os.environ["OLLAMA_BASE_URL"] == scripted.openai_base_url
    with stopped():
        requests.get(bystander.url)
    assert bystander.heard == []


def test_module_level_calls_follow_the_variables_and_go_back(provider, scripted, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    for name in ("_client", "api_key", "api_type"):
        monkeypatch.setattr(openai, name, None)
    openai.models.with_raw_response.list()
    with pytest.MonkeyPatch.context() as patch:
        redirect(patch, scripted, PROVIDERS, [])
        assert openai.chat.completions.create(model="gpt-4o", messages=HELLO).choices
    openai.models.with_raw_response.list()
    assert provider.heard.count("/v1/models") == 2 and len(scripted.requests) == 1


def test_a_proxy_does_not_come_between_a_client_and_our_server(bystander, turn_on, monkeypatch):
    monkeypatch.setenv("http_proxy", bystander.url)
    monkeypatch.setenv("no_proxy", "intranet.test")
    turn_on()
    assert openai.OpenAI().responses.create(model="gpt-4o", input="Hello").output_text
    assert bystander.heard == [] and "intranet.test" in os.environ["no_proxy"]
