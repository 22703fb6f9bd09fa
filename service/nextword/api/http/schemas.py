"""The fields that several routes share, in requests and in replies."""

from typing import Annotated, Any, TypedDict

from marshmallow import ValidationError

from nextword.api.http.body import RequestSchema
from nextword.fields import (
    MAX_NAME_LENGTH,
    choice,
    declared_fields,
    flag,
    integer,
    list_of,
    number,
    parsed,
    text,
)
from nextword.loop.sampling import (
    MAX_SEED,
    MIN_SEED,
    PENALTY_RANGE,
    REPETITION_RANGE,
    SamplingParams,
)

MAX_STOPS = 32
MAX_STOP_LENGTH = 256
STRINGS = {"type": "array", "items": {"type": "string"}}
OBJECT = {"type": "object"}
OBJECTS = {"type": "array", "items": OBJECT}
PAIR = {"type": "array", "items": {"type": ["string", "number"]}, "minItems": 2, "maxItems": 2}
PAIRS = {"type": "array", "items": PAIR}
ROW = {"anyOf": [{"type": "object", "additionalProperties": {"type": "number"}}, PAIRS]}
TABLE = {
    "type": "object",
    "properties": {"<tokenizer>": {"type": "string"}},
    "additionalProperties": ROW,
}
EXAMPLE_TABLE = {"<s>": {"hello": 1}, "hello": {"hello": 0.5, "</s>": 0.5}}


def as_given(value: object) -> object:
    """For a value that is checked later, by a validator that reports all of its faults."""
    return value


def parse_stop(value: object) -> tuple[str, ...]:
    wanted = f"must be a string, or a list of up to {MAX_STOPS}"
    stops = list_of(str, [value] if isinstance(value, str) else value, wanted)
    if len(stops) > MAX_STOPS:
        raise ValidationError(wanted)
    if any(len(stop) > MAX_STOP_LENGTH for stop in stops):
        raise ValidationError(f"strings must be at most {MAX_STOP_LENGTH} characters")
    return tuple(filter(None, stops))


def tokens_field(description: str, **options: Any) -> Any:
    return parsed(
        description, lambda v: list_of(str, v, "must be a list of strings"), [STRINGS], **options
    )


def decoding_field() -> Any:
    return choice(
        "Draw a token, or take the likeliest.", ("sample", "greedy"), load_default="sample"
    )


class ModelFields(RequestSchema):
    model = text("A name from /models. The default is `toy`.", MAX_NAME_LENGTH)
    table = parsed(
        "A bigram table or ARPA text, in place of `model`. It is validated first.",
        as_given,
        [TABLE, {"type": "string"}],
    )


class FilterFields(RequestSchema):
    temperature = number(
        "Below 1 sharpens the distribution, above flattens it; 0 is greedy.", load_default=1
    )
    top_k = integer("Keep the k likeliest tokens; 0 or -1 keeps all.", -1, load_default=0)
    min_p = number(
        "Keep the tokens with this share of the likeliest's chance.", high=1, load_default=0
    )
    top_p = number("Keep the fewest tokens that add up to this share.", high=1, load_default=1)


class SamplingFields(FilterFields):
    seed = integer("Fixes the draws. A negative one is taken modulo 2**64.", MIN_SEED, MAX_SEED)
    stop = parsed("Cut the text before any of these.", parse_stop, [{"type": "string"}, STRINGS])
    min_tokens = integer("The reply cannot end until this many are out.", load_default=0)
    ignore_eos = flag("Go on after a stop token, to the token limit.", load_default=False)
    frequency_penalty = number("Off a token's logit, for each use.", *PENALTY_RANGE, load_default=0)
    presence_penalty = number(
        "Off a token's logit, once it is used.", *PENALTY_RANGE, load_default=0
    )
    repetition_penalty = number("Scales a used token's logit.", *REPETITION_RANGE, load_default=1)
    cache_salt = text("Only requests with the same salt share a prefix cache.", MAX_NAME_LENGTH)
    stream = flag("Send server-sent events as the tokens are made.", load_default=False)


def sampling_fields(*names: str) -> list[Any]:
    """For a protocol that has only some of them, or has them under other names."""
    return [declared_fields(SamplingFields)[name] for name in names]


PARAMS = frozenset(SamplingParams._fields)


def sampling_params(body: dict[str, Any], **overrides: Any) -> SamplingParams:
    """Take the body's fields that are named as in `SamplingParams`."""
    given = {name: body[name] for name in PARAMS.intersection(body)} | overrides
    if body.get("decoding") == "greedy":
        given["temperature"] = 0
    if given.get("top_k") == -1:
        given["top_k"] = 0
    return SamplingParams(**given)


class UsageReply(TypedDict):
    prompt_tokens: int
    completion_tokens: Annotated[int, "Steps of the loop, so a drawn `</s>` counts."]
    total_tokens: int
