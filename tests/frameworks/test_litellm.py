import json

import litellm
import pytest

from tests.frameworks.trip import Trip
from tests.helpers import HELLO

WEATHER = {
    "name": "get_weather",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
}


@pytest.fixture(params=["gpt-4o", "anthropic/claude-sonnet-4-6"])
def ask(request, stays_on_loopback, nextword_providers, monkeypatch):
    for name in "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE":
        monkeypatch.delenv(name)  # the docs say that ANTHROPIC_BASE_URL is enough

    def ask(messages=HELLO, **options):
        return litellm.completion(model=request.param, messages=messages, **options)

    return ask


def test_a_stream_joins_to_the_whole_reply(ask):
    pieces = [chunk.choices[0].delta.content or "" for chunk in ask(stream=True)]
    assert len(pieces) > 2 and "".join(pieces) == ask().choices[0].message.content


def test_a_tool_is_called_once_and_then_it_answers(ask):
    tools = [{"type": "function", "function": WEATHER}]
    message = litellm.stream_chunk_builder(list(ask(tools=tools, stream=True))).choices[0].message
    (call,) = message.tool_calls
    assert call.function.name == "get_weather" and json.loads(call.function.arguments)["city"]
    result = {"role": "tool", "tool_call_id": call.id, "content": "Sunny"}
    (answer,) = ask([*HELLO, message, result], tools=tools).choices
    assert answer.finish_reason == "stop" and answer.message.content


def test_structured_output(ask):
    assert Trip.model_validate_json(ask(response_format=Trip).choices[0].message.content).stops


def test_a_long_prompt_is_recognised(ask):
    with pytest.raises(litellm.ContextWindowExceededError):
        ask([{"role": "user", "content": "a " * 131_073}])
