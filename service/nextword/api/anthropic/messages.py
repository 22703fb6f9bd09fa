"""POST /v1/messages and /v1/messages/count_tokens"""

from functools import partial
from typing import Annotated, TypedDict

from flask import Response

from nextword.api.anthropic.cache import Prompt
from nextword.api.anthropic.events import MessageFormatter
from nextword.api.anthropic.provider import ANTHROPIC
from nextword.api.anthropic.request import (
    CountTokensRequest,
    MessagesRequest,
    check_for_model,
    engine_request,
)
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.serving import respond
from nextword.engine.prompts import count_tokens
from nextword.json_text import Json

routes = Routes("Anthropic", ANTHROPIC)


class MessageUsage(TypedDict):
    input_tokens: Annotated[int, "Those that were neither written to the cache nor read."]
    cache_creation: Annotated[Json, "The tokens that were written, by their time to live."]
    cache_creation_input_tokens: int
    cache_read_input_tokens: int
    output_tokens: int
    output_tokens_details: Json
    service_tier: str


class MessageReply(TypedDict):
    id: str
    type: str
    role: str
    model: str
    content: Annotated[list[Json], "Blocks of `text`, `tool_use` and `thinking`."]
    stop_reason: str
    stop_sequence: Annotated[str | None, "The one that ended the reply."]
    stop_details: Annotated[Json | None, "Of a refusal."]
    usage: MessageUsage


class CountTokensReply(TypedDict):
    input_tokens: int


HELLO = {"model": "assistant", "messages": [{"role": "user", "content": "Hello!"}]}
EXAMPLES = {"hello": HELLO | {"max_tokens": 100, "seed": 0}}


@routes.add("POST", "/v1/messages", MessagesRequest, MessageReply, EXAMPLES, streams=True)
def create_message(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a tool call."""
    request = engine_request(context)
    context.compute(partial(check_for_model, context))
    prompt = context.compute(partial(Prompt, context.as_sent))
    return respond(context, request, partial(MessageFormatter, prompt), context.body["stream"])


@routes.add(
    "POST", "/v1/messages/count_tokens", CountTokensRequest, CountTokensReply, {"hello": HELLO}
)
def count_message_tokens(context: RequestContext) -> dict[str, object]:
    """Count a conversation's tokens as /v1/messages does, even if it is too long for the model."""
    request, limits = engine_request(context), context.service.limits
    context.compute(partial(Prompt, context.as_sent))  # to check its breakpoints
    return {"input_tokens": context.compute(lambda: count_tokens(request, limits))}
