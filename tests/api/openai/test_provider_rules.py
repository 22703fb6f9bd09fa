"""What OpenAI refuses is refused here, in its words."""

import pytest

from tests.api.openai.asking import BODIES, CHAT, COMPLETIONS, RESPONSES
from tests.helpers import HELLO

ANY_NAME = "/models/assistant"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
CLOSED = CITY | {"additionalProperties": False}
STRICT = CLOSED | {"required": ["city"]}
BROKEN = {"type": "object", "properties": {"city": {"type": "str"}}}
NO_ITEMS = {"type": "object", "properties": {"tags": {"type": ["array", "null"]}}}


def tool(name="weather", parameters=CITY, **facts):
    return {"type": "function", "function": {"name": name, "parameters": parameters, **facts}}


def flat(*arguments, **facts):
    return {"type": "function", **tool(*arguments, **facts)["function"]}


def nested_format(**facts):
    return {"response_format": {"type": "json_schema", "json_schema": facts}}


def flat_format(**facts):
    return {"text": {"format": {"type": "json_schema", **facts}}}


def calls(*ids):
    function = {"name": "weather", "arguments": "{}"}
    made = [{"id": each, "type": "function", "function": function} for each in ids]
    return {"role": "assistant", "content": None, "tool_calls": made}


def result(call_id):
    return {"role": "tool", "tool_call_id": call_id, "content": "Sunny"}


def call_item(call_id):
    return {"type": "function_call", "call_id": call_id, "name": "weather", "arguments": "{}"}


def result_item(call_id):
    return {"type": "function_call_output", "call_id": call_id, "output": "Sunny"}


def said(**part):
    return [{"role": "user", "content": [part]}]


def messages(*more):
    return {"messages": [*HELLO, *more]}


def items(*more):
    return {"input": [*HELLO, *more]}


FOR_ANY_MODEL = [
    (CHAT, messages(result("a")), "messages.[1].role", "must be a response to a preceeding"),
    (CHAT, messages(calls("a"), result("b")), "messages.[2].tool_call_id", "of 'b' not found in"),
    (CHAT, messages(calls("a"), result("a"), result("a")), "messages.[3].tool_call_id", "Duplic"),
    (CHAT, messages(calls("a"), result(None)), "messages[2].tool_call_id", "expected a string"),
    (CHAT, messages(calls("a", "b", "c"), result("b")), "messages.[1].role", "messages: a, c"),
    (CHAT, messages(calls("a"), *HELLO, result("a")), "messages.[1].role", "must be followed by"),
    (CHAT, messages(calls("a"), calls("b"), result("b")), "messages.[1].role", "messages: a"),
    (CHAT, messages(calls("a"), result("a"), *HELLO, result("a")), "messages.[4].role", "must be"),
    (CHAT, messages({"role": "tool", "content": ""}), "messages[1].tool_call_id", "Missing"),
    (CHAT, messages({"role": "user", "content": None}), "messages[1].content", "but got null"),
    (CHAT, {"messages": None}, "messages", "Missing required parameter: 'messages'."),
    (RESPONSES, items(result_item("a")), "input", "No tool call found for function call output"),
    (RESPONSES, items(call_item("a")), "input", "No tool output found for function call a."),
    (RESPONSES, items({"role": "user", "content": None}), "input[1].content", "but got null"),
    # One API's shapes, sent to the other.
    (CHAT, {"tools": [flat()]}, "tools[0].function", "Missing required parameter"),
    (CHAT, {"tools": [tool()], "tool_choice": flat()}, "tool_choice.function", "Missing"),
    (CHAT, {"response_format": {"type": "json_schema", "name": "n", "schema": CITY}},
     "response_format.json_schema", "Missing required parameter"),
    (CHAT, {"messages": said(type="input_text", text="Hi")}, "messages[0].content[0].type",
     "Invalid value: 'input_text'. Supported values are: 'text', 'image_url',"),
    (CHAT, {"messages": said(type="image_url", image_url="a.png")},
     "messages[0].content[0].image_url", "expected an object, but got a string"),
    (CHAT, messages(call_item("a")), "messages[1].role", "Missing required parameter"),
    (CHAT, flat_format(name="n", schema=CITY), "text", "not supported"),
    (RESPONSES, {"tools": [tool()]}, "tools[0].name", "Missing required parameter"),
    (RESPONSES, {"tools": [flat()], "tool_choice": tool()}, "tool_choice.name", "Missing"),
    (RESPONSES, flat_format(json_schema={"name": "n"}), "text.format.name", "Missing"),
    (RESPONSES, nested_format(name="n"), "response_format", "has moved to 'text.format'"),
    (RESPONSES, messages(), "messages", "has moved to 'input'"),
    (RESPONSES, items(result("a")), "input[1].role", "Invalid value: 'tool'."),
    (RESPONSES, items(calls("a")), "input[1].tool_calls", "Unknown parameter"),
    (RESPONSES, {"input": said(type="text", text="Hi")}, "input[0].content[0].type", "'text'."),
    (RESPONSES, {"input": said(type="input_image", image_url={"url": "a.png"})},
     "input[0].content[0].image_url", "expected a string, but got an object"),
    # Names and schemas.
    (CHAT, {"tools": [tool("a" * 65)]}, "tools[0].function.name", "maximum length 64"),
    (CHAT, {"tools": [tool("get.weather")]}, "tools[0].function.name", "'^[a-zA-Z0-9_-]+$'"),
    (CHAT, {"tools": [tool("")]}, "tools[0].function.name", "does not match pattern"),
    (CHAT, nested_format(schema=CITY), "response_format.json_schema.name", "Missing"),
    (CHAT, nested_format(name="Page[City]"), "response_format.json_schema.name", "pattern"),
    (RESPONSES, {"tools": [flat("weather\n")]}, "tools[0].name", "does not match pattern"),
    (RESPONSES, flat_format(name="a" * 65, schema=CITY), "text.format.name", "too long"),
    (CHAT, {"tools": [tool(), tool("odd", BROKEN)], "tool_choice": "none"},
     "tools[1].function.parameters", "Invalid schema for function 'odd': "),
    (RESPONSES, {"tools": [{"type": "web_search"}, flat("odd", BROKEN)]}, "tools[1].parameters",
     "Invalid schema for function 'odd': "),
    (CHAT, {"tools": [tool()], **nested_format(name="n", schema=BROKEN)}, "response_format",
     "Invalid schema for response_format 'n': "),
    *[(path, {"stream_options": {}}, "stream_options", "only allowed when") for path in BODIES],
    *[(path, {"temperature": 2.5}, "temperature", "<= 2, but got 2.5") for path in BODIES],
]  # fmt: skip

FOR_OPENAI_MODELS = [
    (CHAT, {"stop": list("vwxyz")}, "stop", "maximum length 4, but got an array with length 5"),
    (COMPLETIONS, {"stop": list("vwxyz")}, "stop", "array too long"),
    (CHAT, {"response_format": {"type": "json_object"}}, "messages", "contain the word 'json'"),
    (RESPONSES, {"text": {"format": {"type": "json_object"}}, "instructions": "Use JSON."},
     "input", "Response input messages must contain the word 'json'"),
    (CHAT, {"tools": [tool(strict=True)]}, "tools[0].function.parameters",
     "In context=(), 'additionalProperties' is required to be supplied and to be false."),
    (RESPONSES, {"tools": [flat("w", CLOSED, strict=True)]}, "tools[0].parameters",
     "including every key in properties. Missing 'city'."),
    (CHAT, nested_format(name="n", strict=True, schema=STRICT | {"$defs": {"Stop": CITY}}),
     "response_format", "In context=('$defs', 'Stop'), 'additionalProperties'"),
    (RESPONSES, flat_format(name="n", strict=True, schema={"type": "string"}),
     "text.format.schema", """got 'type: "string"'"""),
    (CHAT, {"tools": [tool("tag", NO_ITEMS)]}, "tools[0].function.parameters",
     "function 'tag': In context=('properties', 'tags'), array schema missing items."),
]  # fmt: skip


@pytest.mark.parametrize(
    ("path", "body", "param", "words"), FOR_ANY_MODEL, ids=lambda v: f"{v}"[:30]
)
def test_for_any_model(server, path, body, param, words):
    error = server.error(path, **BODIES[path] | body)
    assert (error["type"], error["param"]) == ("invalid_request_error", param)
    assert words in error["message"]


@pytest.mark.parametrize(
    ("path", "body", "param", "words"), FOR_OPENAI_MODELS, ids=lambda v: f"{v}"[:30]
)
def test_for_an_openai_model_and_on_azure(server, path, body, param, words):
    body = BODIES[path] | body
    error = server.error(ANY_NAME + path, model="gpt-4o", **body)
    assert error["param"] == param and words in error["message"]
    assert server.error("/openai" + path, model="mine", **body) == error
    assert server.ok(ANY_NAME + path, model="gpt-oss-20b", **body)


@pytest.mark.parametrize(("model", "status"), [("o3", 400), ("o4-mini", 400), ("gpt-4o", 200)])
def test_the_o_series_has_only_the_new_name_for_the_limit(server, model, status):
    body = {"model": model, "messages": HELLO}
    assert server.post(ANY_NAME + CHAT, body | {"max_tokens": 5}).status_code == status
    assert server.ok(ANY_NAME + CHAT, **body, max_completion_tokens=5)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (CHAT, messages(calls("a", "b"), result("b"), result("a"), calls("a"), result("a"))),
        (CHAT, messages({"role": "function", "name": "weather", "content": None})),
        (CHAT, messages({"role": "assistant", "content": None, "refusal": "No."}, *HELLO)),
        (CHAT, {"tools": [tool("a" * 64, STRICT, strict=True), tool("now", None, strict=True)]}),
        (CHAT, {"tools": [tool("t", {"properties": {"type": {"default": {"type": "array"}}}})]}),
        (CHAT, {"stop": list("wxyz"), "temperature": 2}),
        (CHAT, {"messages": said(type="text", text="As Json"),
                "response_format": {"type": "json_object"}}),
        (RESPONSES, items(call_item("a"), *HELLO, result_item("a"))),
        (RESPONSES, {"tools": [flat()]}),
    ],
)  # fmt: skip
def test_what_is_just_inside_the_rules_is_answered(server, path, body):
    assert server.ok(ANY_NAME + path, model="gpt-4o", **BODIES[path] | body)["usage"]


@pytest.mark.parametrize("path", BODIES)
def test_a_seed_of_minus_one_is_no_seed(server, path):
    assert len({server.ok(path, **BODIES[path], seed=-1)["seed"] for _ in range(3)}) > 1


def test_a_rate_limit_is_worded_as_openai_does(scripted):
    scripted.set_rules(rate_limit={"requests_per_minute": 1, "tokens_per_minute": 10})
    too_large = scripted.error(RESPONSES, 429, input="a " * 11)
    assert too_large["message"].startswith("Request too large") and too_large["type"] == "tokens"
    scripted.ok(CHAT, messages=HELLO, max_tokens=1)
    refused = scripted.post(CHAT, BODIES[CHAT])
    error = refused.json()["error"]
    assert (error["type"], error["code"]) == ("requests", "rate_limit_exceeded")
    assert "on requests per min (RPM): Limit 1, Used 1, Requested 1. Please try" in error["message"]
    assert 0 < int(refused.headers["retry-after-ms"]) <= 1000 * int(refused.headers["Retry-After"])
