"""vLLM's routes between text and token ids."""

from marshmallow import Schema, fields

from nextword.api.native.schemas import sent, sent_list
from nextword.api.openai.messages import MESSAGE, Message, parse_messages
from nextword.api.openai.request import ModelField, check_ids, find_model
from nextword.api.openai.turn import tokens_of
from nextword.api.routing import MODEL_PREFIX, Routes
from nextword.api.service import Exchange
from nextword.errors import NextwordError
from nextword.fields import flag, list_of, parsed, text
from nextword.loop.model import Model
from nextword.loop.prompt import Prompt, spell_out
from nextword.models.vocabulary import END, START, UNKNOWN

routes = Routes("vLLM")

IDS = {"type": "array", "items": {"type": "integer", "minimum": 0}}


def prompt_from_ids(model: Model, ids: list[int], param: str) -> Prompt:
    check_ids(ids, model, param)
    tokens = list(map(model.vocabulary.tokens.__getitem__, ids))
    return Prompt("".join(spell_out(model, tokens)), tokens)


class TokenizeRequest(ModelField):
    prompt = text("The text to split.")
    messages = parsed(
        "In place of `prompt`.", parse_messages, [{"type": "array", "items": MESSAGE}]
    )
    return_token_strs = flag("Also give the tokens as strings.", load_default=False)


class TokenizeReply(Schema):
    tokens = sent_list(fields.Integer, "No `<s>` is added. An unknown word is 0, which is `<unk>`.")
    count = sent(fields.Integer)
    max_model_len = sent(fields.Integer)
    token_strs = sent_list(fields.String, allow_none=True)


TEXT = {"toy": {"model": "toy", "prompt": "the cat"}}


@routes.add("POST", "/tokenize", TokenizeRequest, TokenizeReply, TEXT, per_model=True)
def tokenize(exchange: Exchange) -> dict[str, object]:
    """Turn text into token ids."""
    body, limits = exchange.body, exchange.service.limits
    if ("prompt" in body) == ("messages" in body):
        raise NextwordError("Send either prompt or messages.", param="prompt")
    _, model = find_model(exchange)
    messages = body["messages"] if "messages" in body else [Message("user", body["prompt"])]
    tokens = exchange.compute(lambda: tokens_of(model, messages))
    limits.check_prompt(len(tokens), "prompt")
    return {
        "tokens": model.vocabulary.encode(tokens).tolist(),
        "count": len(tokens),
        "max_model_len": limits.prompt_tokens,
        "token_strs": tokens if body["return_token_strs"] else None,
    }


class DetokenizeRequest(ModelField):
    tokens = parsed("", lambda v: list_of(int, v, "must be a list of ids"), [IDS], required=True)


class DetokenizeReply(Schema):
    prompt = sent(fields.String)


TOY_IDS = {"toy": {"model": "toy", "tokens": [3, 5]}}


@routes.add("POST", "/detokenize", DetokenizeRequest, DetokenizeReply, TOY_IDS, per_model=True)
def detokenize(exchange: Exchange) -> dict[str, object]:
    """Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is."""
    _, model = find_model(exchange)
    ids = exchange.body["tokens"]
    exchange.service.limits.check_prompt(len(ids), "tokens")
    prompt = exchange.compute(lambda: prompt_from_ids(model, ids, "tokens"))
    return {"prompt": prompt.text or "".join(prompt.tokens)}


class TokenizerInfoReply(Schema):
    tokenizer_class = sent(fields.String)
    bos_token = sent(fields.String)
    eos_token = sent(fields.String)
    unk_token = sent(fields.String)
    vocab_size = sent(fields.Integer)


@routes.add("GET", MODEL_PREFIX + "/tokenizer_info", reply=TokenizerInfoReply)
def tokenizer_info(exchange: Exchange) -> dict[str, object]:
    """Name the markers.

    This exists only under a model's URL. lm-eval names no model when it tokenizes, so at the root
    it could score one model with another's ids.
    """
    _, model = find_model(exchange)
    return {
        "tokenizer_class": model.tokenizer.name,
        "bos_token": START,
        "eos_token": END,
        "unk_token": UNKNOWN,
        "vocab_size": len(model.vocabulary),
    }
