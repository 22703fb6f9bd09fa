"""All that the loop knows about a model. Anything of this shape can be sampled and scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from nextword.loop.distribution import Distribution, Floats, Ints


class Encoding(NamedTuple):
    """A text and its tokens. `tokens` are for showing, and keep an unknown word's spelling."""

    text: str
    ids: Ints
    tokens: list[str]


NO_PROMPT = Encoding("", np.zeros(0, np.int64), [])


class Detokenizer(Protocol):
    """Turns one reply's tokens into text as they come."""

    def add(self, ids: Sequence[int], tokens: Sequence[str]) -> list[str]:
        """The text that each token adds. One that holds half a character adds none yet."""

    def peek(self, token_id: int) -> bytes:
        """The UTF-8 that this token would add if it came next."""


class Tokenizer(Protocol):
    """Once a method has found more than `limit` tokens, it may leave the rest of a text unread."""

    name: str
    tokens: Sequence[str]  # by id
    special_tokens: Mapping[str, str | None]  # bos_token, eos_token and unk_token
    unk_id: int | None  # stands for every word outside the vocabulary
    bos_id: int | None  # is given and never predicted, so it has no score

    def tokenize(self, text: str, limit: int) -> list[str]:
        """A text's tokens, for counting and showing."""

    def encode(self, text: str, limit: int) -> Encoding:
        """A prompt."""

    def encode_after(self, prompt: Encoding, eos: bool) -> Callable[[str, int], Encoding]:
        """A function like `encode`, for texts to be scored after a prompt."""

    def encode_reply(self, text: str, limit: int) -> Encoding:
        """A whole reply, with the stop token at its end."""

    def encode_document(self, text: str) -> Encoding:
        """A whole file to be scored."""

    def from_tokens(self, tokens: list[str]) -> Encoding: ...

    def from_ids(self, ids: list[int]) -> Encoding: ...

    def pieces(self, encoding: Encoding) -> list[str]:
        """The text cut into one piece for each token."""

    def detokenizer(self, prompt: Encoding) -> Detokenizer: ...


class Context(Protocol):
    """One run's state: the last few words for a table, the KV cache for a transformer."""

    def append(self, token_id: int, /) -> None:
        """Add a token. This is cheap, so nothing is computed for a token that is never used."""

    def distribution(self) -> Distribution:
        """What may come next. This is where a model does its work."""


class Matcher(Protocol):
    """Follows one run through a grammar, for constrained decoding."""

    def mask(self, logits: Floats) -> None:
        """Set the logit of each token that the grammar forbids here to minus infinity."""

    def accept(self, token_id: int) -> None: ...


class Grammars(Protocol):
    """Each method gives a function that starts a run's matcher, or refuses and blames `param`."""

    def json(self, schema: Any, param: str) -> Callable[[], Matcher]:
        """JSON that fits a schema."""

    def tool_call(self, tools: Mapping[str, Any], param: str) -> Callable[[], Matcher]:
        """{"name": ..., "arguments": ...} for any one tool, given each name's schema."""


class ChatTemplate(Protocol):
    def apply(
        self,
        messages: list[dict[str, Any]],
        tools: list[dict[str, Any]],
        continue_final_message: bool,
        limit: int,
    ) -> Encoding:
        """The prompt for the assistant's next turn. The dicts are those that transformers takes."""


class Model(ABC):
    tokenizer: Tokenizer
    stop_ids: frozenset[int]
    restarts_after_stop = False  # if not, `min_tokens` has to mask the stop tokens
    max_model_len: int | None = None  # the most tokens in a prompt and its reply together
    default_max_tokens: int | None = None  # of a chat reply whose request gives no cap
    chat_template: ChatTemplate | None = None  # None if it cannot read a conversation
    grammars: Grammars | None = None  # None if its JSON is built for it
    is_costly = False  # a step takes milliseconds, so each is taken alone and on a thread

    @abstractmethod
    def context(self, prompt: Encoding) -> Context:
        """A new run's state after a prompt."""

    @abstractmethod
    def teacher_force(
        self, prompt: Encoding, ids: Ints
    ) -> Iterator[tuple[Distribution | None, float]]:
        """Read given tokens after a prompt: each one's distribution, and its log-probability."""

    def logprobs(self, prompt: Encoding, texts: Sequence[Ints]) -> list[Floats]:
        """The log-probability of each token of each text, after the same prompt."""
        return [np.array([each for _, each in self.teacher_force(prompt, ids)]) for ids in texts]

    def dropped_bits(self, text: Encoding) -> float:
        """The cost of putting back what the tokenizer dropped from a text, such as line ends."""
        return 0.0

    def check_prompt(self, prompt: Encoding) -> None:  # noqa: B027
        """Refuse a prompt that nothing can follow, before a reply to it has begun."""

    def cached_tokens(self, prompt: Encoding) -> int:
        """How many of a prompt's tokens the model has read before, and need not read again."""
        return 0

    def show_context(self, prompt: Encoding) -> list[str]:
        """The tokens of `context(prompt)`, for a caller who drives the stages by hand."""
        return prompt.tokens

    def read_context(self, tokens: list[str]) -> Context:
        """The way back from `show_context`."""
        return self.context(self.tokenizer.from_tokens(tokens))

    def explain_zero(self, prompt: Encoding, text: Encoding, step: int) -> tuple[list[str], str]:
        """For a token of probability zero: the tokens that the model looked at, and the cause."""
        return text.tokens[:step][-1:], "The model gives this token no chance."
