"""nextword train"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from nextword.cli.common import FILE, INPUT_FILE, encoding_option
from nextword.cli.numbers import Number
from nextword.cli.output import check_output, report_saved
from nextword.files import STANDARD_INPUT, blaming, read_text
from nextword.models.formats import AnyModel, save_model
from nextword.models.ngram.training import DEFAULT_ORDER, MAX_ORDER, SMOOTHINGS, train, train_table
from nextword.models.tokenizers import DEFAULT_TOKENIZER, TOKENIZERS
from nextword.models.vocabulary import END


class Progress:
    """Counts what is read, and on a terminal keeps one line up to date."""

    def __init__(self) -> None:
        self.tokens = self.sentences = 0

    def read(self, block: list[str]) -> None:
        self.tokens += len(block)
        self.sentences += block.count(END)
        self.show(f"Reading: {self.tokens:,} tokens")

    def show(self, line: str) -> None:
        if sys.stderr.isatty():
            click.echo(f"\r{line:60}\r", nl=False, err=True)


@click.command("train")
@click.argument("files", nargs=-1, type=INPUT_FILE, metavar="[TEXT_FILE]...")
@click.option("-o", "--output", required=True, type=FILE, help=".safetensors, .arpa or .json")
@click.option("--order", type=click.IntRange(1, MAX_ORDER), default=DEFAULT_ORDER)
@click.option("--smoothing", type=click.Choice(SMOOTHINGS), default=SMOOTHINGS[0])
@click.option("--k", type=Number(1e-9, 1e9), default=1.0, help="What add-k adds to each count.")
@click.option("--tokenizer", type=click.Choice(list(TOKENIZERS)), default=DEFAULT_TOKENIZER)
@encoding_option
def command(
    files: tuple[Path, ...],
    output: Path,
    order: int,
    smoothing: str,
    k: float,
    tokenizer: str,
    encoding: str,
) -> None:
    """Train a model on text files, plain or compressed, or on standard input.

    A .json output is a readable table of unsmoothed bigrams.
    """
    is_table = check_output(output, files) == "json"
    if is_table and (
        (_given("order") and order != 2) or (_given("smoothing") and smoothing != "none")
    ):
        raise click.UsageError("A .json table holds unsmoothed bigrams. Use .safetensors or .arpa.")
    if _given("k") and smoothing != "add-k":
        raise click.UsageError("--k goes with --smoothing add-k.")
    if not files and sys.stdin.isatty():
        raise click.UsageError("Name a text file, or pipe text in.")
    began, progress = time.monotonic(), Progress()

    def texts() -> Iterator[str]:
        for file in files or [STANDARD_INPUT]:
            with blaming(file):
                yield read_text(file, encoding)
        progress.show(f"Counting the n-grams of {progress.tokens:,} tokens")

    model: AnyModel
    try:
        if is_table:
            model = train_table(texts(), tokenizer, progress.read)
        else:
            model = train(texts(), tokenizer, order, smoothing, k, progress.read)
        progress.show("Writing")
        save_model(model, output)
    finally:
        progress.show("")
    took = time.monotonic() - began
    click.echo(
        f"Trained on {progress.tokens:,} tokens in {progress.sentences:,} sentences ({took:.1f} s)."
    )
    report_saved(model, output)


def _given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT
