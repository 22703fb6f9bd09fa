"""nextword convert"""

from pathlib import Path

import click

from nextword.cli.common import FILE, encoding_option, open_model
from nextword.cli.output import check_output, report_saved
from nextword.loop.model import Model
from nextword.models.formats import MODEL_FILE, SPREADSHEETS, load_counts, save_model


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("output", type=FILE, metavar="OUT")
@click.option("--normalize", is_flag=True, help="Divide each row of a table by its sum.")
@click.option(
    "--matrix",
    is_flag=True,
    help="Write a column for each word. Rows then share one order, so a seed's text may change.",
)
@click.option("--decimal-comma", is_flag=True, help="Write 0,5 for 0.5, with semicolons between.")
@encoding_option
def command(source: str, output: Path, normalize: bool, encoding: str, **layout: bool) -> None:
    """Save a model as .json, .csv, .tsv, .arpa or .safetensors.

    It refuses where something would be lost. A table of counts needs --normalize.

    \b
    nextword convert toy toy.csv --matrix
    nextword convert counts.csv table.json --normalize
    """
    if check_output(output, [Path(source)]) not in SPREADSHEETS and any(layout.values()):
        raise click.UsageError("--matrix and --decimal-comma are for writing .csv or .tsv.")
    is_file = MODEL_FILE.fullmatch(Path(source).name)
    if normalize and is_file:
        model: Model = load_counts(Path(source), encoding)
    else:
        _, model = open_model(source, encoding)
    save_model(model, output, **layout)
    report_saved(model, output)
