"""POST /convert: between a table and the text of a spreadsheet's file."""

from contextlib import suppress
from typing import Annotated, Any

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import EXAMPLE_TABLE, ModelFields
from nextword.background import in_thread
from nextword.errors import NextwordError
from nextword.fields import flag, text
from nextword.json_text import Json
from nextword.models.formats import read_table_file
from nextword.models.formats.csv_reader import read_csv
from nextword.models.formats.csv_writer import format_csv
from nextword.models.report import Report, error_report, report_on
from nextword.models.table.counts import normalized, table_from_sheet
from nextword.models.table.model import require_table
from nextword.models.table.validation import TOKENIZER_KEY, InvalidModelError, pairs_of
from nextword.models.vocabulary import START

routes = Routes("Models")

MAX_LINES = 200_000
MAX_CHARACTERS = 8_000_000  # of the words in the reply, where each entry repeats two of them


class ConvertRequest(ModelFields):
    csv = text("The text of a CSV or TSV file, in place of `model` or `table`.")
    normalize = flag("Divide each row by its sum.", load_default=False)
    matrix = flag("Write a column for each word, not three columns.", load_default=False)
    decimal_comma = flag("Write 0,5 for 0.5, with semicolons between.", load_default=False)


class ConvertReply(Report):
    table: Annotated[Json | None, "Rows as [token, probability] pairs, even if it is not valid."]
    csv: Annotated[str | None, "With a byte-order mark. Save it as UTF-8."]


EXAMPLES = {
    "counts": {"csv": "from,to,count\n<s>,tea,2\ntea,tea,1\ntea,</s>,3\n", "normalize": True},
    "to a matrix": {"table": EXAMPLE_TABLE, "matrix": True},
}


@routes.add("POST", "/convert", ConvertRequest, ConvertReply, EXAMPLES)
def convert(context: RequestContext) -> dict[str, object]:
    """Give a table both as rows and as CSV, with its findings.

    The status is 200 even if the table is not valid, so that an editor can open and save it.
    """
    body = context.body
    if ("csv" in body) + ("table" in body) + ("model" in body) > 1:
        raise NextwordError("Send one of csv, table or model.", param="csv")
    if "csv" in body:
        return context.compute(lambda: _convert(_read(body["csv"]), body))
    if isinstance(body.get("table"), dict):
        return context.compute(lambda: _convert(body["table"], body))
    try:
        model = context.model()
    except InvalidModelError as error:
        if "table" in body:
            raise
        rowless = {"table": None, "csv": None, **error_report(error)}
        return in_thread(lambda: _convert_invalid_file(context)) or rowless
    table = require_table(context.model_name, model)
    return in_thread(lambda: _convert(table.to_document(), body), table.size)


def _read(csv: str) -> dict[str, Any]:
    if max(csv.count("\n"), csv.count("\r")) > MAX_LINES:
        raise _too_large("csv")
    return read_csv(csv)


def _convert_invalid_file(context: RequestContext) -> dict[str, object] | None:
    source, *rivals = context.entry(context.model_name).sources
    with suppress(NextwordError, OSError):
        if not rivals and source.path.stat().st_size <= context.service.limits.body_bytes:
            document = read_table_file(source.path)
            # A file without <s> may be something else that was left in the folder.
            if isinstance(document, dict) and START in document:
                return _convert(document, context.body)
    return None


def _convert(document: dict[str, Any], options: dict[str, Any]) -> dict[str, object]:
    if options["normalize"]:
        document = normalized(document)
    rows = _as_pairs(document)
    entries = ((word, token) for word, row in rows.items() for token, _ in pairs_of(row) or ())
    if sum(len(word) + len(token) for word, token in entries) > MAX_CHARACTERS:
        raise _too_large("table")
    csv = format_csv(rows, matrix=options["matrix"], decimal_comma=options["decimal_comma"])
    try:
        report = report_on(table_from_sheet(document))
    except InvalidModelError as error:
        report = error_report(error)
    return {"table": rows, "csv": csv, **report}


def _as_pairs(document: dict[str, Any]) -> dict[str, Any]:
    """Each row as a list of pairs, whatever its faults. A repeated row's copies are joined."""
    rows: dict[str, Any] = {}
    for word, row in pairs_of(document) or ():
        if word == TOKENIZER_KEY:
            rows[word] = str(row)
        else:
            pairs = ([token, _cell(probability)] for token, probability in pairs_of(row) or ())
            rows.setdefault(word, []).extend(pairs)
    return rows


def _cell(value: Any) -> object:
    is_number = type(value) is float or (type(value) is int and abs(value) < 2**53)
    return value if is_number else str(value)


def _too_large(param: str) -> NextwordError:
    message = "The table is too large to convert in a request. `nextword convert` takes any size."
    return NextwordError(message, code="limit_exceeded", param=param)
