"""Routes about models themselves: list them, show one, validate one, make one from text."""

import time
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from nextword.api.http.admission import run_model
from nextword.api.http.body import RequestSchema
from nextword.api.http.context import RequestContext
from nextword.api.http.routing import MODEL_PREFIX, Routes
from nextword.api.http.schemas import (
    EXAMPLE_TABLE,
    TABLE,
    ModelFields,
)
from nextword.background import compute
from nextword.errors import NextwordError
from nextword.fields import choice, integer, number, text
from nextword.models.catalog import Entry
from nextword.models.corpus import read_corpus
from nextword.models.formats.arpa_writer import format_arpa
from nextword.models.ngram.model import NgramModel
from nextword.models.ngram.training import (
    MAX_K,
    MAX_ORDER,
    MIN_K,
    SMOOTHINGS,
    fit_ngrams,
    fit_table,
)
from nextword.models.report import Report, error_report, report_on
from nextword.models.table.model import Table
from nextword.models.table.validation import Finding, InvalidModelError
from nextword.models.tokenizers import TOKENIZERS

routes = Routes("Models")

LISTING_PATIENCE_SECONDS = 0.25  # a small file is listed as ready, not as loading


class ModelFacts(TypedDict):
    name: str
    status: Literal["ready", "loading", "invalid"]
    revision: NotRequired[Annotated[str, "In the list: it changes when the file does."]]
    kind: NotRequired[Literal["table", "ngram", "neural", "transformer", "function"]]
    order: NotRequired[int]
    tokenizer: NotRequired[str]
    smoothing: NotRequired[str]
    vocabulary_size: NotRequired[Annotated[int, "Words, not counting the markers."]]
    ngrams: NotRequired[Annotated[list[int], "How many are listed of each order."]]
    parameters: NotRequired[Annotated[int, "How many numbers a network has learned."]]
    dim: NotRequired[Annotated[int, "The numbers in a word's vector."]]
    hidden: NotRequired[Annotated[int, "The units in the hidden layer."]]
    layers: NotRequired[int]
    max_model_len: NotRequired[Annotated[int, "The most tokens in a prompt and its reply."]]
    errors: NotRequired[Annotated[list[Finding], "Why it is invalid."]]


class ModelsReply(TypedDict):
    models: list[ModelFacts]


class ModelReply(ModelFacts):
    table: NotRequired[Annotated[Any, "Its rows, if it is a table.", TABLE]]


@routes.add("GET", "/models", reply=ModelsReply)
def list_models(context: RequestContext) -> dict[str, object]:
    """List the models in the server's folders."""
    entries = context.service.catalog.entries().values()
    deadline = time.monotonic() + LISTING_PATIENCE_SECONDS
    for entry in entries:
        entry.settled.wait(max(deadline - time.monotonic(), 0))
    return {"models": [_describe(entry) for entry in entries]}


def _describe(entry: Entry) -> dict[str, object]:
    identity = {"name": entry.name, "revision": entry.revision}
    if entry.is_invalid:
        return {**identity, "status": "invalid", "errors": entry.findings}
    if entry.model is not None:
        return {**identity, "status": "ready", **entry.model.facts()}
    return {**identity, "status": "loading"}


@routes.add("GET", MODEL_PREFIX, reply=ModelReply)
def show_model(context: RequestContext) -> dict[str, object]:
    """Give one model's facts, and its rows if it is a table.

    A row that has a word made of digits comes as pairs, which keep their order in JavaScript.
    """
    model = context.model()
    described = {"name": context.model_name, "status": "ready", **model.facts()}
    if isinstance(model, Table):
        described["table"] = compute(model.to_document, model.size)
    return described


TABLES = {"sound": {"table": EXAMPLE_TABLE}, "short": {"table": {"<s>": {"</s>": 0.9}}}}


@routes.add("POST", "/validate", ModelFields, Report, TABLES)
def validate(context: RequestContext) -> Mapping[str, object]:
    """Report every fault of a table or a named model. The status is 200 either way."""
    try:
        model = context.model()
    except InvalidModelError as error:
        return error_report(error)
    size = model.size if isinstance(model, Table) else 0
    return run_model(context, model, lambda: report_on(model), 0, size)


class TrainRequest(RequestSchema):
    tokenizer = choice("How to cut the text. By default, the text decides.", list(TOKENIZERS))
    order = integer("The model looks back one token fewer than this.", 1, MAX_ORDER, load_default=2)
    smoothing = choice("How to give unseen n-grams a chance.", SMOOTHINGS, load_default="none")
    k = number("What `add-k` adds to each count. The default is 1.", MIN_K, MAX_K)
    text = text("A paragraph or more.", required=True)


class TrainReply(TypedDict):
    table: NotRequired[Annotated[Any, "Unsmoothed bigrams, to send as `table`.", TABLE]]
    arpa: NotRequired[Annotated[str, "Any other model. It is sent as `table` too."]]


PARAGRAPH = {
    "two sentences": {"text": "The cat sat. The dog sat down."},
    "smoothed": {"text": "The cat sat. The dog sat down.", "order": 3, "smoothing": "kneser-ney"},
}


@routes.add("POST", "/train", TrainRequest, TrainReply, PARAGRAPH)
def train(context: RequestContext) -> dict[str, object]:
    """Count a text into a table, or into an n-gram model in ARPA's format. Nothing is stored."""
    body, limits = context.body, context.service.limits
    if "k" in body and body["smoothing"] != "add-k":
        raise NextwordError("k goes with the smoothing add-k.", param="k")
    seen = 0

    def count(tokens: list[str]) -> None:
        nonlocal seen
        seen += len(tokens)
        limits.check_prompt(seen, "text")

    def build() -> dict[str, object]:
        corpus = read_corpus([body["text"]], body.get("tokenizer"), progress=count)
        if (body["order"], body["smoothing"]) == (2, "none"):
            return {"table": fit_table(corpus).to_document()}
        model = fit_ngrams(corpus, body["order"], body["smoothing"], body.get("k", 1.0))
        return {"arpa": _arpa_text(model, limits.body_bytes)}

    return context.compute(build)


def _arpa_text(model: NgramModel, max_bytes: int) -> str:
    content = bytearray()
    for block in format_arpa(model):
        content += block
        if len(content) > max_bytes:
            message = (
                f"The model is over {max_bytes:,} bytes, too large to send back in a request. "
                "Use less text or a lower order, or make a file with `nextword train`."
            )
            raise NextwordError(message, code="limit_exceeded", param="text")
    return content.decode()
