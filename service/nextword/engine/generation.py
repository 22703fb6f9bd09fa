"""One request under way: reading its prompts, starting its choices, and advancing them in turn."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

from nextword.background import TIME_SLICE_SECONDS, compute, current_task
from nextword.engine.chat import (
    build_answer,
    callable_tools,
    chat_params,
    grammar_for,
    read_messages,
)
from nextword.engine.events import Delta, Event, Finish, Output, Usage
from nextword.engine.limits import ContextLengthError, Limits, check
from nextword.engine.request import NO_CAP, UNSCRIPTED, Part, Request, Script, Tool
from nextword.engine.scheduler import Turn
from nextword.engine.tool_call import ToolCallCompletion
from nextword.errors import NextwordError
from nextword.loop.model import NO_PROMPT, Encoding, Model
from nextword.loop.output import Completion, ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.trace import Logprob, TopLogprobs, Tracer

FIRST_CHUNK, LARGEST_CHUNK = 32, 256  # tokens
JSON_SECONDS = 10
TEXT = Part()


class Echo(NamedTuple):
    text: str
    logprobs: list[Logprob]


class Generation:
    """Making one reads and checks the prompts. Then call `start`, `events` and `close`."""

    def __init__(self, request: Request, limits: Limits) -> None:
        self.request = request
        self.limits = limits
        self.turn: Turn | None = None  # on a costly model
        self._cached_tokens = 0
        self.chunk_size = 1 if request.model.is_costly else FIRST_CHUNK
        self.choices: list[Choice] = []
        self.echoes: list[Echo] = []  # for each prompt, if they were asked for
        self._script = UNSCRIPTED
        self._given: dict[str, tuple[Encoding, list[str]]] = {}
        self._given_characters = 0
        self._choice_count = request.n * max(len(request.prompts), 1)
        self._listed = request.trace_cost or (
            0 if request.logprobs is None else request.logprobs + 1
        )

        check(len(request.prompts), limits.choices, "prompt", "prompts in one batch")
        check(self._choice_count, limits.choices, "n", "choices in one request")
        if request.params.logit_bias:
            check_ids(request.params.logit_bias, request.model, "logit_bias")
        self.prompts, self.prompt_tokens = read_prompts(request, limits)

    def start(self, script: Script = UNSCRIPTED) -> None:
        """Whatever can be refused is refused here, before any of the reply has been sent."""
        request, self._script = self.request, script
        tools = callable_tools(request, script.calls_tools)
        params, task, began = chat_params(request), current_task.get(), time.monotonic()
        if request.model.is_costly:
            self.turn = Turn(self.limits)
            self._cached_tokens = sum(map(request.model.cached_tokens, self.prompts))
        if script.tokens is not None:
            params = params._replace(
                max_tokens=min(script.tokens, params.max_tokens), ignore_eos=True
            )
        elif not script.parts and (grammar := grammar_for(request, tools)):
            params = params._replace(grammar=grammar)
        for prompt in self.prompts:
            for index in range(request.n):
                if self.choices:
                    task.yield_control()
                    if (tools or request.schema) and time.monotonic() > began + JSON_SECONDS:
                        message = (
                            f"Building JSON for every choice takes over {JSON_SECONDS} seconds."
                        )
                        raise NextwordError(f"{message} Lower n.", code="limit_exceeded", param="n")
                parts = self._parts(prompt, params, (params.seed + index) % 2**64, tools)
                self.choices.append(Choice(len(self.choices), parts, request))
        self._unfinished = self.choices
        if request.echo:
            self.limits.check_totals(request.n * self.prompt_tokens, self._listed, "prompt")
            characters = request.n * sum(len(prompt.text) for prompt in self.prompts)
            check(characters, self.limits.copied_characters, "n", "echoed characters")
            self.echoes = [self._echo(prompt) for prompt in self.prompts]

    def events(self) -> Iterator[Event]:
        while not self.is_finished:
            yield from self.step(self.chunk_size)
        yield self.finish()

    def step(self, count: int) -> Iterator[Delta]:
        """Advance each unfinished choice by up to `count` tokens."""
        task, unfinished = current_task.get(), self._unfinished
        # A costly model writes one choice after another, so that a request holds one KV cache.
        choices = unfinished[:1] if self.turn else unfinished
        for choice in choices:
            began = time.monotonic()
            if self.turn:
                delta = self.turn.run(partial(choice.advance, count))
            else:
                delta = choice.advance(count)
            if choice is choices[-1]:
                self._unfinished = [each for each in unfinished if each.finish_reason is None]
            yield delta
            if self._unfinished:
                self._fit_chunk_size(time.monotonic() - max(began, task.woke_at))
                task.yield_control()

    @property
    def is_finished(self) -> bool:
        return not self._unfinished

    def finish(self) -> Finish:
        return Finish([self._output(choice) for choice in self.choices], self.usage())

    def close(self) -> None:
        """Give up its turn and its memory, finished or not. Closing again does nothing."""
        if self.turn:
            self.turn.close()
            for choice in self.choices:
                for _, completion in choice.parts:
                    completion.close()

    def usage(self) -> Usage:
        """So far."""
        written = reasoning = 0
        for choice in self.choices:
            for part, completion in choice.parts:
                written += len(completion.ids)
                reasoning += len(completion.ids) * (part.kind == "reasoning")
        usage = Usage(self.prompt_tokens, written, self._cached_tokens, reasoning)
        return usage._replace(**self._script.usage) if self._script.usage else usage

    def _parts(
        self, prompt: Encoding, params: SamplingParams, seed: int, tools: Sequence[Tool]
    ) -> list[tuple[Part, Completion]]:
        """One choice's parts: those that are given, and then any text of the model's own."""
        request, script = self.request, self._script
        room = self._room(prompt, params)
        params = params._replace(seed=seed, max_tokens=room)
        given = script.parts
        call_number = seed + (crc32(prompt.ids.tobytes()) << 32)  # differs from turn to turn
        if params.grammar and tools:
            call = ToolCallCompletion(request.model, prompt, params, _call_id(call_number))
            return [(TEXT, call)]
        wants_json = tools or request.schema is not None
        if wants_json and not (given or params.grammar) and script.tokens is None:
            given = [build_answer(request, tools, params)]
        if not given:
            return [(TEXT, Completion(request.model, prompt, params))]

        parts: list[tuple[Part, Completion]] = []
        asked, used = request.params.max_tokens, 0
        if request.model.max_model_len:
            asked = min(asked, request.model.max_model_len - len(prompt.tokens))
        for number, (part, text) in enumerate(given):
            encoding, pieces = self._read_given(text)
            # A limit of the server's own must not break JSON that the caller's cap has room for.
            self._check_length(
                min(used + len(pieces), asked), "n" if request.n > 1 else "max_tokens"
            )
            # A stop string is for what the assistant says, not for its thoughts or arguments.
            stop = params.stop if part.kind == "text" else ()
            mine = params._replace(max_tokens=max(asked - used, 0), stop=stop)
            if part.kind == "tool_call":
                part = part._replace(call_id=_call_id(call_number + number * request.n))
            parts.append((part, ForcedCompletion(request.model, prompt, mine, encoding, pieces)))
            used += len(pieces)
        if script.tokens is not None:
            mine = params._replace(max_tokens=max(min(room, asked - used), 0))
            parts.append((TEXT, Completion(request.model, prompt, mine)))
        return parts

    def _room(self, prompt: Encoding, params: SamplingParams) -> int:
        """The most tokens that a choice may draw. A cap past the limits is lowered to them."""
        model, most = self.request.model, params.max_tokens
        if most == NO_CAP and model.default_max_tokens:
            most = max(model.default_max_tokens, params.min_tokens)
        if model.max_model_len:
            if most and len(prompt.tokens) == model.max_model_len:  # no room for a first token
                field = self.request.field("messages") if self.request.messages else "prompt"
                raise ContextLengthError(len(prompt.tokens), model.max_model_len - 1, field)
            most = min(most, model.max_model_len - len(prompt.tokens))
        longest = self.limits.longest_reply(self._choice_count, self._listed)
        if most > longest and params.max_tokens != NO_CAP:
            self._check_length(
                most if params.ignore_eos else min(params.min_tokens, most), "max_tokens"
            )
        return min(most, longest)

    def _check_length(self, tokens: int, field: str) -> None:
        self.limits.check_reply(tokens, self._choice_count, self._listed, self.request.field(field))

    def _read_given(self, text: str) -> tuple[Encoding, list[str]]:
        self._given_characters += len(text)
        check(self._given_characters, self.limits.copied_characters, "n", "scripted characters")
        if text not in self._given:
            tokenizer = self.request.model.tokenizer
            encoding = compute(lambda: tokenizer.encode_reply(text, NO_CAP), len(text))
            self._given[text] = encoding, compute(lambda: tokenizer.pieces(encoding), len(text))
        return self._given[text]

    def _echo(self, prompt: Encoding) -> Echo:
        model = self.request.model
        logprobs: list[Logprob] = []
        if self.request.logprobs is not None and prompt.tokens:
            pieces = compute(lambda: model.tokenizer.pieces(prompt), len(prompt.text))
            whole = ForcedCompletion(model, NO_PROMPT, SamplingParams(0, NO_CAP), prompt, pieces)
            self._unfinished = [Choice(0, [(TEXT, whole)], self.request)]
            while not self.is_finished:
                for delta in self.step(self.chunk_size):
                    logprobs += delta.logprobs
            self._unfinished, self.chunk_size = self.choices, min(self.chunk_size, FIRST_CHUNK)
        return Echo(prompt.text, logprobs)

    def _fit_chunk_size(self, seconds: float) -> None:
        """A token takes from a microsecond to a millisecond, by the model and the settings."""
        if seconds > TIME_SLICE_SECONDS:
            self.chunk_size = max(self.chunk_size // 2, 1)
        elif self.chunk_size < LARGEST_CHUNK and not self.request.model.is_costly:
            self.chunk_size *= 2

    def _output(self, choice: "Choice") -> Output:
        script, reason = self._script, choice.finish_reason
        part, last = choice.parts[-1]
        if reason == "length" and len(last.ids) == script.tokens:
            reason = "stop"  # it was the script that ended it, and no limit
        if reason == "stop":
            reason = script.finish_reason or ("tool_calls" if part.kind == "tool_call" else reason)
        assert reason
        return Output(choice.parts, reason, last.stops.found if last.stops else None)


class Choice:
    """One reply. Its parts are written one after another, until one of them is cut short."""

    def __init__(self, index: int, parts: list[tuple[Part, Completion]], request: Request) -> None:
        self.parts: list[tuple[Part, Completion]] = []  # those begun
        self.finish_reason: str | None = None
        self._index, self._planned, self._request = index, parts, request

    def advance(self, count: int) -> Delta:
        if not self.parts or self.parts[-1][1].finish_reason:
            self._begin_part()
        part, completion = self.parts[-1]
        chunk = completion.advance(count)
        if isinstance(completion, ToolCallCompletion):  # only now has the model chosen its tool
            part = completion.part
            self.parts[-1] = (part, completion)
        if completion.finish_reason:
            completion.close()
            self.finish_reason = self._reason_to_end(completion)
        logprobs = self._top_logprobs(chunk) if self._top_logprobs else ()
        return Delta(
            self._index, part, chunk, logprobs, self._tracer(chunk) if self._tracer else ()
        )

    def _begin_part(self) -> None:
        self.parts.append(self._planned[len(self.parts)])
        completion, count = self.parts[-1][1], self._request.logprobs
        self._top_logprobs = None if count is None else TopLogprobs(completion, count)
        self._tracer = Tracer(completion) if self._request.trace_cost else None

    def _reason_to_end(self, ended: Completion) -> str | None:
        rest = self._planned[len(self.parts) :]
        if not rest or ended.finish_reason == "length" or (ended.stops and ended.stops.found):
            return ended.finish_reason
        return None if rest[0][1].params.max_tokens else "length"


def _call_id(number: int) -> str:
    return f"{number % 2**64:016x}"


def limits_for(model: Model, limits: Limits) -> Limits:
    """The server's limits, or the model's own where that is lower."""
    if model.max_model_len is None or model.max_model_len > limits.prompt_tokens:
        return limits
    return limits._replace(prompt_tokens=model.max_model_len)


def read_prompts(request: Request, limits: Limits) -> tuple[list[Encoding], int]:
    """The request's prompts, and how many tokens they count for."""
    each_prompt = limits_for(request.model, limits)
    if request.messages is not None:
        size = sum([len(message.text) + 8 for message in request.messages])
        prompt, tokens = compute(lambda: read_messages(request, each_prompt.prompt_tokens), size)
        each_prompt.check_prompt(len(tokens), request.field("messages"))
        return [prompt], len(tokens)

    def read() -> tuple[list[Encoding], int]:
        prompts, count = [], 0
        for given in request.prompts:
            room = min(each_prompt.prompt_tokens, limits.prompt_tokens - count)
            prompts.append(encode(request.model, given, room, "prompt"))
            count += len(prompts[-1].tokens)
            limits.check_prompt(count, "prompt")
            each_prompt.check_prompt(len(prompts[-1].tokens), "prompt")
        return prompts, count

    return compute(read, sum(map(len, request.prompts)))


def encode(model: Model, given: str | list[int], limit: int, field: str) -> Encoding:
    """A prompt that comes as text or as ids."""
    if isinstance(given, str):
        return model.tokenizer.encode(given, limit)
    check_ids(given, model, field)
    return model.tokenizer.from_ids(given[: limit + 1])


def check_ids(ids: Iterable[int], model: Model, field: str) -> None:
    last = len(model.tokenizer.tokens) - 1
    if not 0 <= min(ids, default=0) <= max(ids, default=0) <= last:
        message = (
            f"{field} has a token id outside this model's 0 to {last}. /tokenize gives its ids."
        )
        raise NextwordError(message, param=field)
