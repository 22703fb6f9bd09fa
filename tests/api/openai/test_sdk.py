"""The openai package, used as its README uses it."""

import asyncio
import datetime
import uuid
from typing import Literal

import openai
import pytest
from openai.types import Model
from pydantic import BaseModel, EmailStr, Field

from tests.api.openai.asking import chat_text
from tests.helpers import HELLO, SEED_0

ASK = {"model": "assistant", "messages": HELLO, "seed": 0}
ASK_RESPONSES = {"model": "assistant", "input": "Hello", "extra_body": {"seed": 0}}


class Task(BaseModel):
    id: uuid.UUID
    owner: EmailStr
    due: datetime.date | None
    state: Literal["open", "done"]
    hours: int = Field(ge=1, le=8)
    subtasks: list["Task"]


@pytest.fixture(scope="module")
def greeting(server):
    return chat_text(server)


def test_models_are_listed_with_the_default_first(sdk, server):
    for card in server.get("/v1/models").json()["data"]:
        assert Model.model_validate(card, strict=True).root == card["id"]
    first, *others = [model.id for model in sdk.models.list()]
    assert first == "assistant" and "toy" in others
    assert sdk.models.retrieve("toy").id == "toy"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # the SDK's view of this route
def test_completions(sdk):
    ask = {"model": "toy", "prompt": "", "seed": 0}
    assert sdk.completions.create(**ask).choices[0].text == SEED_0
    chunks = sdk.completions.create(**ask, stream=True)
    assert "".join(chunk.choices[0].text for chunk in chunks) == SEED_0


def test_chat(sdk, greeting):
    assert sdk.chat.completions.create(**ASK).choices[0].message.content == greeting
    chunks = sdk.chat.completions.create(**ASK, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == greeting


def test_the_async_client(server, greeting):
    async def ask():
        async with openai.AsyncOpenAI(base_url=server.url + "/v1", api_key="unused") as sdk:
            whole, response, chunks = await asyncio.gather(
                sdk.chat.completions.create(**ASK),
                sdk.responses.create(**ASK_RESPONSES),
                sdk.chat.completions.create(**ASK, stream=True),
            )
            streamed = "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
            return whole.choices[0].message.content, response.output_text, streamed

    assert asyncio.run(ask()) == (greeting,) * 3


@pytest.mark.parametrize(
    "options",
    [{}, {"n": 3, "logprobs": True}, {"n": 2, "tools": [openai.pydantic_function_tool(Task)]}],
    ids=["text", "logprobs", "tools"],
)
def test_the_stream_helper_rebuilds_the_whole_reply(sdk, options):
    whole = sdk.chat.completions.parse(**ASK, **options)
    usage = {"include_usage": True}
    with sdk.chat.completions.stream(**ASK, **options, stream_options=usage) as stream:
        rebuilt = stream.get_final_completion()
    assert rebuilt.usage == whole.usage
    only_in_one = {"message": {"annotations": True, "tool_calls": {"__all__": {"index"}}}}
    for streamed, choice in zip(rebuilt.choices, whole.choices, strict=True):
        dump = {"exclude": only_in_one, "warnings": False}
        assert streamed.model_dump(**dump) == choice.model_dump(**dump)


def test_parse_gives_the_callers_type_and_a_seed_repeats_it(sdk):
    task = sdk.chat.completions.parse(**ASK, response_format=Task).choices[0].message.parsed
    assert isinstance(task, Task)
    with sdk.chat.completions.stream(**ASK, response_format=Task) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == task


def test_parse_raises_when_the_limit_cuts_the_json(sdk):
    with pytest.raises(openai.LengthFinishReasonError):
        sdk.chat.completions.parse(**ASK, response_format=Task, max_tokens=3)


def test_a_chat_tool_loop_runs_once(sdk):
    ask = ASK | {"tools": [openai.pydantic_function_tool(Task)]}
    message = sdk.chat.completions.parse(**ask).choices[0].message
    (call,) = message.tool_calls
    assert isinstance(call.function.parsed_arguments, Task)
    result = {"role": "tool", "tool_call_id": call.id, "content": "Saved"}
    answer = sdk.chat.completions.create(**ask | {"messages": [*HELLO, message, result]}).choices[0]
    assert answer.finish_reason == "stop" and answer.message.content


def test_responses(sdk, greeting):
    assert sdk.responses.create(**ASK_RESPONSES).output_text == greeting
    with sdk.responses.stream(**ASK_RESPONSES) as stream:
        deltas = [event.delta for event in stream if event.type == "response.output_text.delta"]
        assert "".join(deltas) == stream.get_final_response().output_text == greeting


def test_responses_parse(sdk):
    task = sdk.responses.parse(**ASK_RESPONSES, text_format=Task).output_parsed
    assert isinstance(task, Task)
    with sdk.responses.stream(**ASK_RESPONSES, text_format=Task) as stream:
        assert stream.get_final_response().output_parsed == task


def test_a_responses_tool_loop_runs_once(sdk):
    ask = ASK_RESPONSES | {"tools": [openai.pydantic_function_tool(Task)]}
    with sdk.responses.stream(**ask) as stream:
        (call,) = stream.get_final_response().output
    assert isinstance(call.parsed_arguments, Task)
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "Saved"}
    assert sdk.responses.parse(**ask | {"input": [*HELLO, call, result]}).output_text


def test_errors_become_the_sdks_exceptions(sdk):
    with pytest.raises(openai.NotFoundError):
        sdk.chat.completions.create(model="gpt-4o", messages=HELLO)
    with pytest.raises(openai.BadRequestError) as refused:
        sdk.responses.create(**ASK_RESPONSES, previous_response_id="resp_1", stream=True)
    assert refused.value.param == "previous_response_id"
