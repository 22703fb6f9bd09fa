"""What `nextword train --kind neural` says while it works."""

import math
from collections.abc import Callable

import click
import numpy as np

from nextword.loop.distribution import Ints
from nextword.models.corpus import Corpus
from nextword.models.neural.model import NeuralModel
from nextword.models.neural.training import Epoch, Options, multiplications
from nextword.models.training import fit_network
from nextword.models.vocabulary import MARKERS

MULTIPLICATIONS_A_MINUTE = 3e12  # roughly, on two cores
REASONABLE_MINUTES = 5
MIN_COUNTS = (2, 5, 20, 100)


def train_neural(corpus: Corpus, options: Options, show: Callable[[str], None]) -> NeuralModel:
    """`show` keeps one line of a terminal up to date."""

    losses: list[tuple[float, int]] = []

    def print_epoch(epoch: Epoch) -> None:
        losses.append((epoch.held_out_loss, epoch.number))
        show("")
        click.echo(f"{epoch.number:5}  {epoch.training_loss:13.3f}  {epoch.held_out_loss:13.3f}")

    counts = np.bincount(corpus.ids[1:], minlength=len(corpus.vocabulary))
    show("")
    _warn_if_slow(counts, options)
    click.echo("epoch  training loss  held-out loss")
    model = fit_network(corpus, options, print_epoch, lambda done: show(f"Training: {done:.0%}"))
    loss, best = min(losses)
    click.echo(f"Kept epoch {best}, whose held-out perplexity is {math.exp(loss):.1f}.")
    return model


def _warn_if_slow(counts: Ints, options: Options) -> None:
    """Each step works out a logit for every word, so the time grows with the vocabulary."""
    tokens = int(counts.sum())

    def estimate(min_count: int) -> tuple[int, float]:
        words = int((counts[len(MARKERS) :] >= min_count).sum())
        work = multiplications(words, options) * tokens * options.epochs
        return words, work / MULTIPLICATIONS_A_MINUTE

    words, minutes = estimate(1)
    if minutes <= REASONABLE_MINUTES:
        return
    lines = [f"With {words:,} words and {tokens:,} tokens, this may take {minutes:,.0f} minutes."]
    for min_count in MIN_COUNTS:
        words, fewer = estimate(min_count)
        if words and minutes > REASONABLE_MINUTES and fewer < 0.9 * minutes:
            lines.append(f"  --min-count {min_count}: {words:,} words, {fewer:,.0f} minutes")
            minutes = fewer
    lines.append("Fewer --epochs or less text would save time. Press Ctrl-C to stop.")
    click.echo("\n".join(lines), err=True)
