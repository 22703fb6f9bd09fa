"""The server's replies as typed objects. As in the API, None is the log of zero."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from itertools import zip_longest
from typing import Any, Literal

from nextword_client import views
from nextword_client.notebook import Brief, Columns, Tabular, brief, columns_of
from nextword_client.tables import Distribution, Table


@dataclass
class Usage:
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


@dataclass(repr=False)
class Step(Brief):
    """One turn of the loop. `slices` has (token, start, end) for what `u` could land on."""

    step: int
    context: list[str] = field(repr=False)
    distribution: Distribution = field(repr=False)
    u: float | None
    token: str
    logprob: float | None
    slices: list[tuple[str, float, float]] = field(default_factory=list, repr=False)
    logits: dict[str, float] | None = field(default=None, repr=False)  # from a network
    rank: int | None = None  # 1 for the model's likeliest token
    candidates: int | None = field(default=None, repr=False)  # how many tokens could be drawn
    kept: int | None = field(default=None, repr=False)  # how many of those the filters kept

    def _repr_html_(self) -> str:
        return views.view(_trace_view([self]), views.bars(self.distribution, self.token))


class Trace(list[Step], Tabular):
    """The steps of one generation."""

    def __repr__(self) -> str:
        return brief(list(self))

    def _repr_html_(self) -> str:
        return views.view(_trace_view(self))

    def to_columns(self) -> Columns:
        columns = columns_of(self, "step", "context", "u", "token", "rank")
        return columns | _logprob_columns(step.logprob for step in self)


@dataclass
class Token:
    """One event of a stream. Join `text`, not `token`, to get the reply."""

    token: str
    text: str
    logprob: float | None
    trace: Step | None = None


@dataclass(repr=False)
class Generation(Brief, Tabular):
    model: str
    text: str
    tokens: list[str] = field(repr=False)
    logprobs: list[float | None] = field(repr=False)
    logprob: float | None
    finish_reason: Literal["stop", "length"]
    seed: int
    usage: Usage = field(repr=False)
    trace: Trace = field(default_factory=Trace, repr=False)
    token_ids: list[int] = field(default_factory=list, repr=False)

    def _repr_html_(self) -> str:
        facts = (
            f"{self.model}, seed {self.seed}, {len(self.tokens):,} tokens, "
            f"finish reason {self.finish_reason}"
        )
        tokens = views.surprise(self.tokens, _logs(self.logprobs))
        steps = _trace_view(self.trace) if self.trace else tokens
        return views.view(views.paragraph(self.text), steps, views.note(facts))

    def to_columns(self) -> Columns:
        if self.trace:
            return self.trace.to_columns()
        return {"token": self.tokens} | _logprob_columns(self.logprobs)


@dataclass(repr=False)
class Decoded(Brief, Tabular):
    """`ruler` is the distribution after temperature and filters. `logprob` is from before them."""

    token: str
    logprob: float | None
    ruler: Distribution

    def _repr_html_(self) -> str:
        return views.view(views.bars(self.ruler, self.token))

    def to_columns(self) -> Columns:
        return self.ruler.to_columns()


@dataclass
class Impossible:
    step: int
    context: list[str]
    token: str
    message: str


@dataclass(repr=False)
class Summary(Brief):
    logprob: float | None
    perplexity: float | None
    perplexity_without_unknown: float | None = field(repr=False)
    bits_per_token: float | None = field(repr=False)
    bits_per_byte: float | None
    token_count: int
    unknown_count: int

    def _figures(self) -> str:
        if not self.token_count:
            return views.note("There are no tokens to score.")
        return views.note(
            f"{self.token_count:,} tokens ({self.unknown_count:,} unknown), "
            f"perplexity {views.number(self.perplexity)}, "
            f"{views.number(self.bits_per_token)} bits a token, "
            f"{views.number(self.bits_per_byte)} bits a byte. Colour marks surprise."
        )


@dataclass
class Word:
    """A stretch between white space: `text[start:end]`."""

    word: str
    start: int
    end: int
    logprob: float | None
    unknown: bool
    logprob_corrected: float | None = math.nan  # only subword models need the correction


@dataclass(repr=False)
class Score(Summary, Tabular):
    tokens: list[str] = field(repr=False)
    logprobs: list[float | None] = field(repr=False)
    probability: float
    unknown: list[str] = field(repr=False)
    impossible: Impossible | None = field(repr=False)
    text: str | None = field(default=None, repr=False)
    words: list[Word] | None = field(default=None, repr=False)  # if they were asked for

    def _repr_html_(self) -> str:
        why = views.note(self.impossible.message) if self.impossible else ""
        return views.view(self._surprise(), self._figures(), why)

    def _surprise(self) -> str:
        if self.words is None:
            return views.surprise(self.tokens, _logs(self.logprobs))
        words = self.to_columns("word")
        return views.surprise(words["word"], words["logprob"], "words")

    def to_columns(self, by: Literal["token", "word"] | None = None) -> Columns:
        """A line for each token, or for each word if those were asked for."""
        if by == "token" or (by is None and self.words is None):
            return {"token": self.tokens} | _logprob_columns(self.logprobs)
        if by not in ("word", None):
            raise ValueError(f"by must be 'token' or 'word', and not {by!r}.")
        if self.words is None:
            raise ValueError("This score has no words. Ask for them with words=True.")
        columns = columns_of(self.words, "word", "start", "end")
        columns |= _logprob_columns(word.logprob for word in self.words)
        columns |= columns_of(self.words, "unknown")
        corrected = _logs(word.logprob_corrected for word in self.words)
        if not all(map(math.isnan, corrected)):
            columns["logprob_corrected"] = corrected
        return columns


@dataclass(repr=False)
class Scores(Summary, Tabular):
    """Several texts: each one's score, and the figures of all of them pooled."""

    results: list[Score] = field(repr=False)

    def _repr_html_(self) -> str:
        shown = self.results[: views.MAX_LINES]
        lines = [(each._surprise(), views.number(each.perplexity)) for each in shown]
        more = views.left_out(len(self.results) - len(lines), "texts")
        return views.view(views.grid(("Text", "Perplexity"), lines), more, self._figures())

    def to_columns(self, by: Literal["text", "token", "word"] | None = None) -> Columns:
        """A line for each text, or for each word if those were asked for."""
        has_words = any(each.words is not None for each in self.results)
        if by == "text" or (by is None and not has_words):
            return self._text_columns()
        columns = defaultdict[str, list[Any]](list, text_id=[], text=[])
        for number, result in enumerate(self.results):
            own = result.to_columns(by)
            for name, values in own.items():
                columns[name] += values
            columns["text_id"] += [number] * len(own["logprob"])
            columns["text"] += [result.text] * len(own["logprob"])
        return dict(columns)

    def _text_columns(self) -> Columns:
        figures = columns_of(self.results, *(each.name for each in fields(Summary)))
        for name, values in figures.items():
            # pandas would read None as a missing value, and leave it out of a sum or a mean.
            infinity = -math.inf if name == "logprob" else math.inf
            for at, result in enumerate(self.results):
                if values[at] is None:  # an impossible text, or else one with nothing to score
                    values[at] = infinity if result.logprob is None else math.nan
        return columns_of(self.results, "text", "tokens") | figures


@dataclass(repr=False)
class Inspection(Brief, Tabular):
    """What a transformer does at the last of `tokens`. Layers and heads count from 0."""

    model: str
    tokens: list[str]
    attention: list[list[list[float]]] = field(repr=False)  # [layer][head][token]
    layers: list[list[tuple[str, float]]] = field(repr=False)  # the logit lens's likeliest tokens

    def _repr_html_(self) -> str:
        return views.view(views.layers(self.tokens, self.attention, self.layers))

    def to_columns(self, by: Literal["attention", "layers"] = "attention") -> Columns:
        """A line for each weight of attention, or for each token of the logit lens."""
        lines: list[tuple[Any, ...]]
        if by == "attention":
            names = ["layer", "head", "position", "token", "attention"]
            lines = [
                (layer, head, at, self.tokens[at], weight)
                for layer, heads in enumerate(self.attention)
                for head, weights in enumerate(heads)
                for at, weight in enumerate(weights)
            ]
        elif by == "layers":
            names = ["layer", "rank", "token", "probability"]
            lines = [
                (layer, rank, *pair)
                for layer, pairs in enumerate(self.layers)
                for rank, pair in enumerate(pairs, 1)
            ]
        else:
            raise ValueError(f"by must be 'attention' or 'layers', and not {by!r}.")
        return {name: [line[at] for line in lines] for at, name in enumerate(names)}


@dataclass
class Finding:
    code: str
    row: str | None
    message: str


@dataclass(repr=False)
class Report(Brief, Tabular):
    valid: bool
    errors: list[Finding]
    warnings: list[Finding]

    def _repr_html_(self) -> str:
        columns = self.to_columns()
        findings = list(zip(columns["level"], columns["code"], columns["message"], strict=True))
        lines = [list(map(views.text, each)) for each in findings[: views.MAX_LINES]]
        verdict = views.paragraph("Valid." if self.valid else "Not valid.")
        more = views.left_out(len(findings) - len(lines), "findings")
        return views.view(verdict, views.grid((), lines), more)

    def to_columns(self) -> Columns:
        levels = ["error"] * len(self.errors) + ["warning"] * len(self.warnings)
        return {"level": levels} | columns_of(self.errors + self.warnings, "code", "row", "message")


class Arpa(str):
    """An n-gram model as text. Print it to read it, or write it to a file named .arpa."""

    def __repr__(self) -> str:
        return brief(str(self))


@dataclass(repr=False)
class Converted(Report):
    """A table in both forms, with its findings. Save `csv` as UTF-8."""

    table: Table | None
    csv: str | None = field(repr=False)


class Vectors(dict[str, list[float]], Tabular):
    """Each word's vector. Its DataFrame has a line for each word."""

    def __repr__(self) -> str:
        return f"Vectors(words={brief(list(self))}, dim={len(next(iter(self.values()), []))})"

    def to_columns(self) -> Columns:
        numbers = enumerate(zip(*self.values(), strict=True))
        return {"word": list(self)} | {str(at): list(column) for at, column in numbers}


@dataclass(repr=False)
class ModelInfo(Brief):
    name: str
    status: Literal["ready", "loading", "invalid"]
    kind: str | None = None
    order: int | None = None
    tokenizer: str | None = None
    smoothing: str | None = None
    vocabulary_size: int | None = None
    ngrams: list[int] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    table: Table | None = field(default=None, repr=False)
    parameters: int | None = None
    dim: int | None = field(default=None, repr=False)
    hidden: int | None = field(default=None, repr=False)


@dataclass(repr=False)
class Appended(Brief):
    context: list[str]
    done: bool


@dataclass(repr=False)
class Greedy(Brief):
    stops: bool
    cycle: list[str]
    words: list[str]


@dataclass
class Sampled:
    """Seeded runs. `median`, `mean`, `max` and `histogram` are of the ones that finished."""

    runs: int
    median: float | None
    mean: float | None
    max: int | None
    capped: int
    unfinished: int
    histogram: list[int] = field(repr=False)


@dataclass(repr=False)
class Analysis(Brief, Tabular):
    """Lengths are in words, without `</s>`. `expected_length` is None if it is infinite."""

    model: str
    greedy: Greedy = field(repr=False)
    stops: Literal["always", "sometimes", "never"]
    stop_probability: float
    expected_length: float | None
    expected_length_if_stops: float | None = field(repr=False)
    cap_probability: float
    length_distribution: list[float] = field(repr=False)
    longer_probability: float = field(repr=False)
    sampled: Sampled = field(repr=False)

    def _repr_html_(self) -> str:
        shortest = self.length_distribution[: views.MAX_LINES]
        facts = (
            f"The probability of each length, in words. Sampling {self.stops} stops, "
            f"and the expected length is {views.number(self.expected_length)}."
        )
        return views.view(
            views.note(facts),
            views.bars({str(n): p for n, p in enumerate(shortest)}),
            views.left_out(len(self.length_distribution) - len(shortest), "lengths"),
        )

    def to_columns(self) -> Columns:
        """A line for each length: its exact probability, and how many of the runs had it."""
        lines = list(zip_longest(self.length_distribution, self.sampled.histogram))
        return {
            "length": list(range(len(lines))),
            "probability": [probability for probability, _ in lines],
            "runs": [runs or 0 for _, runs in lines],
        }


def _logs(logprobs: Iterable[float | None]) -> list[float]:
    return [-math.inf if logprob is None else logprob for logprob in logprobs]


def _logprob_columns(logprobs: Iterable[float | None]) -> dict[str, list[Any]]:
    logs = _logs(logprobs)
    return {
        "logprob": logs,
        "probability": [math.exp(log) for log in logs],
        "bits": [abs(log) / math.log(2) for log in logs],
    }


def _trace_view(steps: list[Step]) -> str:
    lines = [
        (
            " ".join(map(views.token, step.context[-3:])),
            views.ruler(step.slices, step.u, step.token),
            "" if step.u is None else f"{step.u:.3f}",
            views.surprise([step.token], _logs([step.logprob])),
        )
        for step in steps[: views.MAX_LINES]
    ]
    header = ("After", "What may follow, from 0 to 1", "u", "Token")
    return views.grid(header, lines) + views.left_out(len(steps) - len(lines), "steps")
