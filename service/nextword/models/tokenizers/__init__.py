"""The four tokenizers of the small models. A model records the one that it was trained with."""

import re

from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.lines import Characters, Lines, Whitespace
from nextword.models.tokenizers.words import Words

WITH_OPTIONS = re.compile(r"([a-z]+)(\+lowercase)?(?:\+min_count=([1-9][0-9]{0,8}))?")


class Tokenizers(dict[str, SentenceTokenizer]):
    """The tokenizers by name. A name may also have options: "words+lowercase+min_count=2"."""

    def __missing__(self, name: str) -> SentenceTokenizer:
        match = WITH_OPTIONS.fullmatch(name)
        if match is None or match[1] not in self:
            raise KeyError(name)
        return self[match[1]].with_options(bool(match[2]), int(match[3] or 1))

    def knows(self, name: object) -> bool:
        match = WITH_OPTIONS.fullmatch(name) if isinstance(name, str) else None
        return match is not None and match[1] in self


TOKENIZERS = Tokenizers(
    {tokenizer.name: tokenizer for tokenizer in (Words(), Lines(), Whitespace(), Characters())}
)
