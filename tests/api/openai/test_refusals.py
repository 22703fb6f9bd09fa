"""Unsupported parameters, limits and malformed values."""

import json

import pytest
import requests

from nextword.api.openai.chat import ChatRequest
from nextword.api.openai.completions import CompletionRequest
from nextword.api.openai.responses import ResponseRequest
from nextword.api.openai.tokens import DetokenizeRequest, TokenizeRequest
from nextword.fields import declared_fields
from tests.api.openai.asking import BODIES, CHAT, COMPLETIONS, RESPONSES, chat_text
from tests.helpers import HELLO

SCHEMAS = {
    COMPLETIONS: CompletionRequest,
    CHAT: ChatRequest,
    RESPONSES: ResponseRequest,
    "/tokenize": TokenizeRequest,
    "/detokenize": DetokenizeRequest,
}
VALID = BODIES | {"/tokenize": {"prompt": "Hello"}, "/detokenize": {"tokens": [3]}}
DEEP = json.loads("[" * 90 + "]" * 90)
ODD_VALUES = [True, -1, 1e308, 2**64, "", "\ud800", [], [None], [[]], {}, {"type": []}, DEEP]


@pytest.mark.parametrize(
    ("path", "name", "value"),
    [
        (CHAT, "previous_response_id", "resp_1"),
        (RESPONSES, "conversation", "conv_1"),
        (RESPONSES, "background", True),
        (RESPONSES, "prompt", {"id": "pmpt_1"}),
        (RESPONSES, "n", 2),
        (RESPONSES, "response_format", {"type": "json_object"}),
        (CHAT, "functions", [{"name": "now"}]),
        (CHAT, "modalities", ["text", "audio"]),
        (CHAT, "echo", True),
        (CHAT, "guided_regex", "a+"),
        (CHAT, "num_beams", 4),
        (CHAT, "no_repeat_ngram_size", 2),
        (CHAT, "logprob_token_ids", [3]),
        (CHAT, "return_token_ids", True),
        (COMPLETIONS, "suffix", "end"),
        (COMPLETIONS, "best_of", 2),
        (RESPONSES, "prompt_logprobs", 0),
        (COMPLETIONS, "response_format", {"type": "json_object"}),
    ],
)
def test_what_would_change_the_answer_is_refused_by_name(server, path, name, value):
    error = server.error(path, **BODIES[path], **{name: value})
    assert (error["code"], error["param"]) == ("unsupported_parameter", name)
    assert name in error["message"]


def test_what_changes_nothing_is_ignored(server):
    harmless = {"user": "u", "store": True, "reasoning_effort": "low", "not_invented_yet": 1}
    neutral = {"best_of": 1, "num_beams": 1, "functions": [], "modalities": ["text"], "audio": None}
    assert chat_text(server, **harmless, **neutral) == chat_text(server)


@pytest.mark.parametrize("path", BODIES)
def test_null_means_unset(server, path):
    body = BODIES[path] | {"seed": 0}
    nulls = dict.fromkeys(declared_fields(SCHEMAS[path]))
    assert server.ok(path, **nulls | body)["usage"] == server.ok(path, **body)["usage"]


def test_a_body_needs_no_content_type(server):
    response = requests.post(server.url + CHAT, json.dumps({"messages": HELLO, "seed": 0}))
    assert response.json()["choices"][0]["message"]["content"] == chat_text(server)


@pytest.mark.parametrize(
    ("path", "body", "param"),
    [
        (CHAT, {"messages": None}, "messages"),
        (CHAT, {"messages": []}, "messages"),
        (CHAT, {"messages": [*HELLO, {"role": "robot"}]}, "messages[1].role"),
        (CHAT, {"messages": [{"role": "user", "content": 5}]}, "messages[0].content"),
        (CHAT, {"response_format": {"type": "yaml"}}, "response_format.type"),
        (CHAT, {"presence_penalty": 3}, "presence_penalty"),
        (CHAT, {"logit_bias": {"cat": 1}}, "logit_bias"),
        (CHAT, {"logit_bias": {"999999": 1}}, "logit_bias"),
        (CHAT, {"n": 0}, "n"),
        (CHAT, {"n": 129}, "n"),
        (CHAT, {"max_tokens": 32_769, "ignore_eos": True}, "max_tokens"),
        (CHAT, {"max_completion_tokens": 32_769, "ignore_eos": True}, "max_completion_tokens"),
        (CHAT, {"n": 128, "max_tokens": 1025, "ignore_eos": True}, "max_tokens"),
        (
            CHAT,
            {"logprobs": True, "top_logprobs": 20, "max_tokens": 20_000, "ignore_eos": True},
            "max_tokens",
        ),
        (RESPONSES, {"input": [{"type": "telegram"}]}, "input[0].type"),
        (RESPONSES, {"input": None}, "input"),
        (RESPONSES, {"max_output_tokens": 32_769, "ignore_eos": True}, "max_output_tokens"),
        (COMPLETIONS, {"prompt": ["the", [3]]}, "prompt"),
        (COMPLETIONS, {"prompt": [-1]}, "prompt"),
        (COMPLETIONS, {"prompt": "zebra", "model": "toy"}, "prompt"),
        (COMPLETIONS, {"prompt": ["a"] * 129}, "prompt"),
        (COMPLETIONS, {"prompt": "a " * 2000, "n": 128, "echo": True}, "prompt"),
        (COMPLETIONS, {"prompt": "a" * 100_000, "n": 128, "echo": True}, "n"),
        (COMPLETIONS, {"logprobs": 21}, "logprobs"),
        ("/tokenize", {"messages": HELLO}, "prompt"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_a_400_before_any_stream_begins(server, path, body, param):
    error = server.error(path, **VALID[path] | body, stream=True)
    assert (error["type"], error["param"]) == ("invalid_request_error", param)


@pytest.mark.parametrize("path", [*BODIES, "/tokenize"])
def test_a_long_prompt_is_refused_in_the_words_that_clients_look_for(server, path):
    (name,) = VALID[path]
    text = "a " * 131_073
    given = [{"role": "user", "content": text}] if name == "messages" else text
    error = server.error(path, **{name: given}, stream=True)
    assert "This model's maximum context length is 131072 tokens." in error["message"]
    assert "prompt is too long" in error["message"]
    assert (error["code"], error["param"]) == ("context_length_exceeded", name)


def with_one_part_replaced(value, odd):
    """Each way of putting `odd` in place of the value, or of one thing inside it."""
    yield odd
    if isinstance(value, dict):
        for key in value:
            yield from (value | {key: new} for new in with_one_part_replaced(value[key], odd))
    elif isinstance(value, list):
        yield from ([new, *value[1:]] for new in with_one_part_replaced(value[0], odd))


FUNCTION = {"name": "now", "parameters": {"type": "object"}}
CALL = {"id": "a", "type": "function", "function": {"name": "now", "arguments": "{}"}}
CUSTOM = {"type": "custom", "name": "note", "format": {"type": "text"}}
FORMAT = {"name": "n", "schema": {"$defs": {"a": {"type": "object", "required": ["a"]}}}}
NESTED = {
    CHAT: {
        "messages": [
            {
                "role": "assistant",
                "content": [{"type": "text", "text": "Hi"}],
                "tool_calls": [CALL],
            },
            {"role": "tool", "tool_call_id": "a", "content": "Noon"},
        ],
        "tools": [{"type": "function", "function": FUNCTION}],
        "response_format": {"type": "json_schema", "json_schema": FORMAT},
        "stream_options": {"include_usage": True},
        "logit_bias": {"3": 1},
    },
    RESPONSES: {
        "input": [
            {"type": "additional_tools", "id": "a", "tools": [CUSTOM]},
            {"role": "user", "content": "Hi"},
        ],
        "tools": [{"type": "function", "description": "The time", **FUNCTION}],
        "tool_choice": {"type": "allowed_tools", "mode": "auto", "tools": [CUSTOM]},
        "text": {"format": {"type": "text"}, "verbosity": "low"},
        "metadata": {"case": "one"},
    },
    COMPLETIONS: {"prompt": [[3]], "structured_outputs": {"choice": ["a"]}},
}


@pytest.mark.parametrize("path", SCHEMAS)
def test_no_malformed_value_is_a_server_error(server, path):
    fields = declared_fields(SCHEMAS[path])
    # The fields that the three generating routes share need trying on only one of them.
    shared = declared_fields(CompletionRequest) if path in (CHAT, RESPONSES) else {}
    values = {name: None for name in fields if name not in shared} | NESTED.get(path, {})
    with requests.Session() as session:
        session.trust_env = False  # looking for a proxy takes longer than the request
        for name, value in values.items():
            for odd in ODD_VALUES:
                for broken in with_one_part_replaced(value, odd):
                    response = session.post(server.url + path, json=VALID[path] | {name: broken})
                    assert response.status_code in (200, 400, 404), (name, str(broken)[:200])
