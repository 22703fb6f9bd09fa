"""One request under way: reading its prompts, starting its choices, and advancing them in turn."""

import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from nextword.background import TIME_SLICE_SECONDS, compute, current_task
from nextword.engine.choices import TEXT, Choice, ChoiceBuilder
from nextword.engine.events import Delta, Event, Finish, Usage
from nextword.engine.limits import Limits, check
from nextword.engine.prompts import check_ids, read_prompts
from nextword.engine.request import NO_CAP, UNSCRIPTED, Request, Script
from nextword.engine.scheduler import Turn
from nextword.loop.logprobs import Logprob
from nextword.loop.model import NO_PROMPT, Encoding
from nextword.loop.output import ForcedCompletion
from nextword.loop.sampling import SamplingParams

FIRST_CHUNK, MAX_CHUNK = 32, 256  # tokens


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

        check(len(request.prompts), limits.choices, "prompt", "prompts in one batch")
        check(request.choices, limits.choices, "n", "choices in one request")
        if request.params.logit_bias:
            check_ids(request.params.logit_bias, request.model, "logit_bias")
        self.prompts, self.prompt_tokens = read_prompts(request, limits)

    def start(self, script: Script = UNSCRIPTED) -> None:
        """Whatever can be refused is refused here, before any of the reply has been sent."""
        request = self.request
        if not request.may_reason:
            visible = [(part, text) for part, text in script.parts if part.kind != "reasoning"]
            script = script._replace(parts=visible)
        self._script = script
        builder = ChoiceBuilder(request, self.limits, script)
        if request.model.is_costly:
            self.turn = Turn(self.limits)
            self._cached_tokens = sum(map(request.model.cached_tokens, self.prompts))
        for prompt in self.prompts:
            for index in range(request.n):
                if self.choices:
                    current_task.get().yield_control()
                self.choices.append(
                    Choice(len(self.choices), builder.parts(prompt, index), request)
                )
        self._unfinished = self.choices
        if request.echo:
            self.limits.check_totals(request.n * self.prompt_tokens, request.alternatives, "prompt")
            characters = request.n * sum(len(prompt.text) for prompt in self.prompts)
            check(characters, self.limits.copied_characters, "n", "echoed characters")
            self.echoes = [self._echo(prompt) for prompt in self.prompts]
            if self.turn:
                self.turn.step_aside()  # a scenario may yet make it wait for a slot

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
        return Finish([choice.output(self._script) for choice in self.choices], self.usage())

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
                if part.kind == "reasoning":
                    reasoning += len(completion.ids)
        usage = Usage(self.prompt_tokens, written, self._cached_tokens, reasoning)
        return usage._replace(**self._script.usage) if self._script.usage else usage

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
        elif self.chunk_size < MAX_CHUNK and not self.request.model.is_costly:
            self.chunk_size *= 2
