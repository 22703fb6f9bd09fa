"""Words and text from the language model, cut or extended to a given length."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

# The model is asked this often at most; a larger value uses the same sentences again.
MAX_SENTENCES = 64
FILLER = "word"  # for a model that says nothing
MAX_WORD_LENGTH = 20


def without_surrogates(text: str) -> str:
    return text if text.isascii() else text.encode(errors="ignore").decode()


class Prose:
    def __init__(self, sentence: Callable[[], str], rng: Random) -> None:
        self._draw = sentence
        self._rng = rng
        self._sentences: list[str] = []
        self._unused_words: list[str] = []

    def sentence(self) -> str:
        if len(self._sentences) == MAX_SENTENCES:
            return self._rng.choice(self._sentences)
        text = " ".join(without_surrogates(self._draw()).split()) or FILLER
        self._sentences.append(text)
        return text

    def word(self) -> str:
        """A word in lower-case ASCII letters, which any address or file name can hold."""
        if not self._unused_words:
            plain = unicodedata.normalize("NFKD", self.sentence()).encode("ascii", "ignore")
            self._unused_words = re.findall("[a-z]+", plain.decode().lower())[::-1] or [FILLER]
        return self._unused_words.pop()[:MAX_WORD_LENGTH]

    def text(self, least: int, most: int) -> str:
        """A sentence, or as much more or less as makes `least` to `most` characters."""
        sentences = [self.sentence()]
        length = len(sentences[0])
        while length < least:
            sentences.append(self.sentence())
            length += 1 + len(sentences[-1])
        text = " ".join(sentences)
        if length <= most:
            return text
        last_gap = text.rfind(" ", least, most + 1)
        if last_gap > 0:
            return text[:last_gap]
        # A caller that strips white space would find a string that ends in one too short.
        return text[: most - 1] + "." if text[:most].endswith(" ") else text[:most]
