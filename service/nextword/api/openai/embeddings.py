"""POST /v1/embeddings"""

from base64 import b64encode
from typing import Annotated, Any, TypedDict

from flask import Response
from marshmallow import ValidationError

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.serving import as_json, respond_with_embeddings
from nextword.api.openai.completions import PROMPT_SHAPES, parse_prompts
from nextword.api.openai.request import OPENAI, ModelField
from nextword.engine.embeddings import (
    DEFAULT_DIMENSIONS,
    MAX_DIMENSIONS,
    EmbeddingRequest,
    Vectors,
)
from nextword.errors import NextwordError
from nextword.fields import choice, integer, parsed
from nextword.json_text import Json

routes = Routes("OpenAI", OPENAI)

ADA = "text-embedding-ada-002"
WIDTHS = {ADA: 1536, "text-embedding-3-small": 1536, "text-embedding-3-large": 3072}
MAX_INPUTS = 2048
MAX_INPUT_TOKENS = 8192  # for each of those models


def parse_inputs(value: Any) -> list[str] | list[list[int]]:
    inputs = parse_prompts(value)
    if len(inputs) > MAX_INPUTS:
        message = f"Invalid 'input': array length must be {MAX_INPUTS} or less."
        raise NextwordError(message, code="limit_exceeded", param="input")
    if "" in inputs:
        place = "input" if value == "" else f"input[{value.index('')}]"
        raise NextwordError(f"Invalid '{place}': input cannot be an empty string.", param="input")
    if not all(inputs):
        raise ValidationError("cannot hold an empty list")
    if any(isinstance(each, list) and min(each) < 0 for each in inputs):
        raise ValidationError("cannot hold a negative token id")
    return inputs


class EmbeddingsRequest(ModelField):
    unsupported = {"messages": (), "truncate_prompt_tokens": (), "normalize": (True,)}  # noqa: RUF012

    input = parsed(
        "Text, or any tokenizer's ids, or a batch of either.",
        parse_inputs,
        PROMPT_SHAPES,
        required=True,
    )
    dimensions = integer("By default 1536, or the named OpenAI model's.", 1, MAX_DIMENSIONS)
    encoding_format = choice(
        "`base64` packs little-endian 32-bit floats.", ("float", "base64"), load_default="float"
    )


class Embedding(TypedDict):
    object: str
    index: int
    embedding: Annotated[Any, {"type": ["array", "string"], "items": {"type": "number"}}]


class EmbeddingsReply(TypedDict):
    object: str
    model: str
    data: list[Embedding]
    usage: Annotated[Json, "`prompt_tokens` and `total_tokens`."]


EXAMPLES = {"short": {"input": ["the cat sat", "a cat ran"], "dimensions": 8}}


@routes.add("POST", "/v1/embeddings", EmbeddingsRequest, EmbeddingsReply, EXAMPLES, streams=True)
def create_embeddings(context: RequestContext) -> Response:
    """Give each text a vector of length 1. Texts that share words come out near each other."""
    body, model = context.body, context.provider_model("/v1")
    name, dimensions = context.requested_name, body.get("dimensions")
    if dimensions and name == ADA:
        raise NextwordError("This model does not support specifying dimensions.")
    if dimensions and dimensions > WIDTHS.get(name, MAX_DIMENSIONS):
        message = f"Invalid value for 'dimensions' = {dimensions}."
        raise NextwordError(f"{message} Must be less than or equal to {WIDTHS[name]}.")
    request = EmbeddingRequest(
        model,
        body["input"],
        dimensions,
        usual_dimensions=WIDTHS.get(name, DEFAULT_DIMENSIONS),
        max_input_tokens=MAX_INPUT_TOKENS if name in WIDTHS else None,
    )
    write = packed if body["encoding_format"] == "base64" else as_json

    def reply(vectors: Vectors, tokens: int) -> object:
        data = [
            {"object": "embedding", "index": index, "embedding": write(vector)}
            for index, vector in enumerate(vectors)
        ]
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "data": data, "model": name, "usage": usage}

    return respond_with_embeddings(context, request, reply)


def packed(vector: Vectors) -> str:
    return b64encode(vector.astype("<f4").tobytes()).decode()
