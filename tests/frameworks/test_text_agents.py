"""`steps` under agents that send tools' results and reminders as the user's text."""

import dspy
import pytest
import smolagents
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI

QUESTION = "What is the weather in Oslo?"


def call(name, **arguments):
    return {"tool_call": {"name": name, "arguments": arguments}}


@pytest.fixture
def script(nextword_openai, forecasts):
    """Sets a flow that asks twice and answers. Each request must be one of its steps."""

    def set_flow(match, ask, finish):
        steps = [ask("Oslo"), ask("Lima"), finish]
        nextword_openai.set_rules([{"match": match, "steps": steps}], unmatched="error")

    yield set_flow
    assert forecasts == ["Oslo", "Lima"]
    assert [request.rule for request in nextword_openai.requests] == [0, 0, 0]


# With no `match`, each result would begin the flow again if it were taken for a new question.
pytestmark = [
    pytest.mark.parametrize("match", [{}, {"contains": QUESTION}], ids=["any", "question"]),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning:smolagents"),
]


@pytest.fixture
def smol_weather(get_weather):
    @smolagents.tool
    def weather(city: str) -> str:
        """Give the weather in a city.

        Args:
            city: Its name.
        """
        return get_weather(city)

    return weather


def test_smolagents_calling_tools(script, match, smol_weather):
    script(match, lambda city: call("weather", city=city), call("final_answer", answer="Sunny."))
    model = smolagents.OpenAIModel("gpt-4o")
    assert smolagents.ToolCallingAgent([smol_weather], model).run(QUESTION) == "Sunny."


def test_smolagents_writing_code(script, match, smol_weather):
    script(
        match,
        lambda city: f"Thought: Look.\n<code>print(weather({city!r}))</code>",
        "Thought: Done.\n<code>final_answer('Sunny.')</code>",
    )
    model = smolagents.OpenAIModel("gpt-4o")
    assert smolagents.CodeAgent([smol_weather], model).run(QUESTION) == "Sunny."


def test_llamaindex_react(script, match, get_weather, wait, nextword_providers):
    llm = OpenAI("gpt-4o")
    assert llm.api_base.startswith(nextword_providers.url)  # before anything is sent
    script(
        match,
        lambda city: f'Thought: Look.\nAction: get_weather\nAction Input: {{"city": "{city}"}}',
        "Thought: Done.\nAnswer: Sunny.",
    )

    async def run():
        return await ReActAgent(tools=[get_weather], llm=llm).run(QUESTION)

    assert str(wait(run())) == "Sunny."


def test_dspy_react(script, match, get_weather):
    script(match, lambda city: call("get_weather", city=city), call("submit", answer="Sunny."))
    with dspy.context(lm=dspy.LM("openai/gpt-4o", cache=False)):
        assert dspy.ReAct("question -> answer", [get_weather])(question=QUESTION).answer == "Sunny."
