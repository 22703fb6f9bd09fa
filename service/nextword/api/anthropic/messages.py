"""POST /v1/messages and /v1/messages/count_tokens"""

from flask import Response
from marshmallow import Schema, fields

from nextword.api.anthropic.events import MessageFormatter
from nextword.api.anthropic.provider import ANTHROPIC
from nextword.api.anthropic.request import CountTokensRequest, MessagesRequest, engine_request
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import response_field, response_list
from nextword.api.http.serving import respond
from nextword.engine.chat import read_messages

routes = Routes("Anthropic", ANTHROPIC)


class MessageUsage(Schema):
    input_tokens = response_field(fields.Integer, "Those that were not read from a cache.")
    cache_creation_input_tokens = response_field(fields.Integer)
    cache_read_input_tokens = response_field(fields.Integer)
    output_tokens = response_field(fields.Integer)
    output_tokens_details = response_field(fields.Dict)


class MessageReply(Schema):
    id = response_field(fields.String)
    type = response_field(fields.String)
    role = response_field(fields.String)
    model = response_field(fields.String)
    content = response_list(fields.Dict, "Blocks of `text`, `tool_use` and `thinking`.")
    stop_reason = response_field(fields.String)
    stop_sequence = response_field(fields.String, "The one that ended the reply.", allow_none=True)
    stop_details = response_field(fields.Dict, "Of a refusal.", allow_none=True)
    usage = response_field(fields.Nested, "", MessageUsage)


class CountTokensReply(Schema):
    input_tokens = response_field(fields.Integer)


HELLO = {"model": "assistant", "messages": [{"role": "user", "content": "Hello!"}]}
EXAMPLES = {"hello": HELLO | {"max_tokens": 100, "seed": 0}}


@routes.add("POST", "/v1/messages", MessagesRequest, MessageReply, EXAMPLES, streams=True)
def create_message(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a tool call."""
    return respond(context, engine_request(context), MessageFormatter, context.body["stream"])


@routes.add(
    "POST", "/v1/messages/count_tokens", CountTokensRequest, CountTokensReply, {"hello": HELLO}
)
def count_message_tokens(context: RequestContext) -> dict[str, object]:
    """Count a conversation's tokens as /v1/messages does, even if it is too long for the model."""
    request, limits = engine_request(context), context.service.limits
    _, tokens = context.compute(lambda: read_messages(request, limits.prompt_tokens))
    limits.check_prompt(len(tokens), "messages")
    return {"input_tokens": len(tokens)}
