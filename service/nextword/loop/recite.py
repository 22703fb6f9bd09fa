"""Walking a model through text it did not choose: an echoed prompt, a script, built JSON.

The result looks like any other completion, and its log-probabilities are the model's real ones.
"""

from collections.abc import Iterator
from itertools import islice

from nextword.loop.append import append
from nextword.loop.completion import AnyStep, Completion
from nextword.loop.model import Model
from nextword.loop.score import score_after
from nextword.loop.settings import Settings
from nextword.models.tokenizers.alignment import align
from nextword.models.vocabulary import END, START


def recite(model: Model, prompt: list[str], text: str, settings: Settings) -> Completion:
    """Give `text` as the reply to a prompt, cut by `max_tokens` and `stop` as any reply is."""
    tokens = model.tokenizer.split(text)
    if tokens[-1:] != [END]:
        tokens.append(END)
    most = settings.max_tokens
    pieces = align(text, tokens)[:most]
    return replay(model, prompt, tokens[:most], pieces, settings.stop)


def replay(
    model: Model,
    prompt: list[str],
    tokens: list[str],
    pieces: list[str],
    stop: tuple[str, ...] = (),
) -> Completion:
    """A completion whose tokens, and the text of each, are settled beforehand."""
    unspelled = iter(pieces)
    steps = _follow(model, prompt, tokens)
    return Completion(steps, lambda batch: list(islice(unspelled, len(batch))), Settings(stop=stop))


def _follow(model: Model, prompt: list[str], tokens: list[str]) -> Iterator[AnyStep]:
    context = [START]
    for token in prompt[-model.order :]:
        if append(context, token):
            context = [START]
    for token, logprob in zip(tokens, score_after(model, prompt, tokens), strict=True):
        yield model.row(context), None, token, logprob
        if token == START or append(context, token):
            context = [START]
