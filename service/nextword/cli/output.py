"""Before and after a command writes a model."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from nextword.cli.common import printable
from nextword.files import STANDARD_INPUT, check_destination
from nextword.loop.model import Model
from nextword.models.formats import WRITABLE, format_of
from nextword.models.vocabulary import MARKERS


def check_output(output: Path, inputs: Iterable[Path]) -> str:
    """Refuse a bad destination before the work, not after it. Returns its format."""
    kind = format_of(output, WRITABLE)
    if not os.path.isdir(output.parent):  # noqa: PTH112  (Path.is_dir raises for some names)
        raise click.UsageError(f"There is no folder {str(output.parent)!r} to write in.")
    earlier = check_destination(output)
    if earlier and any(_is_same_file(path, earlier) for path in inputs):
        raise click.UsageError("The output would replace an input. Give it another name.")
    # Leave by an exception, as Ctrl-C does, so that a half-written draft is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return kind


def _is_same_file(path: Path, status: os.stat_result) -> bool:
    with suppress(OSError):  # an input may be a bundled model's name, and no file at all
        return os.path.samestat(os.fstat(0) if path == STANDARD_INPUT else path.stat(), status)
    return False


def report_saved(model: Model, output: Path) -> None:
    about = model.facts()
    words = about["vocabulary_size"]
    if "ngrams" in about:
        sizes = ", ".join(f"{count:,} {n}-grams" for n, count in enumerate(about["ngrams"], 1))
        sizes += f"; smoothing {printable(about['smoothing'])}"
        if about["smoothing"] == "add-k":
            sizes += f" (V = {words + 2:,}: the words, </s> and <unk>)"
    else:
        sizes = f"{about['parameters']:,} parameters"
    click.echo(
        f"Wrote {printable(str(output))} ({output.stat().st_size:,} bytes): "
        f"{words:,} words and {len(MARKERS)} markers; {sizes}, tokenizer {about['tokenizer']}."
    )
