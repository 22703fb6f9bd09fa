"""A request's choices: the parts that each is to have, and writing those one after another."""

import time
from collections.abc import Sequence
from zlib import crc32

from nextword.background import compute
from nextword.engine.chat import build_answer, callable_tools, chat_params, grammar_for
from nextword.engine.events import Delta, Output
from nextword.engine.limits import ContextLengthError, Limits, check
from nextword.engine.request import NO_CAP, Part, Request, Script
from nextword.engine.tool_call import ToolCallCompletion
from nextword.errors import NextwordError
from nextword.loop.logprobs import TopLogprobs
from nextword.loop.model import Encoding
from nextword.loop.output import Completion, ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.trace import Tracer

JSON_SECONDS = 10
TEXT = Part()

Parts = list[tuple[Part, Completion]]


class Choice:
    """One reply. Its parts are written one after another, until one of them is cut short."""

    def __init__(self, index: int, parts: Parts, request: Request) -> None:
        self.parts: Parts = []  # those begun
        self.finish_reason: str | None = None
        self._index, self._planned, self._request = index, parts, request

    def advance(self, count: int) -> Delta:
        if not self.parts or self.parts[-1][1].finish_reason:
            self._begin_part()
        part, completion = self.parts[-1]
        chunk = completion.advance(count)
        if isinstance(completion, ToolCallCompletion):  # only now has the model chosen its tool
            part = completion.part
            self.parts[-1] = (part, completion)
        if completion.finish_reason:
            completion.close()
            self.finish_reason = self._reason_to_end(completion)
        logprobs = self._top_logprobs(chunk) if self._top_logprobs else ()
        return Delta(
            self._index, part, chunk, logprobs, self._tracer(chunk) if self._tracer else ()
        )

    def output(self, script: Script) -> Output:
        reason, (part, last) = self.finish_reason, self.parts[-1]
        if reason == "length" and len(last.ids) == script.tokens and part.kind == "text":
            reason = "stop"  # it was the script that ended it, and no limit
        if reason == "stop":
            reason = script.finish_reason or ("tool_calls" if part.kind == "tool_call" else reason)
        assert reason
        return Output(self.parts, reason, last.stops.found if last.stops else None)

    def _begin_part(self) -> None:
        self.parts.append(self._planned[len(self.parts)])
        completion, count = self.parts[-1][1], self._request.logprobs
        self._top_logprobs = None if count is None else TopLogprobs(completion, count)
        self._tracer = Tracer(completion) if self._request.trace_cost else None

    def _reason_to_end(self, ended: Completion) -> str | None:
        rest = self._planned[len(self.parts) :]
        if not rest or ended.finish_reason == "length" or (ended.stops and ended.stops.found):
            return ended.finish_reason
        return None if rest[0][1].params.max_tokens else "length"


class ChoiceBuilder:
    """A choice is any parts that a script gives, and then the model's answer if one is needed."""

    def __init__(self, request: Request, limits: Limits, script: Script) -> None:
        self._request, self._limits, self._script = request, limits, script
        self._tools = callable_tools(request, script.calls_tools)
        self._params = params = chat_params(request)
        self._model_answers = all(part.kind == "reasoning" for part, _ in script.parts)
        self._builds_json = False
        if script.tokens is not None:
            most = min(script.tokens, params.max_tokens)
            self._params = params._replace(max_tokens=most, ignore_eos=True)
        elif self._model_answers and (self._tools or request.schema is not None):
            self._params = params._replace(grammar=grammar_for(request, self._tools))
            self._builds_json = self._params.grammar is None
            self._give_up_at = time.monotonic() + JSON_SECONDS
        self._encoded: dict[str, tuple[Encoding, list[str]]] = {}
        self._given_characters = 0

    def parts(self, prompt: Encoding, index: int) -> Parts:
        model, params = self._request.model, self._params
        seed, room = (params.seed + index) % 2**64, self._room(prompt)
        if (seed, room) != (params.seed, params.max_tokens):
            params = params._replace(seed=seed, max_tokens=room)
        given = self._script.parts
        if self._builds_json:
            return self._force([*given, self._build_json(params)], prompt, params)[0]
        parts: Parts = []
        if given:
            parts, left = self._force(given, prompt, params)
            params = params._replace(max_tokens=min(room, left))
        if params.grammar and self._tools:
            parts.append((TEXT, ToolCallCompletion(model, prompt, params, _call_id(prompt, seed))))
        elif self._model_answers:
            parts.append((TEXT, Completion(model, prompt, params)))
        return parts

    def _room(self, prompt: Encoding) -> int:
        """The most tokens that a choice may draw. A cap past the limits is lowered to them."""
        request, params = self._request, self._params
        model, most = request.model, params.max_tokens
        if most == NO_CAP and model.default_max_tokens:
            most = max(model.default_max_tokens, params.min_tokens)
        if model.max_model_len:
            if most and len(prompt.tokens) == model.max_model_len:  # no room for a first token
                raise ContextLengthError(
                    len(prompt.tokens), model.max_model_len - 1, request.prompt_field
                )
            most = min(most, model.max_model_len - len(prompt.tokens))
        longest = self._limits.max_reply_tokens(request.choices, request.alternatives)
        if most > longest and params.max_tokens != NO_CAP:
            self._check_length(
                most if params.ignore_eos else min(params.min_tokens, most), "max_tokens"
            )
        return min(most, longest)

    def _build_json(self, params: SamplingParams) -> tuple[Part, str]:
        if time.monotonic() > self._give_up_at:
            message = f"Building JSON for every choice takes over {JSON_SECONDS} seconds. Lower n."
            raise NextwordError(message, code="limit_exceeded", param="n")
        return build_answer(self._request, self._tools, params)

    def _force(
        self, given: Sequence[tuple[Part, str]], prompt: Encoding, params: SamplingParams
    ) -> tuple[Parts, int]:
        """The given parts, and how many tokens the caller's cap leaves after them."""
        request, model = self._request, self._request.model
        cap, used = request.params.max_tokens, 0
        if model.max_model_len:
            cap = min(cap, model.max_model_len - len(prompt.tokens))
        parts: Parts = []
        for number, (part, text) in enumerate(given):
            encoding, pieces = self._encode(text)
            # A stop string is for what the assistant says, not for its thoughts or arguments.
            stop = params.stop if part.kind == "text" else ()
            own = SamplingParams(max_tokens=cap - used, stop=stop)
            if part.kind == "tool_call":
                part = part._replace(call_id=_call_id(prompt, params.seed + number * request.n))
            parts.append((part, ForcedCompletion(model, prompt, own, encoding, pieces)))
            used = min(used + len(pieces), cap)
            # A limit of the server's own must not break JSON that the caller's cap has room for.
            self._check_length(used, "n" if request.n > 1 else "max_tokens")
        return parts, cap - used

    def _encode(self, text: str) -> tuple[Encoding, list[str]]:
        self._given_characters += len(text)
        check(self._given_characters, self._limits.copied_characters, "n", "scripted characters")
        if text not in self._encoded:
            tokenizer = self._request.model.tokenizer
            encoding = compute(lambda: tokenizer.encode_reply(text, NO_CAP), len(text))
            self._encoded[text] = encoding, compute(lambda: tokenizer.pieces(encoding), len(text))
        return self._encoded[text]

    def _check_length(self, tokens: int, field: str) -> None:
        request = self._request
        self._limits.check_reply(
            tokens, request.choices, request.alternatives, request.field(field)
        )


def _call_id(prompt: Encoding, seed: int) -> str:
    """It differs from turn to turn, as the prompt or else the seed does."""
    return f"{(seed + (crc32(prompt.ids.tobytes()) << 32)) % 2**64:016x}"
