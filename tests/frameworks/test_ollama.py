"""LangChain and LiteLLM, each asking for a model of Ollama's."""

import json

import litellm
import pytest
from langchain.agents import create_agent
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_ollama import ChatOllama, OllamaEmbeddings, OllamaLLM

from tests.frameworks.test_anthropic import FLOW
from tests.frameworks.test_litellm import WEATHER
from tests.frameworks.trip import Trip
from tests.helpers import HELLO

MODEL = "llama3.2"
BOTH_ROUTES = pytest.mark.parametrize("provider", ["ollama_chat", "ollama"])


@pytest.fixture(autouse=True)
def server(stays_on_loopback, nextword_providers):
    return nextword_providers


def test_langchain_streams():
    model = ChatOllama(model=MODEL)
    whole, pieces = model.invoke("Hello"), [chunk.text for chunk in model.stream("Hello")]
    assert len(pieces) > 2 and "".join(pieces) == whole.text
    assert whole.usage_metadata["input_tokens"] == 1
    assert OllamaLLM(model=MODEL).invoke("Hello") == whole.text


def test_langchain_finds_a_model_in_the_list(server):
    server.set_rules(aliases={MODEL: "assistant"})
    assert ChatOllama(model=MODEL, validate_model_on_init=True).invoke("Hello").text


def test_langchain_agent_thinks_and_calls_in_parallel(server, get_weather, forecasts):
    server.set_rules([{"steps": FLOW}])
    agent = create_agent(ChatOllama(model=MODEL, reasoning=True), [get_weather])
    messages = agent.invoke({"messages": "Hello"})["messages"]
    assert (sorted(forecasts), messages[-1].text) == (["Oslo", "Rome"], "Sunny in both.")
    assert messages[1].additional_kwargs["reasoning_content"] == "Two cities."


def test_langchain_structured_output():
    assert isinstance(ChatOllama(model=MODEL).with_structured_output(Trip).invoke("Plan"), Trip)


def test_langchain_retrieves():
    texts = ["Trains leave hourly.", "The ferry needs a ticket.", "Breakfast is at eight."]
    store = InMemoryVectorStore.from_texts(texts, OllamaEmbeddings(model="nomic-embed-text"))
    assert store.similarity_search("When is breakfast?", k=1)[0].page_content == texts[2]


def ask(provider, messages=HELLO, **options):
    return litellm.completion(model=f"{provider}/{MODEL}", messages=messages, **options)


@BOTH_ROUTES
def test_litellm_streams(provider):
    pieces = [chunk.choices[0].delta.content or "" for chunk in ask(provider, stream=True)]
    assert len(pieces) > 2 and "".join(pieces) == ask(provider).choices[0].message.content


def test_litellm_calls_a_tool_and_then_answers():
    tools = [{"type": "function", "function": WEATHER}]
    (first,) = litellm.stream_chunk_builder(
        list(ask("ollama_chat", tools=tools, stream=True))
    ).choices
    (call,) = first.message.tool_calls
    assert first.finish_reason == "tool_calls" and json.loads(call.function.arguments)["city"]
    result = {"role": "tool", "tool_call_id": call.id, "content": "Sunny"}
    (answer,) = ask("ollama_chat", [*HELLO, first.message, result], tools=tools).choices
    assert answer.finish_reason == "stop" and answer.message.content


@BOTH_ROUTES
def test_litellm_structured_output(provider):
    assert Trip.model_validate_json(ask(provider, response_format=Trip).choices[0].message.content)


def test_litellm_embeds():
    reply = litellm.embedding("ollama/nomic-embed-text", ["the cat sat", "a dog"])
    assert len(reply.data) == 2 and reply.usage.prompt_tokens == 5
