"""POST /api/generate"""

from collections.abc import Iterable
from functools import partial
from itertools import chain, cycle
from typing import Annotated, NotRequired

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.serving import respond
from nextword.api.ollama.lines import LastLine, LinesFormatter, load_reply
from nextword.api.ollama.provider import OLLAMA, load_model
from nextword.api.ollama.request import GeneratingFields, engine_request
from nextword.engine.events import Output
from nextword.engine.limits import Limits
from nextword.engine.prompts import check_ids
from nextword.engine.request import NO_CAP, Message
from nextword.errors import NextwordError
from nextword.fields import flag, list_of, parsed, text
from nextword.json_text import Json
from nextword.loop.model import Model

routes = Routes("Ollama", OLLAMA)


class OllamaGenerateRequest(GeneratingFields):
    unsupported = {"suffix": ("",), "template": ("",)}  # noqa: RUF012

    prompt = text("A user's message. With none, the model is only loaded.", load_default="")
    system = text("The system prompt.", load_default="")
    raw = flag("Continue the prompt instead of answering it.", load_default=False)
    context = parsed(
        "From an earlier reply, to go on with that conversation.",
        lambda value: list_of(int, value, "must be a list of token ids"),
        [{"type": "array", "items": {"type": "integer"}}],
    )


class OllamaGenerateReply(LastLine):
    response: str
    thinking: NotRequired[str]
    context: NotRequired[Annotated[list[int], "The conversation so far, unless `raw`."]]


HELLO = {"model": "assistant", "prompt": "Hello!"}
EXAMPLES = {"hello": HELLO | {"stream": False, "options": {"seed": 0}}}


@routes.add(
    "POST", "/api/generate", OllamaGenerateRequest, OllamaGenerateReply, EXAMPLES, streams=True
)
def ollama_generate(context: RequestContext) -> Response:
    """Answer one message, or continue a raw prompt."""
    body, loaded = context.body, load_model(context)
    if body["raw"] and (body["system"] or body.get("context")):
        raise NextwordError("raw mode does not support template, system, or context")
    if not body["prompt"]:
        return load_reply(context, GenerateFormatter.text_fields())
    if body["raw"]:
        request = engine_request(context, loaded.model, prompts=[body["prompt"]])
    else:
        messages = [Message("system", body["system"])] if body["system"] else []
        if ids := body.get("context"):
            limits = context.service.limits
            messages += context.compute(lambda: _read_context(ids, loaded.model, limits))
        messages.append(Message("user", body["prompt"]))
        request = engine_request(context, loaded.model, messages=messages)
    return respond(context, request, partial(GenerateFormatter, loaded), body["stream"])


class GenerateFormatter(LinesFormatter):
    @staticmethod
    def text_fields(text: object = "", thinking: object = "") -> Json:
        return {"response": text, "thinking": thinking} if thinking else {"response": text}

    def ending(self, output: Output) -> Json:
        body, model = self.context.body, self.generation.request.model
        if body["raw"]:
            return {}
        asked = body["prompt"]
        if body["system"] and model.chat_template and not body.get("context"):
            asked = f"{body['system']}\n\n{asked}"  # the next request need not send it again
        question = self.context.compute(lambda: model.tokenizer.encode(asked, NO_CAP))
        answer = [completion.ids for part, completion in output.parts if part.kind != "reasoning"]
        turns = _as_turn(question.ids.tolist(), model) + _as_turn(chain(*answer), model)
        return {"context": body.get("context", []) + turns}


def _as_turn(ids: Iterable[int], model: Model) -> list[int]:
    """In a `context`, the user and the assistant take turns, and a stop token ends each."""
    markers = {*model.stop_ids, model.tokenizer.bos_id}
    return [each for each in ids if each not in markers] + [min(model.stop_ids)]


def _read_context(ids: list[int], model: Model, limits: Limits) -> list[Message]:
    limits.check_prompt(len(ids), "context")
    check_ids(ids, model, "context")
    turns, start, roles = [], 0, cycle(("user", "assistant"))
    for at, token in enumerate(ids):
        if token in model.stop_ids:
            turns.append(Message(next(roles), model.tokenizer.from_ids(ids[start:at]).text))
            start = at + 1
    return turns
