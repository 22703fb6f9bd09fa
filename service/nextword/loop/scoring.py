"""Scoring: how likely the model was to write a given text.

That chance is a product of one probability for each token. A long product rounds to zero
(0.5 to the 1,100th does), so we add logs instead.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np

from nextword.loop.distribution import Floats, LogProb
from nextword.loop.model import Model
from nextword.loop.tokenizer import Encoding, Tokenizer
from nextword.loop.words import Word, score_words

MAX_SHOWN_LENGTH = 200  # a prompt's last word is repeated for each text that cannot follow it
LN_2 = math.log(2)
EOS_ADVICE = "Set eos to false to score a fragment."


class Impossible(TypedDict):
    step: int
    context: list[str]
    token: str
    message: Annotated[str, "Why, and what would help."]


class Summary(TypedDict):
    logprob: LogProb
    perplexity: Annotated[float | None, "Over all tokens but the start token."]
    perplexity_without_unknown: float | None
    bits_per_token: float | None
    bits_per_byte: Annotated[float | None, "Over the text's UTF-8. It compares any two models."]
    token_count: int
    unknown_count: int


class Score(Summary):
    tokens: list[str]
    logprobs: list[LogProb]
    probability: Annotated[float, "Rounds to 0 for a long text."]
    unknown: Annotated[list[str], "The words outside the vocabulary."]
    impossible: Annotated[Impossible | None, "The first step of probability 0."]
    words: NotRequired[list[Word]]


class Totals(NamedTuple):
    """The sums behind a text's figures. Those of several texts add up."""

    logprob: float = 0.0
    known_logprob: float = 0.0  # without the steps that predict an unknown word
    tokens: int = 0
    unknown: int = 0
    bits: float = 0.0  # the size that the model could compress the text to
    spelling_bits: float = 0.0  # the part of `bits` that spells out unknown words
    size: int = 0  # in bytes

    def summary(self) -> Summary:
        logprob, tokens = self.logprob, self.tokens
        return {
            "logprob": logprob,
            "perplexity": _perplexity(logprob, tokens),
            "perplexity_without_unknown": _perplexity(self.known_logprob, tokens - self.unknown),
            "bits_per_token": abs(logprob) / tokens / LN_2 if tokens else None,
            # Tokens differ from one model to another and bytes do not, so this compares any two.
            "bits_per_byte": self.bits / self.size if self.size else None,
            "token_count": tokens,
            "unknown_count": self.unknown,
        }


def score(
    model: Model,
    prompt: Encoding,
    texts: Sequence[Encoding],
    eos_advice: str = EOS_ADVICE,
    words_of: Sequence[str] | None = None,
    totals: list[Totals] | None = None,
) -> list[Score]:
    """Score each text after the same prompt, in one call to the model.

    To score words too, give the texts as they were sent in `words_of`. Each text's sums are
    appended to `totals`, for `pool`.
    """
    if words_of is None:
        all_logprobs = model.logprobs(prompt, texts)
    else:
        all_logprobs, words = score_words(model, prompt, texts, words_of)
    scores: list[Score] = []
    for text, logprobs in zip(texts, all_logprobs, strict=True):
        listed: list[float] = logprobs.tolist()
        sums, unknown = _add_up(model.tokenizer, text, logprobs, sum(listed, 0.0))
        impossible = None
        if sums.logprob == -math.inf:
            impossible = _explain(model, prompt, text, int(logprobs.argmin()), eos_advice)
        scores.append(
            {
                "tokens": text.tokens,
                "logprobs": listed,
                "probability": math.exp(min(sums.logprob, 0.0)),
                **sums.summary(),  # type: ignore[typeddict-item]  # `words` comes below
                "unknown": list(dict.fromkeys(unknown)),
                "impossible": impossible,
            }
        )
        if words_of is not None:
            scores[-1]["words"] = words[len(scores) - 1]
        if totals is not None:
            totals.append(sums)
    return scores


def pool(totals: Sequence[Totals]) -> Summary:
    """The figures of several texts together. Every token weighs the same, not every text."""
    return Totals(*map(sum, zip(*totals, strict=True))).summary()


def read_prompt(
    tokenizer: Tokenizer, prompt: str, bos: bool, eos: bool | None, limit: int
) -> tuple[Encoding, Callable[[str, int], Encoding]]:
    """A prompt to score texts after, and the function that encodes each of them."""
    # A subword token holds the space before it: "of " and "milk" must become "of" and " milk".
    space = " " if tokenizer.is_subword and prompt.endswith(" ") else ""
    encoded = tokenizer.encode(prompt.removesuffix(space), limit)
    if bos:
        encoded = tokenizer.with_start(encoded)
    # Every sentence ends with `</s>`, but a transformer's stop token ends a document or a chat.
    encode = tokenizer.encode_after(encoded, not tokenizer.is_subword if eos is None else eos)
    return encoded, (lambda text, room: encode(text and space + text, room)) if space else encode


def _add_up(
    tokenizer: Tokenizer, text: Encoding, logprobs: Floats, total: float
) -> tuple[Totals, list[str]]:
    """A text's sums, and its unknown words."""
    is_unknown = text.ids == tokenizer.unk_id
    unknown = [text.tokens[step] for step in is_unknown.nonzero()[0].tolist()]
    known = float(logprobs[~is_unknown].sum()) if unknown else total
    count = int(np.count_nonzero(text.ids != tokenizer.bos_id))
    spelling = 8 * len("".join(unknown).encode())
    bits = abs(total) / LN_2 + spelling + tokenizer.dropped_bits(text)
    size = len(text.text.encode())
    return Totals(total, known, count, len(unknown), bits, spelling, size), unknown


def _perplexity(logprob: float, count: int) -> float | None:
    """The number of equally likely choices that would be as hard to guess, per token."""
    if count == 0:
        return None
    try:
        return math.exp(-logprob / count)
    except OverflowError:
        return math.inf


def _explain(model: Model, prompt: Encoding, text: Encoding, step: int, advice: str) -> Impossible:
    context, message = model.explain_zero(prompt, text, step)
    if text.ids[step] in model.stop_ids:
        is_last = step == len(text.ids) - 1
        message = f"{message} {advice if is_last else 'The text has a break there.'}".rstrip()
    shown = [token[:MAX_SHOWN_LENGTH] for token in context]
    return {"step": step, "context": shown, "token": text.tokens[step], "message": message}
