"""The validator: every reason that a table cannot be sampled, each with what to change."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Annotated, Any, TypedDict

from nextword.errors import NextwordError, quote
from nextword.json_text import RepeatedKeys
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import END, START

Rows = dict[str, dict[str, float]]

SUM_TOLERANCE = 1e-6
MAX_TOKEN_LENGTH = 200  # characters; with max_tokens, this bounds the size of a reply
MAX_FINDINGS = 1000
TOKENIZER_KEY = "<tokenizer>"  # the one key of a table that is not a row
HOW_TO_NORMALIZE = "`nextword convert IN OUT --normalize` divides each row by its sum."


class Finding(TypedDict):
    code: str
    row: str | None
    message: Annotated[str, "What is wrong, and what to change."]


class InvalidModelError(NextwordError):
    def __init__(self, subject: str, findings: list[Finding], code: str, param: str) -> None:
        more = f" (And {len(findings) - 1} more.)" if len(findings) > 1 else ""
        message = f"{subject} is not valid. {findings[0]['message']}{more}"
        super().__init__(message, code=code, param=param, details=findings)
        self.findings = findings


def finding(code: str, row: str | None, message: str) -> Finding:
    if row is None:
        return {"code": code, "row": None, "message": message}
    return {"code": code, "row": row[:MAX_TOKEN_LENGTH], "message": f"Row {quote(row)} {message}"}


def long_token(tokens: Iterable[str]) -> str | None:
    """A sentence about the longest token, if it is past the limit."""
    longest = max(tokens, key=len)
    if len(longest) <= MAX_TOKEN_LENGTH:
        return None
    return (
        f"The token {quote(longest)} has {len(longest):,} characters, "
        f"and the limit is {MAX_TOKEN_LENGTH}. Train the model again."
    )


def check_token_lengths(tokens: Iterable[str]) -> None:
    if message := long_token(tokens):
        raise NextwordError(message, code="bad_token")


def check_table(document: object) -> tuple[Rows, str | None, list[Finding]]:
    """Read parsed JSON as a table: its rows, the tokenizer it names, and all of its faults."""
    if not isinstance(document, dict):
        message = 'A table is an object of rows, such as {"<s>": {"hi": 1}, "hi": {"</s>": 1}}.'
        return {}, None, [finding("bad_table", None, message)]
    rows: Rows = {}
    findings = list(islice(_table_faults(document, rows), MAX_FINDINGS + 1))
    if len(findings) > MAX_FINDINGS:
        message = f"There are more faults. Mend these {MAX_FINDINGS:,} to see the rest."
        findings[-1] = finding("too_many_findings", None, message)
    return rows, document.get(TOKENIZER_KEY), findings


def _table_faults(document: dict[str, Any], rows: Rows) -> Iterator[Finding]:
    if START not in document:
        yield finding("missing_start", START, "is missing. Add it: every text starts there.")
    if isinstance(document, RepeatedKeys):
        for word in document.repeated:
            yield finding("duplicate_key", word, "appears more than once. Merge the copies.")
    if not TOKENIZERS.knows(document.get(TOKENIZER_KEY, "words")):
        message = f"{TOKENIZER_KEY} must be one of: {', '.join(TOKENIZERS)}."
        message += ' Options follow the name, as in "words+lowercase".'
        yield finding("bad_tokenizer", None, message)

    for word, row in document.items():
        if word == TOKENIZER_KEY:
            continue
        if word == END:
            yield finding("misplaced_marker", word, "cannot be: nothing follows it. Remove it.")
        elif not 0 < len(word) <= MAX_TOKEN_LENGTH:
            yield finding("bad_token", word, f"needs a name of 1 to {MAX_TOKEN_LENGTH} characters.")
        rows[word] = {}
        yield from row_faults(word, row, rows[word])
        # A word that cannot be drawn needs no row, so its name is checked here.
        for token in [token for token, probability in rows[word].items() if probability == 0]:
            if not 0 < len(token) <= MAX_TOKEN_LENGTH or token == TOKENIZER_KEY:
                yield finding("bad_token", word, f"lists {quote(token)}, not a word. Remove it.")

    yield from _missing_rows(rows)


def row_faults(word: str, row: object, entries: dict[str, float]) -> Iterator[Finding]:
    """The faults of one row. It also fills `entries` with the row's words and probabilities."""
    pairs = pairs_of(row)
    if pairs is None:
        message = 'must be an object such as {"cat": 1}, or a list of pairs such as [["cat", 1]].'
        yield finding("bad_row", word, message)
        return
    if not row:
        yield finding("empty_row", word, f'is empty. Add a word, or {{"{END}": 1}} to stop there.')
        return

    can_sum = True
    for token, probability in pairs:
        if token in entries:
            can_sum = False
            yield finding("duplicate_key", word, f"lists {quote(token)} twice. Keep one entry.")
        if token == START:
            message = f"leads to {START}, which only starts a text. To stop, use {END}."
            yield finding("misplaced_marker", word, message)
        if type(probability) not in (float, int) or not 0 <= probability <= 1 + SUM_TOLERANCE:
            can_sum = False
            message = f"gives {quote(token)} {_show(probability)}. Use a number from 0 to 1."
            if type(probability) is int and probability > 1:
                message += f" If it is a count, {HOW_TO_NORMALIZE}"
            yield finding("bad_probability", word, message)
            probability = 1
        entries[token] = probability

    total = math.fsum(entries.values())
    # The rounding keeps three entries of 0.333333, which are off by just the tolerance, inside it.
    if can_sum and round(abs(total - 1), 12) > SUM_TOLERANCE:
        change = f"Add {1 - total:.7g}" if total < 1 else f"Take away {total - 1:.7g}"
        yield finding("row_sum", word, f"sums to {total:.7g}, not 1. {change}, or rescale the row.")


def pairs_of(row: object) -> Iterable[Sequence[Any]] | None:
    """A row's entries, whichever way it was written; None if it is not a row."""
    if isinstance(row, dict):
        return row.pairs if isinstance(row, RepeatedKeys) else row.items()
    return row if isinstance(row, list) and all(map(_is_pair, row)) else None


def _missing_rows(rows: Rows) -> Iterator[Finding]:
    accounted_for = {START, END, *rows}
    for word, row in rows.items():
        for token in [token for token in row if token not in accounted_for and row[token] > 0]:
            accounted_for.add(token)
            message = f"is missing, but row {quote(word)} leads to it. Add it, or drop that entry."
            yield finding("missing_row", token, message)


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str)


def _show(value: object) -> str:
    if isinstance(value, str):
        return f"the text {quote(value)}"
    if type(value) in (float, int):
        return f"the probability {str(value)[:24]}"
    return "something that is not a number"
