"""POST /score"""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from nextword.api.http.admission import run_model
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import ModelFields, sampling_fields, tokens_field
from nextword.engine.limits import check
from nextword.engine.prompts import limits_for
from nextword.errors import NextwordError
from nextword.fields import flag, text
from nextword.loop.model import Model
from nextword.loop.scoring import Score, Summary, Totals, pool, read_prompt, score
from nextword.loop.tokenizer import Encoding

routes = Routes("Generate and score")


class ScoreRequest(ModelFields):
    tokens = tokens_field("Tokens to score exactly as given, in place of `text`.")
    texts = tokens_field("Several texts, in place of `text`.")
    prompt = text("Context, which is not scored.", load_default="")
    bos = flag("Keep a transformer's start token in front of the prompt.", load_default=False)
    eos = flag(
        "Score the stop token after the text. The default is true, but not on subword models."
    )
    words = flag("Also score each stretch between white space.", load_default=False)
    (cache_salt,) = sampling_fields("cache_salt")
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
    if body["words"] and "tokens" in body:
        raise NextwordError("words are found in a text. Send text or texts.", param="words")
    sent = [body["text"]] if "text" in body else body.get("texts", [])
    check(len(sent), context.service.limits.texts, "texts", "texts")
    model = context.model()
    prompt, texts = context.compute(partial(_encode, context, model, sent))

    def score_all() -> Mapping[str, object]:
        totals: list[Totals] = []
        scores = score(
            model, prompt, texts, words_of=sent if body["words"] else None, totals=totals
        )
        return {**pool(totals), "results": scores} if "texts" in body else scores[0]

    longest = len(prompt.tokens) + max((len(each.tokens) for each in texts), default=0)
    scored = run_model(context, model, score_all, longest, context.size)
    return {"model": context.model_name, **scored}


def _encode(
    context: RequestContext, model: Model, sent: list[str]
) -> tuple[Encoding, list[Encoding]]:
    body, tokenizer = context.body, model.tokenizer
    limits = limits_for(model, context.service.limits)
    most = limits.prompt_tokens
    if "tokens" in body:  # exactly as given, so the prompt keeps its last space
        prompt = tokenizer.encode(body["prompt"], most)
        prompt = tokenizer.with_start(prompt) if body["bos"] else prompt
    else:
        prompt, encode = read_prompt(tokenizer, body["prompt"], body["bos"], body.get("eos"), most)
    count = given = len(prompt.tokens)
    limits.check_prompt(given + len(body.get("tokens", ())), "text")
    texts = [tokenizer.from_tokens(body["tokens"])] if "tokens" in body else []
    for each in sent:
        texts.append(encode(each, most - given))
        count += len(texts[-1].tokens)
        limits.check_prompt(given + len(texts[-1].tokens), "text")
        context.service.limits.check_prompt(count, "text")
    if salt := body.get("cache_salt"):
        prompt = prompt._replace(cache_salt=salt)
    return prompt, texts
