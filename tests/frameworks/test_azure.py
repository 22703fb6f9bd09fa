"""LangChain and LiteLLM on Azure's paths, told of nextword only through the environment."""

import litellm
import pytest
from langchain.agents import create_agent
from langchain_core.exceptions import ContextOverflowError
from langchain_openai import AzureChatOpenAI, AzureOpenAIEmbeddings

from tests.frameworks.trip import Trip
from tests.helpers import HELLO

LONG = "a " * 131_073


@pytest.fixture(autouse=True)
def azure_variables(nextword_openai, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    for name in ("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"):
        monkeypatch.setenv(name, nextword_openai.url)
    for name in ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"):
        monkeypatch.setenv(name, "unused")
    monkeypatch.setenv("OPENAI_API_VERSION", "2025-04-01-preview")
    yield
    assert {request.path.split("/")[1] for request in nextword_openai.requests} == {"openai"}


@pytest.fixture(params=[{}, {"use_responses_api": True}], ids=["chat", "responses"])
def model(request, azure_variables):
    return AzureChatOpenAI(azure_deployment="prod", **request.param)


def test_langchain_streams_calls_a_tool_and_fills_a_type(model, get_weather, forecasts):
    pieces = [chunk.text for chunk in model.stream("Hello")]
    assert len(pieces) > 2 and "".join(pieces) == model.invoke("Hello").text
    messages = create_agent(model, [get_weather]).invoke({"messages": "Hello"})["messages"]
    assert len(forecasts) == 1 and messages[-1].text
    assert isinstance(model.with_structured_output(Trip).invoke("Plan a trip"), Trip)


def test_langchain_recognises_a_long_prompt(model):
    with pytest.raises(ContextOverflowError):
        model.invoke(LONG)


def test_langchain_embeds():
    # Checking the length would download OpenAI's tokenizer.
    embeddings = AzureOpenAIEmbeddings(
        model="text-embedding-3-large", azure_deployment="search", check_embedding_ctx_length=False
    )
    assert len(embeddings.embed_query("a cat")) == 3072


def test_litellm_on_each_route():
    whole = litellm.completion("azure/prod", HELLO).choices[0].message.content
    chunks = litellm.completion("azure/prod", HELLO, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole
    assert litellm.responses(model="azure/prod", input="Hello").output_text == whole
    assert len(litellm.embedding("azure/search", ["a cat"]).data[0]["embedding"]) == 1536


def test_litellm_recognises_a_long_prompt():
    with pytest.raises(litellm.ContextWindowExceededError):
        litellm.completion("azure/prod", [{"role": "user", "content": LONG}])
    with pytest.raises(litellm.ContextWindowExceededError):
        litellm.responses(model="azure/prod", input=LONG)
