"""Which format version a model needs. It gets the lowest, so that older releases can open it."""

from collections.abc import Collection

from nextword.models.table.validation import check_token_lengths
from nextword.models.tokenizers.punctuation import JOINED

NEWEST_VERSION = 2
VERSION_1_TOKENIZERS = ("words", "whitespace", "characters")


def format_version(tokenizer: str, tokens: Collection[str]) -> int:
    # A reader of version 1 would print the joiner of a quote such as the German closing one.
    has_joiners = tokenizer == "words" and any(quote in tokens for quote in JOINED)
    return 1 if tokenizer in VERSION_1_TOKENIZERS and not has_joiners else 2


def check_vocabulary(tokenizer: str, tokens: Collection[str]) -> None:
    """Version 1 set no limit on a token's length, and its files open whole."""
    if format_version(tokenizer, tokens) > 1:
        check_token_lengths(tokens)
