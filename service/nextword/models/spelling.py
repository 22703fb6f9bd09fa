"""The bits that it takes to put back what a sentence model's tokenizer drops from a text.

A model predicts only what its tokenizer kept. One that never sees capitals or line ends has less to
predict, so it must pay for those before it is compared with one that does.
"""

import math

from nextword.models.tokenizers.base import SentenceTokenizer


def dropped_bits(splitter: SentenceTokenizer, text: str, tokens: int) -> float:
    bits = 0.0
    if splitter.lowercase:
        bits += _bits_to_place(sum(map(str.isupper, text)), tokens)
    if "\n" in text:
        # Prose may be wrapped anywhere. For the other tokenizers a line end is a token, `</s>`,
        # and only blank lines are dropped.
        dropped = ["\n"] if splitter.kind == "words" else ["\n\n", "\n\r\n"]
        bits += _bits_to_place(sum(map(text.rstrip().count, dropped)), tokens)
    if splitter.separator and ("\t" in text or "  " in text):
        bits += _bits_to_place(text.count("\t") + text.count("  "), tokens)
    return bits


def _bits_to_place(count: int, tokens: int) -> float:
    """log2 of the number of ways to put `count` marks among some tokens.

    One line end among 15 tokens has 16 places, so it costs 4 bits.
    """
    ways = math.lgamma(tokens + count + 1) - math.lgamma(tokens + 1) - math.lgamma(count + 1)
    return ways / math.log(2)
