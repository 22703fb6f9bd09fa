"""Gathering the loop's steps into a reply: its text, its tokens, and why it ended."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from nextword.loop.distribution import Distribution
from nextword.loop.generate import generate
from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import Encoding

# As `generate` yields. A forced token has no draw, and may have no distribution.
AnyStep = tuple[Distribution | None, float | None, int, float]


class Chunk(NamedTuple):
    """Consecutive steps of one reply, column by column."""

    start: int
    dists: Sequence[Distribution | None] = ()
    draws: Sequence[float | None] = ()
    ids: Sequence[int] = ()
    logprobs: Sequence[float] = ()
    tokens: Sequence[str] = ()
    pieces: Sequence[str] = ()  # the text that each token adds
    texts: Sequence[str] = ()  # the pieces, less anything held back or cut for a stop string


class Completion:
    """The model's own reply, in the making. Call `advance` until there is a `finish_reason`."""

    def __init__(self, model: Model, prompt: Encoding, params: SamplingParams) -> None:
        self.ids: list[int] = []
        self.tokens: list[str] = []
        self.logprobs: list[float] = []
        self.texts: list[str] = []
        self.finish_reason: str | None = None
        self.model, self.prompt, self.params = model, prompt, params
        self.stops = StopStrings(params.stop) if params.stop else None
        self._steps = self._begin()

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def advance(self, count: int) -> Chunk:
        """Take up to `count` more steps. The chunk is empty only if `max_tokens` is 0."""
        start = len(self.ids)
        steps = list(islice(self._steps, count))
        if not steps:
            self.finish_reason = "length"
            return Chunk(start)
        dists, draws, ids, logprobs = zip(*steps, strict=True)
        tokens, pieces = self._detokenize(start, ids)
        chunk = Chunk(start, dists, draws, ids, logprobs, tokens, pieces, pieces)

        length = start + len(ids)
        if self._has_stopped(length, ids[-1]):
            self.finish_reason = "stop"
        elif length == self.params.max_tokens:
            self.finish_reason = "length"
        if self.stops:
            chunk = self._cut(chunk, self.stops)
        self.ids += chunk.ids
        self.tokens += chunk.tokens
        self.logprobs += chunk.logprobs
        self.texts += chunk.texts
        return chunk

    def close(self) -> None:
        """Let go of the run's context, which for a transformer is many megabytes."""
        self._steps = iter(())

    def _begin(self) -> Iterator[AnyStep]:
        if self.params.max_tokens:
            self.model.check_prompt(self.prompt)
        self._detokenizer = self.model.tokenizer.detokenizer(self.prompt)
        return generate(self.model, self.prompt, self.params)

    def _detokenize(self, start: int, ids: Sequence[int]) -> tuple[list[str], list[str]]:
        by_id = self.model.tokenizer.tokens
        tokens = [by_id[each] for each in ids]
        return tokens, self._detokenizer.add(ids, tokens)

    def _has_stopped(self, length: int, last: int) -> bool:
        return last in self.model.stop_ids and self.params.may_stop_at(length - 1)

    def _cut(self, chunk: Chunk, stops: "StopStrings") -> Chunk:
        texts = []
        for step, piece in enumerate(chunk.pieces, chunk.start):
            texts.append(stops.feed(piece) if step >= self.params.min_tokens else piece)
            if stops.found:
                self.finish_reason = "stop"
                break
        if self.finish_reason:
            texts[-1] += stops.held
        start, dists, draws, ids, logprobs, tokens, pieces, _ = chunk
        n = len(texts)
        return Chunk(
            start, dists[:n], draws[:n], ids[:n], logprobs[:n], tokens[:n], pieces[:n], texts
        )


class ForcedCompletion(Completion):
    """Forced decoding: the tokens are given, and the model only says how likely it finds each.

    Echoed prompts, scripts and built JSON go this way, so their log-probabilities are real.
    """

    def __init__(
        self,
        model: Model,
        prompt: Encoding,
        params: SamplingParams,
        given: Encoding,
        pieces: list[str],
    ) -> None:
        self._given, self._pieces = given, pieces
        super().__init__(model, prompt, params._replace(min_tokens=0))

    def _begin(self) -> Iterator[AnyStep]:
        given = self._given.first(self.params.max_tokens)
        scored = zip(given.ids.tolist(), self.model.teacher_force(self.prompt, given), strict=True)
        return ((dist, None, token, logprob) for token, (dist, logprob) in scored)

    def _detokenize(self, start: int, ids: Sequence[int]) -> tuple[list[str], list[str]]:
        span = slice(start, start + len(ids))
        return self._given.tokens[span], self._pieces[span]

    def _has_stopped(self, length: int, last: int) -> bool:
        return length == len(self._pieces)


class StopStrings:
    """Passes text through, but holds back any ending that might begin a stop string.

    With the stop "sat on", " sat" lets out " " and holds "sat". If " and" follows, "sat and"
    is let out. If " on" follows, nothing is, and `found` becomes "sat on".
    """

    def __init__(self, stops: tuple[str, ...]) -> None:
        self._stops = stops
        self._beginnings = _beginnings(stops)
        self._longest = max(map(len, stops))
        self.held = ""
        self.found: str | None = None

    def feed(self, piece: str) -> str:
        text, self.held = self.held + piece, ""
        if any(map(text.__contains__, self._stops)):
            self.found = min(filter(text.__contains__, self._stops), key=text.index)
            return text[: text.index(self.found)]
        for at in range(max(len(text) - self._longest, 0), len(text)):
            if text[at:] in self._beginnings:
                self.held = text[at:]
                return text[:at]
        return text


@lru_cache(maxsize=4)  # the choices of one request share a set
def _beginnings(stops: tuple[str, ...]) -> set[str]:
    return {stop[:length] for stop in stops for length in range(1, len(stop))}
