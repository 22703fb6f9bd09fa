"""The verdict on a model, as `/validate` and `nextword validate` give it."""

from typing import TypedDict

from nextword.errors import NextwordError
from nextword.loop.model import Model
from nextword.models.table.model import Table
from nextword.models.table.validation import Finding, InvalidModelError, finding, long_token
from nextword.models.table.walks import table_warnings


class Report(TypedDict):
    valid: bool
    errors: list[Finding]
    warnings: list[Finding]


def report_on(model: Model) -> Report:
    """A model that has loaded is valid, but it may still be odd."""
    warnings = table_warnings(model.rows) if isinstance(model, Table) else []
    if message := long_token(model.tokenizer.tokens):
        warnings.append(finding("long_token", None, message))
    return {"valid": True, "errors": [], "warnings": warnings}


def error_report(error: NextwordError) -> Report:
    """Why a model did not load: a table's findings, or the one thing wrong with a file."""
    if isinstance(error, InvalidModelError):
        return {"valid": False, "errors": error.findings, "warnings": []}
    return {"valid": False, "errors": [finding(error.code, None, error.message)], "warnings": []}
