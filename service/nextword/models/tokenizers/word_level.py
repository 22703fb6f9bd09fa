"""The sentence models' tokenizer, as the loop sees it: from text to ids and back."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.models.tokenizers.alignment import align
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.vocabulary import END, START, START_ID, UNKNOWN, UNKNOWN_ID, Vocabulary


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
        pieces = self._detokenize(encoding.tokens)
        is_as_typed = "".join(pieces) == encoding.text
        return pieces if is_as_typed else align(encoding.text, encoding.tokens)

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
            bits += _bits_to_place(sum(map(str.isupper, text)), tokens)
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


def _bits_to_place(count: int, tokens: int) -> float:
    """log2 of the number of ways to put `count` marks among some tokens.

    One line end among 15 tokens has 16 places, so it costs 4 bits.
    """
    ways = math.lgamma(tokens + count + 1) - math.lgamma(tokens + 1) - math.lgamma(count + 1)
    return ways / math.log(2)
