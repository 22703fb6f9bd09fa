"""POST /v1/completions"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated, Any, Literal, TypedDict

from flask import Response
from marshmallow import ValidationError

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import LOG_ZERO, MAX_ALTERNATIVES
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import STRINGS
from nextword.api.http.serving import respond
from nextword.api.openai.choices import ChoicesFormatter, Envelope
from nextword.api.openai.request import OPENAI, engine_request, with_tools_and_format
from nextword.api.openai.tokens import IDS
from nextword.api.openai.vllm import VllmFields, output_format
from nextword.engine.events import Delta, Output
from nextword.engine.generation import Echo, Generation
from nextword.fields import flag, integer, list_of, parsed
from nextword.json_text import Json
from nextword.loop.logprobs import Logprob

routes = Routes("OpenAI", OPENAI)

DEFAULT_MAX_TOKENS = 16  # as at OpenAI
PROMPT_SHAPES = [{"type": "string"}, STRINGS, IDS, {"type": "array", "items": IDS}]


def parse_prompts(value: Any) -> list[str] | list[list[int]]:
    wanted = "must be a string, a list of token ids, or a list of either"
    if isinstance(value, str):
        return [value]
    if not value or not isinstance(value, list):
        raise ValidationError(wanted)
    if isinstance(value[0], str):
        return list_of(str, value, wanted)
    return [list_of(int, ids, wanted) for ids in (value if type(value[0]) is list else [value])]


class CompletionRequest(VllmFields):
    prompt = parsed(
        "Text or token ids, or a batch of either.",
        parse_prompts,
        PROMPT_SHAPES,
    )
    echo = flag("Put the prompt, and its log-probabilities, in front.", load_default=False)
    logprobs = integer("Give log-probabilities, with this many alternatives.", 0, MAX_ALTERNATIVES)


class TextChoice(TypedDict):
    index: int
    text: str
    logprobs: Annotated[Json | None, "`tokens`, `token_logprobs`, `top_logprobs`, `text_offset`."]
    finish_reason: Literal["stop", "length", "content_filter"]


class CompletionReply(Envelope):
    choices: list[TextChoice]


EXAMPLES = {"scored": {"model": "toy", "prompt": "the cat", "echo": True, "logprobs": 2, "seed": 0}}


@routes.add("POST", "/v1/completions", CompletionRequest, CompletionReply, EXAMPLES, streams=True)
def create_completion(context: RequestContext) -> Response:
    """Continue one prompt or a batch of them."""
    body, wanted = context.body, output_format(context)
    request = engine_request(
        context,
        DEFAULT_MAX_TOKENS,
        names={"schema": wanted.param},
        prompts=body.get("prompt", [""]),
        logprobs=body.get("logprobs"),
        echo=body["echo"],
        may_reason=False,
    )
    request = with_tools_and_format(context, request, (), wanted)
    return respond(context, request, TextFormatter, body["stream"])


def _key(utf8: bytes) -> str:
    """Part of a character is spelled out, as at OpenAI, so that two such tokens differ."""
    try:
        return utf8.decode()
    except UnicodeDecodeError:
        return "bytes:" + "".join(f"\\x{byte:02x}" for byte in utf8)


class TextLogprobs:
    """One choice's log-probabilities, in the four parallel lists of this route."""

    def __init__(self, echo: Echo) -> None:
        self.echoed = len(echo.logprobs)
        # An echo of nothing but space has no token to carry it.
        self._end = 0 if echo.logprobs else len(echo.text)
        self.tokens: list[str] = []
        self.token_logprobs: list[float | None] = []
        self.top_logprobs: list[dict[str, float] | None] = []
        self.text_offset: list[int] = []
        self.extend(echo.logprobs)
        if echo.logprobs:  # as at OpenAI, nothing is said of the very first token
            self.token_logprobs[0] = self.top_logprobs[0] = None

    def extend(self, entries: Sequence[Logprob]) -> None:
        *starts, self._end = accumulate((len(each.text) for each in entries), initial=self._end)
        self.text_offset += starts
        for text, _, logprob, top in entries:
            logprob = max(logprob, LOG_ZERO)
            self.tokens.append(text)
            self.token_logprobs.append(logprob)
            alternatives = {_key(utf8): value for utf8, value in top}
            self.top_logprobs.append(alternatives | {text: logprob})

    def between(self, start: int, end: int | None = None) -> Json:
        columns = ("tokens", "token_logprobs", "top_logprobs", "text_offset")
        return {name: getattr(self, name)[start:end] for name in columns}


class TextFormatter(ChoicesFormatter):
    """This route has only text: a refusal or a call is given as that, and reasoning is left out."""

    id_prefix = "cmpl-"
    object_names = ("text_completion", "text_completion")

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        echoes = generation.echoes or [Echo("", [])] * len(generation.prompts)
        self._echoes = [echo for echo in echoes for _ in range(generation.request.n)]
        self._logprobs = list(map(TextLogprobs, self._echoes)) if self.has_logprobs else []
        self._opened: set[int] = set()

    def record(self, delta: Delta) -> None:
        if self._logprobs:
            self._logprobs[delta.choice].extend(delta.logprobs)

    def full_choice(self, index: int, output: Output) -> Json:
        text = self._echoes[index].text + output.text()
        logprobs = self._logprobs[index].between(0) if self._logprobs else None
        choice = self.finishing_choice(index, output) | {"text": text, "logprobs": logprobs}
        if self.scored:
            choice["prompt_logprobs"] = self.scored[index // self.generation.request.n]
        return choice

    def chunk_choice(self, delta: Delta, text: object, logprobs: Json | None) -> Json:
        return {"index": delta.choice, "text": text, "logprobs": logprobs, "finish_reason": None}

    def token_logprobs(self, delta: Delta) -> list[Json]:
        logprobs = self._logprobs[delta.choice]
        first = len(logprobs.tokens)
        logprobs.extend(delta.logprobs)
        return [logprobs.between(at, at + 1) for at in range(first, len(logprobs.tokens))]

    def open_part(self, delta: Delta, choice: Json) -> None:
        if delta.choice not in self._opened:
            self._opened.add(delta.choice)
            choice["text"] = self._echoes[delta.choice].text + choice["text"]
            if self._logprobs:
                logprobs = self._logprobs[delta.choice]
                choice["logprobs"] = logprobs.between(0, logprobs.echoed + 1)

    def finishing_choice(self, index: int, output: Output) -> Json:
        reason = "stop" if output.finish_reason == "tool_calls" else output.finish_reason
        return {"index": index, "text": "", "logprobs": None, "finish_reason": reason}
