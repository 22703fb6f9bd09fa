"""Scoring: how likely the model was to write a given text.

That chance is a product of one probability for each token. A long product rounds to zero
(0.5 to the 1,100th does), so we add logs instead.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Annotated, TypedDict

import numpy as np

from nextword.loop.distribution import Floats, Ints, LogProb
from nextword.loop.model import Model
from nextword.loop.tokenizer import NO_PROMPT, Encoding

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
    perplexity: Annotated[float | None, "Over all tokens, `</s>` included."]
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


def score(
    model: Model, prompt: Encoding, texts: Sequence[Encoding], eos_advice: str = EOS_ADVICE
) -> list[Score]:
    """Score each text after the same prompt, in one call to the model."""
    scores: list[Score] = []
    all_logprobs = model.logprobs(prompt, texts)
    for text, logprobs in zip(texts, all_logprobs, strict=True):
        listed: list[float] = logprobs.tolist()
        total = sum(listed, 0.0)
        unknown_at = (text.ids == model.tokenizer.unk_id).nonzero()[0].tolist()
        unknown = [text.tokens[step] for step in unknown_at]
        # This is the size that the model could compress the text to. Tokens differ from one model
        # to another and bytes do not, so bits per byte can compare any two.
        bits = abs(total) / LN_2 + 8 * len("".join(unknown).encode())
        bits += model.tokenizer.dropped_bits(text)
        size = len(text.text.encode())
        summary = _summarize(model, text.ids, logprobs, total, len(unknown), bits, size)
        impossible = None
        if total == -math.inf:
            impossible = _explain(model, prompt, text, int(logprobs.argmin()), eos_advice)
        scores.append(
            {
                "tokens": text.tokens,
                "logprobs": listed,
                "probability": math.exp(min(total, 0.0)),
                **summary,
                "unknown": list(dict.fromkeys(unknown)),
                "impossible": impossible,
            }
        )
    return scores


def pool(model: Model, texts: Sequence[Encoding], scores: Sequence[Score]) -> Summary:
    """The figures of several texts together. Every token weighs the same, not every text."""
    ids = np.concatenate([text.ids for text in (NO_PROMPT, *texts)])
    logprobs = np.fromiter(chain.from_iterable(each["logprobs"] for each in scores), np.float64)
    total = sum((each["logprob"] for each in scores), 0.0)
    unknown = sum(each["unknown_count"] for each in scores)
    sizes = [len(text.text.encode()) for text in texts]
    bits = sum(
        abs(each["logprob"]) / LN_2 if (rate := each["bits_per_byte"]) is None else rate * size
        for each, size in zip(scores, sizes, strict=True)
    )
    return _summarize(model, ids, logprobs, total, unknown, bits, sum(sizes))


def _summarize(
    model: Model, ids: Ints, logprobs: Floats, total: float, unknown: int, bits: float, size: int
) -> Summary:
    count = int(np.count_nonzero(ids != model.tokenizer.bos_id))
    known_total = float(logprobs[ids != model.tokenizer.unk_id].sum()) if unknown else total
    return {
        "logprob": total,
        "perplexity": _perplexity(total, count),
        "perplexity_without_unknown": _perplexity(known_total, count - unknown),
        "bits_per_token": abs(total) / count / LN_2 if count else None,
        "bits_per_byte": bits / size if size else None,
        "token_count": count,
        "unknown_count": unknown,
    }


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
        message = f"{message} {advice}".rstrip()
    shown = [token[:MAX_SHOWN_LENGTH] for token in context]
    return {"step": step, "context": shown, "token": text.tokens[step], "message": message}
