"""nextword graph"""

import click

from nextword.cli.common import encoding_option, open_model
from nextword.models.table.drawing import dot_lines
from nextword.models.table.model import require_table


@click.command("graph")
@click.argument("source", metavar="SPEC")
@encoding_option
def command(source: str, encoding: str) -> None:
    """Write a table as a Graphviz graph, with greedy decoding's path in orange.

    \b
    nextword graph toy | dot -Tsvg > toy.svg
    """
    table = require_table(*open_model(source, encoding))
    click.echo("\n".join(dot_lines(table.rows)))
