"""The loop and its four stages. Every way of asking nextword for text reads from `generate`."""

import sys
from collections.abc import Iterator

from nextword.loop.distribution import Distribution
from nextword.loop.model import Model
from nextword.loop.sampling import Sampler, SamplingParams, draws
from nextword.loop.tokenizer import Encoding

# What the model offered, the number drawn, the id that it chose, and that id's log-probability.
Step = tuple[Distribution, float, int, float]


def generate(model: Model, prompt: Encoding, params: SamplingParams) -> Iterator[Step]:
    """Write one token at a time, until the model says to stop or `max_tokens` is reached."""
    context = model.context(prompt)
    sampler = Sampler(params, model, prompt)

    for step, u in enumerate(draws(params.seed, params.max_tokens)):
        dist = distribution(model, context)
        token, logprob = decode(dist, u, sampler)
        append(context, token)
        yield dist, u, token, logprob
        if token in model.stop_ids and params.may_stop_at(step):
            return


def tokenize(model: Model, text: str, limit: int = sys.maxsize) -> Encoding:
    """1. Turn the prompt into token ids: for the toy table, "The cat" is [3, 5].

    This comes before the loop, so a prompt is read once however many replies it gets.
    """
    return model.tokenizer.encode(text, limit)


def distribution(model: Model, context: list[int]) -> Distribution:
    """2. Ask what may come next. After "the", the toy table says cat 0.5, dog 0.3, and so on.

    This is the only stage that differs from one kind of model to another.
    """
    return model.distribution(context)


def decode(dist: Distribution, u: float, sampler: Sampler) -> tuple[int, float]:
    """3. Lay the probabilities end to end from 0 to 1, and take the token that `u` lands on.

        |       cat 0.5       |   dog 0.3   | mat | rug |
        0                    0.5    ^      0.8   0.9    1
                                 u = 0.62

    The log-probability that comes back is the model's own, whatever has reshaped the ruler.
    """
    ruler = dist.cdf(sampler)  # after any penalties, temperature and filters: see sampling.py
    position = ruler.position(u)
    token, logprob = dist.entry(position)
    sampler.accept(token)
    return token, logprob


def append(context: list[int], token: int) -> None:
    """4. Add the chosen token to the context, so that it steers the next step."""
    context.append(token)
