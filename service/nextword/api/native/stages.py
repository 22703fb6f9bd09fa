"""The four stages of the loop, one route each, to be driven by hand."""

from itertools import islice

from marshmallow import Schema, ValidationError, fields

from nextword.api.body import RequestSchema
from nextword.api.native.schemas import (
    PAIRS,
    ROW,
    ModelFields,
    as_given,
    decoding_field,
    sent,
    sent_list,
    tokens_field,
)
from nextword.api.routing import Routes
from nextword.api.sampling import FilterFields, filters_from
from nextword.api.service import Exchange, heavy_work
from nextword.errors import NextwordError
from nextword.fields import parsed, text
from nextword.loop.append import append
from nextword.loop.decode import decode
from nextword.loop.distribution import distribution
from nextword.loop.filters import NO_FILTERS, cached_ruler
from nextword.loop.model import Row
from nextword.loop.row import ListedRow
from nextword.loop.sampler import Sampler
from nextword.loop.settings import Settings
from nextword.loop.tokenize import tokenize
from nextword.models.validation import MOST_FINDINGS, row_faults
from nextword.models.vocabulary import START, Vocabulary

routes = Routes("The four stages")

SMALL_ROW = 2000


class TokenizeStageRequest(ModelFields):
    prompt = text(load_default="")


class ContextReply(Schema):
    context = sent_list(fields.String, "Tokens, starting with `<s>`.")


@routes.add(
    "POST", "/stages/tokenize", TokenizeStageRequest, ContextReply, {"a": {"prompt": "the"}}
)
def tokenize_stage(exchange: Exchange) -> dict[str, object]:
    """1. Turn a prompt into a context."""
    _, model = exchange.model()
    tokens = exchange.compute(lambda: model.tokenizer.split(exchange.body["prompt"]))
    exchange.service.limits.check_prompt(len(tokens), "prompt")
    return {"context": exchange.compute(lambda: tokenize(model, tokens))}


class DistributionRequest(ModelFields):
    context = tokens_field("The tokens so far, starting with `<s>`.", required=True)


class DistributionReply(Schema):
    distribution = sent(fields.Raw, "[token, probability] pairs, in ruler order.", shape=PAIRS)
    context = sent_list(fields.String, "The part of the context that the model looked at.")


AFTER_THE = {"the": {"context": [START, "the"]}}


@routes.add("POST", "/stages/distribution", DistributionRequest, DistributionReply, AFTER_THE)
def distribution_stage(exchange: Exchange) -> dict[str, object]:
    """2. Give the whole row of what may follow a context."""
    _, model = exchange.model()
    if not exchange.body["context"]:
        raise NextwordError(f'context is empty. A text starts as ["{START}"].', param="context")
    try:
        row = distribution(model, exchange.body["context"])
    except NextwordError as error:
        error.param = "context"
        raise
    pairs = _pairs(row) if len(row.tokens) <= SMALL_ROW else heavy_work.run(lambda: _pairs(row))
    return {"distribution": pairs, "context": row.context}


def _pairs(row: Row) -> list[tuple[str, float]]:
    pairs = zip(row.tokens, row.probabilities().tolist(), strict=True)
    return [pair for pair in pairs if pair[1] > 0]


def parse_draw(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value < 1:
        raise ValidationError("must be a number from 0 up to, but not including, 1")
    return value


class DecodeRequest(FilterFields):
    distribution = parsed("A row, as pairs or as an object.", as_given, [ROW], required=True)
    u = parsed(
        "The draw. Greedy decoding needs none.",
        parse_draw,
        [{"type": "number", "minimum": 0, "exclusiveMaximum": 1}],
    )
    decoding = decoding_field()


class DecodeReply(Schema):
    token = sent(fields.String)
    logprob = sent(fields.Float, "In the distribution as it was sent.")
    ruler = sent(fields.Raw, "The tokens that the filters kept, and their shares.", shape=PAIRS)


ROW_OF_THE = [["cat", 0.5], ["dog", 0.3], ["mat", 0.1], ["rug", 0.1]]
DRAW = {"dog": {"distribution": ROW_OF_THE, "u": 0.62}}


@routes.add("POST", "/stages/decode", DecodeRequest, DecodeReply, DRAW)
def decode_stage(exchange: Exchange) -> dict[str, object]:
    """3. Take the first token whose running sum exceeds the draw."""
    return exchange.compute(lambda: _decode(exchange))


def _decode(exchange: Exchange) -> dict[str, object]:
    body, filters = exchange.body, filters_from(exchange.body)
    if "u" not in body and filters.temperature != 0:
        raise NextwordError("u is required, unless decoding is greedy.", param="u")
    entries: dict[str, float] = {}
    faults = list(islice(row_faults("distribution", body["distribution"], entries), MOST_FINDINGS))
    if faults:
        raise NextwordError(
            faults[0]["message"], code=faults[0]["code"], param="distribution", details=faults
        )

    row = ListedRow((), entries.items())
    sampler = Sampler(Settings(filters=filters), Vocabulary(()), [])
    token, logprob = decode(row, body.get("u", 0.0), sampler)
    if filters == NO_FILTERS:
        return {"token": token, "logprob": logprob, "ruler": _pairs(row)}
    ruler = cached_ruler(row, filters)  # the one that `decode` has just drawn on
    kept = [row.tokens[position] for position in ruler.positions.tolist()]
    shares = list(zip(kept, ruler.shares().tolist(), strict=True))
    return {"token": token, "logprob": logprob, "ruler": shares}


class AppendRequest(RequestSchema):
    context = tokens_field("The tokens so far.", required=True)
    token = text(required=True)


class AppendReply(ContextReply):
    done = sent(fields.Boolean, "Whether the token was `</s>`.")


DOG = {"dog": {"context": [START, "the"], "token": "dog"}}


@routes.add("POST", "/stages/append", AppendRequest, AppendReply, DOG)
def append_stage(exchange: Exchange) -> dict[str, object]:
    """4. Add a token to the context."""
    context = list(exchange.body["context"])
    done = append(context, exchange.body["token"])
    return {"context": context, "done": done}
