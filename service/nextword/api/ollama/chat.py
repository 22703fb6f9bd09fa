"""POST /api/chat"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import json_object
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECTS
from nextword.api.http.serving import respond
from nextword.api.ollama.lines import LastLine, LinesFormatter, line, load_reply
from nextword.api.ollama.messages import parse_messages, parse_tools
from nextword.api.ollama.provider import OLLAMA, json_line, load_model
from nextword.api.ollama.request import GeneratingFields, engine_request
from nextword.engine.events import Finish, Output
from nextword.errors import NextwordError
from nextword.fields import parsed
from nextword.json_text import Json

routes = Routes("Ollama", OLLAMA)

MESSAGE = {
    "type": "object",
    "properties": {"role": {"type": "string"}, "content": {"type": ["string", "null"]}},
    "required": ["role"],
}


class OllamaChatRequest(GeneratingFields):
    messages = parsed(
        "With none, the model is only loaded. A last message from the assistant is continued.",
        parse_messages,
        [{"type": "array", "items": MESSAGE}],
    )
    tools = parsed(
        "One is called, unless the last message is a tool's result.",
        parse_tools,
        [OBJECTS],
    )


class OllamaChatReply(LastLine):
    message: Annotated[Json, "`role` and `content`, and any `thinking` and `tool_calls`."]


HELLO = {"model": "assistant", "messages": [{"role": "user", "content": "Hello!"}]}
EXAMPLES = {"hello": HELLO | {"stream": False, "options": {"seed": 0}}}


@routes.add("POST", "/api/chat", OllamaChatRequest, OllamaChatReply, EXAMPLES, streams=True)
def ollama_chat(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a tool call."""
    body, loaded = context.body, load_model(context)
    if not body.get("messages"):
        return load_reply(context, ChatFormatter.text_fields())
    request = engine_request(
        context,
        loaded.model,
        messages=body["messages"],
        continue_final_message=body["messages"][-1].role == "assistant",
        tools=body.get("tools", ()),
    )
    return respond(context, request, partial(ChatFormatter, loaded), body["stream"])


class ChatFormatter(LinesFormatter):
    @staticmethod
    def text_fields(text: object = "", thinking: object = "") -> Json:
        message = {"role": "assistant", "content": text}
        return {"message": message | {"thinking": thinking} if thinking else message}

    def full_response(self, finish: Finish) -> Json:
        last = super().full_response(finish)
        if calls := _tool_calls(finish.outputs[0]):
            last["message"]["tool_calls"] = calls
        return last

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        if calls := _tool_calls(finish.outputs[0]):
            content = self.text_fields()
            content["message"]["tool_calls"] = calls
            yield json_line(line(self.context, content, done=False))
        yield from super().closing_events(finish)


def _tool_calls(output: Output) -> list[Json]:
    """Arguments must be an object, so a call cut short is dropped, and a broken one fails."""
    calls: list[Json] = []
    for part, completion in output.parts:
        if part.kind != "tool_call":
            continue
        if arguments := json_object(completion.text):
            function = {"index": len(calls), "name": part.name, "arguments": arguments}
            calls.append({"id": f"call_{part.call_id}", "function": function})
        elif completion.finish_reason != "length":
            message = f"error parsing tool call: raw='{completion.text}', err=not a JSON object"
            raise NextwordError(message, code="bad_tool_call", status=500)
    return calls
