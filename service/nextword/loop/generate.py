"""The loop and its four stages. Every way of asking nextword for text reads from `generate`."""

from collections.abc import Iterator

from nextword.loop.distribution import CDF, Distribution
from nextword.loop.model import Context, Encoding, Model
from nextword.loop.sampling import Sampler, SamplingParams, apply_temperature, draws, filtered

# What the model offered, the number drawn, the id that it chose, and that id's log-probability.
Step = tuple[Distribution, float, int, float]


def generate(model: Model, prompt: Encoding, params: SamplingParams) -> Iterator[Step]:
    """Write one token at a time, until the model says to stop or `max_tokens` is reached."""
    context = tokenize(model, prompt)
    sampler = Sampler(params, model, prompt)
    stop_ids = model.stop_ids

    for step, u in enumerate(draws(params.seed, params.max_tokens)):
        dist = distribution(context)
        token, logprob = decode(dist, u, sampler)
        append(context, token)
        yield dist, u, token, logprob
        if token in stop_ids and params.may_stop_at(step):
            return


def tokenize(model: Model, prompt: Encoding) -> Context:
    """1. Start from the prompt's token ids: for the toy table, "The cat" is [3, 5].

    `model.tokenizer.encode` finds them beforehand, so that a prompt is counted before any work
    begins, and is read once however many replies it gets.
    """
    return model.context(prompt)


def distribution(context: Context) -> Distribution:
    """2. Ask what may come next. After "the", the toy table says cat 0.5, dog 0.3, and so on.

    This is the only stage that differs from one kind of model to another.
    """
    return context.distribution()


def decode(dist: Distribution, u: float, sampler: Sampler) -> tuple[int, float]:
    """3. Lay the probabilities end to end from 0 to 1, and take the token that `u` lands on.

        |       cat 0.5       |   dog 0.3   | mat | rug |
        0                    0.5    ^      0.8   0.9    1
                                 u = 0.62

    The log-probability that comes back is the model's own, whatever has reshaped the ruler.
    """
    if sampler.is_plain:
        return dist.sample(u)  # a shortcut, for when nothing reshapes it
    cdf = sampler.recall(dist) or sampler.remember(dist, reshape(dist, sampler))
    token, logprob = dist.entry(cdf.position(u))
    sampler.accept(token)
    return token, logprob


def reshape(dist: Distribution, sampler: Sampler) -> CDF:
    """From logits to the ruler that the draw lands on, in vLLM's order."""
    logits = dist.logits()
    sampler.process(dist, logits)  # bias, penalties and masks
    weights = apply_temperature(logits, sampler.params.temperature)
    kept = filtered(weights, sampler.params)  # min-p, top-k, then top-p
    return CDF.of(weights, kept)


def append(context: Context, token: int) -> None:
    """4. Add the chosen token to the context, so that it steers the next step."""
    context.append(token)
