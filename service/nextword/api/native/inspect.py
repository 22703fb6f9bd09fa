"""POST /inspect"""

import math
from typing import Annotated, Protocol, TypedDict, runtime_checkable

import numpy as np
import orjson

from nextword.api.http.admission import run_model
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import tokens_field
from nextword.api.native.generate import PromptFields, messages_of
from nextword.engine.prompts import read_prompts
from nextword.engine.request import Request
from nextword.errors import NextwordError, quote
from nextword.fields import integer
from nextword.loop.distribution import Logits
from nextword.loop.logprobs import likeliest
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import Encoding

routes = Routes("Models")

MAX_WEIGHTS = 500_000  # of attention, in one reply: about 6 MB of JSON
MAX_TOP = 20
EXAMPLES = {"with GPT-2 served": {"model": "gpt2", "prompt": "The keys to the cabinet"}}


@runtime_checkable
class Inspectable(Protocol):
    attention_heads: int  # in all its layers

    def inspect(self, prompt: Encoding) -> tuple[list[int], np.ndarray, list[Logits]]: ...


class InspectRequest(PromptFields):
    context = tokens_field("Tokens, as /stages/tokenize gives them, in place of `prompt`.")
    top = integer("How many tokens to give for each layer.", 1, MAX_TOP, load_default=5)


class InspectReply(TypedDict):
    model: str
    tokens: list[str]
    attention: Annotated[
        list[list[list[float]]],
        "[layer][head][token]: how much the last token attends to each. A head's sum to 1.",
    ]
    layers: Annotated[
        list[list[tuple[str, float]]],
        "The logit lens: each layer's likeliest [token, probability] pairs, if it were the last.",
    ]


@routes.add("POST", "/inspect", InspectRequest, InspectReply, EXAMPLES)
def inspect_layers(context: RequestContext) -> dict[str, object]:
    """Show what each layer of a transformer does at a prompt's last token."""
    model, body = context.model(), context.body
    if not isinstance(model, Inspectable):
        message = (
            f"{quote(context.model_name)} has no layers to inspect. Name a transformer, such as "
            "the one that `nextword serve --model hf:openai-community/gpt2` adds."
        )
        raise NextwordError(message, code="not_a_transformer", param="model")
    given, messages = body["prompt"], messages_of(body)
    if "context" in body:
        if given or messages:
            raise NextwordError("Send one of prompt, messages or context.", param="context")
        given = context.compute(lambda: list(model.read_context(body["context"])))
    request = Request(model, SamplingParams(), [given], messages)
    [prompt], count = read_prompts(request, context.service.limits)
    if count > (most := MAX_WEIGHTS // model.attention_heads):
        message = f"/inspect shows up to {most:,} tokens of this model, and this has {count:,}."
        raise NextwordError(message, code="limit_exceeded", param=request.prompt_field)

    def describe() -> dict[str, object]:
        ids, attention, lens = model.inspect(prompt)
        names = model.tokenizer.tokens
        layers = [
            [(names[at], math.exp(dist.entry(at)[1])) for at in likeliest(dist, body["top"])]
            for dist in lens
        ]
        weights = orjson.dumps(attention, option=orjson.OPT_SERIALIZE_NUMPY)  # in float32's digits
        return {
            "model": context.model_name,
            "tokens": [names[each] for each in ids],
            "attention": orjson.Fragment(weights),
            "layers": layers,
        }

    return run_model(context, model, describe, count, context.size)
