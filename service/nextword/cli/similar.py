"""nextword similar"""

import click

from nextword.cli.common import check_text, json_option, open_model, print_json, print_table
from nextword.models.catalog import DEFAULT_NEURAL_MODEL
from nextword.models.vectors import DEFAULT_TOP, require_vectors


@click.command("similar")
@click.argument("word", callback=check_text)
@click.option("--model", default=DEFAULT_NEURAL_MODEL, metavar="SPEC", help="One with vectors.")
@click.option("--top", type=click.IntRange(1), default=DEFAULT_TOP, help="How many words to list.")
@json_option
def command(word: str, model: str, top: int, as_json: bool) -> None:
    """List the words whose vectors point most nearly the same way as WORD's."""
    name, loaded = open_model(model)
    similar = require_vectors(name, loaded).similar(word, top)
    if as_json:
        print_json({"model": name, "similar": similar})
    else:
        print_table([("word", "cosine"), *((each, f"{cos:.3f}") for each, cos in similar)], "<>")
