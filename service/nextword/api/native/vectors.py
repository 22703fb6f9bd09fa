"""Routes about a model's word vectors."""

from typing import Annotated, TypedDict

from nextword.api.http.body import RequestSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import MODEL_PREFIX, Routes
from nextword.background import compute
from nextword.engine.limits import check
from nextword.fields import MAX_NAME_LENGTH, integer, text
from nextword.models.catalog import DEFAULT_NEURAL_MODEL
from nextword.models.table.validation import MAX_TOKEN_LENGTH
from nextword.models.vectors import DEFAULT_TOP, MAX_SIMILAR, MAX_VECTORS, require_vectors

routes = Routes("Models")


class SimilarRequest(RequestSchema):
    model = text(f"One with vectors. The default is `{DEFAULT_NEURAL_MODEL}`.", MAX_NAME_LENGTH)
    word = text("One of the model's words.", MAX_TOKEN_LENGTH, required=True)
    top = integer("How many words to give.", 1, MAX_SIMILAR, load_default=DEFAULT_TOP)


class SimilarReply(TypedDict):
    model: str
    similar: Annotated[list[tuple[str, float]], "[word, cosine] pairs, the nearest first."]


@routes.add("POST", "/similar", SimilarRequest, SimilarReply, {"cat": {"word": "cat", "top": 3}})
def similar_words(context: RequestContext) -> dict[str, object]:
    """Give the words whose vectors point most nearly the same way as a word's."""
    model, body = context.model(DEFAULT_NEURAL_MODEL), context.body
    vectors = require_vectors(context.model_name, model)
    similar = compute(lambda: vectors.similar(body["word"], body["top"]), vectors.size)
    return {"model": context.model_name, "similar": similar}


class VectorsReply(TypedDict):
    model: str
    vectors: Annotated[
        list[tuple[str, list[float]]],
        f"Up to {MAX_VECTORS} [word, vector] pairs, as asked for, or the commonest first.",
    ]


@routes.add("GET", f"{MODEL_PREFIX}/vectors", reply=VectorsReply)
def word_vectors(context: RequestContext) -> dict[str, object]:
    """Give the vectors of some words (`?word=cat&word=dog`), or else of the commonest."""
    model, words = context.model(), context.request.args.getlist("word")
    check(len(words), MAX_VECTORS, "word", "words")
    vectors = require_vectors(context.model_name, model)
    listed = compute(lambda: vectors.listed(words), vectors.size)
    return {"model": context.model_name, "vectors": listed}
