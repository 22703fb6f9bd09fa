"""Constrained decoding: the model writes the JSON, but may only choose tokens that keep it valid.

llguidance follows the reply through a grammar and says which tokens can come next. After
`{"age": `, for an integer, those are the digits and the minus sign. All other logits are masked.
"""

import json
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLParserLimits, LLTokenizer, TokenizerWrapper

from nextword.background import check_cancelled
from nextword.errors import NextwordError, quote
from nextword.json_schema import PlainEnum
from nextword.loop.distribution import Distribution, Floats
from nextword.models.transformer.tokenizer import SubwordTokenizer

# Left to choose its own white space, a small model may write it for ever.
OPTIONS = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False}
# The same goes for the digits of a number.
LONG_NUMBER = re.compile(rb"(?:[\d.]{18}|\d[eE][+-]?\d\d)$")
ESCAPE = re.compile(rb"\\.")
LIMITS = LLParserLimits(verbose_errors=False)
MAX_REASON_LENGTH = 300


@dataclass
class Grammar:
    """What one request allows: a tool call, JSON, free text, or a choice between two of them."""

    tokenizer: SubwordTokenizer
    call_format: tuple[str, str, str]
    param: str
    call: LLMatcher | None = None
    answer: LLMatcher | None = None
    allows_text: bool = False
    openings: tuple[bytes, ...] = ()  # each tool's call, up to its arguments
    is_exact: bool = True

    def __call__(self) -> "GrammarMatcher":
        return GrammarMatcher(self)


class GrammarMatcher:
    """One run's place in a grammar. The model chooses a call or an answer by how it begins."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._call = grammar.call.deep_copy() if grammar.call else None
        self._answer = grammar.answer.deep_copy() if grammar.answer else None
        self._is_free = grammar.allows_text  # nothing is masked until a call has begun
        self._written = b""

    def process(self, dist: Distribution, logits: Floats) -> None:
        if self._is_free:
            return
        allowed = np.zeros(len(logits), bool)
        for matcher in filter(None, (self._call, self._answer)):
            allowed |= np.frombuffer(matcher.compute_logit_bias(), np.uint8, len(logits)) > 0
            _check(matcher, "follow the schema", self._grammar.param)
        if self._is_in_long_number():
            first = self._grammar.tokenizer.first_bytes
            # Forbid digits. If the number's bounds need more, forbid only zeros.
            for digits in (b"0123456789", b"0"):
                if (others := allowed & ~np.isin(first, list(digits))).any():
                    allowed = others
                    break
        logits[~allowed] = -np.inf

    def accept(self, token_id: int) -> None:
        grammar = self._grammar
        if not (utf8 := grammar.tokenizer.utf8[token_id]):
            return  # a special token, such as Llama 3's <|python_tag|>, adds no text
        self._written += utf8
        self._call, self._answer = (
            # One that has failed is kept, so that the next step reports its error.
            each if each and (each.try_consume_tokens([token_id]) or each.is_error()) else None
            for each in (self._call, self._answer)
        )
        written = self._written.removeprefix(b" ")
        if self._call and written.startswith(grammar.call_format[0].encode()):
            self._is_free = False
            if self._answer and written.startswith(grammar.openings):
                self._answer = None

    def _is_in_long_number(self) -> bool:
        if not LONG_NUMBER.search(self._written[-18:]):
            return False
        return ESCAPE.sub(b"", self._written).count(b'"') % 2 == 0  # so not in a string


class GuidanceGrammars:
    def __init__(self, tokenizer: SubwordTokenizer, call_format: tuple[str, str, str]) -> None:
        self._tokenizer, self._call_format = tokenizer, call_format

    def compile(
        self, tools: Mapping[str, Any], must_call: bool, schema: Any, param: str
    ) -> Grammar:
        grammar = Grammar(self._tokenizer, self._call_format, "tools" if must_call else param)
        if tools:
            self._add_calls(grammar, tools, must_call)
        if must_call:
            return grammar
        if schema is None:
            grammar.allows_text, grammar.param = True, "tools"
            return grammar
        rule = self._rule(grammar, schema, "the schema", param)
        if isinstance(schema, PlainEnum):
            rule = " | ".join(map(_literal, schema["enum"]))
        grammar.answer = self._matcher(f"start: {rule}", "the schema", param)
        return grammar

    def _add_calls(self, grammar: Grammar, tools: Mapping[str, Any], must_call: bool) -> None:
        before, between, after = self._call_format
        space = "" if must_call else '" "? '  # SentencePiece starts a reply with one
        calls, rules = [], []
        for at, (name, schema) in enumerate(tools.items()):
            opening = before + name + between
            grammar.openings += (opening.rstrip().encode(),)
            calls.append(f"{_literal(opening)} arguments_{at}")
            rule = self._rule(grammar, schema, f"the parameters of {quote(name)}", "tools")
            rules.append(f"arguments_{at}: {rule}")
        start = f"start: {space}({' | '.join(calls)}) {_literal(after)}"
        grammar.call = self._matcher("\n".join([start, *rules]), "the tools", "tools")

    def _rule(self, grammar: Grammar, schema: Any, subject: str, param: str) -> str:
        """A schema as a rule of a Lark grammar: the strictest form of it that compiles."""
        from nextword.structured import simplify  # slow to import

        for simplified in simplify(schema, param):
            check_cancelled()
            rule = f"%json {json.dumps(simplified.schema | {'x-guidance': OPTIONS})}"
            with suppress(NextwordError):
                self._matcher(f"start: {rule}", subject, param)
                break
        else:
            self._matcher(f"start: {rule}", subject, param)  # raises the last form's error
        grammar.is_exact &= simplified.is_exact
        return rule

    def _matcher(self, lark: str, subject: str, param: str) -> LLMatcher:
        grammar = LLMatcher.grammar_from_lark(lark)
        matcher = LLMatcher(self._vocabulary, grammar, log_level=0, limits=LIMITS)
        matcher.compute_logit_bias()  # some errors show only now
        _check(matcher, f"compile {subject}", param)
        return matcher

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        wrapper = TokenizerWrapper(_TextTokens(self._tokenizer))
        return LLTokenizer(wrapper, eos_token=self._tokenizer.stop_ids)


class _TextTokens:
    """The vocabulary as plain text, so that "<|im_end|>" in a schema is spelled out in pieces."""

    bos_token_id = None

    def __init__(self, tokenizer: SubwordTokenizer) -> None:
        self.tokens, self.eos_token_id = tokenizer.utf8, tokenizer.stop_ids[0]
        self._library = tokenizer.for_grammars

    def __call__(self, text: bytes) -> list[int]:
        library, ids = self._library, []
        for each in library.tokenize_bytes(text):
            is_text = self.tokens[each]
            ids += [each] if is_text else library.greedy_tokenize(library.decode_str([each]))
        return ids


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _check(matcher: LLMatcher, attempt: str, param: str) -> None:
    if matcher.is_error():
        # What surrounds the reason is about our grammar, which the caller never saw.
        reason = matcher.get_error().rpartition("compile JSON schema: ")[2]
        reason = reason.partition("\n")[0].replace("NoExtensionBias", "no token can come next")
        message = f"llguidance cannot {attempt}: {textwrap.shorten(reason, MAX_REASON_LENGTH)}."
        raise NextwordError(message, code="unsupported_schema", param=param)
