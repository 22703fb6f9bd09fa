"""nextword validate"""

import click

from nextword.cli.common import encoding_option, json_option, open_model, print_json, printable
from nextword.errors import NextwordError
from nextword.models.report import error_report, report_on


@click.command("validate")
@click.argument("specs", nargs=-1, required=True, metavar="SPEC...")
@encoding_option
@json_option
def command(specs: tuple[str, ...], encoding: str, as_json: bool) -> None:
    """Report every fault in each model. The exit status is 1 if any is invalid."""
    all_valid = True
    for spec in specs:
        try:
            report = report_on(open_model(spec, encoding)[1])
        except NextwordError as error:
            report = error_report(error)
        all_valid &= report["valid"]
        if as_json:
            print_json(report)
            continue
        click.echo(f"{printable(spec)}: {'valid' if report['valid'] else 'not valid'}")
        for label, findings in (("error", report["errors"]), ("warning", report["warnings"])):
            for each in findings:
                click.echo(printable(f"  {label} {each['code']}: {each['message']}"))
    raise SystemExit(0 if all_valid else 1)
