"""What /api/chat and /api/generate accept in common, and the engine's request that comes of it."""

from typing import Any

from nextword.api.http.body import LenientSchema, load_body
from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import logprobs_fields
from nextword.api.http.schemas import OBJECT, sampling_fields, sampling_params
from nextword.api.http.validation import FieldError, expect
from nextword.api.ollama.provider import OllamaModelField
from nextword.engine.checks import check_schemas
from nextword.engine.request import ANY_OBJECT, NO_CAP, Request
from nextword.errors import NextwordError, quote
from nextword.fields import declared_fields, flag, integer, parsed
from nextword.loop.model import Model

OPTION_TYPES = {int: "integer", float: "float32", bool: "boolean", list: "array"}
THINK_LEVELS = ("high", "medium", "low", "max")


class Options(LenientSchema):
    unsupported = {"typical_p": (1,)}  # noqa: RUF012

    num_predict = integer("The most tokens in the reply. Below 0 there is no cap.", -2)
    repeat_last_n = integer("0 turns the repeat penalty off.", -1)
    seed, stop, temperature = sampling_fields("seed", "stop", "temperature")
    top_k, top_p, min_p = sampling_fields("top_k", "top_p", "min_p")
    presence_penalty, frequency_penalty = sampling_fields("presence_penalty", "frequency_penalty")
    (repeat_penalty,) = sampling_fields("repetition_penalty")
    min_tokens, ignore_eos = sampling_fields("min_tokens", "ignore_eos")  # Ollama has neither


def parse_options(value: object) -> dict[str, Any]:
    # Ollama reads every number as a float, so a `top_k` of 40.0 is fine.
    given = expect(value, dict, "options")
    sent = {k: int(v) if type(v) is float and v.is_integer() else v for k, v in given.items()}
    try:
        if sent.get("stop") is not None:
            expect(sent["stop"], list, "stop")
        return load_body(Options, sent)
    except NextwordError as error:
        if isinstance(error, FieldError) and error.problem == "type":
            message = f'option "{error.path}" must be of type {OPTION_TYPES[error.expected]}'
        else:
            message = f"options.{error.message}"
        raise NextwordError(message, code=error.code, param=error.param) from None


def parse_format(value: object) -> object:
    """The schema that the reply must fit, or None for plain text."""
    if isinstance(value, dict):
        return value
    if value in ("", "json"):
        return ANY_OBJECT if value else None
    raise NextwordError('invalid format; expected "json" or a valid JSON Schema object')


def parse_think(value: object) -> bool:
    if isinstance(value, bool) or value in THINK_LEVELS:
        return value is not False
    choices = '"high", "medium", "low", "max", true, or false'
    if isinstance(value, str):
        raise NextwordError(f'invalid think value: "{quote(value)[1:-1]}" (must be {choices})')
    raise NextwordError(f"think must be a boolean or string ({choices})")


class GeneratingFields(OllamaModelField):
    stream = flag("Send JSON lines as the tokens are made.", load_default=True)
    options = parsed(
        f"These count: {', '.join(declared_fields(Options))}.", parse_options, [OBJECT]
    )
    format = parsed("`json`, or a JSON Schema.", parse_format, [{"enum": ["", "json"]}, OBJECT])
    think = parsed(
        "False leaves out a script's reasoning.",
        parse_think,
        [{"type": "boolean"}, {"enum": list(THINK_LEVELS)}],
        load_default=True,
    )
    logprobs, top_logprobs = logprobs_fields()


def engine_request(context: RequestContext, model: Model, **asked: Any) -> Request:
    """The engine's request, from the common fields and from what one route has `asked` besides."""
    body = context.body
    options = body.get("options", {})
    cap, penalty = options.get("num_predict", -1), options.get("repeat_penalty", 1)
    params = sampling_params(
        options,
        seed=context.provider_seed(options.get("seed")),
        max_tokens=NO_CAP if cap < 0 else cap,
        repetition_penalty=1 if options.get("repeat_last_n") == 0 else penalty,
    )
    request = Request(
        model,
        params,
        schema=body.get("format"),
        logprobs=body["top_logprobs"] if body["logprobs"] else None,
        may_reason=body["think"],
        field_names={"max_tokens": "options.num_predict", "schema": "format"},
        **asked,
    )
    check_schemas(request)
    return request
