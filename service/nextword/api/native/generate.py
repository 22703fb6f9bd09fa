"""POST /generate"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import orjson
from flask import Response
from marshmallow import ValidationError

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import event
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import (
    EXAMPLE_TABLE,
    ModelFields,
    SamplingFields,
    UsageReply,
    decoding_field,
    sampling_params,
)
from nextword.api.http.serving import Formatter, respond
from nextword.engine.events import Delta, Finish, describe
from nextword.engine.generation import Generation
from nextword.engine.request import Message, Request
from nextword.errors import NextwordError
from nextword.fields import flag, integer, parsed, text
from nextword.loop.model import Model
from nextword.loop.sampling import DEFAULT_MAX_TOKENS
from nextword.loop.trace import TRACE_WIDTH, TraceEntry

routes = Routes("Generate and score")

ROLES = ("system", "user", "assistant")
MESSAGES_WANTED = (
    'must be a list such as [{"role": "user", "content": "Hello"}], '
    f"with the roles {', '.join(ROLES)}"
)
TURN = {
    "type": "object",
    "properties": {"role": {"enum": list(ROLES)}, "content": {"type": "string"}},
    "required": ["role", "content"],
}


def parse_messages(value: Any) -> list[Message]:
    if not value or not isinstance(value, list):
        raise ValidationError(MESSAGES_WANTED)
    messages = []
    for turn in value:
        match turn:
            case {"role": str(role), "content": str(content)} if role in ROLES:
                messages.append(Message(role, content))
            case _:
                raise ValidationError(MESSAGES_WANTED)
    return messages


class PromptFields(ModelFields):
    prompt = text("The text to continue.", load_default="")
    messages = parsed(
        "A conversation to answer, in place of `prompt`.",
        parse_messages,
        [{"type": "array", "items": TURN, "minItems": 1}],
    )


def messages_of(body: dict[str, Any]) -> list[Message] | None:
    if body["prompt"] and "messages" in body:
        raise NextwordError("Send prompt or messages, not both.", param="messages")
    return body.get("messages")


class GenerateRequest(SamplingFields, PromptFields):
    max_tokens = integer(
        "The most steps to take. A transformer that answers `messages` takes up to 512.",
        load_default=DEFAULT_MAX_TOKENS,
    )
    decoding = decoding_field()
    trace = flag("Show each step's distribution and draw.", load_default=False)


class GenerateReply(TypedDict):
    model: str
    text: Annotated[str, "The continuation, with the space that joins it to the prompt."]
    tokens: Annotated[list[str], "One for each step, a drawn `</s>` included."]
    token_ids: list[int]
    logprobs: Annotated[list[float | None], "The model's own, before any filter."]
    logprob: Annotated[float | None, "Their sum."]
    finish_reason: Literal["stop", "length"]
    seed: Annotated[int, "Send it again to get the same text."]
    usage: UsageReply
    trace: NotRequired[list[TraceEntry]]


EXAMPLES = {
    "seeded": {"seed": 0},
    "traced": {"prompt": "the cat", "seed": 2, "trace": True},
    "inline": {"table": EXAMPLE_TABLE, "seed": 0},
}


@routes.add("POST", "/generate", GenerateRequest, GenerateReply, EXAMPLES, streams=True)
def generate_text(context: RequestContext) -> Response:
    """Continue a prompt, one token at a time.

    A stream has one event for each token (`token`, `text`, `logprob`, a null `finish_reason`, and
    `trace` if asked), then one with the whole reply.
    """
    body, model = context.body, context.model()
    params = sampling_params(body, seed=context.seed(body.get("seed")))
    if "messages" in body and context.as_sent.get("max_tokens") is None:
        params = params._replace(max_tokens=model.default_max_tokens or DEFAULT_MAX_TOKENS)
    request = Request(
        model,
        params,
        prompts=[body["prompt"]],
        messages=messages_of(body),
        may_reason=False,  # the reply has no place for thoughts
        cache_salt=body.get("cache_salt", ""),
        trace_cost=_trace_cost(body, model) if body["trace"] else 0,
    )
    return respond(context, request, NativeFormatter, body["stream"])


def _trace_cost(body: dict[str, Any], model: Model) -> int:
    """How many alternatives a traced token counts as. An inline table's long words cost more."""
    words = model.tokenizer.tokens if "table" in body else [""]
    return TRACE_WIDTH * (1 + max(len(orjson.dumps(word)) for word in words) // 64)


class NativeFormatter(Formatter):
    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        self._trace: list[TraceEntry] = []

    def record(self, delta: Delta) -> None:
        self._trace += delta.trace

    def full_response(self, finish: Finish) -> object:
        request = self.generation.request
        trace = self._trace if request.trace_cost else None
        return describe(finish, self.context.model_name, request.params.seed, trace)

    def events(self, delta: Delta) -> bytes:
        self.record(delta)
        chunk = delta.chunk
        payloads: list[dict[str, object]] = [
            {"token": token, "text": text, "logprob": logprob, "finish_reason": None}
            for token, text, logprob in zip(chunk.tokens, chunk.texts, chunk.logprobs, strict=True)
        ]
        for payload, entry in zip(payloads, delta.trace, strict=False):
            payload["trace"] = entry
        return b"".join(map(event, payloads))

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        yield event(self.full_response(finish))
