"""The four stages of the loop, one route each, to be driven by hand."""

from itertools import islice
from typing import Annotated, Any, NotRequired, TypedDict

import numpy as np
from marshmallow import ValidationError

from nextword.api.http.admission import run_model
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import (
    ROW,
    FilterFields,
    ModelFields,
    as_given,
    decoding_field,
    sampling_params,
    tokens_field,
)
from nextword.api.native.generate import PromptFields, messages_of
from nextword.engine.chat import read_messages
from nextword.engine.prompts import limits_for
from nextword.engine.request import Request
from nextword.errors import NextwordError
from nextword.fields import integer, parsed, text
from nextword.loop.distribution import Distribution, ListedDistribution, Logits
from nextword.loop.generate import decode, distribution, tokenize
from nextword.loop.logprobs import describe_distribution
from nextword.loop.sampling import Sampler, SamplingParams
from nextword.loop.tokenizer import Encoding
from nextword.models.table.validation import MAX_FINDINGS, row_faults
from nextword.models.vocabulary import START

routes = Routes("The four stages")

MAX_LOGIT = 1e300  # so that the gap between two is still a float
PAIR_BYTES = 8  # a pair takes about as long to write as this many bytes take to read


class TokenizeStageRequest(PromptFields):
    pass


class ContextReply(TypedDict):
    context: Annotated[list[str], "Tokens. A sentence model's start with `<s>`."]


@routes.add(
    "POST", "/stages/tokenize", TokenizeStageRequest, ContextReply, {"a": {"prompt": "the"}}
)
def tokenize_stage(context: RequestContext) -> dict[str, object]:
    """1. Turn a prompt, or a conversation in the model's chat template, into a context."""
    model, messages = context.model(), messages_of(context.body)
    limits = limits_for(model, context.service.limits)

    def encode() -> Encoding:
        if messages is None:
            return tokenize(model, context.body["prompt"], limits.prompt_tokens)
        request = Request(model, SamplingParams(), messages=messages)
        return read_messages(request, limits.prompt_tokens)[0]

    prompt = context.compute(encode)
    limits.check_prompt(len(prompt.tokens), "messages" if messages else "prompt")
    return {"context": context.compute(lambda: model.show_context(prompt))}


class DistributionRequest(ModelFields):
    context = tokens_field("The tokens so far, as stage 1 gives them.", required=True)
    top = integer("Give only this many, the likeliest first.", 1)


class DistributionReply(TypedDict):
    distribution: Annotated[list[tuple[str, float]], "[token, probability] pairs, in ruler order."]
    context: Annotated[list[str], "The part of the context that the model looked at."]
    logits: NotRequired[Annotated[list[tuple[str, float]], "[token, logit] pairs, from a network."]]
    withheld: Annotated[
        float,
        "The model's probability of what is never drawn, such as `<unk>`. The rest is rescaled to "
        "sum to 1.",
    ]


AFTER_THE = {"the": {"context": [START, "the"]}}


@routes.add("POST", "/stages/distribution", DistributionRequest, DistributionReply, AFTER_THE)
def distribution_stage(context: RequestContext) -> dict[str, object]:
    """2. Give the distribution of what may follow a context."""
    model, tokens = context.model(), context.body["context"]
    if model.max_model_len:
        limits_for(model, context.service.limits).check_prompt(len(tokens), "context")

    def describe() -> dict[str, object]:
        dist = distribution(model, model.read_context(tokens))
        return describe_distribution(model, dist, context.body.get("top"))

    try:
        size = PAIR_BYTES * len(model.tokenizer.tokens)
        return run_model(context, model, describe, len(tokens), size)
    except NextwordError as error:
        error.param = "context"
        raise


def parse_logits(value: Any) -> dict[str, float]:
    pairs = list(map(list, value.items())) if isinstance(value, dict) else value
    wanted = 'must be pairs such as [["cat", 2.5]], with no token twice'
    if not pairs or not isinstance(pairs, list):
        raise ValidationError(wanted)
    logits = {}
    for pair in pairs:
        match pair:
            case [str(token), logit] if type(logit) in (int, float) and token not in logits:
                logits[token] = max(min(logit, MAX_LOGIT), -MAX_LOGIT)
            case _:
                raise ValidationError(wanted)
    return logits


def parse_draw(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value < 1:
        raise ValidationError("must be a number from 0 up to, but not including, 1")
    return value


class DecodeRequest(FilterFields):
    distribution = parsed("A row, as pairs or as an object.", as_given, [ROW])
    logits = parsed("[token, logit] pairs, in place of `distribution`.", parse_logits, [ROW])
    u = parsed(
        "The draw. Greedy decoding needs none.",
        parse_draw,
        [{"type": "number", "minimum": 0, "exclusiveMaximum": 1}],
    )
    decoding = decoding_field()


class DecodeReply(TypedDict):
    token: str
    logprob: Annotated[float, "In the distribution as it was sent."]
    ruler: Annotated[list[tuple[str, float]], "The tokens that the filters kept, and their shares."]


ROW_OF_THE = [["cat", 0.5], ["dog", 0.3], ["mat", 0.1], ["rug", 0.1]]
DRAW = {"dog": {"distribution": ROW_OF_THE, "u": 0.62}}


@routes.add("POST", "/stages/decode", DecodeRequest, DecodeReply, DRAW)
def decode_stage(context: RequestContext) -> dict[str, object]:
    """3. Take the first token whose running sum exceeds the draw."""
    return context.compute(lambda: _decode(context.body))


def _decode(body: dict[str, Any]) -> dict[str, object]:
    params = sampling_params(body)
    if "u" not in body and params.temperature != 0:
        raise NextwordError("u is required, unless decoding is greedy.", param="u")
    tokens, dist = _read_distribution(body)
    sampler = Sampler(params)
    position, logprob = decode(dist, body.get("u", 0.0), sampler)

    kept, shares = np.arange(len(tokens)), dist.probabilities()
    if not sampler.is_neutral:
        cdf = sampler.reshape(dist)
        kept = kept if cdf.kept is None else cdf.kept
        shares = np.diff(cdf.ends, prepend=0.0)
    pairs = zip(kept.tolist(), shares.tolist(), strict=True)
    ruler = [(tokens[at], share) for at, share in pairs if share > 0]
    return {"token": tokens[position], "logprob": logprob, "ruler": ruler}


def _read_distribution(body: dict[str, Any]) -> tuple[list[str], Distribution]:
    """The tokens that were sent, and a distribution whose ids are their positions."""
    if ("distribution" in body) == ("logits" in body):
        raise NextwordError("Send either distribution or logits.", param="distribution")
    if "logits" in body:
        return list(body["logits"]), Logits(np.array([*body["logits"].values()], np.float64), ())
    entries: dict[str, float] = {}
    faults = list(islice(row_faults("distribution", body["distribution"], entries), MAX_FINDINGS))
    if faults:
        raise NextwordError(
            faults[0]["message"], code=faults[0]["code"], param="distribution", details=faults
        )
    return list(entries), ListedDistribution(range(len(entries)), list(entries.values()), ())


class AppendRequest(ModelFields):
    context = tokens_field("The tokens so far.", required=True)
    token = text(required=True)


class AppendReply(ContextReply):
    done: Annotated[bool, "Whether it was one of the model's stop tokens, such as `</s>`."]


DOG = {"dog": {"context": [START, "the"], "token": "dog"}}


@routes.add("POST", "/stages/append", AppendRequest, AppendReply, DOG)
def append_stage(context: RequestContext) -> dict[str, object]:
    """4. Add a token to the context."""
    model, token = context.model(), context.body["token"]
    done = any(model.tokenizer.tokens[each] == token for each in model.stop_ids)
    return {"context": [*context.body["context"], token], "done": done}
