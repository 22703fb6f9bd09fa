"""vLLM's routes between text and token ids."""

from typing import Annotated, TypedDict

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import MODEL_PREFIX, Routes
from nextword.api.openai.messages import MESSAGE, parse_messages
from nextword.api.openai.request import OPENAI, ModelField
from nextword.engine.chat import read_messages
from nextword.engine.prompts import encode, limits_for
from nextword.engine.request import Request
from nextword.errors import NextwordError
from nextword.fields import flag, list_of, parsed, text
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import Encoding

routes = Routes("vLLM", OPENAI)

IDS = {"type": "array", "items": {"type": "integer", "minimum": 0}}


class TokenizeRequest(ModelField):
    prompt = text("The text to split.")
    messages = parsed(
        "In place of `prompt`.", parse_messages, [{"type": "array", "items": MESSAGE}]
    )
    add_special_tokens = flag(
        "Begin with `<s>`, if the model's tokenizer does so for a prompt.", load_default=True
    )
    return_token_strs = flag("Also give the tokens as strings.", load_default=False)


class TokenizeReply(TypedDict):
    tokens: Annotated[list[int], "A sentence model gives 0, `<unk>`, for an unknown word."]
    count: int
    max_model_len: int
    token_strs: list[str] | None


TEXT = {"toy": {"model": "toy", "prompt": "the cat"}}


@routes.add("POST", "/tokenize", TokenizeRequest, TokenizeReply, TEXT)
def tokenize(context: RequestContext) -> dict[str, object]:
    """Turn text into token ids."""
    body = context.body
    if ("prompt" in body) == ("messages" in body):
        raise NextwordError("Send either prompt or messages.", param="prompt")
    model = context.provider_model("/v1")
    limits = context.service.limits  # a text may be counted to learn that it is too long

    def read() -> Encoding:
        if "prompt" in body and model.chat_template and not body["add_special_tokens"]:
            tokens = model.tokenizer.tokenize(body["prompt"], limits.prompt_tokens)
            return model.tokenizer.from_tokens(tokens)
        if "prompt" in body:
            return model.tokenizer.encode(body["prompt"], limits.prompt_tokens)
        request = Request(model, SamplingParams(), messages=body["messages"])
        prompt, tokens = read_messages(request, limits.prompt_tokens)
        return prompt if model.chat_template else model.tokenizer.from_tokens(tokens)

    _, ids, tokens, _ = context.compute(read)
    limits.check_prompt(len(tokens), "prompt")
    if body["return_token_strs"]:  # as the model reads them, but an unknown word as it was typed
        by_id, unknown = model.tokenizer.tokens, model.tokenizer.unk_id
        pairs = zip(ids.tolist(), tokens, strict=True)
        tokens = [typed if each == unknown else by_id[each] for each, typed in pairs]
    return {
        "tokens": ids.tolist(),
        "count": len(tokens),
        "max_model_len": limits_for(model, limits).prompt_tokens,
        "token_strs": tokens if body["return_token_strs"] else None,
    }


class DetokenizeRequest(ModelField):
    tokens = parsed("", lambda v: list_of(int, v, "must be a list of ids"), [IDS], required=True)


class DetokenizeReply(TypedDict):
    prompt: str


TOY_IDS = {"toy": {"model": "toy", "tokens": [3, 5]}}


@routes.add("POST", "/detokenize", DetokenizeRequest, DetokenizeReply, TOY_IDS)
def detokenize(context: RequestContext) -> dict[str, object]:
    """Turn token ids into text. `<s>` and `</s>` add none, unless they are all there is."""
    model = context.provider_model("/v1")
    ids = context.body["tokens"]
    context.service.limits.check_prompt(len(ids), "tokens")
    prompt = context.compute(lambda: encode(model, ids, len(ids), "tokens"))
    return {"prompt": prompt.text or "".join(prompt.tokens)}


class TokenizerInfoReply(TypedDict):
    tokenizer_class: str
    bos_token: str | None
    eos_token: str
    unk_token: str | None
    vocab_size: int


@routes.add("GET", MODEL_PREFIX + "/tokenizer_info", reply=TokenizerInfoReply, per_model=False)
def tokenizer_info(context: RequestContext) -> dict[str, object]:
    """Name the special tokens.

    This exists only under a model's URL. lm-eval names no model when it tokenizes, so at the root
    it could score one model with another's ids.
    """
    model = context.provider_model("/v1")
    return {
        "tokenizer_class": model.tokenizer.name,
        **model.tokenizer.special_tokens,
        "vocab_size": len(model.tokenizer.tokens),
    }
