"""A scenario: its keys, and the checks that name the one at fault."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson
import regex
from marshmallow import Schema, ValidationError, fields, post_load, pre_load, validate

from nextword.errors import NextwordError, did_you_mean
from nextword.fields import MAX_NAME_LENGTH, choice, flag, flatten, integer, number, parsed, text
from nextword.simulation.answers import PLACEHOLDER, Answer, ScriptedCall
from nextword.simulation.faults import MAX_WAIT_MS, Fault, parse_fault
from nextword.simulation.playback import Latency
from nextword.simulation.rules import Match, Rule

HEADER_NAME = regex.compile(r"[A-Za-z0-9][A-Za-z0-9-]*")
HEADER_VALUE = regex.compile(r"[ -~]*")
# The server sets these itself, and a second copy would break the reply.
RESERVED_HEADERS = regex.compile(
    r"(?i)content-(length|type)|transfer-encoding|connection|keep-alive|te|trailers?|upgrade"
    r"|proxy-auth.*"
)
MAX_COUNT = 10**9
NOT_EMPTY = validate.Length(min=1, error="needs at least one answer")


class Scenario(NamedTuple):
    seed: int = 0
    latency: Latency = Latency()
    aliases: Mapping[str, str] = {}
    models: Sequence[str] = ()  # if any, the only names that the providers' routes accept
    context_tokens: int | None = None
    rate_limit: Mapping[str, int] = {}  # "requests" and "tokens", each for a minute
    tools: str = "auto"
    unmatched: str = "model"
    rules: tuple[Rule, ...] = ()


class Section(Schema):
    """A key whose value is null counts as left out."""

    if_all_null = ""  # the error, where an empty section would quietly mean something else
    advice = ""  # for an unknown key that is like no known one

    @pre_load
    def check_keys(self, data: Any, **_: object) -> Any:
        if not isinstance(data, dict):
            return data
        unknown = {
            str(key): f"is not a key here.{did_you_mean(str(key), self.fields) or self.advice}"
            for key in data
            if key not in self.fields
        }
        if unknown:
            raise ValidationError(unknown)
        given = {key: value for key, value in data.items() if value is not None}
        if data and not given and self.if_all_null:
            raise ValidationError(dict.fromkeys(data, f"is null, so {self.if_all_null}"))
        return given


class PaceSchema(Section):
    ttft_ms = number("Time to the first token.", high=MAX_WAIT_MS)
    prompt_token_ms = number("Added to it for each token of the prompt.", high=1000)
    itl_ms = number("Time between tokens.", high=MAX_WAIT_MS)
    jitter = number("Each wait varies by up to this share of itself.", high=1)


class LatencySchema(PaceSchema):
    slots = integer("How many requests run at once.", 1, 10**6)
    queue = integer("How many more may wait for a slot.", high=10**6)
    retry_after = integer("The seconds of Retry-After when the queue is full.", high=10**6)


class RateLimitSchema(Section):
    requests_per_minute = integer("", 1, MAX_COUNT)
    tokens_per_minute = integer("Of prompts and replies together.", 1, MAX_COUNT)

    @post_load
    def build(self, data: dict[str, int], **_: object) -> dict[str, int]:
        return {key.removesuffix("_per_minute"): limit for key, limit in data.items()}


def parse_headers(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValidationError("must be a mapping of header names to values")
    headers = {}
    for name, given in value.items():
        written = str(given).lower() if isinstance(given, bool) else str(given)
        if not HEADER_NAME.fullmatch(str(name)) or RESERVED_HEADERS.fullmatch(str(name)):
            raise ValidationError({str(name): "cannot be used as a header's name"})
        if not isinstance(given, (str, int, float)) or not HEADER_VALUE.fullmatch(written):
            raise ValidationError({str(name): "must be one line of ASCII text"})
        headers[str(name)] = written.strip()
    return headers


def compile_regex(pattern: object) -> "regex.Pattern[str]":
    if not isinstance(pattern, str):
        raise ValidationError("must be a string")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError) as error:
        raise ValidationError(f"is not a regular expression: {error}") from None


class MatchSchema(Section):
    if_all_null = "the rule would match every request"

    route = text("The path of a route that generates or embeds.")
    model = text("The name asked for, or the model that it leads to.")
    role = choice("Whose message is last.", ("user", "tool"))
    system = text("Part of a system message.")
    offers = text("The name of a tool that the request offers.")
    tool = text("The name of the tool whose result is last.")
    header = parsed("Headers with exactly these values.", parse_headers, [{"type": "object"}])
    any_message = text("Part of any message.")
    turn = integer("The number of assistant turns so far.")
    contains = text("Part of the last message.")
    regex = parsed("Searched for in the last message.", compile_regex, [{"type": "string"}])

    @post_load
    def build(self, data: dict[str, Any], **_: object) -> Match:
        return Match(**data)


def check_json(value: object) -> object:
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError as error:
        raise ValidationError(f"cannot be written as JSON: {error}") from None
    return value


def check_arguments(arguments: object) -> object:
    if not isinstance(arguments, (dict, str)):
        raise ValidationError("must be a mapping of keys to values, or the text to send")
    return check_json(arguments)


class ToolCallSchema(Section):
    name = text(max_length=MAX_NAME_LENGTH, required=True)
    arguments = parsed("", check_arguments, [{"type": ["object", "string"]}])

    @post_load
    def build(self, data: dict[str, Any], **_: object) -> ScriptedCall:
        return ScriptedCall(**data)


class UsageSchema(Section):
    prompt_tokens = integer(high=MAX_COUNT)
    completion_tokens = integer(high=MAX_COUNT)
    cached_tokens = integer(high=MAX_COUNT)
    reasoning_tokens = integer(high=MAX_COUNT)


class ErrorSchema(Section):
    status = integer("", 400, 599, required=True)
    message = text()
    code = text()
    type = text()
    param = text()
    headers = parsed("", parse_headers, [{"type": "object"}])
    body = parsed("Sent as it stands, on every protocol.", check_json, [{}])

    @post_load
    def build(self, data: dict[str, Any], **_: object) -> Fault:
        return Fault("status", seconds=1, status=data["status"], wording=data)


# An answer takes at most one key of each pair.
EXCLUSIVE = [
    ("tool_call", "tool_calls"),
    *(("json", other) for other in ("text", "refusal", "tokens")),
    *(("tokens", other) for other in ("text", "refusal", "tool_call", "tool_calls")),
    *(("refusal", other) for other in ("text", "tool_call", "tool_calls")),
]


class AnswerSchema(Section):
    if_all_null = "nothing is scripted. For the model's own reply, write {}"
    advice = " To reply with JSON, put it under `json`."

    reasoning = text("Thoughts that come before the answer.")
    refusal = text("Declining to answer, in the provider's own way.")
    text = text("Said in the model's place. {1} and {name} stand for the regex's groups.")
    json = parsed("Said as JSON, with the groups filled in as values.", check_json, [{}])
    tool_call = fields.Nested(ToolCallSchema)
    tool_calls = fields.List(fields.Nested(ToolCallSchema))
    unchecked = flag("Send the calls even if the request's tools do not allow them.")
    tokens = integer("The model's own text, this long.", high=MAX_COUNT)
    finish_reason = fields.String(
        validate=validate.Regexp(r"[a-z_]{1,64}\Z", error="must be a name such as content_filter")
    )
    usage = fields.Nested(UsageSchema)
    latency = fields.Nested(PaceSchema)
    fault = parsed("As in X-Nextword-Fault.", parse_fault, [{"type": ["string", "integer"]}])
    error = fields.Nested(ErrorSchema)
    function = integer("Stands for a Python function; see GET /testing/functions.")

    @post_load
    def build(self, data: dict[str, Any], **_: object) -> Answer:
        for one, other in EXCLUSIVE:
            if one in data and other in data:
                raise ValidationError(f"takes `{one}` or `{other}`, not both")
        if "tool_call" in data:
            data["tool_calls"] = [data.pop("tool_call")]
        if error := data.pop("error", None):
            if fault := data.get("fault"):
                if fault.kind != "error":
                    raise ValidationError("takes an `error` alone, or beside `fault: error:TOKENS`")
                error = error._replace(kind="error", after_tokens=fault.after_tokens)
            data["fault"] = error
        return Answer(**data)


class Reply(fields.List):  # type: ignore[type-arg]
    """Answers to be given in order. One alone needs no list, and a text needs no mapping."""

    def __init__(self) -> None:
        super().__init__(fields.Nested(AnswerSchema), validate=NOT_EMPTY)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        answers = map(expand_text, value if isinstance(value, list) else [value])
        return super()._deserialize(list(answers), *args, **kwargs)


def expand_text(answer: object) -> object:
    if isinstance(answer, (int, float)):
        raise ValidationError(f"must be text or a mapping. To say {answer}, put it in quotes")
    return {"text": answer} if isinstance(answer, str) else answer


class RuleSchema(Section):
    match = fields.Nested(MatchSchema)
    reply = Reply()
    steps = fields.List(Reply(), validate=NOT_EMPTY)
    times = integer("Apply only the first this many times.", 1)
    rate = number("Apply to this share of the matching requests.", high=1)
    cycle = flag("Start a list again, instead of repeating its last answer.")
    optional = flag("A test may leave this rule unused.")

    @pre_load
    def allow_one_step(self, data: Any, **_: object) -> Any:
        if isinstance(data, dict) and isinstance(data.get("steps"), (str, dict)):
            return data | {"steps": [data["steps"]]}
        return data

    @post_load
    def build(self, data: dict[str, Any], **_: object) -> Rule:
        rule, key = Rule(**data), "steps" if "steps" in data else "reply"
        if key not in data:
            raise ValidationError("is required, unless the rule has `steps`", "reply")
        if rule.steps and (rule.reply or rule.match.role or rule.match.tool):
            problem = "follow the conversation, so they take no `reply`, `role` or `tool`"
            raise ValidationError(problem, "steps")
        if rule.match.regex:
            filled = [(a.reasoning, a.text, a.json, a.refusal, a.tool_calls) for a in rule.answers]
            for name in PLACEHOLDER.findall(str(filled)):
                if name.isdecimal() and name not in map(str, range(rule.match.regex.groups + 1)):
                    raise ValidationError(f"uses {{{name}}}, but the regex has no such group", key)
        return rule


class ScenarioSchema(Section):
    seed = integer("Fixes jitter and rates.")
    latency = fields.Nested(LatencySchema)
    aliases = fields.Dict(text(required=True), text(required=True))
    models = fields.List(
        text(max_length=MAX_NAME_LENGTH, required=True),
        validate=validate.Length(min=1, error="needs at least one name"),
    )
    context_tokens = integer("A longer prompt gets the provider's overflow error.", 1)
    rate_limit = fields.Nested(RateLimitSchema)
    tools = choice('With "never", a tool_choice of "auto" answers in text.', ("auto", "never"))
    unmatched = choice("What a request gets when no rule applies.", ("model", "error"))
    rules = fields.List(fields.Nested(RuleSchema))


SCENARIO_SCHEMA = ScenarioSchema()  # made once, as that takes longer than checking a rule


def read_answer(document: Any) -> Answer:
    answer: Answer = _load(
        AnswerSchema(), {"text": document} if isinstance(document, str) else document, "An answer"
    )
    return answer


def read_scenario(document: Any, base: Scenario | None = None) -> Scenario:
    """Check a scenario. Over a `base`, its keys win and its rules are tried first."""
    data = _load(SCENARIO_SCHEMA, document, "A scenario")
    base = base or Scenario()
    data["rules"] = (*data.get("rules", ()), *base.rules)
    data["aliases"] = {**base.aliases, **data.get("aliases", {})}
    data["latency"] = latency = base.latency._replace(**data.get("latency", {}))
    if latency.queue and latency.slots is None:
        raise NextwordError("latency.queue needs `slots` beside it.", code="invalid_scenario")
    return base._replace(**data)


def _load(schema: Schema, document: Any, subject: str) -> Any:
    try:
        return schema.load(document)
    except ValidationError as error:
        problems = [f"{key or subject} {problem}" for key, problem in flatten(error.messages)]
        message = " ".join(f"{problem.rstrip('.')}." for problem in problems[:20])
        raise NextwordError(message.replace("?.", "?"), code="invalid_scenario") from None
