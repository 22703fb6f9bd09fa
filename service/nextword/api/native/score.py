"""POST /score"""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from nextword.api.http.admission import run_model
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import ModelFields, tokens_field
from nextword.engine.limits import check
from nextword.engine.prompts import limits_for
from nextword.errors import NextwordError
from nextword.fields import flag, text
from nextword.loop.model import Model
from nextword.loop.scoring import Score, Summary, pool, score
from nextword.loop.tokenizer import Encoding

routes = Routes("Generate and score")


class ScoreRequest(ModelFields):
    tokens = tokens_field("Tokens to score exactly as given, in place of `text`.")
    texts = tokens_field("Several texts, in place of `text`.")
    prompt = text("Context, which is not scored.", load_default="")
    eos = flag("Score the `</s>` that closes the text.", load_default=True)
    text = text("The text to score.")


class ScoreReply(Score):
    model: str


class ScoresReply(Summary):
    model: str
    results: Annotated[list[Score], "One for each of `texts`. The other figures are pooled."]


EXAMPLES = {"one": {"text": "the cat"}, "several": {"texts": ["the cat", "a dog"]}}


@routes.add("POST", "/score", ScoreRequest, ScoreReply | ScoresReply, EXAMPLES)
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
