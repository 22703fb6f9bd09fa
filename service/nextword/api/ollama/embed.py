"""POST /api/embed, and the older /api/embeddings"""

import time
from typing import TypedDict

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import STRINGS
from nextword.api.http.serving import as_json, respond_with_embeddings
from nextword.api.ollama.lines import Durations
from nextword.api.ollama.provider import OLLAMA, OllamaModelField, load_model
from nextword.engine.embeddings import MAX_DIMENSIONS, EmbeddingRequest, Vectors
from nextword.fields import flag, integer, list_of, parsed, text

routes = Routes("Ollama", OLLAMA)


def parse_input(value: object) -> list[str]:
    if isinstance(value, str):
        return [value] if value else []
    return list_of(str, value, "must be a string or a list of strings")


class EmbedRequest(OllamaModelField):
    input = parsed("A text, or a batch.", parse_input, [{"type": "string"}, STRINGS])
    dimensions = integer("How wide each vector is; 0 leaves it to the model.", 0, MAX_DIMENSIONS)
    truncate = flag("Cut a text that is too long, instead of refusing it.", load_default=True)


class EmbedReply(Durations):
    embeddings: list[list[float]]


EXAMPLES = {"short": {"model": "assistant", "input": ["the cat sat"], "dimensions": 8}}


@routes.add("POST", "/api/embed", EmbedRequest, EmbedReply, EXAMPLES, streams=True)
def ollama_embed(context: RequestContext) -> Response | dict[str, object]:
    """Give each text a vector of length 1. Texts that share words come out near each other."""
    body, loaded = context.body, load_model(context)
    named = {"model": context.as_sent["model"]}
    if not body.get("input"):
        return named | {"embeddings": []}

    def reply(vectors: Vectors, tokens: int) -> object:
        durations = loaded.durations(time.monotonic())
        return named | {"embeddings": as_json(vectors), **durations, "prompt_eval_count": tokens}

    width = body.get("dimensions") or None
    request = EmbeddingRequest(loaded.model, body["input"], width, truncate=body["truncate"])
    return respond_with_embeddings(context, request, reply)


class OneEmbeddingRequest(OllamaModelField):
    prompt = text("One text.")


class OneEmbeddingReply(TypedDict):
    embedding: list[float]


ONE_TEXT = {"one": {"model": "assistant", "prompt": "Tea is hot."}}


@routes.add(
    "POST", "/api/embeddings", OneEmbeddingRequest, OneEmbeddingReply, ONE_TEXT, streams=True
)
def ollama_embeddings(context: RequestContext) -> Response | dict[str, object]:
    """Give one text's vector, as /api/embed does."""
    model, prompt = load_model(context).model, context.body.get("prompt")
    if not prompt:
        return {"embedding": []}
    request = EmbeddingRequest(model, [prompt])
    return respond_with_embeddings(
        context, request, lambda vectors, _: {"embedding": as_json(vectors[0])}
    )
