"""/v1/responses: the same turn as chat's, in another shape."""

from itertools import groupby

import pytest

from tests.api.openai.asking import RESPONSES, chat, respond, response_events
from tests.helpers import HELLO

TOOLS = [{"type": "function", "name": "now", "parameters": None, "strict": False}]
TEXT_EVENTS = ["content_part.added", "output_text.delta", "output_text.done", "content_part.done"]
CALL_EVENTS = ["function_call_arguments.delta", "function_call_arguments.done"]


@pytest.mark.parametrize(
    "given",
    [
        "Hello",
        HELLO,
        [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello"}]}],
        [{"type": "reasoning", "id": "rs_1", "summary": []}, *HELLO],
    ],
)
def test_it_answers_as_chat_does(server, given):
    expected = chat(server, messages=[{"role": "system", "content": "Be brief."}, *HELLO])
    response = respond(server, input=given, instructions="Be brief.")
    assert response.status == "completed"
    assert response.output_text == expected.choices[0].message.content
    assert response.usage.input_tokens == expected.usage.prompt_tokens
    assert response.usage.total_tokens == expected.usage.total_tokens


def test_a_cut_reply_is_incomplete(server):
    response = respond(server, max_output_tokens=2)
    assert response.status == response.output[0].status == "incomplete"
    assert response.incomplete_details.reason == "max_output_tokens"


def test_the_requests_settings_come_back(server):
    settings = {
        "instructions": "Be brief.",
        "max_output_tokens": 50,
        "metadata": {"case": "one"},
        "parallel_tool_calls": False,
        "store": False,
        "temperature": 0.5,
        "text": {"format": {"type": "json_schema", "name": "n", "schema": {"type": "integer"}}},
        "tool_choice": {"type": "function", "name": "now"},
        "tools": TOOLS,
        "top_p": 0.9,
    }
    echoed = respond(server, **settings).to_dict()
    assert {name: echoed[name] for name in settings} == settings
    assert respond(server, parallel_tool_calls=True).parallel_tool_calls is True


@pytest.mark.parametrize(
    ("options", "middle", "last"),
    [
        ({}, TEXT_EVENTS, "completed"),
        ({"max_output_tokens": 300, "ignore_eos": True}, TEXT_EVENTS, "incomplete"),
        ({"tools": TOOLS}, CALL_EVENTS, "completed"),
    ],
)
def test_events_come_in_order_and_join_to_the_whole(server, options, middle, last):
    events = response_events(server, **options)
    kinds = [kind for kind, _ in groupby(event.type.removeprefix("response.") for event in events)]
    assert kinds == [
        "created",
        "in_progress",
        "output_item.added",
        *middle,
        "output_item.done",
        last,
    ]
    assert [event.sequence_number for event in events] == list(range(len(events)))

    streamed, whole = events[-1].response, respond(server, **options)
    assert (streamed.id, streamed.usage) == (events[0].response.id, whole.usage)
    assert {getattr(event, "item_id", None) for event in events} == {None, streamed.output[0].id}
    joined = "".join(event.delta for event in events if event.type.endswith(".delta"))
    assert joined == (whole.output_text or whole.output[0].arguments)


def test_each_event_is_named_on_the_wire(server):
    content = server.post(RESPONSES, {"input": "Hello", "stream": True}).text
    assert content.startswith('event: response.created\ndata: {"type":"response.created"')
    assert content.count("event: ") == content.count("\ndata: ")
