"""POST /v1/chat/completions"""

from flask import Response
from marshmallow import Schema, fields

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT, sent, sent_list
from nextword.api.http.serving import respond
from nextword.api.openai.choices import ChoicesFormatter, Envelope, Json, logprob_entry
from nextword.api.openai.messages import MESSAGE, parse_messages
from nextword.api.openai.request import MOST_ALTERNATIVES, OPENAI, choices_field, engine_request
from nextword.api.openai.tools import ToolFields, parse_format, tools_of
from nextword.engine.events import Delta, Output
from nextword.engine.generation import Generation
from nextword.engine.request import Part
from nextword.errors import NextwordError
from nextword.fields import flag, parsed, whole

routes = Routes("OpenAI", OPENAI)

# Where each kind of part goes in a message. Reasoning has the name that DeepSeek and vLLM gave it.
KEYS = {"text": "content", "refusal": "refusal", "reasoning": "reasoning_content"}


class ChatRequest(ToolFields):
    messages = parsed(
        "A model that cannot read them has them fix its draws, with the seed.",
        parse_messages,
        [{"type": "array", "items": MESSAGE, "minItems": 1}],
        required=True,
    )
    n = choices_field()
    logprobs = flag("Give each token's log-probability.", load_default=False)
    top_logprobs = whole("And this many alternatives.", 0, MOST_ALTERNATIVES, load_default=0)
    response_format = parsed("`text`, `json_object` or `json_schema`.", parse_format, [OBJECT])


class ChatMessage(Schema):
    role = sent(fields.String)
    content = sent(fields.String, allow_none=True)
    refusal = sent(fields.String, allow_none=True)
    tool_calls = sent_list(fields.Dict, required=False)


class ChatChoice(Schema):
    index = sent(fields.Integer)
    message = sent(fields.Nested, "", ChatMessage)
    logprobs = sent(fields.Dict, "`content` has an entry for each token.", allow_none=True)
    finish_reason = sent(fields.String, shape={"enum": ["stop", "length", "tool_calls"]})


class ChatReply(Envelope):
    choices = sent_list(fields.Nested(ChatChoice))


EXAMPLES = {"hello": {"messages": [{"role": "user", "content": "Hello!"}], "seed": 0}}


@routes.add("POST", "/v1/chat/completions", ChatRequest, ChatReply, EXAMPLES, streams=True)
def create_chat_completion(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a tool call."""
    body = context.body
    if body["top_logprobs"] and not body["logprobs"]:
        raise NextwordError("top_logprobs needs logprobs to be true.", param="top_logprobs")
    request = engine_request(
        context,
        names={"schema": "response_format"},
        messages=body["messages"],
        schema=body.get("response_format"),
        logprobs=body["top_logprobs"] if body["logprobs"] else None,
        **tools_of(body),
    )
    return respond(context, request, ChatFormatter, body["stream"])


class ChatFormatter(ChoicesFormatter):
    id_prefix = "chatcmpl-"
    object_names = ("chat.completion", "chat.completion.chunk")

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        self._recorded: dict[int, list[object]] = {}
        self._opened: dict[int, list[Part]] = {}  # for each choice, the parts begun in its stream
        # The SDK's stream helper counts any log-probabilities in the very first chunk twice.
        self.opens_with_empty_chunk = self.has_logprobs

    def record(self, delta: Delta) -> None:
        if self.has_logprobs:
            self._recorded.setdefault(delta.choice, []).extend(map(logprob_entry, delta.logprobs))

    def whole_choice(self, index: int, output: Output) -> Json:
        message: Json = {"role": "assistant", "content": None, "refusal": None}
        for part, completion in output.parts:
            if part.kind == "tool_call":
                message.setdefault("tool_calls", []).append(_tool_call(part, completion.text))
            else:
                message[KEYS[part.kind]] = output.text(part.kind)
        return {
            "index": index,
            "message": message,
            "logprobs": _logprobs(self._recorded[index]) if self.has_logprobs else None,
            "finish_reason": output.finish_reason,
        }

    def events(self, delta: Delta) -> bytes:
        if delta.chunk.start == 0:
            self._opened.setdefault(delta.choice, []).append(delta.part)
        return super().events(delta)

    def chunk_choice(self, delta: Delta, text: object, logprobs: Json | None) -> Json:
        if delta.part.kind == "tool_call":
            place = sum(part.kind == "tool_call" for part in self._opened[delta.choice]) - 1
            change: Json = {"tool_calls": [{"index": place, "function": {"arguments": text}}]}
        else:
            change = {KEYS[delta.part.kind]: text}
        return {"index": delta.choice, "delta": change, "logprobs": logprobs, "finish_reason": None}

    def token_logprobs(self, delta: Delta) -> list[Json]:
        return [_logprobs([logprob_entry(each)]) for each in delta.logprobs]

    def open_part(self, delta: Delta, choice: Json) -> None:
        # Sent once only: the SDK's stream helper joins any string that it is sent again.
        if len(self._opened[delta.choice]) == 1:
            choice["delta"]["role"] = "assistant"
        for call in choice["delta"].get("tool_calls", ()):
            call |= _tool_call(delta.part, call["function"]["arguments"])

    def finishing_choice(self, index: int, output: Output) -> Json:
        return {
            "index": index,
            "delta": {},
            "logprobs": None,
            "finish_reason": output.finish_reason,
        }


def _tool_call(part: Part, arguments: str) -> Json:
    function = {"name": part.name, "arguments": arguments}
    return {"id": f"call_{part.call_id}", "type": "function", "function": function}


def _logprobs(entries: list[object]) -> Json:
    return {"content": entries, "refusal": None}
