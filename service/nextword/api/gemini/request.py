"""What a request may hold, and the engine's request from it."""

from typing import Any

from marshmallow import ValidationError

from nextword.api.gemini.content import Conversation, text_of
from nextword.api.gemini.provider import invalid, load_model, message, snake_case, unknown_name
from nextword.api.gemini.tools import json_schema, parse_tool_choice, parse_tools, restore_formats
from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import MAX_ALTERNATIVES
from nextword.api.http.schemas import OBJECT, OBJECTS, as_given, parse_stop, sampling_params
from nextword.api.http.validation import FieldError, field, is_mistyped
from nextword.engine.checks import check_schemas
from nextword.engine.request import ANY_OBJECT, AUTO, NO_CAP, Message, Request
from nextword.errors import NextwordError
from nextword.fields import parsed
from nextword.json_schema import PlainEnum
from nextword.json_text import Json

CONFIG = "generation_config"
MAX_INT = 2**31 - 1
RANGES: dict[str, tuple[float, float]] = {
    "temperature": (0.0, 2.0),
    "top_p": (0.0, 1.0),
    "top_k": (0, MAX_INT),
    "presence_penalty": (-2.0, 2.0),
    "frequency_penalty": (-2.0, 2.0),
    "seed": (-MAX_INT - 1, MAX_INT),
    "max_output_tokens": (1, MAX_INT),
    "candidate_count": (1, 8),
    "logprobs": (0, MAX_ALTERNATIVES),
    "min_tokens": (0, MAX_INT),  # Gemini has neither this nor `ignore_eos`
}
# A name that is nearly one of these is a typo. Any other may be from a newer SDK, and passes.
FIELDS = frozenset({"contents", "system_instruction", "tools", "tool_config", CONFIG})
CONFIG_FIELDS = frozenset(
    {
        *RANGES,
        *("stop_sequences", "thinking_config", "response_logprobs", "response_mime_type"),
        *("response_schema", "response_json_schema"),
    }
)
OPENAI_FIELDS = {"messages", "max_tokens", "stop", "stream", "tool_choice"}


class GenerateContentRequest(LenientSchema):
    """Each field has two spellings, so `read_request` checks them, and not marshmallow."""

    contents = parsed("A last turn from the model is continued.", as_given, [OBJECTS, OBJECT])
    systemInstruction = parsed("The system prompt.", as_given, [OBJECT])  # noqa: N815
    tools = parsed("With `functionDeclarations` to call.", as_given, [OBJECTS, OBJECT])
    toolConfig = parsed("Whether to call one.", as_given, [OBJECT])  # noqa: N815
    generationConfig = parsed("Sampling, schemas and thinking.", as_given, [OBJECT])  # noqa: N815


def read_request(context: RequestContext, sent: object) -> Request:
    """This also fills `context.body`, with the fields in snake_case."""
    model = load_model(context)
    context.body = body = context.compute(lambda: _read_fields(sent))
    body["model"], config = context.path_part("id"), body[CONFIG]
    seed, cap = context.seed(config.get("seed")), config.get("max_output_tokens", NO_CAP)
    request = Request(
        model,
        sampling_params(config, seed=seed, max_tokens=cap),
        messages=body["messages"],
        continue_final_message=body["messages"][-1].role == "assistant",
        n=config.get("candidate_count", 1),
        tools=body["functions"],
        tool_choice=body["tool_choice"],
        schema=config["schema"],
        may_reason=config["thinking_config"].get("thinking_budget") != 0,
        logprobs=config.get("logprobs", 0) if config.get("response_logprobs") else None,
        field_names={"messages": "contents", "schema": "response_schema"},
    )
    check_schemas(request)
    return request


def _read_fields(sent: object) -> Json:
    body = message(sent, "generate_content_request")
    _check_names(sent, FIELDS, "")
    conversation = Conversation(body.get("contents", []))
    system = "system_instruction" in body and text_of(
        body["system_instruction"], "system_instruction"
    )
    functions = parse_tools(body["tools"]) if "tools" in body else []
    choice = parse_tool_choice(body["tool_config"]) if "tool_config" in body else AUTO
    return body | {
        "messages": [*([Message("system", system)] if system else []), *conversation.messages],
        "functions": functions,
        "tool_choice": choice if functions else AUTO,
        "unsigned_call": conversation.unsigned_call,
        CONFIG: _read_config(body.get(CONFIG, {})),
    }


def _check_names(sent: Any, known: frozenset[str], path: str) -> None:
    for written in sent:
        if (name := snake_case(written[:60])) not in known:
            is_misplaced = name in OPENAI_FIELDS or name in CONFIG_FIELDS
            if is_misplaced or is_mistyped(name, known):
                raise unknown_name(written[:60], path)


def _read_config(sent: object) -> Json:
    given = message(sent, CONFIG)
    _check_names(sent, CONFIG_FIELDS, CONFIG)
    config = {name: _number(name, given[name]) for name in RANGES if name in given}
    for name in "response_logprobs", "ignore_eos":
        config[name] = bool(field(given, name, bool, CONFIG, required=False))
    if "stop_sequences" in given:
        try:
            config["stop"] = parse_stop(given["stop_sequences"])
        except ValidationError as error:
            raise invalid(f"{CONFIG}.stop_sequences", error.args[0]) from None
    thinking = message(given.get("thinking_config", {}), f"{CONFIG}.thinking_config")
    if "thinking_budget" in thinking and "thinking_level" in thinking:
        raise NextwordError("You can only set only one of thinking budget and thinking level.")
    mime_type, schema = given.get("response_mime_type"), given.get("response_json_schema")
    if "response_schema" in given:
        schema = json_schema(given["response_schema"], f"{CONFIG}.response_schema")
    elif schema is not None:
        restore_formats(schema)
    if mime_type == "text/x.enum" and isinstance(schema, dict) and "enum" in schema:
        schema = PlainEnum(
            enum=list(map(str, field(schema, "enum", list, f"{CONFIG}.response_schema")))
        )
    elif schema is None and mime_type == "application/json":
        schema = ANY_OBJECT
    return config | {"thinking_config": thinking, "response_mime_type": mime_type, "schema": schema}


def _number(name: str, value: Any) -> Any:
    """Protobuf takes 40.0, and "40", for 40."""
    low, high = RANGES[name]
    try:
        number = float(str(value))
    except ValueError:
        raise FieldError("type", f"{CONFIG}.{name}", type(low), value) from None
    if not low <= number <= high:
        raise invalid(f"{CONFIG}.{name}", f"{name} must be in the range [{low}, {high}].")
    return type(low)(number)
