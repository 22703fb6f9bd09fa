"""LangChain, LiteLLM and pydantic-ai, each asking for Claude."""

import litellm
import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.exceptions import ContextOverflowError
from pydantic_ai import Agent, NativeOutput

from tests.frameworks.trip import Trip

MODEL = "claude-sonnet-4-6"
CALLS = [{"name": "get_weather", "arguments": {"city": city}} for city in ("Oslo", "Rome")]
FLOW = [{"reasoning": "Two cities.", "text": "Looking.", "tool_calls": CALLS}, "Sunny in both."]


@pytest.fixture(autouse=True)
def server(stays_on_loopback, nextword_providers, monkeypatch):
    for name in "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE":
        monkeypatch.delenv(name)  # the docs say that ANTHROPIC_BASE_URL is enough
    yield nextword_providers
    assert {each.path for each in nextword_providers.requests} == {"/models/assistant/v1/messages"}


def test_langchain_streams():
    model = ChatAnthropic(model=MODEL)
    whole, chunks = model.invoke("Hello"), list(model.stream("Hello"))
    joined = sum(chunks[1:], chunks[0])
    assert len(chunks) > 4 and joined.text == whole.text
    assert joined.usage_metadata["total_tokens"] == whole.usage_metadata["total_tokens"]


@pytest.mark.parametrize("streaming", [False, True])
def test_langchain_agent_thinks_and_calls_in_parallel(server, get_weather, forecasts, streaming):
    server.set_rules([{"steps": FLOW}])
    model = ChatAnthropic(model=MODEL, streaming=streaming, thinking={"type": "adaptive"})
    messages = create_agent(model, [get_weather]).invoke({"messages": "Hello"})["messages"]
    assert (sorted(forecasts), messages[-1].text) == (["Oslo", "Rome"], "Sunny in both.")
    assert messages[1].content_blocks[0]["reasoning"] == "Two cities."


@pytest.mark.parametrize("method", ["function_calling", "json_schema"])
def test_langchain_structured_output(method):
    planner = ChatAnthropic(model=MODEL).with_structured_output(Trip, method=method)
    trip = planner.invoke("Plan a trip")
    assert isinstance(trip, Trip) and list(planner.stream("Plan a trip"))[-1] == trip


def test_langchain_and_litellm_recognise_a_long_prompt(server):
    server.set_rules(context_tokens=2)
    with pytest.raises(ContextOverflowError):
        ChatAnthropic(model=MODEL).invoke("a b c")
    with pytest.raises(litellm.ContextWindowExceededError):
        litellm.completion(f"anthropic/{MODEL}", [{"role": "user", "content": "a b c"}])


@pytest.mark.parametrize("stream", [False, True])
def test_each_sends_back_the_empty_thought_of_an_unscripted_call(wait, server, get_weather, stream):
    name, thinking = "claude-sonnet-4-5", {"type": "enabled", "budget_tokens": 1024}
    model = ChatAnthropic(model=name, streaming=stream, thinking=thinking)
    create_agent(model, [get_weather]).invoke({"messages": "Hello"})
    settings = {"anthropic_thinking": thinking}
    wait(Agent(f"anthropic:{name}", tools=[get_weather], model_settings=settings).run("Hello"))

    messages = [{"role": "user", "content": "Hello"}]
    asked = {"thinking": thinking, "tools": [{"type": "function", "function": {"name": "now"}}]}
    reply = litellm.completion(f"anthropic/{name}", messages, stream=stream, **asked)
    said = (litellm.stream_chunk_builder(list(reply)) if stream else reply).choices[0].message
    messages += said, {"role": "tool", "tool_call_id": said.tool_calls[0].id, "content": "Noon"}
    litellm.completion(f"anthropic/{name}", messages, **asked)
    assert [each.status for each in server.requests] == [200] * 6


def test_pydantic_ai_streams(wait):
    async def stream():
        async with agent.run_stream("Hello") as result:
            return [piece async for piece in result.stream_text(delta=True, debounce_by=None)]

    agent = Agent(f"anthropic:{MODEL}")
    pieces = wait(stream())
    assert len(pieces) > 2 and "".join(pieces) == wait(agent.run("Hello")).output


def test_pydantic_ai_thinks_and_calls_in_parallel(wait, server, get_weather, forecasts):
    server.set_rules([{"steps": FLOW}])
    result = wait(Agent(f"anthropic:{MODEL}", tools=[get_weather]).run("Hello"))
    assert (sorted(forecasts), result.output) == (["Oslo", "Rome"], "Sunny in both.")


@pytest.mark.parametrize("output_type", [Trip, NativeOutput(Trip)], ids=["tool", "native"])
def test_pydantic_ai_structured_output_needs_no_retry(wait, server, output_type):
    result = wait(Agent(f"anthropic:{MODEL}", output_type=output_type).run("Plan a trip"))
    assert isinstance(result.output, Trip) and len(server.requests) == 1
