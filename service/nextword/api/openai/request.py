"""What the three generating routes accept in common, and the engine's request that comes of it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from marshmallow import ValidationError

from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Provider
from nextword.api.http.schemas import OBJECT, SamplingFields, sampling_params
from nextword.api.openai.errors import openai_error_reply, unsupported
from nextword.api.openai.service_rules import (
    check_mentions_json,
    check_service_rules,
    rules_apply,
    schema_fault,
)
from nextword.api.openai.tools import ONLY_HOSTED, OfferedTool, OutputFormat, narrow_choice
from nextword.engine.checks import SchemaError, check_schemas
from nextword.engine.request import NO_CAP, Request, ToolChoice
from nextword.errors import NextwordError
from nextword.fields import MAX_NAME_LENGTH, integer, number, parsed, text

# The routes that OpenAI has and we do not, after "/v1" or Azure's prefix. Then vLLM's.
MISSING_ROUTES = (
    r"/(assistants|audio|batches|chatkit|containers|conversations|evals|files|fine_tuning|images"
    r"|moderations|organization|projects|realtime|skills|threads|uploads|vector_stores|videos)"
    r"(/.*)?|/responses/(compact|[^/]+/cancel)|/chat/completions/.+"
)
MISSING_VLLM_ROUTES = r"/pooling|/classify|(/v[12])?/rerank|/v1/score"
OPENAI = Provider(openai_error_reply, unsupported=f"/v1({MISSING_ROUTES})|{MISSING_VLLM_ROUTES}")

LIMIT_NAMES = ("max_completion_tokens", "max_output_tokens", "max_tokens")

# Parameters that would change the answer, each with the values at which it would not.
UNSUPPORTED: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("previous_response_id", "conversation", "audio", "web_search_options"), ()),
    **dict.fromkeys(("guided_json", "guided_regex", "guided_choice", "guided_grammar"), ()),
    **dict.fromkeys(("structured_outputs", "prompt_logprobs", "truncate_prompt_tokens"), ()),
    **dict.fromkeys(("allowed_token_ids", "prompt_embeds", "table"), ()),
    **dict.fromkeys(("functions", "stop_token_ids", "bad_words", "logits_processors"), ([],)),
    **dict.fromkeys(("background", "use_beam_search", "continue_final_message", "echo"), (False,)),
    **dict.fromkeys(("include_stop_str_in_output", "return_tokens_as_token_ids"), (False,)),
    **dict.fromkeys(("best_of", "typical_p", "length_penalty", "n"), (1,)),
    "return_token_ids": (False,),
    "function_call": ("none", "auto"),
    "num_beams": (1,),
    "no_repeat_ngram_size": (0,),
    "logprob_token_ids": ([],),
    "modalities": (["text"],),
    "prompt": (),
    "response_format": ({"type": "text"},),
    "skip_special_tokens": (True,),
    "suffix": ("",),
    "tools": ([],),
}


class ModelField(LenientSchema):
    model = text(
        "The default is `assistant`. Under a model's URL it is only echoed.", MAX_NAME_LENGTH
    )


def parse_bias(value: object) -> dict[int, float]:
    if isinstance(value, dict) and all(
        key.isdecimal() and len(key) < 10 and type(bias) in (int, float) and abs(bias) <= 100
        for key, bias in value.items()
    ):
        return {int(key): bias for key, bias in value.items()}
    raise ValidationError("must map token ids (see /tokenize) to numbers from -100 to 100")


def parse_stream_options(value: object) -> dict[str, bool]:
    names = ("include_usage", "continuous_usage_stats")
    if isinstance(value, dict) and all(isinstance(value.get(n), bool | None) for n in names):
        return {name: bool(value.get(name)) for name in names}
    raise ValidationError('must be an object such as {"include_usage": true}')


class CommonFields(SamplingFields, ModelField):
    unsupported = UNSUPPORTED

    temperature = number("Below 1 sharpens the distribution; 0 is greedy.", high=2, load_default=1)
    max_tokens = integer("The most tokens for each choice.")
    max_completion_tokens = integer("Another name for `max_tokens`, which it overrides.")
    max_output_tokens = integer("Another name for `max_tokens`, which it overrides.")
    logit_bias = parsed("Added to the logits of these token ids.", parse_bias, [OBJECT])
    stream_options = parsed(
        "`include_usage`, and vLLM's `continuous_usage_stats`.", parse_stream_options, [OBJECT]
    )


def limit_name(body: Mapping[str, object]) -> str:
    """Which name for the token limit counts in this request."""
    return next((name for name in LIMIT_NAMES if name in body), "max_tokens")


def engine_request(
    context: RequestContext, default_cap: int = NO_CAP, names: Mapping[str, str] = {}, **asked: Any
) -> Request:
    """The engine's request, from the common fields and from what one route has `asked` besides."""
    body, cap = context.body, limit_name(context.body)
    model = context.provider_model("/v1")
    if "stream_options" in body and not body["stream"]:
        message = "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        raise NextwordError(message, param="stream_options")
    if body["stream"] and body.get("prompt_logprobs"):
        message = "`prompt_logprobs` are not available when `stream=True`."
        raise NextwordError(message, param="prompt_logprobs")
    if rules_apply(context):
        context.compute(partial(check_service_rules, context))
    seed = context.provider_seed(body.get("seed"))
    params = sampling_params(body, seed=seed, max_tokens=body.get(cap, default_cap))
    names, salt = {"max_tokens": cap, **names}, body.get("cache_salt", "")
    return Request(model, params, n=body.get("n", 1), cache_salt=salt, field_names=names, **asked)


def with_tools_and_format(
    context: RequestContext, request: Request, offered: Sequence[OfferedTool], wanted: OutputFormat
) -> Request:
    """The request with these added, once they have passed the provider's checks."""
    if not offered and wanted.schema is None and "tool_choice" not in context.body:
        return request
    choice = narrow_choice(context.body.get("tool_choice", ToolChoice()), offered)
    if choice.mode == "required" and not offered and context.as_sent.get("tools"):
        raise unsupported("tool_choice", ONLY_HOSTED)
    tools = [each.tool for each in offered]
    request = request._replace(tools=tools, tool_choice=choice, schema=wanted.schema)
    try:
        check_schemas(request)
    except SchemaError as error:
        if error.tool is None:
            raise _invalid_format(wanted, error.reason) from None
        broken = next(each for each in offered if each.tool.name == error.tool)
        raise _invalid_tool(broken, error.reason) from None
    if rules_apply(context):
        context.compute(partial(_check_openai_schemas, offered, wanted))
        if wanted.type == "json_object":
            # Responses does not look for the word in its instructions.
            first = 1 if context.body.get("instructions") else 0
            check_mentions_json(
                (request.messages or ())[first:], is_chat="messages" in context.body
            )
    return request


def _check_openai_schemas(offered: Sequence[OfferedTool], wanted: OutputFormat) -> None:
    for each in offered:
        if fault := schema_fault(each.tool.parameters, each.strict):
            raise _invalid_tool(each, fault)
    if wanted.strict and (fault := schema_fault(wanted.schema or {}, strict=True)):
        raise _invalid_format(wanted, fault)


def _invalid_tool(offered: OfferedTool, reason: str) -> NextwordError:
    message = f"Invalid schema for function '{offered.tool.name}': {reason}"
    param = f"{offered.path}.parameters"
    return NextwordError(message, code="invalid_function_parameters", param=param)


def _invalid_format(wanted: OutputFormat, reason: str) -> NextwordError:
    message = f"Invalid schema for response_format '{wanted.name or wanted.type}': {reason}"
    return NextwordError(message, code="invalid_json_schema", param=wanted.param)
