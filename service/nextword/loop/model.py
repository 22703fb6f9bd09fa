"""What the loop knows about a model.

A model must have a `tokenizer` and `stop_ids`, and give its next `distribution`. Everything else
has a default that is built on those, which a model may replace with a quicker or a better one.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from nextword.errors import NextwordError
from nextword.loop.distribution import Distribution, Floats
from nextword.loop.tokenizer import Encoding, Tokenizer

Facts = dict[str, Any]
T = TypeVar("T")


class Model(ABC):
    tokenizer: Tokenizer
    stop_ids: frozenset[int]

    @abstractmethod
    def distribution(self, context: list[int]) -> Distribution:
        """What may come next. This is where a model does its work."""

    def context(self, prompt: Encoding) -> list[int]:
        """The ids that a run starts from. A subclass of list may hold more, such as a KV cache."""
        return prompt.ids.tolist()  # type: ignore[no-any-return]

    # Scoring

    def teacher_force(
        self, prompt: Encoding, text: Encoding, /
    ) -> Iterator[tuple[Distribution | None, float]]:
        """Read a given text after a prompt: each token's distribution, and its log-probability."""
        context = self.context(prompt)
        for token in text.ids.tolist():
            if context == [token] == [self.tokenizer.bos_id]:
                yield None, 0.0  # the start token is given, and never predicted
                continue
            dist = self.distribution(context)
            yield dist, dist.entry(token)[1]
            context.append(token)

    def logprobs(self, prompt: Encoding, texts: Sequence[Encoding]) -> list[Floats]:
        """The log-probability of each token of each text, after the same prompt."""
        return [np.array([each for _, each in self.teacher_force(prompt, text)]) for text in texts]

    def measure_steps(
        self,
        prompt: Encoding,
        texts: Sequence[Encoding],
        measure: Callable[[Distribution | None, int], T],
    ) -> list[list[T]]:
        """Like `logprobs`, but keeps `measure(distribution, token)` at each token."""
        steps = (zip(self.teacher_force(prompt, t), t.ids.tolist(), strict=True) for t in texts)
        return [[measure(dist, token) for (dist, _), token in each] for each in steps]

    def explain_zero(self, prompt: Encoding, text: Encoding, step: int) -> tuple[list[str], str]:
        """For a token of probability zero: the tokens that the model looked at, and the cause."""
        return text.tokens[:step][-1:], "The model gives this token no chance."

    # In words instead of ids, for Python and for the /stages routes

    def __call__(self, context: Sequence[str]) -> dict[str, float]:
        """The lesson's function: toy(["<s>"]) is {"the": 0.6, "a": 0.4}."""
        if isinstance(context, str):
            raise NextwordError('A context is a list of tokens, such as ["<s>", "the"].')
        dist, tokens = self.distribution(self.read_context(list(context))), self.tokenizer.tokens
        unknown = dist.unknown_probability()
        probabilities = dist.probabilities() * (1 - unknown)
        possible = np.flatnonzero(probabilities)
        words = map(tokens.__getitem__, dist.ids_at(possible).tolist())
        row = dict(zip(words, probabilities[possible].tolist(), strict=True))
        if unknown and self.tokenizer.unk_id is not None:
            row[tokens[self.tokenizer.unk_id]] = unknown
        return row

    @property
    def vocabulary(self) -> list[str]:
        """The tokens that it may give."""
        return [
            each for at, each in enumerate(self.tokenizer.tokens) if at != self.tokenizer.bos_id
        ]

    def show_context(self, prompt: Encoding) -> list[str]:
        """The tokens of `context(prompt)`."""
        return prompt.tokens

    def read_context(self, tokens: list[str]) -> list[int]:
        """The way back from `show_context`."""
        return self.context(self.tokenizer.from_tokens(tokens))

    def facts(self) -> Facts:
        """Its kind and size, for listings."""
        size = len(self.tokenizer.tokens)
        return {"kind": "function", "tokenizer": self.tokenizer.name, "vocabulary_size": size}

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file, whose ending picks the format."""
        from nextword.models.formats import save_model

        save_model(self, Path(path))

    def __repr__(self) -> str:
        return f"<model {', '.join(f'{key}={value}' for key, value in self.facts().items())}>"

    # Serving

    restarts_after_stop = False  # if not, `min_tokens` has to mask the stop tokens
    max_model_len: int | None = None  # the most tokens in a prompt and its reply together
    default_max_tokens: int | None = None  # of a chat reply whose request gives no cap
    chat_template: "ChatTemplate | None" = None  # None if it cannot read a conversation
    grammars: "Grammars | None" = None  # None if its JSON is built for it
    runs_in_thread = False  # set if a step may be slow, so that it holds up no other request
    max_running = sys.maxsize  # how many such threads it can bear at once

    def warm_up(self, workers: int) -> None:  # noqa: B027
        """Do at start-up whatever would slow the first request."""

    def check_prompt(self, prompt: Encoding) -> None:  # noqa: B027
        """Raise for a prompt that nothing can follow, before a reply to it has begun."""

    def prefill(self, prompts: Sequence[Encoding]) -> None:  # noqa: B027
        """These are about to be read one by one, so a model may read them together now."""

    def cached_tokens(self, prompt: Encoding) -> int:
        """How many of a prompt's tokens the model has read before, and need not read again."""
        return 0

    def kv_cache_bytes(self, tokens: int) -> int:
        """The memory that one run of this length holds."""
        return 0


class ChatTemplate(Protocol):
    def apply(
        self,
        messages: list[dict[str, Any]],
        tools: list[dict[str, Any]],
        continue_final_message: bool,
        limit: int,
    ) -> Encoding:
        """The prompt for the assistant's next turn. The dicts are those that transformers takes."""


class LogitsProcessor(Protocol):
    """Follows one run and changes its logits, as a penalty or a grammar does."""

    def process(self, dist: Distribution, logits: Floats) -> None:
        """Change the logits in place. Minus infinity forbids a token."""

    def accept(self, token_id: int) -> None: ...


class Grammar(Protocol):
    is_exact: bool  # False if it lets through some JSON that its schemas reject
    call_format: tuple[str, str, str]  # the text before a tool's name, after it, and at the end

    def __call__(self) -> LogitsProcessor:
        """Start one run."""


class Grammars(Protocol):
    def compile(
        self, tools: Mapping[str, Any], must_call: bool, schema: Any, param: str
    ) -> Grammar:
        """A call to one of the tools, or an answer: JSON that fits `schema`, or text if None."""
