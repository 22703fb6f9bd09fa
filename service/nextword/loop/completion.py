"""Gathering the loop's steps into a reply: its text, its tokens, and why it ended."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from nextword.loop.generate import generate
from nextword.loop.model import Model, Row
from nextword.loop.prompt import Prompt
from nextword.loop.settings import Settings
from nextword.loop.stop_strings import StopStrings
from nextword.models.vocabulary import END

FinishReason = Literal["stop", "length"]
# As `generate` yields. A token that was given and not drawn has no draw, and may have no row.
AnyStep = tuple[Row | None, float | None, str, float]


class Batch(NamedTuple):
    """Consecutive steps, column by column."""

    start: int
    rows: Sequence[Row | None]
    draws: Sequence[float | None]
    tokens: Sequence[str]
    logprobs: Sequence[float]
    pieces: Sequence[str]  # each token as it is spelled in the text
    texts: Sequence[str]  # the pieces, less anything held back or cut for a stop string


class Completion:
    """A reply in the making. Call `advance` until there is a `finish_reason`."""

    def __init__(
        self,
        steps: Iterator[AnyStep],
        spell: Callable[[Sequence[str]], list[str]],
        settings: Settings,
    ) -> None:
        self.tokens: list[str] = []
        self.logprobs: list[float] = []
        self.texts: list[str] = []
        self.finish_reason: FinishReason | None = None
        self._steps = steps
        self._spell = spell
        self._settings = settings
        self._stops = StopStrings(settings.stop) if settings.stop else None
        # Staying a step ahead shows which token is last, and a bad prompt fails before any is sent.
        self._ahead = next(steps, None)

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def advance(self, count: int) -> Batch:
        """Take up to `count` more steps, and at least one if any is left."""
        start = len(self.tokens)
        if self._ahead is None:
            self.finish_reason = "length"
            return Batch(start, (), (), (), (), (), ())
        steps = [self._ahead, *islice(self._steps, count - 1)]
        self._ahead = next(self._steps, None)
        rows, draws, tokens, logprobs = zip(*steps, strict=True)
        pieces = self._spell(tokens)
        batch = Batch(start, rows, draws, tokens, logprobs, pieces, pieces)

        if self._ahead is None:
            stopped = tokens[-1] == END and self._settings.may_stop_at(start + len(tokens) - 1)
            self.finish_reason = "stop" if stopped else "length"
        if self._stops:
            batch = self._cut(batch, self._stops)
        self.tokens += batch.tokens
        self.logprobs += batch.logprobs
        self.texts += batch.texts
        return batch

    def _cut(self, batch: Batch, stops: StopStrings) -> Batch:
        texts = []
        for step, piece in enumerate(batch.pieces, batch.start):
            texts.append(stops.feed(piece) if step >= self._settings.min_tokens else piece)
            if stops.found:
                self.finish_reason = "stop"
                break
        if self.finish_reason:
            texts[-1] += stops.held
        start, rows, draws, tokens, logprobs, pieces, _ = batch
        n = len(texts)
        return Batch(start, rows[:n], draws[:n], tokens[:n], logprobs[:n], pieces[:n], texts)


class Speller:
    """Spells a reply batch by batch, so that it joins on to the prompt with the right space."""

    def __init__(self, model: Model, previous: str) -> None:
        self._tokenizer = model.tokenizer
        self._previous = previous

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        pieces = self._tokenizer.detokenize(tokens, self._previous)
        self._previous = tokens[-1]
        return pieces


def complete(model: Model, prompt: Prompt, settings: Settings) -> Completion:
    """Begin the model's own reply to a prompt."""
    return Completion(
        generate(model, prompt.tokens, settings), Speller(model, prompt.last), settings
    )
