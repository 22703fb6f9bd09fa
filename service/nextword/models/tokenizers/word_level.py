"""The sentence models' tokenizer, as the loop sees it: from text to ids and back."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.blocks import BLOCK
from nextword.models.tokenizers.punctuation import JOINER
from nextword.models.vocabulary import END, START, START_ID, UNKNOWN, UNKNOWN_ID, Vocabulary

# What may lie between two tokens. A typed marker does not always give one.
GAP = re.compile(rf"(?:[\s_]{{1,64}}+|(?i:{END}|{START})){{1,{BLOCK // 64}}}")
GAP_BEFORE_START = re.compile(GAP.pattern.replace(f"|{START}", ""))
END_OF_ITALICS = re.compile(r"_{1,64}+(?!\S)")
LINE_ENDS = re.compile(rf"[\r\n]{{1,{BLOCK}}}+")
TYPED_END = re.compile(rf"\s{{0,2}}+{END}", re.IGNORECASE)


class WordLevelTokenizer:
    """A splitter cuts text into words or characters, and a vocabulary gives each its id."""

    special_tokens: Mapping[str, str | None] = {
        "bos_token": START,
        "eos_token": END,
        "unk_token": UNKNOWN,
    }
    unk_id: int | None = UNKNOWN_ID
    bos_id: int | None = START_ID
    is_subword = False
    first_bytes = np.zeros(0, np.uint8)

    def __init__(self, vocabulary: Vocabulary, splitter: SentenceTokenizer) -> None:
        self.name = splitter.name
        self.tokens: Sequence[str] = vocabulary.tokens
        self.splitter = splitter
        self._vocabulary = vocabulary

    def tokenize(self, text: str, limit: int) -> list[str]:
        return self.splitter.split(text, limit)

    def encode(self, text: str, limit: int) -> Encoding:
        """A prompt's words match the vocabulary exactly or, failing that, in another case."""
        if not text:
            return NO_PROMPT
        tokens = self.splitter.split(text, limit)
        return Encoding(text, self._vocabulary.encode_any_case(tokens), tokens)

    def with_start(self, prompt: Encoding) -> Encoding:
        return prompt

    def encode_after(self, prompt: Encoding, eos: bool) -> Callable[[str, int], Encoding]:
        split = self.splitter.split_after(prompt.text) if prompt.text else self.splitter.split

        def encode(text: str, limit: int) -> Encoding:
            tokens = split(text, limit)
            if START in text and len(tokens) <= limit:
                tokens = [token for token in tokens if token != START]
            if eos and tokens[-1:] != [END]:
                tokens.append(END)
            elif not eos and tokens[-1:] == [END] and len(tokens) <= limit + 1:
                is_typed = text.rstrip().endswith(END)  # or else the splitter added it
                if not is_typed:
                    tokens.pop()
            return Encoding(text, self._vocabulary.encode(tokens), tokens)

        return encode

    def encode_reply(self, text: str, limit: int) -> Encoding:
        tokens = self.splitter.split(text, limit)
        if tokens[-1:] != [END]:
            tokens.append(END)
        return Encoding(text, self._vocabulary.encode(tokens), tokens)

    def encode_document(self, text: str) -> Encoding:
        tokens = list(chain.from_iterable(self.splitter.split_document(text)))
        return Encoding(text, self._vocabulary.encode(tokens), tokens)

    def from_tokens(self, tokens: list[str]) -> Encoding:
        return Encoding("".join(self._detokenize(tokens)), self._vocabulary.encode(tokens), tokens)

    def from_ids(self, ids: list[int]) -> Encoding:
        return self.from_tokens([self.tokens[each] for each in ids])

    def pieces(self, encoding: Encoding) -> list[str]:
        text, tokens = encoding.text, encoding.tokens
        pieces = self._detokenize(tokens)
        return pieces if "".join(pieces) == text else align(text, tokens)

    def detokenizer(self, prompt: Encoding) -> "WordDetokenizer":
        if not prompt.text or prompt.text[-1].isspace():
            return WordDetokenizer(self, START)  # nothing needs a space after `<s>`
        return WordDetokenizer(self, END if prompt.tokens[-1] == START else prompt.tokens[-1])

    def dropped_bits(self, encoding: Encoding) -> float:
        """The bits that it takes to put back what tokenizing dropped from a text.

        A model that never sees capitals or line ends has less to predict, so it must pay for those
        before it is compared with one that does.
        """
        splitter, text, tokens = self.splitter, encoding.text, len(encoding.tokens)
        bits = 0.0
        if splitter.lowercase:
            bits += _bits_to_place(_count_capitals(text), tokens)
        if "\n" in text:
            # Prose may be wrapped anywhere. For the other tokenizers a line end is a token,
            # `</s>`, and only blank lines are dropped.
            dropped = ["\n"] if splitter.kind == "words" else ["\n\n", "\n\r\n"]
            bits += _bits_to_place(sum(map(text.rstrip().count, dropped)), tokens)
        if splitter.separator and ("\t" in text or "  " in text):
            bits += _bits_to_place(text.count("\t") + text.count("  "), tokens)
        return bits

    def _detokenize(self, tokens: list[str]) -> list[str]:
        """The text of each token, from the start of a line. Markers have none."""
        words = (at for at, token in enumerate(tokens) if token not in (START, END))
        first = next(words, len(tokens))
        rest = [END if token == START else token for token in tokens[first:]]
        return [""] * first + self.splitter.detokenize(rest, START)


class WordDetokenizer:
    """Whether a word needs a space in front depends on the token before it."""

    def __init__(self, tokenizer: WordLevelTokenizer, previous: str) -> None:
        self._tokens = tokenizer.tokens
        self._detokenize = tokenizer.splitter.detokenize
        self._previous = previous

    def add(self, ids: Sequence[int], tokens: Sequence[str]) -> list[str]:
        pieces = self._detokenize(tokens, self._previous)
        self._previous = tokens[-1]
        return pieces

    def peek(self, token_id: int) -> bytes:
        return self._detokenize((self._tokens[token_id],), self._previous)[0].encode()


def _count_capitals(text: str) -> int:
    """Each different character is looked at once, however long the text."""
    capitals = [ord(each) for each in set(text) if each.isupper()]
    return len(text) - len(text.translate(dict.fromkeys(capitals)))


def _bits_to_place(count: int, tokens: int) -> float:
    """log2 of the number of ways to put `count` marks among some tokens.

    One line end among 15 tokens has 16 places, so it costs 4 bits.
    """
    ways = math.lgamma(tokens + count + 1) - math.lgamma(tokens + 1) - math.lgamma(count + 1)
    return ways / math.log(2)


def align(text: str, tokens: list[str]) -> list[str]:
    """Cut the text into one piece for each of its tokens, so that the pieces join to the text.

    "Hi,  you" with ["Hi", ",", "you"] gives ["Hi", ",", "  you"].

    A tokenizer may curl a quote, join an accent or lower a capital. So tokens are matched by their
    number of characters, with accents taken apart and spaces and underscores left out.
    """
    pieces: list[str] = []
    start = 0
    ahead = 0  # the size already taken for later tokens, since one character may give several
    for token in tokens:
        if token == END:
            if pieces and (mark := END_OF_ITALICS.match(text, start)):
                pieces[-1] += mark[0]
                start = mark.end()
            typed = TYPED_END.match(text, start)
            end = typed.end() if typed else start
        elif not ahead and text.startswith(token, start):
            end = start + len(token)
        elif not ahead and text.startswith(" " + token, start):
            end = start + len(token) + 1
        else:
            end, ahead = _measure(token, text, start, ahead)
        pieces.append(text[start:end])
        start = end
    if pieces:
        pieces[-1] += text[start:]
    return pieces


def _measure(token: str, text: str, at: int, ahead: int) -> tuple[int, int]:
    """Take text of the token's size. Returns where that ends, and how much too much it was."""
    size = sum(map(_size, token))
    if size == 0:
        at = _skip(LINE_ENDS, text, at)
        return at + (at < len(text) and _size(text[at]) == 0), ahead
    if ahead < size:
        at = _skip(GAP_BEFORE_START if token == START else GAP, text, at)
    while ahead < size and at < len(text):
        ahead += _size(text[at])
        at += 1
    return at, max(ahead - size, 0)


@lru_cache(maxsize=4096)
def _size(character: str) -> int:
    if character.isspace() or character in ("_", JOINER):
        return 0
    return len(unicodedata.normalize("NFD", character))


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    while found := pattern.match(text, at):
        at = found.end()
    return at
