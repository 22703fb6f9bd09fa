"""POST /analyze"""

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import EXAMPLE_TABLE, ModelFields
from nextword.background import in_thread
from nextword.engine.limits import check
from nextword.fields import integer
from nextword.loop.sampling import DEFAULT_MAX_TOKENS
from nextword.models.table.analysis import (
    DEFAULT_RUNS,
    MAX_RUNS,
    Analysis,
    analyze,
)
from nextword.models.table.model import require_table

routes = Routes("Models")


class AnalyzeRequest(ModelFields):
    max_tokens = integer("The cap to ask about.", load_default=DEFAULT_MAX_TOKENS)
    runs = integer("How many seeds to run, from 0.", high=MAX_RUNS, load_default=DEFAULT_RUNS)


class AnalyzeReply(Analysis):
    model: str


EXAMPLES = {"toy": {"max_tokens": 20}, "inline": {"table": EXAMPLE_TABLE, "runs": 100}}


@routes.add("POST", "/analyze", AnalyzeRequest, AnalyzeReply, EXAMPLES)
def analyze_table(context: RequestContext) -> dict[str, object]:
    """Work out exactly how long a table's texts are, and compare with seeded runs.

    Lengths are in words, without `</s>`. Only `cap_probability` and `capped` apply the cap.
    """
    max_tokens, runs = context.body["max_tokens"], context.body["runs"]
    check(max_tokens, context.service.limits.tokens, "max_tokens", "tokens in one reply")
    model, name = context.model(), context.model_name
    table = require_table(name, model)
    return {"model": name, **in_thread(lambda: analyze(table, max_tokens, runs), table.size)}
