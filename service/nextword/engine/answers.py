"""Replies that are more than the model's free text: scripts, tool calls, and JSON for a schema."""

import json
import re
import time
from collections.abc import Callable, Sequence
from itertools import count
from random import Random
from typing import Any
from zlib import crc32

import orjson

from nextword.background import check_cancelled, compute, in_own_thread, in_thread
from nextword.engine.chat import callable_tools
from nextword.engine.events import Parts
from nextword.engine.limits import Limits, check
from nextword.engine.request import ANY_OBJECT, NO_CAP, TEXT, Part, Request, Script
from nextword.errors import NextwordError
from nextword.json_schema import PlainEnum
from nextword.loop.model import LogitsProcessor, Model
from nextword.loop.output import Chunk, Completion, ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT, Encoding

JSON_SECONDS = 10
MAX_SENTENCE_TOKENS = 48  # for a string inside JSON
SEED_SPACING = 1_000_003  # odd, and wide enough that two choices share no sentence
OPENING = re.compile(r'\{"name": ("(?:[^"\\]|\\.)*"), "arguments": ')


class AnswerBuilder:
    """A choice is any parts that a script gives, and then the model's answer if one is needed."""

    def __init__(self, request: Request, limits: Limits, script: Script) -> None:
        self._request, self._limits = request, limits
        self._tools = callable_tools(request, script.calls_tools)
        self._given = [
            (part, text)
            for part, text in script.parts
            if request.may_reason or part.kind != "reasoning"
        ]
        self._model_answers = all(part.kind == "reasoning" for part, _ in self._given)
        wants_json = bool(self._tools) or request.schema is not None
        self._wants_json = wants_json and self._model_answers and script.tokens is None
        self._grammar = self._compile_grammar() if self._wants_json else None
        self._give_up_at = time.monotonic() + JSON_SECONDS
        self._encoded: dict[str, tuple[Encoding, list[str]]] = {}
        self._given_characters = 0

    def parts(self, prompt: Encoding, params: SamplingParams) -> Parts:
        model = self._request.model
        if self._wants_json and not self._grammar:
            return self._force([*self._given, self._build_json(params)], prompt, params)[0]
        parts, left = self._force(self._given, prompt, params)
        params = params._replace(max_tokens=min(params.max_tokens, left), grammar=self._grammar)
        if self._grammar and self._tools:
            call_id = _call_id(prompt, params.seed)
            parts.append((TEXT, ToolCallCompletion(model, prompt, params, call_id)))
        elif self._model_answers:
            parts.append((TEXT, Completion(model, prompt, params)))
        return parts

    def _compile_grammar(self) -> Callable[[], LogitsProcessor] | None:
        """For a model that can write its own call or JSON, what keeps that valid."""
        request, grammars = self._request, self._request.model.grammars
        if grammars is None:
            return None
        if self._tools:
            parameters = {tool.name: tool.parameters for tool in self._tools}
            return in_thread(lambda: grammars.tool_call(parameters, "tools"))
        is_any = request.schema is ANY_OBJECT
        schema = {"type": "object", "minProperties": 1} if is_any else request.schema
        return in_thread(lambda: grammars.json(schema, request.field("schema")))

    def _build_json(self, params: SamplingParams) -> tuple[Part, str]:
        """For any other model: a call chosen by the seed, or JSON, with the model's sentences."""
        from nextword.structured import build_json  # slow to import, and most servers never need it

        if time.monotonic() > self._give_up_at:
            message = f"Building JSON for every choice takes over {JSON_SECONDS} seconds. Lower n."
            raise NextwordError(message, code="limit_exceeded", param="n")
        request, model = self._request, self._request.model
        part, schema, field = TEXT, request.schema, request.field("schema")
        if self._tools:
            tool = self._tools[int(Random(params.seed).random() * len(self._tools))]
            part, schema, field = Part("tool_call", tool.name), tool.parameters, "tools"
        one_sentence = params._replace(
            max_tokens=MAX_SENTENCE_TOKENS, min_tokens=0, ignore_eos=False, stop=()
        )
        seeds = count(params.seed * SEED_SPACING)

        def sentence() -> str:
            check_cancelled()
            completion = Completion(model, NO_PROMPT, one_sentence._replace(seed=next(seeds)))
            completion.advance(MAX_SENTENCE_TOKENS)
            return completion.text

        run = in_own_thread if model.runs_in_thread else in_thread
        value = run(lambda: build_json(schema, params.seed, sentence, field))
        return part, str(value) if isinstance(schema, PlainEnum) else orjson.dumps(value).decode()

    def _force(
        self, given: Sequence[tuple[Part, str]], prompt: Encoding, params: SamplingParams
    ) -> tuple[Parts, int]:
        """The given parts, and how many tokens the caller's cap leaves after them."""
        request, model = self._request, self._request.model
        cap, used = request.params.max_tokens, 0
        if model.max_model_len:
            cap = min(cap, model.max_model_len - len(prompt.tokens))
        parts: Parts = []
        for number, (part, text) in enumerate(given):
            encoding, pieces = self._encode(text)
            # A stop string is for what the assistant says, not for its thoughts or arguments.
            stop = params.stop if part.kind == "text" else ()
            own = SamplingParams(max_tokens=cap - used, stop=stop)
            if part.kind == "tool_call":
                part = part._replace(call_id=_call_id(prompt, params.seed + number * request.n))
            parts.append((part, ForcedCompletion(model, prompt, own, encoding, pieces)))
            used = min(used + len(pieces), cap)
            # An error is better than JSON that is cut by a limit that the caller did not set.
            self._limits.check_reply(used, request, "n" if request.n > 1 else "max_tokens")
        return parts, cap - used

    def _encode(self, text: str) -> tuple[Encoding, list[str]]:
        self._given_characters += len(text)
        check(self._given_characters, self._limits.copied_characters, "n", "scripted characters")
        if text not in self._encoded:
            tokenizer = self._request.model.tokenizer
            encoding = compute(lambda: tokenizer.encode_reply(text, NO_CAP), len(text))
            self._encoded[text] = encoding, compute(lambda: tokenizer.pieces(encoding), len(text))
        return self._encoded[text]


def _call_id(prompt: Encoding, seed: int) -> str:
    """Made from the prompt and the seed, so that it repeats, but differs from turn to turn."""
    return f"{(seed + (crc32(prompt.ids.tobytes()) << 32)) % 2**64:016x}"


class ToolCallCompletion(Completion):
    """The model writes {"name": "add", "arguments": {"a": 1}}, and the text is {"a": 1}."""

    def __init__(
        self, model: Model, prompt: Encoding, params: SamplingParams, call_id: str
    ) -> None:
        super().__init__(model, prompt, params._replace(stop=()))
        self.part = Part()  # a call that is cut short before its name is an empty text
        self._call_id = call_id
        self._held = ""

    def advance(self, count: int) -> Chunk:
        """The first chunk goes on until the model has chosen, as a stream names the tool first."""
        chunk = super().advance(count)
        while self.part.kind != "tool_call" and not self.finish_reason:
            pairs = zip(chunk[1:], super().advance(count)[1:], strict=True)
            columns: list[Any] = [[*earlier, *later] for earlier, later in pairs]
            chunk = Chunk(0, *columns)
        return chunk

    def _detokenize(self, start: int, ids: Sequence[int]) -> tuple[list[str], list[str]]:
        tokens, pieces = super()._detokenize(start, ids)
        return tokens, [self._arguments_in(piece) for piece in pieces]

    def _arguments_in(self, piece: str) -> str:
        text = self._held = self._held + piece
        if self.part.kind != "tool_call":
            if not (opening := OPENING.match(text)):
                return ""
            self.part = Part("tool_call", json.loads(opening[1]), self._call_id)
            text = text[opening.end() :]
        self._held = "}" if text.endswith("}") else ""  # it may be the one that closes the call
        return text.removesuffix("}")
