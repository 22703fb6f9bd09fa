"""POST /score"""

from collections.abc import Mapping
from functools import partial

from marshmallow import Schema, fields

from nextword.api.http.admission import run_model
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import ModelFields, response_field, response_list, tokens_field
from nextword.engine.limits import check
from nextword.engine.prompts import limits_for
from nextword.errors import NextwordError
from nextword.fields import flag, text
from nextword.loop.model import Model
from nextword.loop.scoring import pool, score
from nextword.loop.tokenizer import Encoding

routes = Routes("Generate and score")


class ScoreRequest(ModelFields):
    tokens = tokens_field("Tokens to score exactly as given, in place of `text`.")
    texts = tokens_field("Several texts, in place of `text`.")
    prompt = text("Context, which is not scored.", load_default="")
    eos = flag("Score the `</s>` that closes the text.", load_default=True)
    text = text("The text to score.")


class Impossible(Schema):
    step = response_field(fields.Integer)
    context = response_list(fields.String)
    token = response_field(fields.String)
    message = response_field(fields.String, "Why, and what would help.")


class Summary(Schema):
    logprob = response_field(fields.Float, "Null is the log of zero.", allow_none=True)
    perplexity = response_field(fields.Float, "Over all tokens, `</s>` included.", allow_none=True)
    perplexity_without_unknown = response_field(fields.Float, allow_none=True)
    bits_per_token = response_field(fields.Float, allow_none=True)
    bits_per_byte = response_field(
        fields.Float,
        "Over the text's UTF-8, with the spelling of unknown words. It compares any two models.",
        allow_none=True,
    )
    token_count = response_field(fields.Integer)
    unknown_count = response_field(fields.Integer)


class Score(Summary):
    tokens = response_list(fields.String, required=False)
    logprobs = response_list(fields.Float(allow_none=True), required=False)
    probability = response_field(fields.Float, "Rounds to 0 for a long text.", required=False)
    unknown = response_list(fields.String, "The words outside the vocabulary.", required=False)
    impossible = response_field(
        fields.Nested,
        "The first step of probability 0.",
        Impossible,
        required=False,
        allow_none=True,
    )


class ScoreReply(Score):
    model = response_field(fields.String)
    results = response_list(
        fields.Nested(Score), "For `texts`; the rest is pooled.", required=False
    )


EXAMPLES = {"one": {"text": "the cat"}, "several": {"texts": ["the cat", "a dog"]}}


@routes.add("POST", "/score", ScoreRequest, ScoreReply, EXAMPLES)
def score_text(context: RequestContext) -> Mapping[str, object]:
    """Say how likely the model was to write a text, token by token."""
    body = context.body
    if ("text" in body) + ("texts" in body) + ("tokens" in body) != 1:
        raise NextwordError('Send one of text, texts or tokens: {"text": "the cat"}.', param="text")
    check(len(body.get("texts", ())), context.service.limits.texts, "texts", "texts")
    model = context.model()
    prompt, texts = context.compute(partial(_encode, context, model))

    def score_all() -> Mapping[str, object]:
        scores = score(model, prompt, texts)
        return {**pool(model, texts, scores), "results": scores} if "texts" in body else scores[0]

    longest = len(prompt.tokens) + max((len(each.tokens) for each in texts), default=0)
    scored = run_model(context, model, score_all, longest, context.size)
    return {"model": context.model_name, **scored}


def _encode(context: RequestContext, model: Model) -> tuple[Encoding, list[Encoding]]:
    body, tokenizer = context.body, model.tokenizer
    limits = limits_for(model, context.service.limits)
    prompt = tokenizer.encode(body["prompt"], limits.prompt_tokens)
    count = len(prompt.tokens)
    limits.check_prompt(count + len(body.get("tokens", ())), "text")
    if "tokens" in body:
        texts = [tokenizer.from_tokens(body["tokens"])]
    else:
        encode, texts, room = (
            tokenizer.encode_after(prompt, body["eos"]),
            [],
            limits.prompt_tokens - count,
        )
        for each in body["texts"] if "texts" in body else [body["text"]]:
            texts.append(encode(each, room))
            count += len(texts[-1].tokens)
            limits.check_prompt(len(prompt.tokens) + len(texts[-1].tokens), "text")
            context.service.limits.check_prompt(count, "text")
    return prompt, texts
