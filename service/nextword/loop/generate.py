"""The loop. Every way of asking nextword for text reads from `generate`."""

from collections.abc import Iterator

from nextword.loop.append import append
from nextword.loop.decode import decode
from nextword.loop.distribution import distribution
from nextword.loop.draws import draws
from nextword.loop.model import Model, Row
from nextword.loop.sampler import Sampler
from nextword.loop.settings import Settings
from nextword.loop.tokenize import tokenize
from nextword.models.vocabulary import START

# The row the model gave, the number drawn, the token it chose, and that token's log-probability.
Step = tuple[Row, float, str, float]


def generate(model: Model, prompt: str | list[str], settings: Settings) -> Iterator[Step]:
    """Write one token at a time, until the model says `</s>` or `max_tokens` is reached."""
    context = tokenize(model, prompt)
    sampler = Sampler(settings, model.vocabulary, context)

    for step, u in enumerate(draws(settings.seed, settings.max_tokens)):
        row = distribution(model, context)
        token, logprob = decode(row, u, sampler)
        done = append(context, token)
        yield row, u, token, logprob

        if done:
            if settings.may_stop_at(step):
                return
            context = [START]  # under min_tokens or ignore_eos, a new sentence begins
