"""The rules of OpenAI's own service, which other servers of this API do not have.

They apply to a request that names one of OpenAI's models, or that comes by Azure's paths. Those
that differ from one model to another are in `http/model_rules.py`.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from nextword.api.http.context import RequestContext
from nextword.api.http.model_rules import check_model_rules
from nextword.api.http.validation import FieldError, is_mistyped
from nextword.api.openai.errors import moved, too_long, unquoted
from nextword.engine.request import Message
from nextword.errors import NextwordError, quote
from nextword.json_schema import subschemas
from nextword.json_text import Json

# The open models whose names begin with "gpt-" are served by others.
OPENAI_MODEL = re.compile(
    r"(ft:)?(gpt-(?!oss|neo|j\b|2\b)|chatgpt-|o\d(-|$)|codex-|computer-use-|(davinci|babbage)-002)"
)
MAX_LENGTHS = {"stop": 4, "tools": 128}  # Responses has neither limit
MIN_OUTPUT_TOKENS = 16
# OpenAI refuses any field that it does not know. We can be sure only of a near miss.
CHAT_FIELDS = frozenset(
    """model messages temperature top_p max_tokens max_completion_tokens stream stream_options tools
    tool_choice parallel_tool_calls response_format reasoning_effort presence_penalty
    frequency_penalty logit_bias logprobs top_logprobs""".split()  # noqa: SIM905
)
TOOL_RESULT_PARTS = ("text", "refusal", "image_url", "input_audio")
AUDIO_URL = re.compile(r"data:(audio/[\w.+-]{1,40})")
NOT_AT_THE_TOP = {"oneOf", "anyOf", "allOf", "enum", "not"}
STRICT_FORMATS = (
    *("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"),
)
SAYS_ITS_TYPE = {"type", "$ref", "anyOf", "allOf", "enum", "const", "properties"}


def rules_apply(context: RequestContext) -> bool:
    return context.deployment is not None or bool(OPENAI_MODEL.match(context.body.get("model", "")))


def check_service_rules(context: RequestContext) -> None:
    sent = context.as_sent
    if context.route.startswith("/v1/responses"):
        check_model_rules("responses", context.requested_name, sent)
        _check_responses(sent, context.body.get("input", []))
        return
    for name, limit in MAX_LENGTHS.items():
        if isinstance(given := sent.get(name), list) and len(given) > limit:
            raise too_long(name, given, limit)
    if context.route == "/v1/chat/completions":
        check_model_rules("chat", context.requested_name, sent)
        _check_chat(sent)
        for name in sent.keys() - context.body.keys():
            if sent[name] is not None and is_mistyped(name, CHAT_FIELDS):
                message = f"Unrecognized request argument supplied: {unquoted(name)}"
                raise NextwordError(message, code="unknown_parameter")


def _check_chat(sent: Json) -> None:
    if sent.get("tools") is None:
        for name in ("tool_choice", "parallel_tool_calls"):
            if sent.get(name) not in (None, "none"):
                problem = f"'{name}' is only allowed when 'tools' are specified."
                raise NextwordError(f"Invalid value for '{name}': {problem}", param=name)
    for index, message in enumerate(sent["messages"]):
        if message["role"] == "tool" and isinstance(message["content"], list):
            for at, part in enumerate(message["content"]):
                if part["type"] == "file":
                    path = f"messages[{index}].content[{at}]"
                    raise FieldError("choice", path, TOOL_RESULT_PARTS, "file")


def _check_responses(sent: Json, items: list[Json]) -> None:
    cap = sent.get("max_output_tokens")
    if cap is not None and cap < MIN_OUTPUT_TOKENS:
        raise FieldError("minimum", "max_output_tokens", MIN_OUTPUT_TOKENS, cap)
    if sent.get("reasoning_effort") is not None:
        raise moved("reasoning_effort", "reasoning.effort")
    is_stored = sent.get("store") is not False
    for index, (item, following) in enumerate(pairwise([*items, {"type": "message"}])):
        if item["type"] in ("message", "function_call_output"):
            key = "content" if item["type"] == "message" else "output"
            if isinstance(item[key], list):
                _check_files(item[key], f"input[{index}].{key}")
        # OpenAI knows the item that followed by its id, which a rewritten message has lost.
        is_alone = following["type"] == "message" and not following.get("id")
        if item["type"] == "reasoning" and item.get("id") and is_alone and is_stored:
            problem = "of type 'reasoning' was provided without its required following item."
            raise NextwordError(f"Item '{unquoted(item['id'])}' {problem}", param="input")


def _check_files(parts: list[Json], path: str) -> None:
    for at, part in enumerate(parts):
        if isinstance(url := part.get("file_data"), str) and (audio := AUDIO_URL.match(url)):
            param = f"{path}[{at}].file_data"
            message = (
                f"Invalid file data: '{param}'. Expected a base64-encoded data URL with a valid "
                "file MIME type (e.g. 'data:text/plain;base64,SGVsbG8sIFdvcmxkIQ=='), but got "
                f"unsupported MIME type '{audio[1]}'. Please see https://platform.openai.com/docs/"
                "assistants/tools/file-search#supported-files for supported file types."
            )
            raise NextwordError(message, param=param)


def check_mentions_json(messages: Sequence[Message], is_chat: bool) -> None:
    if any("json" in message.text.lower() for message in messages):
        return
    if is_chat:
        message = (
            "'messages' must contain the word 'json' in some form, "
            "to use 'response_format' of type 'json_object'."
        )
    else:
        message = (
            "Response input messages must contain the word 'json' in some form "
            "to use 'text.format' of type 'json_object'."
        )
    raise NextwordError(message, param="messages" if is_chat else "input")


def schema_fault(schema: Json, strict: bool) -> str | None:
    """Why OpenAI would refuse this valid JSON Schema, if it would."""
    if strict and schema.get("type") != "object":
        got = str(schema.get("type"))[:60]
        return f"""schema must be a JSON Schema of 'type: "object"', got 'type: "{got}"'."""
    if not NOT_AT_THE_TOP.isdisjoint(schema):
        return (
            "schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' "
            "at the top level."
        )
    for place, each in subschemas(schema):
        types = each["type"] if isinstance(each.get("type"), list) else [each.get("type")]
        if "array" in types and "items" not in each:
            fault: str | None = "array schema missing items"
        else:
            fault = _strict_fault(each, types) if strict else None
        if fault:
            return f"In context={tuple(step[:60] for step in place)}, {fault}."
    return None


def _strict_fault(schema: Json, types: list[object]) -> str | None:
    if "oneOf" in schema:
        return "'oneOf' is not permitted"
    if SAYS_ITS_TYPE.isdisjoint(schema):
        return "schema must have a 'type' key"
    if "$ref" in schema and (beside := sorted(schema.keys() & {"description", "default"})):
        return f"$ref cannot have keywords {{{', '.join(map(repr, beside))}}}"
    if "string" in types and schema.get("format") not in (None, *STRICT_FORMATS):
        return f"{quote(str(schema['format']))} is not a valid format"
    if "object" not in types:
        return None
    if schema.get("additionalProperties") is not False:
        return "'additionalProperties' is required to be supplied and to be false"
    properties, listed = schema.get("properties"), schema.get("required")
    required = set(map(str, listed)) if isinstance(listed, list) else set()
    for name in properties if isinstance(properties, dict) else ():
        if name not in required:
            return (
                "'required' is required to be supplied and to be an array including every key "
                f"in properties. Missing {quote(name)}"
            )
    return None
