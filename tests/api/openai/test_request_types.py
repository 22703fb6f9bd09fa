"""All that the installed SDK can send. A release that adds a field, tool or item fails here."""

import json
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import pytest
from openai.types.chat import completion_create_params as chat_params
from openai.types.completion_create_params import CompletionCreateParamsBase
from openai.types.responses import ResponseInputItemParam, ToolParam
from openai.types.responses.response_create_params import ResponseCreateParamsBase
from typing_extensions import get_type_hints, is_typeddict

from nextword.api.openai.chat import ChatRequest
from nextword.api.openai.completions import CompletionRequest
from nextword.api.openai.responses import ResponseRequest
from nextword.fields import declared_fields
from tests.api.openai.asking import BODIES, CHAT, COMPLETIONS, RESPONSES, chat_text, respond
from tests.helpers import HELLO

ROUTES = {
    COMPLETIONS: (CompletionCreateParamsBase, CompletionRequest),
    CHAT: (chat_params.CompletionCreateParamsBase, ChatRequest),
    RESPONSES: (ResponseCreateParamsBase, ResponseRequest),
}
# Ignoring these cannot change what the model says.
IDLE = {
    *("access_programs", "background_options", "context_management", "image", "max_tool_calls"),
    *("metadata", "moderation", "parallel_tool_calls", "prediction", "prompt_cache_key"),
    *("prompt_cache_options", "prompt_cache_retention", "reasoning", "reasoning_effort"),
    *("safety_identifier", "service_tier", "storage_routing", "store", "user", "verbosity"),
}
NO_CALL = {"tool_choice": "none"}
SIMPLE = {str: "a", int: 1, float: 1.0, bool: True, object: {}, NoneType: None}


def values(kind, depth=3):
    """Values of a type: one for each branch of its unions, down to this depth."""
    origin, inner = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        options = {key: values(each, depth - 1) for key, each in get_type_hints(kind).items()}
        usual = {key: each[0] for key, each in options.items()}
        return [usual, *(usual | {key: v} for key, each in options.items() for v in each[1:])]
    if origin is Literal:
        found = list(inner)
    elif origin in (Union, UnionType):
        found = [value for each in inner for value in values(each, depth)]
    elif origin and issubclass(origin, Mapping):
        found = [{}]
    elif origin:
        found = [[value] for value in values(inner[0], depth)] if depth > -3 else [[]]
    else:
        found = [SIMPLE[kind]]
    return found if depth > 0 else found[:1]


@pytest.mark.parametrize("path", ROUTES)
def test_each_field_is_honoured_or_refused_or_idle(server, path):
    sdk_type, schema = ROUTES[path]
    kinds = get_type_hints(sdk_type)
    others = kinds.keys() - declared_fields(schema).keys() - schema.unsupported.keys()
    assert others <= IDLE
    idle = {name: values(kinds[name])[0] for name in others}
    plain = server.ok(path, **BODIES[path], seed=0)
    assert server.ok(path, **BODIES[path], **idle, seed=0)["usage"] == plain["usage"]


def test_every_chat_message_and_tool_is_accepted(server):
    kinds = get_type_hints(chat_params.CompletionCreateParamsBase)
    call = {"id": "a", "type": "function", "function": {"name": "a", "arguments": ""}}
    messages = []
    for (message,) in values(kinds["messages"]):
        if message["role"] == "tool":
            messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append(message)
        if message.get("tool_calls"):
            messages.append({"role": "tool", "tool_call_id": "a", "content": ""})
    tools = [tool for (tool,) in values(kinds["tools"])]
    assert len(messages) > 20 and len(tools) > 2
    for wanted in values(kinds["response_format"]):
        assert chat_text(server, messages=messages, tools=tools, response_format=wanted, **NO_CALL)


def test_every_responses_tool_is_accepted_and_only_a_function_is_called(server):
    tools = [each for each in values(ToolParam, 2) if each["type"] not in ("function", "namespace")]
    assert len({tool["type"] for tool in tools}) > 15
    assert server.ok(RESPONSES, input="Hello", tools=tools)["output"][0]["type"] == "message"
    for seed in range(5):
        reply = server.ok(RESPONSES, input="Hello", tools=values(ToolParam, 2), seed=seed)
        assert reply["output"][0]["type"] == "function_call"


def test_every_responses_item_is_accepted(server):
    # Left out are a reference to nothing, a result without its call's id, and new settings.
    items = [
        item | {"tools": None, "text": None} if item["type"] == "configuration_update" else item
        for item in values(ResponseInputItemParam, 2)
        if item["type"] not in ("item_reference", None)
        and (item["type"] != "function_call_output" or item["call_id"])
    ]
    assert len({item["type"] for item in items}) > 35
    last = {"type": "function_call_output", "call_id": "a", "output": ""}
    assert server.ok(RESPONSES, input=[*items, last], **NO_CALL)["status"] == "completed"


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"tool_choice": {"type": "file_search"}}, "tool_choice"),
        ({"tools": [{"type": "web_search"}], "tool_choice": "required"}, "tool_choice"),
        ({"tools": [{"type": "custom", "name": "sql", "format": {"type": "grammar"}}],
          "tool_choice": "required"}, "tools[0].format"),
        ({"input": [{"type": "configuration_update", "tools": {"a": 1}}]}, "input[0].tools"),
        ({"input": [{"type": "configuration_update", "text": {"a": 1}}]}, "input[0].text"),
    ],
)  # fmt: skip
def test_what_cannot_be_done_is_refused_and_not_ignored(server, body, param):
    error = server.error(RESPONSES, **BODIES[RESPONSES] | body)
    assert (error["code"], error["param"]) == ("unsupported_parameter", param)


def test_a_custom_tool_is_called_when_it_is_named(server):
    tools = [{"type": "custom", "name": "note"}, {"type": "function", "name": "now"}]
    (call,) = server.ok(RESPONSES, input="Hello", tools=tools, tool_choice=tools[0])["output"]
    assert (call["type"], call["name"]) == ("custom_tool_call", "note") and call["input"]
    nested = {"type": "custom", "custom": {"name": "note"}}
    reply = server.ok(CHAT, messages=HELLO, tools=[nested], tool_choice=nested)
    assert reply["choices"][0]["message"]["tool_calls"][0]["custom"]["input"]


def test_tools_may_come_in_a_namespace_or_in_an_item(server):
    now = {"type": "function", "name": "now"}
    space = {"type": "namespace", "name": "clock", "description": "Time", "tools": [now]}
    (call,) = respond(server, tools=[space]).output
    assert (call.namespace, call.name) == ("clock", "now")
    offer = {"type": "additional_tools", "role": "developer", "tools": [now]}
    assert respond(server, input=[offer, *HELLO]).output[0].name == "now"


def test_the_schema_that_huggingface_hub_sends_is_honoured(server):
    wanted = {"type": "json_object", "value": {"const": {"a": 1}}}
    assert json.loads(chat_text(server, response_format=wanted)) == {"a": 1}
