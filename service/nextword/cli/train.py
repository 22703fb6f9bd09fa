"""nextword train"""

import math
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from click.core import ParameterSource

from nextword.cli.common import FILE, INPUT_FILE, encoding_option
from nextword.cli.numbers import Number
from nextword.cli.output import check_output, report_saved
from nextword.files import STANDARD_INPUT, blaming, read_text
from nextword.models.corpus import Corpus, read_corpus
from nextword.models.formats import TABLES, AnyModel, save_model
from nextword.models.neural import model as neural
from nextword.models.neural.training import Epoch, Options, multiplications, train_network
from nextword.models.ngram.training import (
    DEFAULT_ORDER,
    LARGEST_K,
    MAX_ORDER,
    SMALLEST_K,
    SMOOTHINGS,
    fit_ngrams,
    fit_table,
)
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.validation import LONGEST_TOKEN
from nextword.models.vocabulary import END, MARKERS, UNKNOWN_ID

NEURAL = Options()
OWN_OPTIONS = {"ngram": ("smoothing", "k"), "neural": ("dim", "hidden", "epochs", "seed")}
MULTIPLICATIONS_A_MINUTE = 3e12  # roughly, on two cores of a laptop
REASONABLE_MINUTES = 5
MIN_COUNTS = (2, 3, 5, 10, 20, 50, 100)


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
@click.option(
    "--k", type=Number(SMALLEST_K, LARGEST_K), default=1.0, help="What add-k adds to each count."
)
@click.option(
    "--tokenizer", type=click.Choice(list(TOKENIZERS)), show_default="words, or lines for a list"
)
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
def command(
    files: tuple[Path, ...],
    output: Path,
    kind: str,
    order: int | None,
    smoothing: str,
    k: float,
    tokenizer: str | None,
    min_count: int,
    lowercase: bool,
    encoding: str,
    **network: int,
) -> None:
    """Train a model on text files, plain or compressed, or on standard input.

    A .json or .csv output is a readable table of unsmoothed bigrams.

    \b
    nextword train book.txt -o counted.safetensors
    nextword train book.txt -o learned.safetensors --kind neural --min-count 2
    """
    ending = check_output(output, files or [STANDARD_INPUT])
    _check_options(kind, ending, order, smoothing)
    if not files and os.isatty(0):
        raise click.UsageError("Name a text file, or pipe text in.")
    began, progress = time.monotonic(), Progress()

    def texts() -> Iterator[str]:
        for file in files or [STANDARD_INPUT]:
            with blaming(file):
                yield read_text(file, encoding)

    model: AnyModel
    try:
        corpus = read_corpus(
            texts(), tokenizer, lowercase=lowercase, min_count=min_count, progress=progress.read
        )
        if kind == "neural":
            model = _fit_neural(corpus, Options(order or NEURAL.order, **network), progress)
        elif ending in TABLES:
            model = fit_table(corpus)
        else:
            progress.show(f"Counting the n-grams of {progress.tokens:,} tokens")
            model = fit_ngrams(corpus, order or DEFAULT_ORDER, smoothing, k)
        progress.show("Writing")
        save_model(model, output)
    finally:
        progress.show("")
    took = time.monotonic() - began
    click.echo(
        f"Trained on {progress.tokens:,} tokens in {progress.sentences:,} sentences ({took:.1f} s)."
    )
    _report_reading(corpus)
    report_saved(model, output)


def _check_options(kind: str, ending: str, order: int | None, smoothing: str) -> None:
    for other, names in OWN_OPTIONS.items():
        if other != kind and (name := next(filter(_given, names), None)):
            raise click.UsageError(f"--{name} goes with --kind {other}.")
    least, most = (2, neural.MAX_ORDER) if kind == "neural" else (1, MAX_ORDER)
    if order is not None and not least <= order <= most:
        raise click.UsageError(f"--order must be from {least} to {most} for --kind {kind}.")
    if kind == "neural" and ending != "safetensors":
        raise click.UsageError("A neural model is saved as .safetensors.")
    is_smoothed = _given("smoothing") and smoothing != "none"
    if ending in TABLES and (order not in (None, 2) or is_smoothed):
        raise click.UsageError("A table holds unsmoothed bigrams. Use .safetensors or .arpa.")
    if _given("k") and smoothing != "add-k":
        raise click.UsageError("--k goes with --smoothing add-k.")


def _fit_neural(corpus: Corpus, options: Options, progress: Progress) -> neural.NeuralModel:
    def show_epoch(epoch: Epoch) -> None:
        progress.show("")
        click.echo(f"{epoch.number:5}  {epoch.training_loss:13.3f}  {epoch.held_out_loss:13.3f}")

    counts = np.bincount(corpus.ids[1:], minlength=len(corpus.vocabulary))
    progress.show("")
    if warning := _too_slow(counts, options):
        click.echo(warning, err=True)
    click.echo("epoch  training loss  held-out loss")
    best = train_network(corpus, options, show_epoch, lambda done: progress.show(f"{done:.0%}"))
    perplexity = math.exp(best.held_out_loss)
    click.echo(f"Kept epoch {best.number}, whose held-out perplexity is {perplexity:.1f}.")
    return neural.NeuralModel(corpus.vocabulary, best.network, corpus.tokenizer, counts)


def _too_slow(counts: np.ndarray, options: Options) -> str | None:
    """Each step works out a logit for every word, so the time grows with the vocabulary."""

    def minutes(min_count: int) -> float:
        each = multiplications(int((counts >= min_count).sum()), options)
        return each * int(counts.sum()) * options.epochs / MULTIPLICATIONS_A_MINUTE

    if minutes(1) <= REASONABLE_MINUTES:
        return None
    warning = (
        f"With a vocabulary of {len(counts) - len(MARKERS):,} and {counts.sum():,} tokens, "
        f"this may take about {minutes(1):,.0f} minutes. "
    )
    helpful = [least for least in MIN_COUNTS if minutes(least) < 0.75 * minutes(1)]
    if helpful:
        least = next((each for each in helpful if minutes(each) <= REASONABLE_MINUTES), helpful[-1])
        warning += (
            f"--min-count {least} would leave {(counts[len(MARKERS) :] >= least).sum():,} words "
            f"and take about {minutes(least):,.0f}. "
        )
    return warning + "Fewer --epochs or less text would save time. Press Ctrl-C to stop."


def _report_reading(corpus: Corpus) -> None:
    """Say what was decided about the text without being asked."""
    if corpus.tokenizer.kind == "lines" and not _given("tokenizer"):
        click.echo(
            "The text has hardly any closing punctuation, so the tokenizer lines was chosen: "
            "each line is a sentence. For prose, use --tokenizer words."
        )
    if unknown := int((corpus.ids == UNKNOWN_ID).sum()):
        min_count = corpus.tokenizer.min_count
        rare = f"seen fewer than {min_count} times or " * (min_count > 1)
        click.echo(
            f"<unk> stands for {unknown:,} of the tokens. "
            f"It replaces any word {rare}longer than {LONGEST_TOKEN} characters."
        )


def _given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT
