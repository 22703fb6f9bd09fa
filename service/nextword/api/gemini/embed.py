"""POST /v1beta/models/ID:embedContent and :batchEmbedContents"""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from flask import Response

from nextword.api.gemini.content import text_of
from nextword.api.gemini.provider import GEMINI, MODEL_PATH, invalid, load_model, message, repeated
from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT, OBJECTS, as_given
from nextword.api.http.serving import as_json, respond_with_embeddings
from nextword.api.http.validation import field
from nextword.engine.embeddings import DEFAULT_DIMENSIONS, EmbeddingRequest, Vectors
from nextword.errors import NextwordError
from nextword.fields import parsed
from nextword.json_text import Json

routes = Routes("Gemini", GEMINI)

MAX_BATCH = 100


class EmbedContentRequest(LenientSchema):
    content = parsed("Its `parts` make one text.", as_given, [OBJECT], required=True)


class BatchEmbedRequest(LenientSchema):
    requests = parsed("Each is a body for `embedContent`.", as_given, [OBJECTS], required=True)


class EmbedContentReply(TypedDict):
    embedding: Annotated[Json, "With `values`."]


class BatchEmbedReply(TypedDict):
    embeddings: list[Json]


TEA = {"content": {"parts": [{"text": "Tea is hot."}]}, "outputDimensionality": 8}
ONE, BATCH = f"{MODEL_PATH}:embedContent", f"{MODEL_PATH}:batchEmbedContents"


@routes.add("POST", ONE, EmbedContentRequest, EmbedContentReply, {"tea": TEA}, streams=True)
def embed_content(context: RequestContext) -> Response:
    """Give a text a vector of length 1, with `outputDimensionality` numbers."""
    request = context.compute(lambda: _read(context, [(message(context.as_sent, ""), "request")]))
    return respond_with_embeddings(
        context, request, lambda vectors, _: {"embedding": {"values": as_json(vectors[0])}}
    )


@routes.add(
    "POST", BATCH, BatchEmbedRequest, BatchEmbedReply, {"tea": {"requests": [TEA]}}, streams=True
)
def batch_embed_contents(context: RequestContext) -> Response:
    """Give each text a vector. Texts that share words come out near each other."""
    sent = context.body["requests"]
    if isinstance(sent, list) and len(sent) > MAX_BATCH:
        problem = f"at most {MAX_BATCH} requests can be in one batch"
        raise invalid("requests", problem, "BatchEmbedContentsRequest")

    def reply(vectors: Vectors, _: int) -> object:
        return {"embeddings": [{"values": as_json(vector)} for vector in vectors]}

    request = context.compute(lambda: _read(context, repeated(sent, "requests")))
    return respond_with_embeddings(context, request, reply)


def _read(context: RequestContext, requests: Iterable[tuple[Json, str]]) -> EmbeddingRequest:
    texts, widths = [], set()
    for each, path in requests:
        texts.append(text_of(each.get("content"), f"{path}.content"))
        widths.add(field(each, "output_dimensionality", int, path, required=False))
    if len(widths) != 1 or ((width := widths.pop()) is not None and width < 1):
        raise NextwordError(
            "Send at least one text, and one positive outputDimensionality for all."
        )
    is_gemini = context.path_part("id").startswith("gemini-embedding")
    usual = 3072 if is_gemini else DEFAULT_DIMENSIONS
    return EmbeddingRequest(load_model(context), texts, width, usual, truncate=True)
