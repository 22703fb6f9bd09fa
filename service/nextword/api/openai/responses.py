"""POST /v1/responses, without stored state."""

from typing import Any

from flask import Response
from marshmallow import Schema, ValidationError, fields

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT, sent, sent_list, tokens_field
from nextword.api.http.serving import respond
from nextword.api.openai.messages import PARTS, parse_input
from nextword.api.openai.request import MOST_ALTERNATIVES, OPENAI, engine_request
from nextword.api.openai.response_events import ResponseFormatter
from nextword.api.openai.tools import ToolFields, parse_format, tools_of
from nextword.engine.request import Message
from nextword.fields import parsed, text, whole

routes = Routes("OpenAI", OPENAI)

LOGPROBS = "message.output_text.logprobs"


def parse_text_options(value: Any) -> object:
    if not isinstance(value, dict):
        raise ValidationError('must be an object such as {"format": {"type": "json_object"}}')
    return parse_format(value["format"]) if value.get("format") else None


class ResponseRequest(ToolFields):
    input = parsed(
        "A user's message, or a list of messages, function calls and their outputs.",
        parse_input,
        [{"type": "string"}, PARTS],
        required=True,
    )
    instructions = text("A system message.")
    include = tokens_field(f"`{LOGPROBS}` gives log-probabilities.")
    top_logprobs = whole("Give them, with this many alternatives.", 0, MOST_ALTERNATIVES)
    text = parsed("`format`: `text`, `json_object` or `json_schema`.", parse_text_options, [OBJECT])


class ResponseReply(Schema):
    id = sent(fields.String)
    object = sent(fields.String)
    created_at = sent(fields.Integer)
    model = sent(fields.String)
    status = sent(fields.String, shape={"enum": ["completed", "incomplete"]})
    output = sent_list(fields.Dict, "One `message` or one `function_call`.")
    usage = sent(fields.Dict, "`input_tokens`, `output_tokens` and `total_tokens`.")
    seed = sent(fields.Integer, "Send it again to get the same output.")


EXAMPLES = {"hello": {"input": "Hello!", "seed": 0}}


@routes.add("POST", "/v1/responses", ResponseRequest, ResponseReply, EXAMPLES, streams=True)
def create_response(context: RequestContext) -> Response:
    """Answer as chat does, in the Responses format. Nothing is stored: send the whole history."""
    body = context.body
    system = [Message("system", body["instructions"])] if body.get("instructions") else []
    alternatives = body.get("top_logprobs") or (0 if LOGPROBS in body.get("include", ()) else None)
    request = engine_request(
        context,
        names={"messages": "input", "schema": "text"},
        messages=system + body["input"],
        schema=body.get("text"),
        logprobs=alternatives,
        **tools_of(body),
    )
    return respond(context, request, ResponseFormatter, body["stream"])
