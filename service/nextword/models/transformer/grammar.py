"""Constrained decoding: the model writes the JSON, but may only choose tokens that keep it valid.

llguidance follows the reply through a grammar and says which tokens can come next. After
`{"age": `, for an integer, those are the digits and the minus sign. All other logits are masked.
"""

import json
import re
import textwrap
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLParserLimits, LLTokenizer

from nextword.errors import NextwordError, quote
from nextword.json_schema import subschemas
from nextword.loop.distribution import Distribution, Floats

# Left to choose its own white space, a small model may write it for ever.
OPTIONS = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
LIMITS = LLParserLimits(verbose_errors=False)
BOUNDS = {"objects": 1_000, "values": 5_000, "characters": 250_000, "levels": 64}
MAX_REASON_LENGTH = 300


class GrammarMatcher:
    """One run's place in a grammar."""

    def __init__(self, matcher: LLMatcher, param: str) -> None:
        self._matcher = matcher
        self._param = param

    def process(self, dist: Distribution, logits: Floats) -> None:
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8, len(logits))
        _check(self._matcher, "follow the schema", self._param)
        logits[allowed == 0] = -np.inf

    def accept(self, token_id: int) -> None:
        if not self._matcher.is_stopped():  # once the JSON is whole, only stop tokens follow
            self._matcher.consume_token(token_id)


class GuidanceGrammars:
    def __init__(self, tokenizer: LLTokenizer) -> None:
        self._tokenizer = tokenizer

    def json(self, schema: Any, param: str) -> Callable[[], GrammarMatcher]:
        return self._grammar(f"start: {self._rule(schema, 'the schema', param)}", param)

    def tool_call(self, tools: Mapping[str, Any], param: str) -> Callable[[], GrammarMatcher]:
        calls, rules = [], []
        for at, (name, schema) in enumerate(tools.items()):
            opening = f'{{"name": {json.dumps(name)}, "arguments": '
            calls.append(f'{json.dumps(opening)} arguments_{at} "}}"')
            rule = self._rule(schema, f"the parameters of {quote(name)}", param)
            rules.append(f"arguments_{at}: {rule}")
        return self._grammar("\n".join([f"start: {' | '.join(calls)}", *rules]), param)

    def _grammar(self, lark: str, param: str) -> Callable[[], GrammarMatcher]:
        start = self._compile(lark)
        _check(start, "compile the schema", param)
        return lambda: GrammarMatcher(start.deep_copy(), param)

    def _rule(self, schema: Any, subject: str, param: str) -> str:
        """A schema as a rule of a Lark grammar, kept to its named properties if that can be."""
        if problem := _out_of_bounds(schema):
            raise _unsupported(f"compile {subject}", problem, param)
        whole, closed = (
            f"%json {json.dumps(each | {'x-guidance': OPTIONS})}"
            for each in (schema, _close(schema))
        )
        _check(self._compile(f"start: {whole}"), f"compile {subject}", param)
        return whole if self._compile(f"start: {closed}").is_error() else closed

    def _compile(self, lark: str) -> LLMatcher:
        grammar = LLMatcher.grammar_from_lark(lark)
        matcher = LLMatcher(self._tokenizer, grammar, log_level=0, limits=LIMITS)
        matcher.compute_logit_bias()  # some faults show only now
        return matcher


def _out_of_bounds(schema: object) -> str | None:
    """llguidance recurses through a schema, and a large enough one would crash the process."""
    pending: list[tuple[Any, int, bool]] = [(schema, 0, False)]
    objects = values = characters = 0
    while pending:
        value, depth, is_literal = pending.pop()
        values += 1
        if isinstance(value, dict):
            objects += 1
            characters += sum(map(len, value))
            pending += [(value[k], depth + 1, is_literal or k in ("const", "enum")) for k in value]
        elif isinstance(value, list):
            pending += [(each, depth + 1, is_literal) for each in value]
        elif isinstance(value, str):
            characters += len(value)
        elif is_literal and value and abs(value) > 2**53:
            return f"it would round the number {value}"
        for what, count in zip(BOUNDS, (objects, values, characters, depth), strict=True):
            if count > BOUNDS[what]:
                return f"it has over {BOUNDS[what]:,} {what}"
    return None


def _close(schema: Any) -> Any:
    """JSON Schema allows properties that it does not name, and a model would invent them."""
    closed = deepcopy(schema)
    for place, each in subschemas(closed):
        if "properties" in each and "allOf" not in place:  # its branches share their properties
            each.setdefault("additionalProperties", False)
    return closed


def _check(matcher: LLMatcher, attempt: str, param: str) -> None:
    if matcher.is_error():
        # What surrounds the reason is about our grammar, which the caller never saw.
        reason = re.sub(
            r"(?s)^.*?compile JSON schema: |\n +\d+ \| .*|<non-verbose/>", "", matcher.get_error()
        )
        reason = reason.replace("NoExtensionBias", "no token can come next")
        raise _unsupported(attempt, textwrap.shorten(reason, MAX_REASON_LENGTH), param)


def _unsupported(attempt: str, reason: str, param: str) -> NextwordError:
    message = f"llguidance cannot {attempt}: {reason}."
    return NextwordError(message, code="unsupported_schema", param=param)
