"""POST /v1/responses"""

from collections.abc import Sequence
from functools import partial

import orjson
from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import MAX_ALTERNATIVES
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT, OBJECTS, tokens_field
from nextword.api.http.serving import respond
from nextword.api.http.validation import FieldError, field
from nextword.api.openai.errors import unsupported
from nextword.api.openai.items import OFFERS, parse_input, read_items
from nextword.api.openai.request import OPENAI, CommonFields, engine_request, with_tools_and_format
from nextword.api.openai.response_events import Conversation, ResponseFormatter
from nextword.api.openai.stored import ResponseReply, check_size, earlier_items, resolve_references
from nextword.api.openai.tools import (
    PLAIN_TEXT,
    parse_text_options,
    read_tools,
    tool_choice_field,
    tools_field,
)
from nextword.background import in_thread
from nextword.engine.limits import ContextLengthError
from nextword.engine.request import Message
from nextword.fields import choice, flag, integer, parsed, text
from nextword.json_text import Json

routes = Routes("OpenAI", OPENAI)

LOGPROBS = "message.output_text.logprobs"
# Chat's parameters, and where Responses has them.
MOVED = {"messages": "input", "response_format": "text.format"}


class ResponseRequest(CommonFields):
    input = parsed(
        "A user's message, or a list of messages, tool calls, their outputs and other items.",
        parse_input,
        [{"type": "string"}, OBJECTS],
    )
    instructions = text("A system message.")
    previous_response_id = text("A stored response, whose conversation this one continues.")
    store = flag("Keep the response in the server's memory.", load_default=True)
    truncation = choice("`auto` drops the oldest turns of a long input.", ("auto", "disabled"))
    include = tokens_field(f"`{LOGPROBS}` gives log-probabilities.")
    top_logprobs = integer("Give them, with this many alternatives.", 0, MAX_ALTERNATIVES)
    tools = tools_field(nested=False)
    tool_choice = tool_choice_field(nested=False)
    text = parsed("`format`: `text`, `json_object` or `json_schema`.", parse_text_options, [OBJECT])

    @classmethod
    def check_unknown(cls, name: str, value: object) -> None:
        if name in MOVED and value is not None:
            moved = f"In the Responses API, this parameter has moved to '{MOVED[name]}'."
            raise unsupported(name, moved)
        super().check_unknown(name, value)


EXAMPLES = {"hello": {"input": "Hello!", "seed": 0}}


@routes.add("POST", "/v1/responses", ResponseRequest, ResponseReply, EXAMPLES, streams=True)
def create_response(context: RequestContext) -> Response:
    """Answer as chat does, in the Responses format, and store the response unless told not to."""
    body = context.body
    conversation = _conversation(context)
    system = [Message("system", body["instructions"])] if body.get("instructions") else []
    alternatives = body.get("top_logprobs") or (0 if LOGPROBS in body.get("include", ()) else None)
    messages = conversation.messages
    request = engine_request(
        context,
        names={"messages": "input", "schema": "text"},
        messages=[*system, *messages],
        logprobs=alternatives,
    )
    wanted = body.get("text", PLAIN_TEXT)
    request = with_tools_and_format(context, request, conversation.tools, wanted)
    while True:
        try:
            formatter = partial(ResponseFormatter, conversation)
            return respond(context, request, formatter, body["stream"])
        except ContextLengthError:
            if body.get("truncation") != "auto" or not (messages := _later_half(messages)):
                raise
            request = request._replace(messages=[*system, *messages])


def _conversation(context: RequestContext) -> Conversation:
    """Any previous response's items, and then the request's own."""
    body = context.body
    previous, items = body.get("previous_response_id"), body.get("input", [])
    if not previous and not items:
        raise FieldError("missing", "input")
    earlier: list[Json] = []
    if previous or any(item["type"] == "item_reference" for item in items):
        # However short the request, what it names may be long.
        earlier = in_thread(lambda: earlier_items(context, previous)) if previous else []
        items = earlier + in_thread(lambda: resolve_references(context, items))

    def read() -> Conversation:
        tools = list(body.get("tools", ()))
        for at, item in enumerate(items, -len(earlier)):
            if item["type"] in OFFERS:
                more = field(item, "tools", list, f"input[{at}]")
                tools += read_tools(more, f"input[{at}].tools", nested=False)
        to_store = orjson.dumps(items) if body["store"] else b""
        check_size(len(to_store))
        return Conversation(read_items(items, len(earlier)), tools, len(items), to_store)

    return context.compute(read)


def _later_half(messages: Sequence[Message]) -> Sequence[Message]:
    """From a user's message on, so that no result loses its call. Empty if none can be dropped."""
    starts = [at for at, message in enumerate(messages) if at and message.role == "user"]
    return messages[starts[len(starts) // 2] :] if starts else ()
