"""The rules of OpenAI's own service, which other servers of this API do not have.

They apply to a request that names one of OpenAI's models, or that comes by Azure's paths.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from nextword.api.http.context import RequestContext
from nextword.api.openai.errors import too_long
from nextword.engine.request import Message
from nextword.errors import NextwordError, quote
from nextword.json_schema import subschemas
from nextword.json_text import Json

# The open models whose names begin with "gpt-" are served by others.
OPENAI_MODEL = re.compile(
    r"(ft:)?(gpt-(?!oss|neo|j\b|2\b)|chatgpt-|o\d(-|$)|codex-|computer-use-|(davinci|babbage)-002)"
)
O_SERIES = re.compile(r"(ft:)?o\d(-|$)")
MAX_STOPS = 4


def rules_apply(context: RequestContext) -> bool:
    return context.deployment is not None or _is_openai_model(context.body.get("model", ""))


@lru_cache(maxsize=256)
def _is_openai_model(name: str) -> bool:
    return bool(OPENAI_MODEL.match(name))


def check_parameters(context: RequestContext) -> None:
    stop = context.as_sent.get("stop")
    if isinstance(stop, list) and len(stop) > MAX_STOPS:
        raise too_long("stop", stop, MAX_STOPS)
    body = context.body
    if "max_tokens" in body and "messages" in body and O_SERIES.match(body.get("model", "")):
        message = (
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
        raise NextwordError(message, code="unsupported_parameter", param="max_tokens")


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
    for place, each in subschemas(schema):
        if fault := _fault(each, strict):
            return f"In context={tuple(step[:60] for step in place)}, {fault}."
    return None


def _fault(schema: Json, strict: bool) -> str | None:
    types = schema.get("type")
    types = types if isinstance(types, list) else [types]
    if "array" in types and "items" not in schema:
        return "array schema missing items"
    if not strict or "object" not in types:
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
