"""Every kind of part and finish reason, on each route, whole and streamed."""

from itertools import groupby

import pytest
from openai import ContentFilterFinishReasonError, OpenAI

from tests.api.openai.asking import (
    RESPONSES,
    chat,
    chat_chunks,
    complete,
    completion_chunks,
    respond,
    response_events,
)
from tests.helpers import HELLO

CALLS = [{"name": "find", "arguments": {"id": 7}}, {"name": "log", "arguments": '{"cut": '}]
EVERYTHING = {"reasoning": "They want an order.", "text": "Let me look.", "tool_calls": CALLS}
EVERYTHING["unchecked"] = True  # no tools are offered
WRITTEN = [("find", '{"id":7}'), ("log", '{"cut": ')]
REFUSAL = {"refusal": "I cannot help with that."}
FILTERED = {"text": "Partly said", "finish_reason": "content_filter"}
USAGE = {"prompt_tokens": 100, "completion_tokens": 30, "cached_tokens": 64, "reasoning_tokens": 20}


@pytest.fixture
def says(scripted):
    """Script an answer, and get a client for the server that gives it."""
    with OpenAI(base_url=scripted.url + "/v1", api_key="unused", max_retries=0) as client:

        def script(answer):
            scripted.set_rules([{"reply": answer}])
            return client

        yield script


def streamed_choice(client, **options):
    with client.chat.completions.stream(model="assistant", messages=HELLO, **options) as stream:
        return stream.get_final_completion().choices[0]


@pytest.mark.parametrize("logprobs", [False, True])
def test_chat_has_reasoning_and_text_beside_parallel_calls(scripted, says, logprobs):
    streamed = streamed_choice(says(EVERYTHING), logprobs=logprobs, seed=0)
    whole = chat(scripted, logprobs=logprobs).choices[0]
    for choice in (whole, streamed):
        message = choice.message
        assert (message.reasoning_content, message.content) == (
            "They want an order.",
            "Let me look.",
        )
        assert [(c.function.name, c.function.arguments) for c in message.tool_calls] == WRITTEN
        assert len({call.id for call in message.tool_calls}) == 2
        assert (message.role, choice.finish_reason) == ("assistant", "tool_calls")
    assert streamed.logprobs == whole.logprobs


def test_chat_streams_each_part_whole_before_the_next(scripted, says):
    says(EVERYTHING)
    *chunks, _ = chat_chunks(scripted)
    deltas = [chunk.choices[0].delta for chunk in chunks]
    kinds = [d.tool_calls[0].index if d.tool_calls else min(d.to_dict()) for d in deltas]
    assert [kind for kind, _ in groupby(kinds)] == ["reasoning_content", "content", 0, 1]


def test_chat_has_a_refusal_in_place_of_content(scripted, says):
    streamed = streamed_choice(says(REFUSAL), logprobs=True)
    for choice in (chat(scripted, logprobs=True).choices[0], streamed):
        assert (choice.message.refusal, choice.message.content) == (REFUSAL["refusal"], None)
        assert "".join(entry.token for entry in choice.logprobs.refusal) == REFUSAL["refusal"]
        assert (choice.logprobs.content, choice.finish_reason) == (None, "stop")


def test_a_content_filter_ends_each_route_in_its_own_words(scripted, says):
    client = says(FILTERED)
    with pytest.raises(ContentFilterFinishReasonError):
        client.chat.completions.parse(model="assistant", messages=HELLO)
    assert chat_chunks(scripted)[-1].choices[0].finish_reason == "content_filter"
    assert complete(scripted)["choices"][0]["finish_reason"] == "content_filter"
    last = response_events(scripted)[-1]
    assert last.type == "response.incomplete"
    for response in (respond(scripted), last.response):
        assert (response.status, response.output_text) == ("incomplete", "Partly said")
        assert response.incomplete_details.reason == "content_filter"


def test_completions_leave_reasoning_out(scripted, says):
    says({"reasoning": "the dog ran", "text": "the cat sat"})
    (choice,) = complete(scripted, logprobs=0)["choices"]
    assert choice["text"] == "".join(choice["logprobs"]["tokens"]) == "the cat sat"
    chunks = completion_chunks(scripted, logprobs=0)
    assert "".join(chunk["choices"][0]["text"] for chunk in chunks) == "the cat sat"


def test_responses_have_an_item_for_each_part(scripted, says):
    with says(EVERYTHING).responses.stream(model="assistant", input="Hello") as stream:
        streamed = stream.get_final_response()
    for response in (respond(scripted), streamed):
        thought, message, *calls = response.output
        assert thought.summary[0].text == "They want an order."
        assert message.content[0].text == "Let me look."
        assert [(call.name, call.arguments) for call in calls] == WRITTEN
        assert len({item.id for item in response.output}) == 4


@pytest.mark.parametrize(
    ("answer", "items"),
    [
        (EVERYTHING, [
            "reasoning_summary_part.added reasoning_summary_text.delta"
            " reasoning_summary_text.done reasoning_summary_part.done",
            "content_part.added output_text.delta output_text.done content_part.done",
            *["function_call_arguments.delta function_call_arguments.done"] * 2,
        ]),
        (REFUSAL, ["content_part.added refusal.delta refusal.done content_part.done"]),
        ({"tool_call": {"name": "patch", "arguments": "100% new"}},
         ["custom_tool_call_input.delta custom_tool_call_input.done"]),
    ],
)  # fmt: skip
def test_responses_stream_one_item_after_another(scripted, says, answer, items):
    says(answer)
    events = response_events(scripted, tools=[{"type": "custom", "name": "patch"}], top_logprobs=1)
    kinds = [kind for kind, _ in groupby(event.type.removeprefix("response.") for event in events)]
    middle = " ".join(f"output_item.added {inner} output_item.done" for inner in items)
    assert " ".join(kinds) == f"created in_progress {middle} completed"
    assert [event.sequence_number for event in events] == list(range(len(events)))
    for index, item in enumerate(events[-1].response.output):
        _, *inner, done = [each for each in events if getattr(each, "output_index", -1) == index]
        assert done.item == item and {each.item_id for each in inner} == {item.id}
        joined = "".join(each.delta for each in inner if each.type.endswith(".delta"))
        assert joined and repr(joined) in repr(item)


def test_only_the_item_that_was_cut_is_incomplete(scripted, says):
    says(EVERYTHING)
    response = respond(scripted, max_output_tokens=8)
    assert [item.status for item in response.output] == ["completed", "incomplete"]


def test_a_reply_can_be_sent_back_as_the_next_input(scripted, says):
    says(EVERYTHING)
    output = scripted.ok(RESPONSES, input="Hello", include=["reasoning.encrypted_content"])[
        "output"
    ]
    assert output[0]["encrypted_content"]
    results = [
        {"type": "function_call_output", "call_id": call["call_id"], "output": "Done"}
        for call in output[2:]
    ]
    assert respond(scripted, input=[*HELLO, *output, *results]).status == "completed"


def test_usage_has_its_details(scripted, says):
    says({"text": "Hi", "usage": USAGE})
    last = chat_chunks(scripted, stream_options={"include_usage": True})[-1]
    for usage in (chat(scripted).usage, last.usage):
        assert (usage.total_tokens, usage.prompt_tokens_details.cached_tokens) == (130, 64)
        assert usage.completion_tokens_details.reasoning_tokens == 20
    usage = respond(scripted).usage
    assert (usage.total_tokens, usage.input_tokens_details.cached_tokens) == (130, 64)
    assert usage.output_tokens_details.reasoning_tokens == 20
