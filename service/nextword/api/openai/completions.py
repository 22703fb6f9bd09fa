"""POST /v1/completions"""

from itertools import accumulate, product
from typing import Any

from flask import Response
from marshmallow import Schema, ValidationError, fields

from nextword.api.delivery import deliver
from nextword.api.limits import check
from nextword.api.native.schemas import sent, sent_list
from nextword.api.openai.chunks import ChoicesShape, Envelope, Json
from nextword.api.openai.logprobs import Scored, Scorer
from nextword.api.openai.request import (
    MOST_ALTERNATIVES,
    CommonFields,
    choices_field,
    find_model,
    read_settings,
)
from nextword.api.openai.tokens import IDS, prompt_from_ids
from nextword.api.routing import Routes
from nextword.api.run import Run
from nextword.api.sampling import STRINGS
from nextword.api.service import Exchange
from nextword.fields import flag, list_of, parsed, whole
from nextword.loop.completion import Batch
from nextword.loop.model import Model
from nextword.loop.prompt import NO_PROMPT, Prompt, read_prompt, spell_out
from nextword.loop.recite import align, replay
from nextword.models.vocabulary import START
from nextword.simulation.rules import Call

routes = Routes("OpenAI")

DEFAULT_MAX_TOKENS = 16  # as at OpenAI


def parse_prompts(value: Any) -> list[str] | list[list[int]]:
    wanted = "must be a string, a list of token ids, or a list of either"
    if isinstance(value, str):
        return [value]
    if not value or not isinstance(value, list):
        raise ValidationError(wanted)
    if isinstance(value[0], str):
        return list_of(str, value, wanted)
    return [list_of(int, ids, wanted) for ids in (value if type(value[0]) is list else [value])]


class CompletionRequest(CommonFields):
    prompt = parsed(
        "Text or token ids, or a batch of either.",
        parse_prompts,
        [{"type": "string"}, STRINGS, IDS, {"type": "array", "items": IDS}],
    )
    n = choices_field()
    echo = flag("Put the prompt, and its log-probabilities, in front.", load_default=False)
    logprobs = whole("Give log-probabilities, with this many alternatives.", 0, MOST_ALTERNATIVES)


class TextChoice(Schema):
    index = sent(fields.Integer)
    text = sent(fields.String)
    logprobs = sent(
        fields.Dict, "`tokens`, `token_logprobs`, `top_logprobs`, `text_offset`.", allow_none=True
    )
    finish_reason = sent(fields.String, shape={"enum": ["stop", "length"]})


class CompletionReply(Envelope):
    choices = sent_list(fields.Nested(TextChoice))


EXAMPLES = {"scored": {"model": "toy", "prompt": "the cat", "echo": True, "logprobs": 2, "seed": 0}}


@routes.add(
    "POST",
    "/v1/completions",
    CompletionRequest,
    CompletionReply,
    EXAMPLES,
    streams=True,
    per_model=True,
)
def create_completion(exchange: Exchange) -> Response:
    """Continue one prompt or a batch of them."""
    body, limits = exchange.body, exchange.service.limits
    names, model = find_model(exchange)
    given, n = body.get("prompt", [""]), body["n"]
    check(len(given), limits.choices, "prompt", "prompts in one batch")
    alternatives = body["logprobs"] + 1 if "logprobs" in body else 0
    settings = read_settings(exchange, model, n * len(given), alternatives, DEFAULT_MAX_TOKENS)
    prompts = exchange.compute(lambda: [_read(model, prompt) for prompt in given])
    prompt_tokens = sum(len(prompt.tokens) for prompt in prompts)
    limits.check_prompt(prompt_tokens, "prompt")
    if body["echo"]:
        limits.check_totals(n * prompt_tokens, alternatives, "prompt")
        characters = n * sum(len(prompt.text) for prompt in prompts)
        check(characters, limits.copied_characters, "n", "echoed characters")

    run = Run(exchange, Call(exchange.route, names, "user", prompts[-1].text), prompt_tokens)
    for prompt, index in product(prompts, range(n)):
        run.add_choice(model, prompt, settings._replace(seed=settings.seed + index))

    shape = TextShape(exchange, run, settings.seed, "logprobs" in body)
    for prompt, as_given in zip(prompts, given, strict=True):
        echoed = prompt if body["echo"] else NO_PROMPT
        scores = None
        if "logprobs" in body:
            scores = _score_echo(run, model, echoed, isinstance(as_given, str), body["logprobs"])
        for _ in range(n):
            scorer = Scorer(model, prompt.last, body["logprobs"]) if "logprobs" in body else None
            shape.add_choice(echoed.text, scores or [], scorer)
    return deliver(run, shape, body["stream"])


def _read(model: Model, given: str | list[int]) -> Prompt:
    if isinstance(given, str):
        return read_prompt(model, given)
    return prompt_from_ids(model, given, "prompt")


def _score_echo(run: Run, model: Model, prompt: Prompt, is_text: bool, count: int) -> list[Scored]:
    tokens = prompt.tokens
    if not tokens:
        return []
    pieces = align(prompt.text, tokens) if is_text else spell_out(model, tokens)
    echo = replay(model, [], tokens, pieces)
    scorer, scored = Scorer(model, START, count), []
    while not echo.finish_reason:
        scored += scorer(echo.advance(run.connection.stride))
        run.connection.breathe()
    return scored


class TextLogprobs:
    """One choice's log-probabilities, in the four parallel lists of this route."""

    def __init__(self, offset: int) -> None:
        self._end = offset
        self.tokens: list[str] = []
        self.token_logprobs: list[float | None] = []
        self.top_logprobs: list[dict[str, float] | None] = []
        self.text_offset: list[int] = []

    def extend(self, scored: list[Scored]) -> None:
        *starts, self._end = accumulate((len(each.text) for each in scored), initial=self._end)
        self.text_offset += starts
        self.tokens += [each.text for each in scored]
        self.token_logprobs += [each.logprob for each in scored]
        self.top_logprobs += [dict([*top, (text, logprob)]) for text, logprob, top in scored]

    def between(self, start: int, end: int | None = None) -> Json:
        columns = ("tokens", "token_logprobs", "top_logprobs", "text_offset")
        return {name: getattr(self, name)[start:end] for name in columns}


class TextShape(ChoicesShape):
    id_prefix = "cmpl-"
    object_names = ("text_completion", "text_completion")

    def __init__(self, exchange: Exchange, run: Run, seed: int, has_logprobs: bool) -> None:
        super().__init__(exchange, run, seed, has_logprobs)
        self._echoes: list[str] = []
        self._scoring: list[tuple[Scorer, TextLogprobs, int]] = []

    def add_choice(self, echo: str, echo_scores: list[Scored], scorer: Scorer | None) -> None:
        self._echoes.append(echo)
        if scorer:
            # An echo of nothing but space has no token to carry it.
            logprobs = TextLogprobs(offset=0 if echo_scores else len(echo))
            logprobs.extend(echo_scores)
            if echo_scores:  # as at OpenAI, nothing is said of the very first token
                logprobs.token_logprobs[0] = logprobs.top_logprobs[0] = None
            self._scoring.append((scorer, logprobs, len(echo_scores)))

    def record(self, index: int, batch: Batch) -> None:
        if self._scoring:
            scorer, logprobs, _ = self._scoring[index]
            logprobs.extend(scorer(batch))

    def whole_choice(self, index: int) -> Json:
        text = self._echoes[index] + self.run.completions[index].text
        logprobs = self._scoring[index][1].between(0) if self._scoring else None
        return self.finishing_choice(index) | {"text": text, "logprobs": logprobs}

    def chunk_choice(self, index: int, text: object, logprobs: Json | None) -> Json:
        return {"index": index, "text": text, "logprobs": logprobs, "finish_reason": None}

    def token_logprobs(self, index: int, batch: Batch) -> list[Json | None]:
        if not self._scoring:
            return [None] * len(batch.tokens)
        self.record(index, batch)
        _, logprobs, echoed = self._scoring[index]
        return [
            logprobs.between(at, at + 1) for at in range(echoed + batch.start, len(logprobs.tokens))
        ]

    def open_choice(self, index: int, choice: Json) -> None:
        choice["text"] = self._echoes[index] + choice["text"]
        if self._scoring:
            _, logprobs, echoed = self._scoring[index]
            choice["logprobs"] = logprobs.between(0, echoed + 1)

    def finishing_choice(self, index: int) -> Json:
        reason = self.run.completions[index].finish_reason
        return self.chunk_choice(index, "", None) | {"finish_reason": reason}
