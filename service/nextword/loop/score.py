"""Scoring: how likely the model was to write a given text.

That chance is a product of one probability for each token. A long product rounds to zero
(0.5 to the 1,100th does), so we add logs instead.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import TypedDict

import numpy as np

from nextword.errors import quote
from nextword.loop.model import Floats, Ints, Model
from nextword.models.vocabulary import END, START, START_ID, UNKNOWN_ID

PROMPT_TAIL = 64  # enough of a prompt's characters to tell whether it ends a sentence
LONGEST_SHOWN = 200  # a prompt's last word is repeated for each text that cannot follow it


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


def tokens_to_score(model: Model, prompt: str, text: str, eos: bool) -> list[str]:
    """Split a text as it would be split right after the prompt, and close it if `eos` is set."""
    tail = prompt[-PROMPT_TAIL:]
    if tail and not tail[-1].isspace() and not text[:1].isspace():
        tail += model.tokenizer.separator
    tokens = model.tokenizer.split(tail + text)
    if tail:
        del tokens[: len(model.tokenizer.split(tail))]
    if START in text:
        tokens = [token for token in tokens if token != START]
    if eos and tokens[-1:] != [END]:
        tokens.append(END)
    elif not eos and tokens[-1:] == [END] and not text.rstrip().endswith(END):
        tokens.pop()
    return tokens


def score_after(model: Model, prompt: list[str], tokens: list[str]) -> list[float]:
    """Each token's log-probability, with the prompt as context."""
    context = prompt[-model.order :]
    ids = model.vocabulary.encode(context, tokens)
    logprobs: list[float] = model.logprobs(ids)[len(context) :].tolist()
    return logprobs


def score(model: Model, prompt: list[str], texts: Sequence[list[str]]) -> list[Score]:
    """Score each list of tokens after the same prompt, in one call to the model."""
    lead = [START, *prompt[-model.order :]]
    ids = model.vocabulary.encode(*(part for tokens in texts for part in (lead, tokens)))
    logprobs = model.logprobs(ids)
    scores = []
    end = 0
    for tokens in texts:
        start, end = end + len(lead), end + len(lead) + len(tokens)
        scores.append(_describe(model, lead, tokens, ids[start:end], logprobs[start:end]))
    return scores


def pool(model: Model, scores: Sequence[Score]) -> Summary:
    """The figures of several texts together. Every token weighs the same, not every text."""
    ids = model.vocabulary.encode(*(each["tokens"] for each in scores))
    logprobs = np.fromiter(chain.from_iterable(each["logprobs"] for each in scores), np.float64)
    return _summarize(ids, logprobs, sum((each["logprob"] for each in scores), 0.0))


def _describe(
    model: Model, lead: list[str], tokens: list[str], ids: Ints, logprobs: Floats
) -> Score:
    listed: list[float] = logprobs.tolist()
    total = sum(listed, 0.0)
    summary = _summarize(ids, logprobs, total)
    unknown = np.flatnonzero(ids == UNKNOWN_ID).tolist() if summary["unknown_count"] else []
    impossible = None
    if total == -math.inf:
        impossible = _explain(model, lead, tokens, int(logprobs.argmin()))
    return {
        "tokens": tokens,
        "logprobs": listed,
        "probability": math.exp(min(total, 0.0)),
        **summary,
        "unknown": list(dict.fromkeys(tokens[step] for step in unknown)),
        "impossible": impossible,
    }


def _summarize(ids: Ints, logprobs: Floats, total: float) -> Summary:
    count = int(np.count_nonzero(ids != START_ID))
    unknown = len(ids) - int(np.count_nonzero(ids))  # `<unk>` is id 0
    known_total = float(logprobs[ids != UNKNOWN_ID].sum()) if unknown else total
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


def _explain(model: Model, lead: list[str], tokens: list[str], step: int) -> Impossible:
    context: list[str] = []
    for earlier in (lead + tokens[:step])[::-1][: model.order - 1]:
        context.insert(0, START if earlier == END else earlier)
        if context[0] == START:
            break
    token, vocabulary = tokens[step], model.vocabulary
    stranger = next((word for word in [token, *context] if word not in vocabulary.ids), None)
    after = quote(" ".join(context))
    if stranger is not None:
        message = f"The model does not know {quote(stranger)}."
        if vocabulary.closest(stranger) != stranger:
            message += f" Scoring minds letter case: try {quote(vocabulary.closest(stranger))}."
    elif token == END:
        message = f"The model never stops after {after}. Set eos to false to score a fragment."
    else:
        message = f"The model never follows {after} with {quote(token)}."
    shown = [word[:LONGEST_SHOWN] for word in context]
    return {"step": step, "context": shown, "token": token, "message": message}
