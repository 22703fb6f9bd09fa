"""nextword train"""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from click.core import ParameterSource

from nextword.cli.common import FILE, INPUT_FILE, encoding_option
from nextword.cli.numbers import Number
from nextword.cli.output import check_output, report_saved
from nextword.errors import NextwordError
from nextword.files import STANDARD_INPUT, naming_file, read_text
from nextword.loop.distribution import Ints
from nextword.models.corpus import Corpus, read_corpus
from nextword.models.formats import TABLES, AnyModel, save_model
from nextword.models.neural import model as neural
from nextword.models.neural.model import NeuralModel
from nextword.models.neural.training import Epoch, Options, multiplications
from nextword.models.ngram.training import (
    DEFAULT_ORDER,
    MAX_K,
    MIN_K,
    SMOOTHINGS,
    fit_table,
)
from nextword.models.table.validation import MAX_TOKEN_LENGTH
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.training import (
    OWN_OPTIONS,
    check_options,
    fit_counts,
    fit_network,
    network_options,
)
from nextword.models.vocabulary import END, MARKERS, UNKNOWN_ID

NEURAL = Options()
MULTIPLICATIONS_A_MINUTE = 3e12  # roughly, on two cores
REASONABLE_MINUTES = 5
MIN_COUNTS = (2, 5, 20, 100)


class Progress:
    """Counts what is read, and on a terminal keeps one line up to date."""

    def __init__(self) -> None:
        self.tokens = self.sentences = 0
        self._shown = ""

    def read(self, block: list[str]) -> None:
        self.tokens += len(block)
        self.sentences += block.count(END)
        self.show(f"Reading: {self.tokens:,} tokens")

    def show(self, line: str) -> None:
        if line != self._shown and sys.stderr.isatty():
            self._shown = line
            click.echo(f"\r{line:60}\r", nl=False, err=True)


@click.command("train")
@click.argument("files", nargs=-1, type=INPUT_FILE, metavar="[TEXT_FILE]...")
@click.option("-o", "--output", required=True, type=FILE, help=".safetensors, .arpa or .json")
@click.option("--kind", type=click.Choice(list(OWN_OPTIONS)), default="ngram")
@click.option(
    "--order",
    type=int,
    show_default=f"{DEFAULT_ORDER}, or {NEURAL.order} for a neural model",
    help="The tokens of context, plus one.",
)
@click.option("--smoothing", type=click.Choice(SMOOTHINGS), default=SMOOTHINGS[0])
@click.option("--k", type=Number(MIN_K, MAX_K), default=1.0, help="What add-k adds to each count.")
@click.option("--tokenizer", type=click.Choice(list(TOKENIZERS)), show_default="chosen by the text")
@click.option(
    "--min-count",
    type=click.IntRange(1, 10**6),
    default=1,
    help="Count a word that occurs fewer times as <unk>.",
)
@click.option("--lowercase", is_flag=True, help="Lower-case the text, and later every prompt.")
@click.option(
    "--dim",
    type=click.IntRange(1, neural.MAX_DIM),
    default=NEURAL.dim,
    help="Numbers in a word's vector.",
)
@click.option(
    "--hidden",
    type=click.IntRange(1, neural.MAX_HIDDEN),
    default=NEURAL.hidden,
    help="Units in the hidden layer.",
)
@click.option(
    "--epochs", type=click.IntRange(1), default=NEURAL.epochs, help="Passes over the text."
)
@click.option(
    "--seed", type=click.IntRange(0), default=NEURAL.seed, help="Fixes a neural model's randomness."
)
@encoding_option
def command(files: tuple[Path, ...], output: Path, encoding: str, **options: Any) -> None:
    """Train a model on text files, plain or compressed, or on standard input.

    A .json or .csv output is a readable table of unsmoothed bigrams.

    \b
    nextword train book.txt -o counted.safetensors
    nextword train book.txt -o learned.safetensors --kind neural --min-count 2
    """
    ending = check_output(output, files or [STANDARD_INPUT])
    kind, given = options["kind"], {name: options[name] for name in options if _given(name)}
    _check_options(kind, ending, given)
    if not files and os.isatty(0):
        raise click.UsageError("Name a text file, or pipe text in.")
    began, progress = time.monotonic(), Progress()

    def texts() -> Iterator[str]:
        for file in files or [STANDARD_INPUT]:
            with naming_file(file):
                yield read_text(file, encoding)

    model: AnyModel
    try:
        reading = {name: options[name] for name in ("tokenizer", "lowercase", "min_count")}
        corpus = read_corpus(texts(), **reading, progress=progress.read)
        if kind == "neural":
            model = train_neural(corpus, network_options(given), progress.show)
        elif ending in TABLES:
            model = fit_table(corpus)
        else:
            progress.show(f"Counting the n-grams of {progress.tokens:,} tokens")
            model = fit_counts(corpus, given)
        progress.show("Writing")
        save_model(model, output)
    finally:
        progress.show("")
    took = time.monotonic() - began
    click.echo(
        f"Trained on {progress.tokens:,} tokens in {progress.sentences:,} sentences ({took:.1f} s)."
    )
    _report_reading(corpus, progress)
    report_saved(model, output)


def _check_options(kind: str, ending: str, given: dict[str, Any]) -> None:
    if kind == "neural" and ending != "safetensors":
        raise click.UsageError("A neural model is saved as .safetensors.")
    smoothing = given.pop("smoothing", "none") if ending in TABLES else "none"
    if smoothing != "none" or (ending in TABLES and given.get("order", 2) != 2):
        raise click.UsageError("A table holds unsmoothed bigrams. Use .safetensors or .arpa.")
    try:
        check_options(kind, given, lambda name: "--" + name.replace("_", "-"))
    except NextwordError as error:
        raise click.UsageError(error.message) from None


def _report_reading(corpus: Corpus, read: Progress) -> None:
    """Tell the user what was decided for them."""
    if corpus.tokenizer.kind != "words" and not _given("tokenizer"):
        advice = "For prose, use --tokenizer words."
        if read.tokens < 2.5 * read.sentences:  # most lines are one word and `</s>`
            advice = "To make up new words like these, use --tokenizer characters."
        chosen = corpus.tokenizer.kind
        click.echo(f"Each line is taken as a sentence, by the tokenizer {chosen}. {advice}")
    if unknown := int((corpus.ids == UNKNOWN_ID).sum()):
        min_count = corpus.tokenizer.min_count
        rare = f"seen fewer than {min_count} times or " * (min_count > 1)
        click.echo(
            f"<unk> stands for {unknown:,} of the tokens. "
            f"It replaces any word {rare}longer than {MAX_TOKEN_LENGTH} characters."
        )


def _given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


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
