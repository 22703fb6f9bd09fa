"""What Anthropic refuses is refused in its words, and faults raise its client's own errors."""

from datetime import UTC, datetime

import anthropic
import pytest

from tests.api.anthropic.asking import (
    ASK,
    CITY,
    PATH,
    WEATHER,
    assistant,
    call,
    refusal,
    result,
    text,
    user,
)
from tests.api.wrong_values import statuses_for_wrong_values
from tests.helpers import HELLO

THINKING = {"type": "enabled", "budget_tokens": 1024}
CACHED = text("a", cache_control={"type": "ephemeral"})
FORMAT = {"format": {"type": "json_schema", "schema": CITY | {"additionalProperties": False}}}
UNANSWERED = (
    "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: "
)


def after_hello(*messages):
    return {"messages": [*HELLO, *messages]}


def tool(**changes):
    return {"tools": [WEATHER, {"name": "other", "input_schema": CITY} | changes]}


def formatted(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


REFUSED = [
    ({"max_tokens": None}, "max_tokens: Field required"),
    ({"model": None}, "model: Field required"),
    ({"messages": []}, "messages: at least one message is required"),
    ({"messages": "Hello"}, "messages: Input should be a valid list"),
    ({"messages": [{"role": "user"}]}, "messages.0.content: Field required"),
    ({"messages": [{"role": "tool", "content": "a"}]}, "messages.0.role: Input should be"),
    ({"messages": [{"role": "system", "content": "a"}, *HELLO]}, "messages.0: use the top-level"),
    ({"messages": [user()]}, "messages.0: all messages must have non-empty content"),
    ({"messages": [user(text(""))]}, "messages: text content blocks must be non-empty"),
    ({"messages": [user(text(" \n"))]}, "messages: text content blocks must contain non-white"),
    ({"messages": [user({"type": "image_url"})]}, "messages.0.content.0: Input tag 'image_url'"),
    (after_hello(assistant(text("It is "))), "messages: final assistant content cannot end with"),
    (after_hello(assistant(call("a"))), UNANSWERED + "a. Each"),
    (after_hello(assistant(call("a"), call("b")), user(result("a"))), UNANSWERED + "b. Each"),
    (after_hello(assistant(call("a")), user(text("Here:"), result("a"))), UNANSWERED + "a. Each"),
    (after_hello(user(result("a"))), "messages.1.content.0: unexpected `tool_use_id` found"),
    (
        after_hello(assistant(call("a")), user(result("a"), result("a"))),
        "messages.2.content.1: each tool_use must have a single result",
    ),
    (
        after_hello(assistant(call("a"), call("a"))),
        "messages.1.content.1: `tool_use` ids must be unique",
    ),
    (after_hello(assistant(call("a:1"))), "messages.1.content.0.tool_use.id: String should match"),
    (
        after_hello(assistant(call("a") | {"input": "{}"})),
        "messages.1.content.0.tool_use.input: Input should be a valid dictionary",
    ),
    (after_hello(user(call("a"))), "messages.1: `tool_use` blocks can only be in"),
    (
        after_hello(assistant(call("a")), user(result("a", "", is_error=True))),
        "messages.2.content.0.tool_result: content cannot be empty if `is_error`",
    ),
    (
        after_hello(assistant({"type": "thinking", "thinking": "Hm."}), *HELLO),
        "messages.1.content.0.thinking.signature: Field required",
    ),
    ({"temperature": 1.5}, "temperature: range: 0..1"),
    ({"top_p": 2}, "top_p: Input should be less than or equal to 1"),
    ({"temprature": 0}, "temprature: Extra inputs are not permitted"),
    ({"topP": 1}, "topP: Extra inputs are not permitted"),
    ({"output_config": {"effort": "huge"}}, "output_config.effort: Input should be 'low', 'med"),
    (
        {"system": [CACHED, text("b", cache_control={"type": "ephemeral", "ttl": "1h"})]},
        "system.1.cache_control.ttl: a ttl='1h' cache_control block must not come after",
    ),
    ({"system": [CACHED] * 4, "cache_control": {"type": "ephemeral"}}, "A maximum of 4 blocks"),
    ({"thinking": {"type": "adaptive"}, "top_k": 5}, "`top_k` must be unset when thinking"),
    ({"thinking": THINKING, "top_p": 0.9}, "`top_p` must be greater than or equal to 0.95"),
    ({"stop_sequences": ["\n"]}, "stop_sequences: each stop sequence must contain non-whitespace"),
    ({"stop_sequences": "END"}, "stop_sequences: Input should be a valid list"),
    ({"stop": ["END"]}, "stop: Extra inputs are not permitted"),
    ({"thread": {"type": "create"}}, "thread is not supported here"),
    ({"system": [CACHED] * 3, "messages": [user(CACHED, CACHED)]}, "A maximum of 4 blocks"),
    (tool(name="get_weather"), "tools: Tool names must be unique."),
    (tool(name="a.b"), "tools.1.custom.name: String should match pattern"),
    (tool(name="a" * 129), "tools.1.custom.name: String should match pattern"),
    (tool(type="function"), "tools.1: Input tag 'function'"),
    (tool(input_schema={}), "tools.1.custom.input_schema.type: Field required"),
    (tool(input_schema=CITY | {"anyOf": [{}]}), "tools.1.custom.input_schema: input_schema does"),
    (tool(input_schema=CITY | {"required": 1}), "tools.1.custom.input_schema: JSON schema is inv"),
    (tool() | {"tool_choice": "auto"}, "tool_choice: Input should be a valid dictionary"),
    (
        tool() | {"tool_choice": {"type": "tool", "name": "x"}},
        "Tool 'x' not found in provided tools",
    ),
    ({"thinking": THINKING | {"budget_tokens": 1023}}, "thinking.enabled.budget_tokens: Input"),
    ({"thinking": THINKING, "max_tokens": 1024}, "`max_tokens` must be greater than"),
    ({"thinking": THINKING, "temperature": 0}, "`temperature` may only be set to 1"),
    (
        tool() | {"thinking": THINKING, "tool_choice": {"type": "any"}},
        "Thinking may not be enabled",
    ),
    (after_hello(assistant(text("{"))) | {"output_config": FORMAT}, "Your API request included"),
]


@pytest.mark.parametrize(("body", "words"), REFUSED, ids=[words[:50] for _, words in REFUSED])
def test_refusals(server, body, words):
    assert refusal(server, **body).startswith(words)


def test_only_a_claude_model_has_claudes_rules_for_strict_schemas(server):
    bounded = {"type": "array", "items": {"type": "integer", "minimum": 1}}
    node = {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/Node"}}, {"type": "null"}]}
    for body, words in [
        (
            formatted({"$defs": {"Node": node}, "$ref": "#/$defs/Node"}),
            "output_config.format.schema: Circular reference detected in schema definitions: "
            "Node -> Node.",
        ),
        (
            formatted({"oneOf": [{"type": "string"}, {"type": "null"}]}),
            "output_config.format.schema: Schema type 'oneOf' is not supported",
        ),
        (
            formatted({"type": "array", "minItems": 2}),
            "output_config.format.schema: For 'array' type, 'minItems' values other than 0 or 1",
        ),
        (tool(strict=True), "tools.1.custom: For 'object' type, 'additionalProperties' must"),
        (
            formatted(bounded),
            "output_config.format.schema: For 'integer' type, property 'minimum' is not",
        ),
    ]:
        assert refusal(server, **body).startswith(words)
        assert server.ok(PATH, **ASK | body | {"model": "assistant"})["content"]


@pytest.mark.parametrize(
    ("refusing", "accepting", "body", "words"),
    [
        ("sonnet-4-5-20250929", "sonnet-4-0", {"temperature": 1, "top_p": 1}, "cannot both be"),
        ("opus-4-7", "opus-4-6", {"temperature": 0}, "`temperature` is deprecated"),
        ("sonnet-5", "sonnet-4-6", {"top_p": 0.5}, "`top_p` is deprecated"),
        ("opus-5-5", "opus-4-6", {"top_k": 5}, "`top_k` is deprecated"),
        ("sonnet-4-6", "sonnet-4-5", after_hello(assistant(text("{"))), "message prefill"),
        ("opus-4-7", "opus-4-6", {"thinking": THINKING}, '"thinking.type.enabled" is not'),
        ("opus-5-5", "opus-5", {"thinking": {"type": "disabled"}}, '"thinking.type.disabled" is'),
        ("haiku-4-5", "sonnet-4-6", {"thinking": {"type": "adaptive"}}, "adaptive thinking is not"),
        (
            "sonnet-4-5",
            "sonnet-4-6",
            after_hello(assistant(call("a")), user(result("a"))) | {"thinking": THINKING},
            "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`",
        ),
        ("haiku-4-5", "opus-4-5", {"output_config": {"effort": "low"}}, "the effort parameter"),
        ("opus-4-6", "opus-4-7", {"output_config": {"effort": "xhigh"}}, "effort level 'xhigh'"),
        (
            "opus-5-5",
            "opus-5",
            tool() | {"tool_choice": {"type": "any"}},
            '"any" are not supported',
        ),
        ("opus-4-5", "opus-4-6", {"max_tokens": 64001}, "max_tokens: 64001 > 64000, which is"),
        ("opus-4-6", "opus-latest", {"max_tokens": 128001}, "output tokens for claude-opus-4-6"),
    ],
)
def test_rules_that_depend_on_the_model(server, refusing, accepting, body, words):
    assert words in refusal(server, **body, model=f"claude-{refusing}")
    for name in accepting, "opus-99":
        assert server.ok(PATH, **ASK | body | {"model": f"claude-{name}"})["content"]


def test_interleaved_thinking_may_have_a_budget_over_the_cap(claude):
    asked = ASK | {"max_tokens": 100, "thinking": THINKING}
    assert claude.beta.messages.create(**asked, betas=["interleaved-thinking-2025-05-14"]).content


SOUND = ASK | {
    "system": [CACHED],
    "messages": [
        user(text("Hello"), {"type": "document", "source": {"type": "text", "data": "a"}}),
        assistant({"type": "thinking", "thinking": "Hm.", "signature": "s"}, call("a")),
        user(result("a", [text("Sunny")], is_error=False)),
        {"role": "system", "content": [text("Be brief.")]},
    ],
    "tools": [WEATHER, {"type": "bash_20250124", "name": "bash"}],
    "tool_choice": {"type": "auto"},
    "thinking": THINKING,
    "stop_sequences": ["END"],
    "output_config": FORMAT,
}


def test_a_wrong_value_anywhere_is_no_server_error(server):
    assert statuses_for_wrong_values(server, PATH, SOUND) == {200, 400}


def test_unknown_models_paths_and_methods(server):
    unknown = server.error("/v1/messages", 404, **ASK)
    assert unknown["message"] == "model: claude-sonnet-4-6"
    assert "/models/assistant" in unknown["details"]["advice"]
    assert "no route" in refusal(server, 404, PATH + "/nothing")
    assert "does not support" in refusal(server, 404, PATH + "/batches")
    wrong_method = server.get("/v1/messages")
    assert (wrong_method.status_code, wrong_method.json()["type"]) == (405, "error")
    assert server.get("/v1/files", headers={"anthropic-version": "1"}).json()["type"] == "error"
    assert "type" not in server.get("/v1/files").json()


@pytest.mark.parametrize(
    ("status", "raised", "kind"),
    [
        (403, anthropic.PermissionDeniedError, "permission_error"),
        (413, anthropic.APIStatusError, "request_too_large"),
        (429, anthropic.RateLimitError, "rate_limit_error"),
        (500, anthropic.InternalServerError, "api_error"),
        (529, anthropic.OverloadedError, "overloaded_error"),
    ],
)
def test_a_status_has_its_type(claude, status, raised, kind):
    with pytest.raises(raised) as caught:
        claude.messages.create(**ASK, extra_headers={"X-Nextword-Fault": str(status)})
    assert caught.value.body["error"]["type"] == kind and caught.value.request_id


def test_a_scripted_error_keeps_its_words(claude, scripted):
    words = {"type": "billing_error", "message": "Your account is on hold."}
    scripted.set_rules([{"reply": {"error": {"status": 400, "code": "on_hold", **words}}}])
    with pytest.raises(anthropic.BadRequestError) as caught:
        claude.messages.create(**ASK)
    assert caught.value.body["error"] == words | {"details": {"error_code": "on_hold"}}


@pytest.mark.parametrize(
    ("fault", "raised", "words"),
    [
        ("error", anthropic.APIStatusError, "api_error"),
        ("malformed", ValueError, "Unterminated"),
        ("cut", Exception, "incomplete chunked read|Connection error"),
    ],
)
@pytest.mark.parametrize("tokens", [0, 2])
def test_a_stream_that_breaks(claude, fault, raised, words, tokens):
    pieces, headers = [], {"X-Nextword-Fault": f"{fault}:{tokens}"}
    with (
        pytest.raises(raised, match=words),
        claude.messages.stream(**ASK, extra_headers=headers) as stream,
    ):
        pieces += stream.text_stream
    assert len(pieces) == tokens


def test_a_prompt_that_is_too_long(scripted):
    scripted.set_rules(context_tokens=3)
    too_long = refusal(scripted, messages=[user(text("a b c d e"))])
    assert too_long == "prompt is too long: 5 tokens > 3 maximum"


def test_rate_limits_have_anthropics_headers(claude, scripted):
    scripted.set_rules(rate_limit={"requests_per_minute": 1, "tokens_per_minute": 9000})
    headers = claude.messages.with_raw_response.create(**ASK).headers
    assert headers["anthropic-ratelimit-requests-remaining"] == "0"
    assert headers["anthropic-ratelimit-tokens-limit"] == "9000"
    assert datetime.fromisoformat(headers["anthropic-ratelimit-requests-reset"]) > datetime.now(UTC)
    assert headers["request-id"] and "x-ratelimit-limit-requests" not in headers
    with pytest.raises(anthropic.RateLimitError, match="1 requests per minute") as caught:
        claude.messages.create(**ASK)
    assert 0 < int(caught.value.response.headers["retry-after"]) <= 60
