"""A model's errors and warnings, as `/validate` and `nextword validate` give it."""

from typing import Annotated, TypedDict

from nextword.errors import NextwordError
from nextword.loop.generate import generate
from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.table.model import Table
from nextword.models.table.validation import Finding, InvalidModelError, finding, long_token
from nextword.models.table.walks import table_warnings

TRIAL_RUNS = 10


class Report(TypedDict):
    valid: bool
    errors: Annotated[list[Finding], "Any of these stops the model from being sampled."]
    warnings: Annotated[list[Finding], "Looked for once there are no errors."]


def report_on(model: Model) -> Report:
    """A model that has loaded is valid, but may be odd. A user's function is also tried out."""
    try:
        for seed in range(TRIAL_RUNS if model.facts()["kind"] == "function" else 0):
            list(generate(model, NO_PROMPT, SamplingParams(seed)))
    except NextwordError as error:
        return error_report(error)
    warnings = table_warnings(model.rows) if isinstance(model, Table) else []
    if message := long_token(model.tokenizer.tokens):
        warnings.append(finding("long_token", None, message))
    return {"valid": True, "errors": [], "warnings": warnings}


def error_report(error: NextwordError) -> Report:
    """Why a model did not load: a table's findings, or the one thing wrong with a file."""
    if isinstance(error, InvalidModelError):
        return {"valid": False, "errors": error.findings, "warnings": []}
    return {"valid": False, "errors": [finding(error.code, None, error.message)], "warnings": []}
