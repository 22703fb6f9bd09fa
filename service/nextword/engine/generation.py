"""One request under way: starting its choices, and advancing them in turn."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from nextword.background import TIME_SLICE_SECONDS, compute, current_task, in_own_thread
from nextword.engine.answers import AnswerBuilder, ToolCallCompletion
from nextword.engine.chat import chat_params
from nextword.engine.events import Delta, Event, Finish, Output, Parts, Usage
from nextword.engine.limits import ContextLengthError, Limits, check
from nextword.engine.prompts import read_prompts
from nextword.engine.request import AUTO, NO_CAP, TEXT, UNSCRIPTED, Request, Script
from nextword.engine.scheduler import Need, model_needs
from nextword.loop.logprobs import Logprob, TopLogprobs
from nextword.loop.output import Completion, ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.loop.trace import Tracer

FIRST_CHUNK, MAX_CHUNK = 32, 256  # tokens


class Echo(NamedTuple):
    text: str
    logprobs: list[Logprob]


class Generation:
    """Making one reads and checks the prompts. Then call `start`, `events` and `close`."""

    def __init__(self, request: Request, limits: Limits) -> None:
        self.request, self.limits = request, limits
        self.prompts, self.prompt_tokens = read_prompts(request, limits)
        self.chunk_size = FIRST_CHUNK
        self.choices: list[Choice] = []
        self.echoes: list[Echo] = []  # for each prompt, if they were asked for
        self.needs: list[Need] = []  # what it must wait for in the queue
        self._script, self._cached_tokens = UNSCRIPTED, 0
        if request.model.runs_in_thread:
            self._plan_batch()

    def start(self, script: Script = UNSCRIPTED) -> None:
        """Any error in the request is raised here, before the reply has begun."""
        request, self._script = self.request, script
        params = request.params if request.messages is None else chat_params(request)
        if script.tokens is not None:
            params = params._replace(max_tokens=min(script.tokens, params.max_tokens))
            params = params._replace(ignore_eos=True)
        builder = None
        if (
            script.parts
            or request.tools
            or request.tool_choice != AUTO
            or request.schema is not None
        ):
            builder = AnswerBuilder(request, self.limits, script)

        for prompt in self.prompts:
            max_tokens = self._max_tokens(prompt, params)
            for index in range(request.n):
                if self.choices:
                    current_task.get().yield_control()
                own, seed = params, (params.seed + index) % 2**64
                if (seed, max_tokens) != (params.seed, params.max_tokens):
                    own = params._replace(seed=seed, max_tokens=max_tokens)
                if builder:
                    parts = builder.parts(prompt, own)
                else:
                    parts = [(TEXT, Completion(request.model, prompt, own))]
                self.choices.append(Choice(len(self.choices), parts, request))
        if self.needs:
            self._cached_tokens = sum(map(request.model.cached_tokens, self.prompts))
        if request.echo:
            self._echo_prompts()
        self._unfinished = self.choices

    def events(self) -> Iterator[Event]:
        while self._unfinished:
            yield from self.step(self.chunk_size)
        yield self.finish()

    def step(self, count: int) -> Iterator[Delta]:
        """Advance each unfinished choice by up to `count` tokens."""
        if self.request.model.runs_in_thread:
            deltas: list[Delta] = []
            try:
                in_own_thread(lambda: self._step_batch(count, deltas))
            finally:
                yield from deltas.copy()  # the tokens that came before an error are sent too
            return
        task, choices = current_task.get(), self._unfinished
        for choice in choices:
            began = time.monotonic()
            delta = choice.advance(count)
            if choice is choices[-1]:
                self._unfinished = [each for each in choices if each.finish_reason is None]
            yield delta
            if self._unfinished:
                # A token takes from a microsecond to a millisecond, by the model and the settings.
                is_slow = time.monotonic() - max(began, task.woke_at) > TIME_SLICE_SECONDS
                size = self.chunk_size
                self.chunk_size = max(size // 2, 1) if is_slow else min(size * 2, MAX_CHUNK)
                task.yield_control()

    @property
    def is_finished(self) -> bool:
        return not self._unfinished

    def finish(self) -> Finish:
        return Finish([choice.output(self._script) for choice in self.choices], self.usage())

    def usage(self) -> Usage:
        """The tokens used so far."""
        written = reasoning = 0
        for choice in self.choices:
            for part, completion in choice.parts:
                written += len(completion.ids)
                if part.kind == "reasoning":
                    reasoning += len(completion.ids)
        usage = Usage(self.prompt_tokens, written, self._cached_tokens, reasoning)
        if scripted := self._script.usage:  # a total grows to hold a scripted part of it
            usage = usage._replace(
                prompt_tokens=max(self.prompt_tokens, scripted.get("cached_tokens", 0)),
                completion_tokens=max(written, scripted.get("reasoning_tokens", 0)),
            )._replace(**scripted)
        return usage

    def close(self) -> None:
        """Free the memory of any run that did not finish."""
        for choice in self.choices:
            if choice.parts and not choice.finish_reason:
                choice.parts[-1][1].close()

    def _max_tokens(self, prompt: Encoding, params: SamplingParams) -> int:
        """The caller's cap, lowered to what the model and the server's limits allow."""
        request, cap = self.request, params.max_tokens
        model = request.model
        if cap == NO_CAP and model.default_max_tokens:
            cap = max(model.default_max_tokens, params.min_tokens)
        if length := model.max_model_len:
            if cap and len(prompt.tokens) == length:  # no room for a first token
                raise ContextLengthError(length, length - 1, request.prompt_field)
            cap = min(cap, length - len(prompt.tokens))
        limit = self.limits.max_reply_tokens(request)
        if cap > limit and params.max_tokens != NO_CAP:
            at_least = cap if params.ignore_eos else min(params.min_tokens, cap)
            self.limits.check_reply(at_least, request, "max_tokens")
        return min(cap, limit)

    def _plan_batch(self) -> None:
        """As many choices run together as there is memory for their KV caches."""
        request, limits = self.request, self.limits
        prompt = max(self.prompts, key=lambda each: len(each.tokens))
        tokens = len(prompt.tokens) + self._max_tokens(prompt, request.params)
        each_run = request.model.kv_cache_bytes(tokens)
        fitting = max(limits.kv_cache_bytes // max(each_run, 1), 1)
        self._batch_size = min(request.choices, limits.running, fitting)
        self.needs = model_needs(request.model, limits, self._batch_size * each_run)

    def _step_batch(self, count: int, deltas: list[Delta]) -> None:
        """A token may take long, so go one at a time, and stop when the time slice is over."""
        deadline = time.monotonic() + TIME_SLICE_SECONDS
        for _ in range(count):
            for choice in self._unfinished[: self._batch_size]:
                deltas.append(choice.advance(1))
            self._unfinished = [each for each in self._unfinished if each.finish_reason is None]
            if not self._unfinished or time.monotonic() > deadline:
                break

    def _echo_prompts(self) -> None:
        request, model = self.request, self.request.model
        self.limits.check_totals(request.n * self.prompt_tokens, request.alternatives, "prompt")
        characters = request.n * sum(len(prompt.text) for prompt in self.prompts)
        check(characters, self.limits.copied_characters, "n", "echoed characters")
        self.echoes = [Echo(prompt.text, []) for prompt in self.prompts]
        if request.logprobs is None:
            return
        if model.runs_in_thread:
            in_own_thread(lambda: model.prefill(self.prompts))
        for prompt, echo in zip(self.prompts, self.echoes, strict=True):
            self._unfinished = [self._forced(prompt)] if prompt.tokens else []
            while self._unfinished:
                for delta in self.step(self.chunk_size):
                    echo.logprobs.extend(delta.logprobs)
        self.chunk_size = FIRST_CHUNK

    def _forced(self, prompt: Encoding) -> "Choice":
        model = self.request.model
        pieces = compute(lambda: model.tokenizer.pieces(prompt), len(prompt.text))
        forced = ForcedCompletion(model, NO_PROMPT, SamplingParams(0, NO_CAP), prompt, pieces)
        return Choice(0, [(TEXT, forced)], self.request)


class Choice:
    """One reply. Its parts are written one after another, until one of them is cut short."""

    def __init__(self, index: int, parts: Parts, request: Request) -> None:
        self.parts: Parts = []  # those begun
        self.finish_reason: str | None = None
        self._index, self._planned, self._request = index, parts, request

    def advance(self, count: int) -> Delta:
        if not self.parts or self.parts[-1][1].finish_reason:
            self.parts.append(self._planned[len(self.parts)])
            request, completion = self._request, self.parts[-1][1]
            top = request.logprobs
            self._top_logprobs = None if top is None else TopLogprobs(completion, top)
            self._tracer = Tracer(completion) if request.trace_cost else None
        part, completion = self.parts[-1]
        chunk = completion.advance(count)
        if isinstance(completion, ToolCallCompletion):  # only now has the model chosen its tool
            part = completion.part
            self.parts[-1] = (part, completion)
        if reason := completion.finish_reason:
            completion.close()
            rest = self._planned[len(self.parts) :]
            if not rest or reason == "length" or (completion.stops and completion.stops.found):
                self.finish_reason = reason
            elif not rest[0][1].params.max_tokens:
                self.finish_reason = "length"
        logprobs = self._top_logprobs(chunk) if self._top_logprobs else ()
        trace = self._tracer(chunk) if self._tracer else ()
        return Delta(self._index, part, chunk, logprobs, trace)

    def output(self, script: Script) -> Output:
        reason, (part, last) = self.finish_reason, self.parts[-1]
        if reason == "length" and len(last.ids) == script.tokens and part.kind == "text":
            reason = "stop"  # the script asked for this length, so nothing was cut
        if reason == "stop":
            reason = script.finish_reason or ("tool_calls" if part.kind == "tool_call" else reason)
        assert reason
        return Output(self.parts, reason, last.stops.found if last.stops else None)
