"""LangChain, LiteLLM and pydantic-ai, each asking for Gemini."""

from typing import Literal

import litellm
import pytest
from langchain.agents import create_agent
from langchain_core.exceptions import ContextOverflowError
from langchain_google_genai import ChatGoogleGenerativeAI, GoogleGenerativeAIEmbeddings
from pydantic import BaseModel
from pydantic_ai import Agent, Embedder, NativeOutput

from tests.frameworks.test_anthropic import FLOW
from tests.frameworks.trip import Trip

MODEL = "gemini-3-flash-preview"  # which refuses a call that comes back without its signature
EMBEDDER = "gemini-embedding-001"
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(autouse=True)
def server(stays_on_loopback, nextword_providers):
    yield nextword_providers
    paths = {each.path.rpartition("/")[0] for each in nextword_providers.requests}
    assert paths == {"/models/assistant/v1beta/models"}


def test_langchain_streams():
    model = ChatGoogleGenerativeAI(model=MODEL)
    whole, chunks = model.invoke("Hello"), list(model.stream("Hello"))
    joined = sum(chunks[1:], chunks[0])
    assert len(chunks) > 4 and joined.text == whole.text
    assert joined.usage_metadata["total_tokens"] == whole.usage_metadata["total_tokens"]


@pytest.mark.parametrize("streaming", [False, True])
def test_langchain_agent_thinks_and_calls_in_parallel(server, get_weather, forecasts, streaming):
    server.set_rules([{"steps": FLOW}])
    model = ChatGoogleGenerativeAI(model=MODEL, streaming=streaming, include_thoughts=True)
    messages = create_agent(model, [get_weather]).invoke({"messages": "Hello"})["messages"]
    assert (sorted(forecasts), messages[-1].text) == (["Oslo", "Rome"], "Sunny in both.")
    assert messages[1].content_blocks[0]["reasoning"] == "Two cities."


class Outing(BaseModel):
    """With no bounds or formats, since LangChain drops those from a function's parameters."""

    cities: list[str]
    by: Literal["train", "boat"] | None


@pytest.mark.parametrize(("method", "kind"), [("function_calling", Outing), ("json_schema", Trip)])
def test_langchain_structured_output(method, kind):
    planner = ChatGoogleGenerativeAI(model=MODEL).with_structured_output(kind, method=method)
    assert isinstance(planner.invoke("Plan a trip"), kind)


def test_langchain_and_litellm_recognise_a_long_prompt(server):
    server.set_rules(context_tokens=2)
    with pytest.raises(ContextOverflowError):
        ChatGoogleGenerativeAI(model=MODEL).invoke("a b c")
    with pytest.raises(litellm.ContextWindowExceededError):
        litellm.completion(f"gemini/{MODEL}", [{"role": "user", "content": "a b c"}])


def test_each_embeds_alike(wait):
    vector = GoogleGenerativeAIEmbeddings(model=EMBEDDER).embed_query("tea")
    assert litellm.embedding(f"gemini/{EMBEDDER}", ["tea"]).data[0]["embedding"] == vector
    assert wait(Embedder(f"google:{EMBEDDER}").embed_query("tea")).embeddings == [vector]


@pytest.mark.parametrize("stream", [False, True])
def test_litellm_thinks_and_calls_in_parallel(server, stream):
    def say(messages):
        reply = litellm.completion(f"gemini/{MODEL}", messages, stream=stream, **asked)
        return (litellm.stream_chunk_builder(list(reply)) if stream else reply).choices[0]

    server.set_rules([{"steps": FLOW}])
    schema = {"type": "object", "properties": {"city": {"type": ["string", "null"]}}}
    function = {"name": "get_weather", "parameters": schema | {"additionalProperties": False}}
    asked = {"tools": [{"type": "function", "function": function}], "reasoning_effort": "low"}
    first = say(HELLO)
    assert (first.finish_reason, first.message.reasoning_content) == ("tool_calls", "Two cities.")
    calls = first.message.tool_calls
    results = [{"role": "tool", "tool_call_id": each.id, "content": "Sunny"} for each in calls]
    assert len(calls) == 2
    assert say([*HELLO, first.message, *results]).message.content == "Sunny in both."


def test_litellm_structured_output_and_logprobs():
    reply = litellm.completion(f"gemini/{MODEL}", HELLO, response_format=Trip)
    Trip.model_validate_json(reply.choices[0].message.content)
    (choice,) = litellm.completion(f"gemini/{MODEL}", HELLO, logprobs=True).choices
    assert "".join(each.token for each in choice.logprobs.content) == choice.message.content


def test_litellm_raises_an_error_in_mid_stream(server):
    server.set_rules([{"reply": {"fault": "error:2"}}])
    with pytest.raises(Exception, match="simulated fault"):
        list(litellm.completion(f"gemini/{MODEL}", HELLO, stream=True))


def test_pydantic_ai_streams(wait):
    async def stream():
        async with agent.run_stream("Hello") as result:
            return [piece async for piece in result.stream_text(delta=True, debounce_by=None)]

    agent = Agent(f"google:{MODEL}")
    pieces = wait(stream())
    assert len(pieces) > 2 and "".join(pieces) == wait(agent.run("Hello")).output


def test_pydantic_ai_thinks_and_calls_in_parallel(wait, server, get_weather, forecasts):
    server.set_rules([{"steps": FLOW}])
    agent = Agent(f"google:{MODEL}", tools=[get_weather], model_settings={"thinking": True})
    result = wait(agent.run("Hello"))
    assert (sorted(forecasts), result.output) == (["Oslo", "Rome"], "Sunny in both.")
    assert result.all_messages()[1].thinking == "Two cities."


@pytest.mark.parametrize("output_type", [Trip, NativeOutput(Trip)], ids=["tool", "native"])
def test_pydantic_ai_structured_output_needs_no_retry(wait, server, output_type):
    result = wait(Agent(f"google:{MODEL}", output_type=output_type).run("Plan a trip"))
    assert isinstance(result.output, Trip) and len(server.requests) == 1
