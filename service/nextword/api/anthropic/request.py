"""What a request may hold, the rules between its fields, and the engine's request from it."""

from typing import NamedTuple

from nextword.api.anthropic.constraints import check_strict, restore_constraints
from nextword.api.anthropic.content import parse_messages, parse_system
from nextword.api.anthropic.provider import NO_THREADS, invalid, unknown_tag
from nextword.api.anthropic.tools import (
    ToolSet,
    parse_format,
    parse_output_config,
    parse_tool_choice,
    parse_tools,
)
from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.model_rules import check_model_rules
from nextword.api.http.schemas import (
    OBJECT,
    OBJECTS,
    STRINGS,
    parse_stop,
    sampling_fields,
    sampling_params,
)
from nextword.api.http.validation import expect, field, is_mistyped
from nextword.engine.checks import SchemaError, check_schemas
from nextword.engine.request import NO_CAP, Request, ToolChoice
from nextword.errors import NextwordError
from nextword.fields import MAX_NAME_LENGTH, integer, number, parsed, text
from nextword.json_text import Json

MIN_BUDGET = 1024
FORMAT_PATH = "output_config.format.schema"
DRAFT = "It must match JSON Schema draft 2020-12."
THINKING_TYPES = ("enabled", "adaptive", "between_tools", "disabled")
# A program that was written for OpenAI sends these, and Anthropic refuses them.
OPENAI_FIELDS = {
    *("stop", "n", "response_format", "max_completion_tokens", "stream_options", "user"),
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs"),
    *("parallel_tool_calls", "reasoning_effort", "functions", "prompt"),
}
# A name that is nearly one of these is a typo. Any other may be from a newer SDK, and passes.
FIELDS = frozenset(
    {
        *("model", "messages", "max_tokens", "system", "tools", "tool_choice", "thinking"),
        *("stream", "temperature", "top_k", "top_p", "stop_sequences", "output_config"),
        *("output_format", "metadata", "cache_control", "service_tier", "mcp_servers"),
    }
)

MESSAGE = {
    "type": "object",
    "properties": {
        "role": {"enum": ["user", "assistant", "system"]},
        "content": {"anyOf": [{"type": "string"}, OBJECTS]},
    },
    "required": ["role", "content"],
}


class Thinking(NamedTuple):
    type: str | None = None  # if the request does not say, a script may think
    budget_tokens: int | None = None
    is_omitted: bool = False  # a thought is sent as its signature alone


def parse_thinking(value: object) -> Thinking:
    thinking = expect(value, dict, "thinking")
    kind, budget = field(thinking, "type", str, "thinking"), None
    if kind not in THINKING_TYPES:
        raise invalid("thinking", unknown_tag(kind, "'enabled', 'adaptive', 'disabled'"))
    if kind == "enabled":
        budget = field(thinking, "budget_tokens", int, "thinking.enabled")
        if budget < MIN_BUDGET:
            problem = f"Input should be greater than or equal to {MIN_BUDGET}"
            raise invalid("thinking.enabled.budget_tokens", problem)
    return Thinking(kind, budget, thinking.get("display") == "omitted")


def parse_stop_sequences(value: object) -> tuple[str, ...]:
    given = expect(value, list, "stop_sequences")
    stops = parse_stop(given)
    if not all(map(str.strip, given)):
        raise invalid("stop_sequences", "each stop sequence must contain non-whitespace")
    return stops


class CountTokensRequest(LenientSchema):
    unsupported = {"resumption": ()}  # noqa: RUF012

    model = text("Under a model's URL it is only echoed.", MAX_NAME_LENGTH, required=True)
    messages = parsed(
        "A last message from the assistant is continued.",
        parse_messages,
        [{"type": "array", "items": MESSAGE, "minItems": 1}],
        required=True,
    )
    system = parsed("The system prompt.", parse_system, [{"type": "string"}, OBJECTS])
    tools = parsed("Tools to call.", parse_tools, [OBJECTS])
    tool_choice = parsed(
        "`auto`, the default, calls one tool unless the last block is a tool's result.",
        parse_tool_choice,
        [OBJECT],
    )
    output_config = parsed("Its `format` holds a JSON Schema.", parse_output_config, [OBJECT])
    output_format = parsed("The older place for that format.", parse_format, [OBJECT])
    thinking = parsed("Only a script thinks.", parse_thinking, [OBJECT])

    @classmethod
    def check_unknown(cls, name: str, value: object) -> None:
        if name in OPENAI_FIELDS or is_mistyped(name, FIELDS):
            raise invalid(name[:60], "Extra inputs are not permitted")
        if name == "thread" and value is not None:
            message = "thread is not supported here. Send the whole conversation."
            raise NextwordError(message, code=NO_THREADS)
        super().check_unknown(name, value)


class MessagesRequest(CountTokensRequest):
    max_tokens = integer("The most tokens in the reply.", required=True)
    stop_sequences = parsed("Cut the text before any of these.", parse_stop_sequences, [STRINGS])
    temperature = number("Below 1 sharpens the distribution; 0 is greedy.", high=1, load_default=1)
    top_k, top_p, stream = sampling_fields("top_k", "top_p", "stream")
    # Anthropic has none of these three.
    seed, min_tokens, ignore_eos = sampling_fields("seed", "min_tokens", "ignore_eos")


def thinking_of(context: RequestContext) -> Thinking:
    thinking: Thinking = context.body.get("thinking", Thinking())
    return thinking


def engine_request(context: RequestContext) -> Request:
    body = context.body
    offer, choice = body.get("tools", ToolSet()), body.get("tool_choice", ToolChoice())
    schema = body.get("output_config")
    seed = context.provider_seed(body.get("seed"))
    request = Request(
        context.provider_model(""),
        sampling_params(body, seed=seed, stop=body.get("stop_sequences", ())),
        messages=[*body.get("system", ()), *body["messages"]],
        continue_final_message=body["messages"][-1].role == "assistant",
        tools=list(offer.custom.values()),
        tool_choice=offer.narrow(choice),
        schema=body.get("output_format") if schema is None else schema,
        may_reason=thinking_of(context).type != "disabled",
        field_names={"schema": FORMAT_PATH},
    )
    if request.continue_final_message and request.schema is not None:
        raise NextwordError(
            "Your API request included an `assistant` message in the final position, which would "
            "pre-fill the `assistant` response. When using output format, pre-filling the "
            "`assistant` response is not supported."
        )
    if thinking_of(context).type in ("enabled", "adaptive"):
        _check_thinking(context, choice)
    if request.tools or request.schema is not None:
        _prepare_schemas(context, request, offer)
    return request


def _check_thinking(context: RequestContext, choice: ToolChoice) -> None:
    sent, budget = context.as_sent, thinking_of(context).budget_tokens
    # Interleaved thinking spends one budget over several replies.
    is_interleaved = "interleaved-thinking" in context.request.headers.get("anthropic-beta", "")
    if budget and context.body.get("max_tokens", NO_CAP) <= budget and not is_interleaved:
        raise NextwordError("`max_tokens` must be greater than `thinking.budget_tokens`.")
    if budget and choice.mode == "required":
        raise NextwordError("Thinking may not be enabled when tool_choice forces tool use.")
    for is_wrong, problem in (
        (context.body.get("temperature", 1) != 1, "`temperature` may only be set to 1"),
        (
            context.body.get("top_p", 1) < 0.95,
            "`top_p` must be greater than or equal to 0.95 or unset",
        ),
        (sent.get("top_k") is not None, "`top_k` must be unset"),
    ):
        if is_wrong:
            raise NextwordError(f"{problem} when thinking is enabled or in adaptive mode.")


def check_for_model(context: RequestContext) -> None:
    """The rules that only some models have. Two of them are about the conversation."""
    sent = context.as_sent
    facts: Json = {}
    last = sent["messages"][-1]
    # A turn that a server tool paused is also sent back last, and is no prefill.
    if last["role"] == "assistant" and _types(last) == {"text"}:
        facts["prefill"] = True
    if thinking_of(context).type == "enabled" and context.body["messages"][-1].role == "tool":
        facts["turn_without_thinking"] = _turn_without_thinking(sent["messages"])
    check_model_rules("anthropic", context.requested_name, sent | facts)


def _turn_without_thinking(messages: list[Json]) -> int | None:
    """Where the assistant's turn began, if it has no thought. A turn goes on through results."""
    began = None
    for at in reversed(range(len(messages))):
        role, types = messages[at]["role"], _types(messages[at])
        if "thinking" in types or "redacted_thinking" in types:
            return None
        if role == "user" and "tool_result" not in types:
            break
        began = at if role == "assistant" else began
    return began


def _types(message: Json) -> set[str]:
    content = message.get("content") or ()
    return {"text"} if isinstance(content, str) else {block["type"] for block in content}


def _prepare_schemas(context: RequestContext, request: Request, offer: ToolSet) -> None:
    def prepare_strict() -> None:
        strict = {path: offer.custom[path].parameters for path in offer.strict}
        for path, schema in {**strict, FORMAT_PATH: request.schema}.items():
            if context.requested_name.startswith("claude"):
                check_strict(schema, path)
            restore_constraints(schema)

    context.compute(prepare_strict)
    try:
        check_schemas(request)
    except SchemaError as error:
        paths = {tool.name: f"{path}.input_schema" for path, tool in offer.custom.items()}
        path = paths.get(error.tool or "", FORMAT_PATH)
        raise invalid(path, f"JSON schema is invalid. {DRAFT} {error.reason}") from None
