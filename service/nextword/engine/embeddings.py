"""Embeddings: a vector of length 1 for each text, such that similar texts point the same way.

A model that has learned vectors gives its own. For any other, the words are hashed (the "hashing
trick"): each word adds its weight at a few places that its spelling decides. The dot product of
two such vectors measures the words that the texts share, and not what they mean.
"""

import hashlib
import struct
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nextword.background import check_cancelled
from nextword.engine.limits import ContextLengthError, Limits, check
from nextword.engine.prompts import encode
from nextword.errors import NextwordError
from nextword.loop.distribution import Floats
from nextword.loop.model import Model
from nextword.loop.tokenizer import Encoding

Vectors = NDArray[np.float32]  # a row for each input

DEFAULT_DIMENSIONS, MAX_DIMENSIONS = 1536, 4096
MAX_TOKENS = 300_000  # in one request, as at OpenAI
MAX_NUMBERS = 2**23  # in all its vectors
MIN_COUNTED_WIDTH = 256  # an input takes memory of its own, however narrow its vector
PLACES = 4  # for each word, so that two words that meet at one place are still told apart
HASHED_WORD = np.dtype([("hashes", "<i4", PLACES), ("weight", "<i4")])
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before but by can could d did
    do does each for from get had has have he her him his how i if in into is it its ll m many may
    me more much must my no not of on or our out re s she should so some t than that the their them
    then there these they this those to up us ve was we were what when where which while who why
    will with would you your""".split()  # noqa: SIM905
)


@runtime_checkable
class Embedder(Protocol):
    """A model that has a vector of its own for a text."""

    def embed(self, text: Encoding) -> Floats:
        """Of any length, but always of the same width, even for a text with no tokens."""


class EmbeddingRequest(NamedTuple):
    model: Model
    inputs: Sequence[str] | Sequence[list[int]]
    dimensions: int | None = None  # as the caller asked
    usual_dimensions: int = DEFAULT_DIMENSIONS  # of hashed vectors, if the caller did not ask
    max_input_tokens: int | None = None  # of each input, if that is below the server's limit
    truncate: bool = False  # cut an input that is too long, instead of refusing it


class Embeddings:
    """Making one reads and checks the inputs. Then ask for the `vectors`."""

    def __init__(self, request: EmbeddingRequest, limits: Limits) -> None:
        self.request = request
        check(sum(map(len, request.inputs)), limits.copied_characters, "input", "characters or ids")
        check(request.dimensions or 0, MAX_DIMENSIONS, "dimensions", "dimensions")
        width = max(request.dimensions or request.usual_dimensions, MIN_COUNTED_WIDTH)
        check(len(request.inputs), MAX_NUMBERS // width, "input", "inputs at this width")
        self._longest = min(request.max_input_tokens or limits.prompt_tokens, limits.prompt_tokens)
        self.prompt_tokens = 0
        self._encodings: list[Encoding] = []
        self._bags: list[Counter[str | int]] = []
        if isinstance(request.model, Embedder):
            self._encodings = [self._encode(given) for given in request.inputs]
        else:
            folding = Folding()
            self._bags = [self._bag_of_words(given, folding) for given in request.inputs]

    def vectors(self) -> Vectors:
        request = self.request
        if isinstance(request.model, Embedder):
            rows = np.array([request.model.embed(text) for text in self._encodings])
            width = request.dimensions or rows.shape[1]
            if width > rows.shape[1]:
                message = f"This model's vectors have only {rows.shape[1]} dimensions."
                raise NextwordError(f"{message} Lower dimensions.", param="dimensions")
            return np.array([unit_length(row[:width]) for row in rows], np.float32)
        width, hashes = request.dimensions or request.usual_dimensions, WordHashes()
        vectors = np.empty((len(self._bags), width), np.float32)
        for row, bag in enumerate(self._bags):
            check_cancelled()
            vectors[row] = unit_length(hashed_vector(bag, hashes, width))
        return vectors

    def _encode(self, given: str | list[int]) -> Encoding:
        encoding = encode(self.request.model, given, self._longest, "input")
        return encoding.first(self._count(len(encoding.ids)))

    def _bag_of_words(self, given: str | list[int], folding: "Folding") -> Counter[str | int]:
        """Token ids may be any tokenizer's, so each is taken as a word whose spelling is hidden."""
        words: Sequence[str | int] = given
        if isinstance(given, str):
            words = given.translate(folding).split(maxsplit=self._longest) or [given.strip()]
        return Counter(words[: self._count(len(words))])

    def _count(self, tokens: int) -> int:
        """Count one input against the limits, and say how many of its tokens are kept."""
        if tokens > self._longest and not self.request.truncate:
            raise ContextLengthError(tokens, self._longest, "input")
        kept = min(tokens, self._longest)
        self.prompt_tokens += kept
        check(self.prompt_tokens, MAX_TOKENS, "input", "tokens over all inputs")
        return kept


class Folding(dict[int, str]):
    """A table for `str.translate`, after which "Café, CAFE!" splits into "cafe" and "cafe"."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)
        if kind[0] in "LMN":  # letters, their marks, and digits
            parts = unicodedata.normalize("NFD", character.casefold())
            folded = "".join([part for part in parts if not unicodedata.combining(part)])
        else:
            folded = character if kind == "So" else " "  # an emoji is a word
        if kind == "So" or unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS):
            folded = f" {folded} "
        self[code] = folded
        return folded


def rarity(word: str | int) -> int:
    """A stand-in for inverse document frequency, as no corpus is at hand to count in.

    In every language the commonest words are the shortest, and a byte-pair tokenizer numbers its
    tokens roughly from the commonest up.
    """
    if isinstance(word, int):
        return max(word.bit_length() - 8, 1)
    return 1 if word in STOP_WORDS else min(len(word) + 3, 10)


class WordHashes(dict[str | int, bytes]):
    """Each word's HASHED_WORD. Python's own `hash` would differ from one process to the next."""

    def __missing__(self, word: str | int) -> bytes:
        # Without its last "s", a plural meets its singular.
        stem = f"#{word}" if isinstance(word, int) else word[:3] + word[3:].removesuffix("s")
        digest = hashlib.blake2b(stem.encode(), digest_size=4 * PLACES).digest()
        self[word] = hashed = digest + struct.pack("<i", rarity(word))
        return hashed


def hashed_vector(bag: Counter[str | int], hashes: WordHashes, width: int) -> Floats:
    words = np.frombuffer(b"".join(map(hashes.__getitem__, bag)), HASHED_WORD)
    # A word's tenth use says less than its first. Whole numbers add up alike on every machine.
    weights = np.rint(4 * words["weight"] * np.sqrt(np.fromiter(bag.values(), float, len(bag))))
    # Half of the places subtract, so that words that meet by chance cancel out on average.
    signed = np.copysign(weights[:, None], words["hashes"])
    return np.bincount((words["hashes"] % width).ravel(), signed.ravel(), width).astype(float)


def unit_length(vector: Floats) -> Floats:
    length = np.sqrt(vector @ vector)
    # A vector of zeros has no direction, and would make its user's cosine divide by zero.
    unit: Floats = vector / length if length else np.full(len(vector), 1 / np.sqrt(len(vector)))
    return unit
