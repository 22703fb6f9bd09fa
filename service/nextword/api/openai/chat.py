"""POST /v1/chat/completions"""

from typing import Annotated, Literal, NotRequired, TypedDict

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import logprob_entry, logprobs_fields
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import OBJECT
from nextword.api.http.serving import respond
from nextword.api.openai.choices import ChoicesFormatter, Envelope
from nextword.api.openai.errors import unsupported
from nextword.api.openai.messages import ARGUMENTS_KEY, MESSAGE, parse_conversation
from nextword.api.openai.request import (
    OPENAI,
    UNSUPPORTED,
    engine_request,
    with_tools_and_format,
)
from nextword.api.openai.tools import (
    parse_response_format,
    tool_choice_field,
    tools_field,
)
from nextword.api.openai.vllm import VllmFields, output_format
from nextword.engine.events import Delta, Finish, Output
from nextword.engine.generation import Generation
from nextword.engine.request import Part
from nextword.errors import NextwordError
from nextword.fields import flag, parsed
from nextword.json_text import Json

routes = Routes("OpenAI", OPENAI)

# Where each kind of part goes in a message. Reasoning has the name that DeepSeek and vLLM gave it.
KEYS = {"text": "content", "refusal": "refusal", "reasoning": "reasoning_content"}
LOGPROBS_KEYS = {"text": "content", "tool_call": "content", "refusal": "refusal"}
NO_LOGPROBS: Json = {"content": None, "refusal": None}


class ChatRequest(VllmFields):
    unsupported = UNSUPPORTED | {"text": (), "instructions": ("",), "input": ()}  # Responses' own

    messages = parsed(
        "A model that cannot read them has them fix its draws, with the seed.",
        parse_conversation,
        [{"type": "array", "items": MESSAGE, "minItems": 1}],
        required=True,
    )
    continue_final_message = flag("Go on with the assistant's last message.", load_default=False)
    logprobs, top_logprobs = logprobs_fields()
    response_format = parsed(
        "`text`, `json_object` or `json_schema`.", parse_response_format, [OBJECT]
    )
    web_search_options = parsed("Not supported.", bool, [OBJECT])
    tools = tools_field(nested=True)
    tool_choice = tool_choice_field(nested=True)


class ChatMessage(TypedDict):
    role: str
    content: str | None
    refusal: str | None
    tool_calls: NotRequired[list[Json]]
    reasoning_content: NotRequired[Annotated[str, "Only from a scenario."]]


class ChatChoice(TypedDict):
    index: int
    message: ChatMessage
    logprobs: Annotated[Json | None, "`content` has an entry for each token."]
    finish_reason: Literal["stop", "length", "tool_calls", "content_filter"]


class ChatReply(Envelope):
    choices: list[ChatChoice]


EXAMPLES = {"hello": {"messages": [{"role": "user", "content": "Hello!"}], "seed": 0}}


@routes.add("POST", "/v1/chat/completions", ChatRequest, ChatReply, EXAMPLES, streams=True)
def create_chat_completion(context: RequestContext) -> Response:
    """Answer a conversation with a sentence, with JSON, or with a tool call."""
    body = context.body
    if body["top_logprobs"] and not body["logprobs"]:
        message = "The 'top_logprobs' parameter is only allowed when 'logprobs' is enabled."
        raise NextwordError(message, param="top_logprobs")
    if body["continue_final_message"]:
        _check_continuation(context)
    wanted = output_format(context)
    request = engine_request(
        context,
        names={"schema": wanted.param},
        continue_final_message=body["continue_final_message"],
        messages=body["messages"],
        logprobs=body["top_logprobs"] if body["logprobs"] else None,
    )
    opens_no_turn = context.as_sent.get("add_generation_prompt") is False
    if opens_no_turn and request.model.chat_template and not request.continue_final_message:
        raise unsupported(
            "add_generation_prompt", "It may be false only beside `continue_final_message`."
        )
    if "web_search_options" in body:
        raise unsupported("web_search_options", "Nothing here searches the web.")
    request = with_tools_and_format(context, request, body.get("tools", ()), wanted)
    return respond(context, request, ChatFormatter, body["stream"])


def _check_continuation(context: RequestContext) -> None:
    if context.as_sent.get("add_generation_prompt"):
        message = "Cannot set both `continue_final_message` and `add_generation_prompt` to True."
        raise NextwordError(message, param="continue_final_message")
    if context.body["messages"][-1].role != "assistant":
        raise unsupported("continue_final_message", "The last message must be the assistant's.")


class ChatFormatter(ChoicesFormatter):
    id_prefix = "chatcmpl-"
    object_names = ("chat.completion", "chat.completion.chunk")

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        self.envelope |= {"service_tier": "default", "system_fingerprint": None}
        if context.body["stream"]:
            self.envelope["obfuscation"] = ""  # OpenAI pads each chunk, to hide its text's length
        self._recorded: dict[int, Json] = {}  # each choice's log-probabilities
        self._calls: dict[int, int] = {}  # how many each choice has begun in its stream
        self._opened: set[int] = set()
        offered = context.body.get("tools", ())
        self._call_types: dict[str, str] = {each.tool.name: each.kind for each in offered}
        # The SDK's stream helper counts any log-probabilities in the very first chunk twice.
        self.opens_with_empty_chunk = self.has_logprobs

    def record(self, delta: Delta) -> None:
        if self.has_logprobs:
            recorded = self._recorded.setdefault(delta.choice, dict(NO_LOGPROBS))
            if key := LOGPROBS_KEYS.get(delta.part.kind):
                recorded[key] = recorded[key] or []
                recorded[key] += map(logprob_entry, delta.logprobs)

    def full_response(self, finish: Finish) -> Json:
        reply = super().full_response(finish)
        return reply | {"prompt_logprobs": self.scored[0]} if self.scored else reply

    def full_choice(self, index: int, output: Output) -> Json:
        message: Json = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
        for part, completion in output.parts:
            if part.kind == "tool_call":
                message.setdefault("tool_calls", []).append(self._tool_call(part, completion.text))
            else:
                message[KEYS[part.kind]] = output.text(part.kind)
        return {
            "index": index,
            "message": message,
            "logprobs": self._recorded.get(index),
            "finish_reason": self._finish_reason(output),
        }

    def events(self, delta: Delta) -> bytes:
        if delta.chunk.start == 0 and delta.part.kind == "tool_call":
            self._calls[delta.choice] = self._calls.get(delta.choice, 0) + 1
        return super().events(delta)

    def chunk_choice(self, delta: Delta, text: object, logprobs: Json | None) -> Json:
        if delta.part.kind == "tool_call":
            kind = self._call_type(delta.part)
            call = {"index": self._calls[delta.choice] - 1, kind: {ARGUMENTS_KEY[kind]: text}}
            change: Json = {"tool_calls": [call]}
        else:
            change = {KEYS[delta.part.kind]: text}
        return {"index": delta.choice, "delta": change, "logprobs": logprobs, "finish_reason": None}

    def token_logprobs(self, delta: Delta) -> list[Json]:
        key = LOGPROBS_KEYS.get(delta.part.kind)
        return (
            [NO_LOGPROBS | {key: [logprob_entry(each)]} for each in delta.logprobs] if key else []
        )

    def open_part(self, delta: Delta, choice: Json) -> None:
        # Sent once only: the SDK's stream helper joins any string that it is sent again.
        if delta.choice not in self._opened:
            self._opened.add(delta.choice)
            choice["delta"]["role"] = "assistant"
        for call in choice["delta"].get("tool_calls", ()):
            kind = self._call_type(delta.part)
            call |= self._tool_call(delta.part, call[kind][ARGUMENTS_KEY[kind]])

    def finishing_choice(self, index: int, output: Output) -> Json:
        return {
            "index": index,
            "delta": {},
            "logprobs": None,
            "finish_reason": self._finish_reason(output),
        }

    def _finish_reason(self, output: Output) -> str:
        """As at OpenAI and vLLM, the call of a tool that the request named is a plain stop."""
        if output.finish_reason == "tool_calls":
            match self.context.as_sent.get("tool_choice"):
                case {"type": "function" | "custom"}:
                    return "stop"
        return output.finish_reason

    def _call_type(self, part: Part) -> str:
        return self._call_types.get(part.name, "function")

    def _tool_call(self, part: Part, arguments: str) -> Json:
        kind = self._call_type(part)
        fields = {"name": part.name, ARGUMENTS_KEY[kind]: arguments}
        return {"id": f"call_{part.call_id}", "type": kind, kind: fields}
