"""Which tool is called and when, and JSON replies. tests/structured covers the schemas."""

import json

import pytest
from jsonschema import validate

from tests.api.openai.asking import BODIES, CHAT, RESPONSES, chat, chat_chunks, chat_text, respond
from tests.helpers import HELLO

CITY = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer", "maximum": 7}},
    "required": ["city", "days"],
    "additionalProperties": False,
}
NAMES = ["weather", "hotels", "trains"]


def tool(name, parameters=CITY):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def json_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}


def exchange_with(name):
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "Done"},
    ]


TOOLS = list(map(tool, NAMES))


def called(server, **body):
    """The tools that 30 seeds call. None stands for an answer in text."""
    names, is_named = set(), body.get("tool_choice") in TOOLS
    after_call = "stop" if is_named else "tool_calls"
    for choice in chat(server, tools=TOOLS, n=30, **body).choices:
        if choice.message.tool_calls is None:
            assert choice.message.content and choice.finish_reason == "stop"
            names.add(None)
        else:
            (call,) = choice.message.tool_calls
            assert (choice.finish_reason, choice.message.content) == (after_call, None)
            validate(json.loads(call.function.arguments), CITY)
            names.add(call.function.name)
    return names


@pytest.mark.parametrize(
    ("choice", "history", "expected"),
    [
        (None, [], NAMES),
        ("auto", exchange_with("weather"), [None]),
        ("auto", exchange_with("weather") + HELLO, NAMES),
        ("none", [], [None]),
        ("required", [], NAMES),
        ("required", exchange_with("weather"), ["hotels", "trains"]),
        ("required", [message for name in NAMES for message in exchange_with(name)], NAMES),
        (tool("hotels"), [], ["hotels"]),
        (tool("hotels"), exchange_with("hotels"), ["hotels"]),
    ],
)
def test_which_tools_are_called(server, choice, history, expected):
    assert called(server, tool_choice=choice, messages=HELLO + history) == set(expected)


@pytest.mark.parametrize(
    ("mode", "history", "expected"),
    [
        ("auto", [], ["hotels", "trains"]),
        ("auto", exchange_with("hotels"), [None]),
        ("required", exchange_with("hotels"), ["trains"]),
    ],
)
def test_allowed_tools_narrow_the_choice(server, mode, history, expected):
    choice = {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": TOOLS[1:]}}
    assert called(server, tool_choice=choice, messages=HELLO + history) == set(expected)


def test_responses_take_the_flat_spelling_of_each(server):
    flat = [{"type": "function", **each["function"]} for each in TOOLS]
    named = {"type": "function", "name": "trains"}
    expected = chat(server, tools=TOOLS, tool_choice=TOOLS[2]).choices[0].message.tool_calls[0]
    for choice in (named, {"type": "allowed_tools", "mode": "required", "tools": [named]}):
        (call,) = respond(server, tools=flat, tool_choice=choice).output
        assert (call.name, call.arguments) == ("trains", expected.function.arguments)


def test_a_seed_repeats_its_calls_and_each_has_its_own_id(server):
    choices = chat(server, tools=TOOLS, n=5).choices
    assert chat(server, tools=TOOLS, n=5).choices == choices
    assert len({choice.message.tool_calls[0].id for choice in choices}) == 5


def test_a_stream_sends_the_id_and_name_once(server):
    (whole,) = chat(server, tools=TOOLS).choices[0].message.tool_calls
    *chunks, last = chat_chunks(server, tools=TOOLS)
    first, *rest = parts = [chunk.choices[0].delta.tool_calls[0] for chunk in chunks]
    assert (first.id, first.function.name) == (whole.id, whole.function.name)
    assert {(part.id, part.function.name) for part in rest} == {(None, None)}
    assert "".join(part.function.arguments for part in parts) == whole.function.arguments
    assert last.choices[0].finish_reason == "tool_calls"


def test_arguments_are_cut_by_the_limit_but_not_by_a_stop_string(server):
    assert called(server, stop='"') == set(NAMES)
    assert chat(server, tools=TOOLS, max_tokens=2).choices[0].finish_reason == "length"


def test_a_tool_without_parameters_gets_an_empty_object(server):
    (call,) = chat(server, tools=[tool("now", None)]).choices[0].message.tool_calls
    assert call.function.arguments == "{}"


def test_with_tools_and_a_format_the_json_follows_the_tools_result(server):
    options = {"response_format": json_format({"const": 5})}
    assert called(server, **options) == set(NAMES)
    assert (
        chat_text(server, tools=TOOLS, messages=HELLO + exchange_with("hotels"), **options) == "5"
    )


@pytest.mark.parametrize("wanted", [{"type": "json_object"}, json_format(CITY)])
def test_strings_come_from_the_model_under_the_requests_filters(server, wanted):
    reply = json.loads(chat_text(server, response_format=wanted, temperature=0))
    assert chat_text(server, temperature=0) in reply.values()
    reply = json.loads(chat_text(server, response_format=wanted, model="toy"))
    sentence = reply.get("city") or reply["answer"]
    assert server.ok("/score", model="toy", text=sentence)["impossible"] is None


@pytest.mark.parametrize(
    ("schema", "keyword"),
    [
        ({"type": "object", "minProperties": 3, "maxProperties": 2}, "minProperties"),
        ({"$ref": "other.json"}, "$ref"),
    ],
)
def test_a_schema_that_cannot_be_met_is_refused_by_keyword(server, schema, keyword):
    for path, param, value in [
        (CHAT, "response_format", json_format(schema)),
        (CHAT, "tools", [tool("odd", schema)]),
        (RESPONSES, "text", {"format": {"type": "json_schema", "name": "n", "schema": schema}}),
    ]:
        error = server.error(path, **BODIES[path], **{param: value}, stream=True)
        assert error["param"] == param and keyword in error["message"]


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"tool_choice": "required"}, "tool_choice"),
        ({"tools": TOOLS, "tool_choice": tool("absent")}, "tool_choice"),
        ({"tools": TOOLS, "tool_choice": "any"}, "tool_choice"),
        ({"tools": [*TOOLS, {"type": "web_search"}]}, "tools[3].type"),
    ],
)
def test_a_call_that_cannot_be_made_is_refused(server, body, param):
    assert server.error(CHAT, messages=HELLO, **body)["param"] == param
