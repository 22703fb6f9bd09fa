"""Tables whose rows hold counts, or rounded shares, and rescaling them to probabilities."""

import math
from typing import Any

from nextword.json_text import RepeatedKeys
from nextword.models.table.model import Table
from nextword.models.table.validation import (
    HOW_TO_NORMALIZE,
    InvalidModelError,
    check_table,
    finding,
    pairs_of,
)

ROUNDING = 0.03  # how far from 1 a row can be when a spreadsheet saves it as it shows it


def normalized(document: Any) -> Any:
    """Divide each row by its sum. Anything else that is wrong is left for the validator."""
    if not isinstance(document, dict):
        return document
    return RepeatedKeys([(word, _rescaled(row)) for word, row in pairs_of(document) or ()])


def _rescaled(row: object) -> object:
    total = _total(row)
    if not total or math.isclose(total, 1, abs_tol=1e-15, rel_tol=0):
        return row
    return [[token, count / total] for token, count in pairs_of(row) or ()]


def _total(row: object) -> float | None:
    """None unless the row has only numbers that could be counts."""
    counts = [count for _, count in pairs_of(row) or ()]
    if all(type(count) in (int, float) and 0 <= count < 1e100 for count in counts):
        return math.fsum(counts)
    return None


def table_from_sheet(document: dict[str, Any]) -> Table:
    """A table, or findings that point to --normalize where that would mend it."""
    try:
        return Table(document)
    except InvalidModelError as error:
        findings = error.findings
    totals = {word: total for word, row in document.items() if (total := _total(row))}
    if _are_counts(document, totals):
        # One finding stands for the many that each count would get as a probability.
        word = max(totals, key=totals.__getitem__)
        message = f"sums to {totals[word]:.7g}, so these seem to be counts. {HOW_TO_NORMALIZE}"
        findings = [finding("counts", word, message), *check_table(normalized(document))[2]]
    for each in findings:
        if each["code"] == "row_sum" and abs(totals.get(each["row"] or "", 0) - 1) < ROUNDING:
            each["message"] += f" If the spreadsheet has rounded it, {HOW_TO_NORMALIZE}"
    raise InvalidModelError("The table", findings, code="invalid_table", param="table")


def _are_counts(document: dict[str, Any], totals: dict[str, float]) -> bool:
    """True also for percentages without a % sign, but not for one misplaced decimal point."""
    over = sum(total > 1.5 for total in totals.values())
    numbers = (count for word in totals for _, count in pairs_of(document[word]) or ())
    return over > 0 and (2 * over > len(totals) or all(count % 1 == 0 for count in numbers))
