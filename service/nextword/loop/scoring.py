"""Scoring: how likely the model was to write a given text.

That chance is a product of one probability for each token. A long product rounds to zero
(0.5 to the 1,100th does), so we add logs instead.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import TypedDict

import numpy as np

from nextword.loop.distribution import Floats, Ints
from nextword.loop.model import NO_PROMPT, Encoding, Model

LONGEST_SHOWN = 200  # a prompt's last word is repeated for each text that cannot follow it
EOS_ADVICE = "Set eos to false to score a fragment."


class Impossible(TypedDict):
    step: int
    context: list[str]
    token: str
    message: str


class Summary(TypedDict):
    logprob: float
    perplexity: float | None
    perplexity_without_unknown: float | None
    bits_per_token: float | None
    token_count: int
    unknown_count: int


class Score(Summary):
    tokens: list[str]
    logprobs: list[float]
    probability: float
    unknown: list[str]
    impossible: Impossible | None


def score(
    model: Model, prompt: Encoding, texts: Sequence[Encoding], eos_advice: str = EOS_ADVICE
) -> list[Score]:
    """Score each text after the same prompt, in one call to the model."""
    scores: list[Score] = []
    all_logprobs = model.logprobs(prompt, [text.ids for text in texts])
    for text, logprobs in zip(texts, all_logprobs, strict=True):
        listed: list[float] = logprobs.tolist()
        total = sum(listed, 0.0)
        summary = _summarize(model, text.ids, logprobs, total)
        unknown, impossible = [], None
        if summary["unknown_count"]:
            unknown = np.flatnonzero(text.ids == model.tokenizer.unk_id).tolist()
        if total == -math.inf:
            impossible = _explain(model, prompt, text, int(logprobs.argmin()), eos_advice)
        scores.append(
            {
                "tokens": text.tokens,
                "logprobs": listed,
                "probability": math.exp(min(total, 0.0)),
                **summary,
                "unknown": list(dict.fromkeys(text.tokens[step] for step in unknown)),
                "impossible": impossible,
            }
        )
    return scores


def pool(model: Model, texts: Sequence[Encoding], scores: Sequence[Score]) -> Summary:
    """The figures of several texts together. Every token weighs the same, not every text."""
    ids = np.concatenate([text.ids for text in (NO_PROMPT, *texts)])
    logprobs = np.fromiter(chain.from_iterable(each["logprobs"] for each in scores), np.float64)
    return _summarize(model, ids, logprobs, sum((each["logprob"] for each in scores), 0.0))


def total_bits(model: Model, text: Encoding, logprob: float) -> float:
    """The size that the model could compress a text to: its tokens, and what they leave out."""
    return abs(logprob) / math.log(2) + model.spelling_bits(text)


def per_byte(bits: float, texts: Sequence[Encoding]) -> float | None:
    """Tokens differ from model to model and bytes do not, so this figure compares any two."""
    size = sum(len(text.text.encode()) for text in texts)
    return bits / size if size else None


def _summarize(model: Model, ids: Ints, logprobs: Floats, total: float) -> Summary:
    count = int(np.count_nonzero(ids != model.tokenizer.bos_id))
    is_known = ids != model.tokenizer.unk_id
    unknown = len(ids) - int(np.count_nonzero(is_known))
    known_total = float(logprobs[is_known].sum()) if unknown else total
    return {
        "logprob": total,
        "perplexity": _perplexity(total, count),
        "perplexity_without_unknown": _perplexity(known_total, count - unknown),
        "bits_per_token": abs(total) / count / math.log(2) if count else None,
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
    shown = [token[:LONGEST_SHOWN] for token in context]
    return {"step": step, "context": shown, "token": text.tokens[step], "message": message}
