"""POST /analyze"""

from marshmallow import Schema, fields

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Routes
from nextword.api.http.schemas import EXAMPLE_TABLE, ModelFields, response_field, response_list
from nextword.background import in_thread
from nextword.engine.limits import check
from nextword.fields import integer
from nextword.loop.sampling import DEFAULT_MAX_TOKENS
from nextword.models.table.analysis.chain import require_table
from nextword.models.table.analysis.summary import DEFAULT_RUNS, MAX_RUNS, WORDS_FOLLOWED, analyze

routes = Routes("Models")


class AnalyzeRequest(ModelFields):
    max_tokens = integer("The cap to ask about.", load_default=DEFAULT_MAX_TOKENS)
    runs = integer("How many seeds to run, from 0.", high=MAX_RUNS, load_default=DEFAULT_RUNS)


class Greedy(Schema):
    stops = response_field(fields.Boolean)
    cycle = response_list(fields.String, "The words that it repeats for ever; empty if it stops.")
    words = response_list(fields.String, "Each word that it writes, once, in order.")


class Sampled(Schema):
    runs = response_field(fields.Integer)
    median = response_field(
        fields.Float, "Of the finished runs, like `mean` and `max`.", allow_none=True
    )
    mean = response_field(fields.Float, allow_none=True)
    max = response_field(fields.Integer, allow_none=True)
    capped = response_field(fields.Integer, "Runs that `max_tokens` would cut short.")
    unfinished = response_field(
        fields.Integer, f"Runs longer than both {WORDS_FOLLOWED} words and `max_tokens`."
    )
    histogram = response_list(fields.Integer, "Entry n counts the finished runs of n words.")


class AnalyzeReply(Schema):
    model = response_field(fields.String)
    greedy = response_field(fields.Nested, "", Greedy)
    stops = response_field(
        fields.String, "Whether sampling does.", shape={"enum": ["always", "sometimes", "never"]}
    )
    stop_probability = response_field(
        fields.Float, "The chance that a run without a cap ever stops."
    )
    expected_length = response_field(
        fields.Float, "Null if infinite, or past a float.", allow_none=True
    )
    expected_length_if_stops = response_field(
        fields.Float, "Of the runs that do stop.", allow_none=True
    )
    cap_probability = response_field(
        fields.Float, "The chance that /generate finishes with `length`."
    )
    length_distribution = response_list(fields.Float, "Entry n is the chance of exactly n words.")
    longer_probability = response_field(fields.Float, "The rest, with the runs that never stop.")
    sampled = response_field(fields.Nested, "", Sampled)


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
