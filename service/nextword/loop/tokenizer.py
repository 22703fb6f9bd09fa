"""What the loop knows about a tokenizer, which turns text into token ids and back."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nextword.loop.distribution import Ints


class Encoding(NamedTuple):
    """A text and its tokens. `tokens` are for showing, and keep an unknown word's spelling."""

    text: str
    ids: Ints
    tokens: list[str]
    cache_salt: str = ""  # prompts share a prefix cache only if they have the same salt

    def first(self, count: int) -> "Encoding":
        return self._replace(ids=self.ids[:count], tokens=self.tokens[:count])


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
    is_subword: bool  # its tokens are pieces of words, and hold their own spaces
    first_bytes: NDArray[np.uint8]  # of each such token by id, to tell which ones start a word

    def tokenize(self, text: str, limit: int) -> list[str]:
        """A text's tokens, for counting and showing."""

    def encode(self, text: str, limit: int) -> Encoding:
        """A prompt."""

    def with_start(self, prompt: Encoding) -> Encoding:
        """The prompt with the start token in front, unless the model always reads one."""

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

    def dropped_bits(self, encoding: Encoding) -> float:
        """The bits needed to restore what tokenizing dropped from a text, such as line ends."""
