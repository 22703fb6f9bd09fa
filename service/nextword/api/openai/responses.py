"""POST /v1/responses, and the route that counts such a request's tokens."""

from collections.abc import Sequence
from functools import partial
from typing import TypedDict

import orjson
from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import MAX_ALTERNATIVES
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT, OBJECTS, tokens_field
from nextword.api.http.serving import respond
from nextword.api.http.validation import FieldError, expect, field
from nextword.api.openai.errors import moved
from nextword.api.openai.items import OFFERS, parse_input, read_items
from nextword.api.openai.request import OPENAI, CommonFields, engine_request, with_tools_and_format
from nextword.api.openai.response_events import Conversation, ResponseFormatter
from nextword.api.openai.stored import (
    History,
    ResponseReply,
    check_size,
    read_history,
    resolve_references,
)
from nextword.api.openai.tools import (
    PLAIN_TEXT,
    parse_text_options,
    read_tools,
    tool_choice_field,
    tools_field,
)
from nextword.background import in_thread
from nextword.engine.limits import ContextLengthError
from nextword.engine.prompts import count_tokens
from nextword.engine.request import Message, Request
from nextword.fields import choice, flag, integer, parsed, text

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
    reasoning = parsed("Only a script reasons.", lambda v: expect(v, dict, "reasoning"), [OBJECT])
    tools = tools_field(nested=False)
    tool_choice = tool_choice_field(nested=False)
    text = parsed("`format`: `text`, `json_object` or `json_schema`.", parse_text_options, [OBJECT])

    @classmethod
    def check_unknown(cls, name: str, value: object) -> None:
        if name in MOVED and value is not None:
            raise moved(name, MOVED[name])
        super().check_unknown(name, value)


EXAMPLES = {"hello": {"input": "Hello!", "seed": 0}}


@routes.add("POST", "/v1/responses", ResponseRequest, ResponseReply, EXAMPLES, streams=True)
def create_response(context: RequestContext) -> Response:
    """Answer as chat does, in the Responses format, and store the response unless told not to."""
    body, conversation = context.body, _conversation(context)
    request, messages = _request(context, conversation), conversation.messages
    while True:
        try:
            formatter = partial(ResponseFormatter, conversation)
            return respond(context, request, formatter, body["stream"])
        except ContextLengthError:
            if body.get("truncation") != "auto" or not (messages := _later_half(messages)):
                raise
            request = request._replace(messages=_with_instructions(context, messages))


class InputTokensReply(TypedDict):
    object: str
    input_tokens: int


@routes.add("POST", "/v1/responses/input_tokens", ResponseRequest, InputTokensReply, EXAMPLES)
def count_input_tokens(context: RequestContext) -> dict[str, object]:
    """Count the tokens that the same request would have as its input, before any truncation."""
    context.body["store"] = False
    request, limits = _request(context, _conversation(context)), context.service.limits
    count = context.compute(lambda: count_tokens(request, limits))
    return {"object": "response.input_tokens", "input_tokens": count}


def _conversation(context: RequestContext) -> Conversation:
    """Any previous response's items, and then the request's own."""
    body = context.body
    previous, own = body.get("previous_response_id"), body.get("input", [])
    if not previous and not own:
        raise FieldError("missing", "input")
    # However short the request, what it names may be long.
    history = in_thread(lambda: read_history(context, previous)) if previous else History()
    if any(item["type"] == "item_reference" for item in own):
        own = in_thread(partial(resolve_references, context, own))

    def read() -> Conversation:
        items, tools = [*history.items, *own], list(body.get("tools", ()))
        for at, item in enumerate(items, -len(history.items)):
            if item["type"] in OFFERS:
                more = field(item, "tools", list, f"input[{at}]")
                tools += read_tools(more, f"input[{at}].tools", nested=False)
        to_store = b""
        if body["store"]:
            to_store = orjson.dumps(own)
            check_size(history.size + len(to_store))
        return Conversation(read_items(items, len(history.items)), tools, history, to_store)

    return context.compute(read)


def _request(context: RequestContext, conversation: Conversation) -> Request:
    body = context.body
    request = engine_request(
        context,
        names={"messages": "input", "schema": "text"},
        messages=_with_instructions(context, conversation.messages),
        logprobs=body.get("top_logprobs") or (0 if LOGPROBS in body.get("include", ()) else None),
    )
    return with_tools_and_format(context, request, conversation.tools, body.get("text", PLAIN_TEXT))


def _with_instructions(context: RequestContext, messages: Sequence[Message]) -> Sequence[Message]:
    instructions = context.body.get("instructions")
    return [Message("system", instructions), *messages] if instructions else messages


def _later_half(messages: Sequence[Message]) -> Sequence[Message]:
    """From a user's message on, so that no result loses its call. Empty if none can be dropped."""
    starts = [at for at, message in enumerate(messages) if at and message.role == "user"]
    return messages[starts[len(starts) // 2] :] if starts else ()
