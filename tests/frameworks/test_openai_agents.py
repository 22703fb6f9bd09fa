import pytest
from agents import Agent, Runner, function_tool

from tests.frameworks.trip import Trip


@pytest.fixture
def run(wait):
    return lambda agent: wait(Runner.run(agent, "Hello"))


def test_a_stream_joins_to_the_whole_reply(run, wait):
    agent = Agent(name="Guide")

    async def stream():
        events = Runner.run_streamed(agent, "Hello").stream_events()
        raw = [event.data async for event in events if event.type == "raw_response_event"]
        return [event.delta for event in raw if event.type == "response.output_text.delta"]

    pieces = wait(stream())
    assert len(pieces) > 2 and "".join(pieces) == run(agent).final_output


def test_an_agent_calls_its_tool_once_and_answers(run, get_weather, forecasts):
    result = run(Agent(name="Guide", tools=[function_tool(get_weather)]))
    assert len(forecasts) == 1 and result.final_output


def test_structured_output_follows_the_tool(run, get_weather, forecasts):
    result = run(Agent(name="Guide", tools=[function_tool(get_weather)], output_type=Trip))
    assert len(forecasts) == 1 and isinstance(result.final_output, Trip)


def test_a_handoff(run):
    planner = Agent(name="planner", output_type=Trip)
    result = run(Agent(name="Guide", handoffs=[planner]))
    assert result.last_agent is planner and isinstance(result.final_output, Trip)


def test_a_conversation_that_only_the_server_keeps(nextword_openai, wait, get_weather, forecasts):
    steps = [
        {"tool_call": {"name": "get_weather", "arguments": {"city": "{1}"}}},
        {"reasoning": "It said sunny.", "text": "{1} is sunny."},
    ]
    nextword_openai.set_rules([{"match": {"regex": r"in (\w+)"}, "steps": steps}])
    agent = Agent(name="Guide", tools=[function_tool(get_weather)])
    first = wait(Runner.run(agent, "Weather in Oslo?", auto_previous_response_id=True))
    second = wait(Runner.run(agent, "And in Lima?", previous_response_id=first.last_response_id))
    assert (forecasts, second.final_output) == (["Oslo", "Lima"], "Lima is sunny.")
    assert [len(request.body["input"]) for request in nextword_openai.requests] == [1] * 4


def test_parallel_calls_in_a_stream(nextword_openai, wait, get_weather, forecasts):
    calls = [{"name": "get_weather", "arguments": {"city": city}} for city in ("Oslo", "Lima")]
    first = {"reasoning": "Two cities.", "text": "Looking.", "tool_calls": calls}
    nextword_openai.set_rules([{"steps": [first, "Both are sunny."]}])

    async def stream():
        result = Runner.run_streamed(Agent(name="Guide", tools=[function_tool(get_weather)]), "Hi")
        async for _ in result.stream_events():
            pass
        return result.final_output

    assert (wait(stream()), sorted(forecasts)) == ("Both are sunny.", ["Lima", "Oslo"])
