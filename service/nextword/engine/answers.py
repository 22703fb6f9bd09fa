"""Replies that are more than the model's free text: scripts, tool calls, and JSON for a schema."""

import time
from collections.abc import Sequence
from itertools import count
from random import Random
from typing import Any
from zlib import crc32

import orjson

from nextword.background import ThreadPool, check_cancelled, compute, in_own_thread, in_thread
from nextword.engine.chat import callable_tools
from nextword.engine.events import Parts
from nextword.engine.limits import Limits, check
from nextword.engine.request import ANY_OBJECT, NO_CAP, TEXT, Part, Request, Script, Tool
from nextword.errors import NextwordError
from nextword.json_schema import PlainEnum
from nextword.loop.model import Grammar
from nextword.loop.output import Chunk, Completion, ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT, Encoding

JSON_SECONDS = 10
MAX_SENTENCE_TOKENS = 48  # for a string inside JSON
SEED_SPACING = 1_000_003  # odd, and wide enough that two choices share no sentence
MAX_DRAFTS = 3

_compilers = ThreadPool(width=2)  # a pool of their own, so that grammars delay no other model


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
        self._wants_json = (
            (bool(self._tools) or request.schema is not None)
            and request.params.max_tokens > 0
            and self._model_answers
            and script.tokens is None
        )
        self._grammar = self._compile_grammar() if self._wants_json else None
        self._give_up_at = time.monotonic() + JSON_SECONDS
        self._encoded: dict[str, tuple[Encoding, list[str]]] = {}
        self._given_characters = 0

    def parts(self, prompt: Encoding, params: SamplingParams) -> Parts:
        if self._wants_json and not self._grammar:
            if time.monotonic() > self._give_up_at:
                message = f"Building JSON for every choice takes over {JSON_SECONDS} seconds."
                raise NextwordError(f"{message} Lower n.", code="limit_exceeded", param="n")
            tools = self._tools
            tool = tools[int(Random(params.seed).random() * len(tools))] if tools else None
            return self._force([*self._given, self._build_json(tool, params)], prompt, params)[0]
        parts, left = self._force(self._given, prompt, params)
        if not self._model_answers:
            return parts
        own = params._replace(max_tokens=min(params.max_tokens, left), grammar=self._grammar)
        if self._grammar and not self._grammar.is_exact:
            own, invalid = in_own_thread(lambda: self._find_valid_draft(prompt, own))
            if invalid:
                built = self._build_json(self._tool_of(invalid), params)
                return self._force([*self._given, built], prompt, params)[0]
        return [*parts, (TEXT, self._completion(prompt, own))]

    def _completion(self, prompt: Encoding, params: SamplingParams) -> Completion:
        if self._grammar and self._tools:
            return ToolCallCompletion(self._request, prompt, params, self._tools, self._grammar)
        return Completion(self._request.model, prompt, params)

    def _compile_grammar(self) -> Grammar | None:
        """For a model that can write its own call or JSON, what keeps that valid."""
        request, grammars = self._request, self._request.model.grammars
        if grammars is None:
            return None
        tools = {tool.name: tool.parameters for tool in self._tools}
        must_call, field = request.tool_choice.mode == "required", request.field("schema")
        if request.continue_final_message and (must_call or request.schema is not None):
            message = "A schema or a forced call cannot go on from an assistant's last message."
            raise NextwordError(f"{message} Leave that message out.", param=request.prompt_field)
        is_any = request.schema is ANY_OBJECT
        schema = {"type": "object", "minProperties": 1} if is_any else request.schema
        return _compilers.run(lambda: grammars.compile(tools, must_call, schema, field))

    def _find_valid_draft(
        self, prompt: Encoding, params: SamplingParams
    ) -> tuple[SamplingParams, Completion | None]:
        """Rejection sampling, for rules that a grammar cannot enforce, such as `uniqueItems`.

        Returns settings that give a valid reply. If none were found, the last draft comes too.
        """
        from nextword.structured import check_value

        for _ in range(MAX_DRAFTS):
            draft = self._completion(prompt, params)
            while not draft.finish_reason:
                check_cancelled()
                draft.advance(1)
                tool = self._tool_of(draft)
                if (schema := tool.parameters if tool else self._request.schema) is None:
                    return params, None  # it chose free text
            try:
                if not check_value(orjson.loads(draft.text), schema):
                    return params, None
            except orjson.JSONDecodeError:  # it was cut short, as the caller will be told
                return params, None
            seed = (params.seed + 1) * SEED_SPACING % 2**64
            params = params._replace(seed=seed, temperature=max(params.temperature, 1))
        return params, draft

    def _tool_of(self, completion: Completion) -> Tool | None:
        return completion.tool if isinstance(completion, ToolCallCompletion) else None

    def _build_json(self, tool: Tool | None, params: SamplingParams) -> tuple[Part, str]:
        """A call or an answer in which the model writes only the strings."""
        from nextword.structured import build_json  # slow to import, and most servers never need it

        request, model = self._request, self._request.model
        part, schema, field = TEXT, request.schema, request.field("schema")
        if tool:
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
    """A reply that may be a call. Of {"name": "add", "arguments": {"a": 1}}, the text is {"a": 1}.

    Text is held back while it could still be the opening of a call.
    """

    def __init__(
        self,
        request: Request,
        prompt: Encoding,
        params: SamplingParams,
        tools: Sequence[Tool],
        grammar: Grammar,
    ) -> None:
        super().__init__(request.model, prompt, params)
        self.part = TEXT
        self.tool: Tool | None = None
        before, between, self._closing = grammar.call_format
        self._openings = {(before + tool.name + between).rstrip(): tool for tool in tools}
        self._must_call = request.tool_choice.mode == "required"
        self._has_chosen = self._has_arguments = False
        self._held = ""

    def advance(self, count: int) -> Chunk:
        """The first chunk goes on until the model has chosen, as a stream names the tool first."""
        chunk = super().advance(count)
        while not self._has_chosen and not self.finish_reason:
            pairs = zip(chunk[1:], super().advance(count)[1:], strict=True)
            columns: list[Any] = [[*earlier, *later] for earlier, later in pairs]
            chunk = Chunk(0, *columns)
        return chunk

    def _detokenize(self, start: int, ids: Sequence[int]) -> tuple[list[str], list[str]]:
        tokens, pieces = super()._detokenize(start, ids)
        pieces = [self._release(piece) for piece in pieces]
        length = start + len(ids)
        has_ended = length == self.params.max_tokens or self._has_stopped(length, ids[-1])
        if has_ended and not self._has_chosen and not self._must_call:
            pieces[-1] = self._held  # no tool was named, so it was text after all
        return tokens, pieces

    def _release(self, piece: str) -> str:
        text, self._held = self._held + piece, ""
        if not self._has_chosen:
            begun = text.removeprefix(" ")
            if opening := next(filter(begun.startswith, self._openings), None):
                self.tool = self._openings[opening]
                call_id = _call_id(self.prompt, self.params.seed)
                self.part = Part("tool_call", self.tool.name, call_id)
                self.stops = None  # stop strings are for text
                text = begun.removeprefix(opening)
            elif any(each.startswith(begun) for each in self._openings):
                self._held = text
                return ""
            self._has_chosen = True
        if not self.tool:
            return text
        # Hold back any ending that may be the call's own closing.
        end = next(at for at in range(len(text) + 1) if self._closing.startswith(text[at:]))
        self._held = text[end:]
        text = text[:end] if self._has_arguments else text[:end].lstrip()
        self._has_arguments |= bool(text)
        return text
