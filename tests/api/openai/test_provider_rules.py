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
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": []}
REWRITTEN = {"role": "assistant", "content": "Hi"}
SEARCH = {"type": "tool_search_call", "call_id": "a", "arguments": {}}
PDF = {"type": "file", "file": {"file_id": "file-1"}}
SOUND = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}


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


def strict(**city):
    return nested_format(name="n", strict=True, schema=STRICT | {"properties": {"city": city}})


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
    (CHAT, {"tools": [tool("a" * 129)]}, "tools[0].function.name", "maximum length 128"),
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
    (CHAT, {"top_logprobs": 2}, "top_logprobs", "only allowed when 'logprobs' is enabled."),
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
    (CHAT, {"tools": [tool("t", CITY | {"anyOf": [{"required": ["city"]}]})]},
     "tools[0].function.parameters", "not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top"),
    (CHAT, strict(oneOf=[{"type": "string"}]), "response_format", "'oneOf' is not permitted."),
    (CHAT, strict(title="Any"), "response_format", "schema must have a 'type' key."),
    (CHAT, strict(type="string", format="uri"), "response_format", "'uri' is not a valid format."),
    (CHAT, nested_format(name="n", strict=True, schema=STRICT | {
        "properties": {"city": {"$ref": "#/$defs/a", "description": "A city"}},
        "$defs": {"a": {"type": "string"}}}),
     "response_format", "$ref cannot have keywords {'description'}."),
    (CHAT, {"tools": [tool(f"t{n}") for n in range(129)]}, "tools", "maximum length 128"),
    (CHAT, {"tool_choice": "auto"}, "tool_choice", "only allowed when 'tools' are specified."),
    (CHAT, {"parallel_tool_calls": False}, "parallel_tool_calls", "only allowed when 'tools'"),
    (CHAT, {"temprature": 0}, None, "Unrecognized request argument supplied: temprature"),
    (CHAT, messages(calls("a"), result("a") | {"content": [PDF]}), "messages[2].content[0]",
     "Invalid value: 'file'. Supported values are: 'text', 'refusal', 'image_url', and 'input_"),
    (RESPONSES, {"max_output_tokens": 15}, "max_output_tokens",
     "integer below minimum value. Expected a value >= 16, but got 15 instead."),
    (RESPONSES, {"reasoning_effort": "low"}, "reasoning_effort", "moved to 'reasoning.effort'."),
    (RESPONSES, items(THOUGHT, REWRITTEN, *HELLO), "input",
     "Item 'rs_1' of type 'reasoning' was provided without its required following item."),
    (RESPONSES, items(THOUGHT), "input", "without its required following item"),
    (RESPONSES, {"input": said(type="input_file", file_data="data:audio/wav;base64,AAAA")},
     "input[0].content[0].file_data", "but got unsupported MIME type 'audio/wav'."),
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


def effort(level):
    return {"reasoning": {"effort": level}}


# A model that refuses the request, one that accepts it, and the words of the error.
UPGRADES = [
    ("gpt-5", "gpt-4o", CHAT, {"max_tokens": 5}, "Use 'max_completion_tokens' instead."),
    ("o3-2025-04-16", "gpt-4.1", CHAT, {"max_tokens": 5}, "'max_tokens' is not supported"),
    ("gpt-4o", "gpt-4.1", CHAT, {"max_tokens": 16_385}, "max_tokens is too large: 16385. "),
    ("gpt-5", "gpt-5-chat-latest", CHAT, {"temperature": 0.2},
     "Unsupported value: 'temperature' does not support 0.2 with this model. Only the default (1)"),
    ("o3", "gpt-4o", CHAT, {"temperature": 0}, "'temperature' does not support 0 with"),
    ("o3-mini", "gpt-4o", CHAT, {"temperature": 0}, "Unsupported parameter: 'temperature' is not"),
    ("o3", "gpt-5.1", RESPONSES, {"temperature": 0}, "Unsupported parameter: 'temperature' is not"),
    ("gpt-5.5", "gpt-5.4", CHAT, {"temperature": 0}, "'temperature' does not support 0 with"),
    ("gpt-5.2", "gpt-9", RESPONSES, {"temperature": 0, **effort("low")}, "'temperature' is not"),
    ("gpt-5", "gpt-5.6", RESPONSES, {"temperature": 0, **effort("none")}, "'temperature' is not"),
    ("gpt-5-mini", "gpt-4o", RESPONSES, {"top_p": 0.5}, "'top_p' is not supported"),
    ("gpt-5-mini", "gpt-4o", CHAT, {"presence_penalty": 1}, "'presence_penalty' is not supported"),
    ("o4-mini", "o3-mini", CHAT, {"stop": ["x"]}, "'stop' is not supported with this model."),
    ("gpt-4o", "o3", CHAT, {"reasoning_effort": "low"}, "argument supplied: reasoning_effort"),
    ("gpt-4.1", "o3", RESPONSES, effort("low"), "'reasoning.effort' is not supported"),
    ("gpt-5.1", "gpt-5", CHAT, {"reasoning_effort": "minimal"},
     "does not support 'minimal' with this model. Supported values are: 'none', 'low', 'medium', "
     "and 'high'."),
    ("gpt-5-nano", "gpt-5.1", RESPONSES, effort("none"),
     "'none' is not supported with the 'gpt-5-nano' model."),
    ("gpt-5.4", "gpt-5.1", CHAT, {"tools": [tool()], "reasoning_effort": "low"},
     "Function tools with reasoning_effort are not supported for gpt-5.4 in"),
    ("gpt-5.6", "gpt-5.4", CHAT, {"tools": [tool()]}, "or set reasoning_effort to 'none'."),
    ("o1-mini", "o1", CHAT, messages({"role": "system", "content": "Hi"}),
     "'messages[1].role' does not support 'system' with this model."),
    ("gpt-5-mini", "gpt-audio", CHAT, {"messages": said(**SOUND)},
     "Invalid 'messages[0]'. Content blocks are expected to be either text or image_url type."),
]  # fmt: skip


@pytest.mark.parametrize(
    ("refuses", "accepts", "path", "body", "words"), UPGRADES, ids=lambda v: f"{v}"[:20]
)
def test_a_rule_of_some_models_only(server, refuses, accepts, path, body, words):
    path, body = ANY_NAME + path, BODIES[path] | body
    assert words in server.error(path, model=refuses, **body)["message"]
    assert server.ok(path, model=accepts, **body)
    assert server.ok(path, model=refuses + "-unheard-of", **body)


def test_a_reasoning_model_takes_the_default_values(server):
    defaults = {"temperature": 1, "top_p": 1.0, "presence_penalty": 0, "max_tokens": None}
    assert server.ok(ANY_NAME + CHAT, model="gpt-5", messages=HELLO, **defaults)
    off = {"tools": [tool()], "reasoning_effort": "none", "temperature": 0}
    assert server.ok(ANY_NAME + CHAT, model="gpt-5.6", messages=HELLO, **off)


def test_some_models_are_not_on_chat(server):
    error = server.error(ANY_NAME + CHAT, 404, model="gpt-5-codex", messages=HELLO)
    assert error["message"].startswith("This model is only supported in v1/responses")
    assert server.ok(ANY_NAME + RESPONSES, model="gpt-5-codex", input="Hello")


@pytest.mark.parametrize(
    ("model", "words"),
    [("gpt-4o", "Web search options not supported"), ("gpt-4o-search-preview", "Nothing here")],
)
def test_a_web_search_is_refused_by_the_model_or_by_us(server, model, words):
    error = server.error(ANY_NAME + CHAT, model=model, messages=HELLO, web_search_options={})
    assert words in error["message"]


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ({"temperature": -1}, "decimal_below_min_value", "a value >= 0, but got -1 instead."),
        ({"top_p": 1.5}, "decimal_above_max_value", "a value <= 1, but got 1.5 instead."),
        ({"n": 0}, "integer_below_min_value", "Invalid 'n': integer below minimum value."),
        ({"top_logprobs": 21}, "integer_above_max_value", "a value <= 20, but got 21 instead."),
        ({"max_tokens": 1.5}, "invalid_type", "expected an integer, but got a decimal instead."),
        ({"stream": "yes"}, "invalid_type", "expected a boolean, but got a string instead."),
    ],
)
def test_a_value_out_of_range_has_its_code(server, body, code, words):
    error = server.error(CHAT, messages=HELLO, **body)
    assert (error["code"], error["param"]) == (code, *body) and words in error["message"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        (CHAT, 404, "The model `asistant` does not exist or you do not have access to it."),
        (RESPONSES, 400, "The requested model 'asistant' does not exist."),
    ],
)
def test_a_missing_model_has_their_words_and_our_advice(server, path, status, words):
    error = server.error(path, status, model="asistant", **BODIES[path])
    assert (error["type"], error["code"]) == ("invalid_request_error", "model_not_found")
    assert error["message"].startswith(f"{words} Did you mean 'assistant'?")


@pytest.mark.parametrize(
    "path",
    [
        "/v1/responses/compact",
        "/models/assistant/v1/responses/resp_1/cancel",
        "/v1/images/generations",
        "/v1/rerank",
        "/openai/v1/files",
        "/openai/deployments/mine/audio/speech",
    ],
)
def test_a_route_that_we_lack_says_so(server, path):
    assert server.error(path, 404)["code"] == "unsupported_route"


def test_replies_have_the_fields_that_real_ones_always_have(server):
    reply, chunk = server.ok(CHAT, messages=HELLO), server.events(CHAT, messages=HELLO)[0]
    assert {"service_tier", "system_fingerprint"} <= reply.keys() & chunk.keys()
    assert reply["choices"][0]["message"]["annotations"] == []
    assert reply["usage"]["prompt_tokens_details"]["audio_tokens"] == 0
    assert reply["usage"]["completion_tokens_details"]["accepted_prediction_tokens"] == 0
    reasoning = server.ok(RESPONSES, input="Hello", reasoning={"summary": "auto"})["reasoning"]
    assert reasoning == {"effort": None, "summary": "auto"}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (CHAT, messages(calls("a", "b"), result("b"), result("a"), calls("a"), result("a"))),
        (CHAT, messages({"role": "function", "name": "weather", "content": None})),
        (CHAT, messages({"role": "assistant", "content": None, "refusal": "No."}, *HELLO)),
        (CHAT, {"tools": [tool("a" * 128, STRICT, strict=True), tool("now", None, strict=True)]}),
        (CHAT, {"tools": [tool("t", {"properties": {"type": {"default": {"type": "array"}}}})]}),
        (CHAT, {"stop": list("wxyz"), "temperature": 2}),
        (CHAT, {"messages": said(type="text", text="As Json"),
                "response_format": {"type": "json_object"}}),
        (RESPONSES, items(call_item("a"), *HELLO, result_item("a"))),
        (RESPONSES, {"tools": [flat()], "max_output_tokens": 16}),
        (CHAT, {"tool_choice": "none", "not_invented_yet": 1}),
        (RESPONSES, items(THOUGHT, REWRITTEN | {"id": "msg_1"}, *HELLO)),
        (RESPONSES, items(THOUGHT, REWRITTEN, *HELLO) | {"store": False}),
        (RESPONSES, items(SEARCH, result_item("a"), *HELLO)),
        (RESPONSES, items(result_item(None))),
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


def test_a_scenario_catches_a_mistyped_model_in_each_provider_s_words(scripted):
    scripted.set_rules(models=["gpt-4o"])
    asked = {"model": "gpt4o", "messages": HELLO}
    error = scripted.error(ANY_NAME + CHAT, 404, **asked)
    assert error["message"].startswith("The model `gpt4o` does not exist or you do not have")
    assert "Did you mean 'gpt-4o'?" in error["message"]
    assert scripted.error("/openai" + CHAT, 404, **asked)["code"] == "DeploymentNotFound"
    assert scripted.error(ANY_NAME + "/api/chat", 404, **asked).startswith(
        "model 'gpt4o' not found"
    )
