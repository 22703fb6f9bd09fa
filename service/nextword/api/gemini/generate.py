"""POST /v1beta/models/ID:generateContent, :streamGenerateContent and :countTokens"""

from typing import Annotated, TypedDict

from flask import Response

from nextword.api.gemini.events import ArrayFormatter, ContentFormatter
from nextword.api.gemini.provider import GEMINI, MODEL_PATH, message
from nextword.api.gemini.request import GenerateContentRequest, read_request
from nextword.api.http.context import RequestContext
from nextword.api.http.model_rules import check_model_rules
from nextword.api.http.replies import EVENT_STREAM, JSON
from nextword.api.http.routing import Routes
from nextword.api.http.serving import respond
from nextword.engine.prompts import count_tokens
from nextword.json_text import Json

routes = Routes("Gemini", GEMINI)


class GenerateContentReply(TypedDict):
    candidates: Annotated[list[Json], "Each has `content` and a `finishReason`."]
    usageMetadata: Json
    modelVersion: str
    responseId: str


class TotalTokensReply(TypedDict):
    totalTokens: int
    promptTokensDetails: list[Json]


ANY_STREAM = f"{EVENT_STREAM}, {JSON}"
BODY = GenerateContentRequest
EXAMPLES = {"hello": {"contents": [{"role": "user", "parts": [{"text": "Hello!"}]}]}}


@routes.add(
    "POST", f"{MODEL_PATH}:generateContent", BODY, GenerateContentReply, EXAMPLES, streams=True
)
def generate_content(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a function call."""
    return _generate(context, ContentFormatter, stream=False)


@routes.add("POST", f"{MODEL_PATH}:streamGenerateContent", BODY, ANY_STREAM, EXAMPLES, streams=True)
def stream_generate_content(context: RequestContext) -> Response:
    """Send that answer in chunks: as server-sent events with `?alt=sse`, or else as an array."""
    is_sse = context.request.args.get("alt") == "sse"
    return _generate(context, ContentFormatter if is_sse else ArrayFormatter, stream=True)


def _generate(context: RequestContext, formatter: type[ContentFormatter], stream: bool) -> Response:
    request = read_request(context, context.as_sent)
    may_call = request.tools and request.tool_choice.mode != "none"
    facts = {"prefill": request.continue_final_message, "may_call": may_call}
    check_model_rules("gemini", context.requested_name, context.body | facts)
    return respond(context, request, formatter, stream)


@routes.add("POST", f"{MODEL_PATH}:countTokens", BODY, TotalTokensReply, EXAMPLES)
def count_content_tokens(context: RequestContext) -> Json:
    """Count the tokens of `contents`, or of a whole `generateContentRequest`."""
    sent = context.compute(lambda: message(context.as_sent, ""))
    request = read_request(context, sent.get("generate_content_request", sent))
    count = context.compute(lambda: count_tokens(request, context.service.limits))
    details = [{"modality": "TEXT", "tokenCount": count}]
    return {"totalTokens": count, "promptTokensDetails": details}
