"""The engine's events as a GenerateContentResponse. A stream is a series of the same shape."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import orjson

from nextword.api.gemini.provider import error_body
from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import LOG_ZERO
from nextword.api.http.replies import JSON, PLACEHOLDER, event, event_template, json_object, new_id
from nextword.api.http.serving import Formatter
from nextword.engine.events import Delta, Finish, Output, Usage
from nextword.engine.generation import Generation
from nextword.errors import NextwordError
from nextword.json_text import Json

# A script may also give one of Gemini's own reasons, such as recitation.
FINISH_REASONS = {"length": "MAX_TOKENS", "tool_calls": "STOP", "content_filter": "SAFETY"}


class ContentFormatter(Formatter):
    filler = b"\n"  # google-genai would try to parse a comment

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        config = context.body["generation_config"]
        self._shows_thoughts = config["thinking_config"].get("include_thoughts")
        self._envelope = {"modelVersion": context.requested_name, "responseId": new_id()}
        self._usage = usage_metadata(Usage(generation.prompt_tokens, 0))  # until the last chunk
        # For each candidate, the entries that no chunk has carried: (logprob, chosen, top).
        self._logprobs: dict[int, list[tuple[float, object, object]]] = defaultdict(list)

    def record(self, delta: Delta) -> None:
        if delta.part.kind != "reasoning":
            for token, token_id in zip(delta.logprobs, delta.chunk.ids, strict=False):
                logprob = max(token.logprob, LOG_ZERO)
                chosen = _token(token.utf8, logprob) | {"tokenId": token_id}
                # Serialized now, since serializing a long reply at once would stall the worker.
                top = orjson.dumps({"candidates": [_token(*each) for each in token.top]}).decode()
                self._logprobs[delta.choice].append((logprob, chosen, orjson.Fragment(top)))

    def full_response(self, finish: Finish) -> Json:
        return self._last_chunk(finish, is_streamed=False)

    def events(self, delta: Delta) -> bytes:
        self.record(delta)
        kind, texts = delta.part.kind, delta.chunk.texts
        if not self._is_shown_as_text(kind):
            return b""
        if delta.logprobs:  # one chunk for these tokens, so that each entry is sent once
            texts = ["".join(texts)]
        candidate = self._candidate(delta.choice, [_text_part(kind, PLACEHOLDER)])
        chunk = {"candidates": [candidate], "usageMetadata": self._usage, **self._envelope}
        return event_template(chunk, self._write)(texts if delta.logprobs else filter(None, texts))

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        yield self._write_last(self._last_chunk(finish, is_streamed=True))

    def error_event(self, error: NextwordError) -> bytes:
        return self._write_last(error_body(error))

    def _write(self, chunk: object) -> bytes:
        return event(chunk)

    def _write_last(self, chunk: object) -> bytes:
        return event(chunk)

    def _is_shown_as_text(self, kind: str) -> bool:
        return kind != "tool_call" and (kind != "reasoning" or bool(self._shows_thoughts))

    def _last_chunk(self, finish: Finish, is_streamed: bool) -> Json:
        candidates = [self._finished(*each, is_streamed) for each in enumerate(finish.outputs)]
        usage = usage_metadata(finish.usage)
        return {"candidates": candidates, "usageMetadata": usage, **self._envelope}

    def _finished(self, index: int, output: Output, is_streamed: bool) -> Json:
        reason = FINISH_REASONS.get(output.finish_reason, output.finish_reason.upper())
        parts, calls = [], list[Json]()
        for (kind, name, call_id), completion in output.parts:
            if kind == "refusal" and reason == "STOP":
                reason = "SAFETY"
            if kind != "tool_call":  # a call is sent whole, in the last chunk
                if not is_streamed and completion.text and self._is_shown_as_text(kind):
                    parts.append(_text_part(kind, completion.text))
            elif arguments := json_object(completion.text):
                calls.append({"functionCall": {"name": name, "args": arguments, "id": call_id}})
            elif reason == "STOP":
                reason = "MALFORMED_FUNCTION_CALL"
        if calls:  # clients only carry a signature back, so any steady text will do
            calls[0]["thoughtSignature"] = b64encode(b"signed by nextword").decode()
        parts = parts + calls or [{"text": ""}] * (reason == "STOP")
        return self._candidate(index, parts) | {"finishReason": reason}

    def _candidate(self, index: int, parts: list[Json]) -> Json:
        content = {"parts": parts, "role": "model"} if parts else {"role": "model"}
        candidate: Json = {"content": content, "index": index}
        if entries := self._logprobs.pop(index, None):
            logprobs, chosen, top = zip(*entries, strict=True)
            alternatives = {"topCandidates": top} if self.generation.request.logprobs else {}
            candidate["logprobsResult"] = {"chosenCandidates": chosen, **alternatives}
            candidate["avgLogprobs"] = fmean(logprobs)
        return candidate


class ArrayFormatter(ContentFormatter):
    """Without ?alt=sse, the chunks are the items of one JSON array."""

    stream_type = JSON
    _opening = b"["

    def events(self, delta: Delta) -> bytes:
        return self._open() + super().events(delta)

    def _write(self, chunk: object) -> bytes:
        return orjson.dumps(chunk) + b",\n"

    def _write_last(self, chunk: object) -> bytes:
        return self._open() + orjson.dumps(chunk) + b"]"

    def _open(self) -> bytes:
        opening, self._opening = self._opening, b""
        return opening


def usage_metadata(usage: Usage) -> Json:
    prompt, completion, cached, thoughts = usage[:4]
    counts = {
        "candidatesTokenCount": max(completion - thoughts, 0),
        "thoughtsTokenCount": thoughts,
        "cachedContentTokenCount": cached,
    }
    return {
        "promptTokenCount": prompt,
        **{name: count for name, count in counts.items() if count},  # protobuf leaves out zeros
        "totalTokenCount": prompt + completion,
        "promptTokensDetails": [{"modality": "TEXT", "tokenCount": prompt}],
    }


def _text_part(kind: str, text: object) -> Json:
    return {"text": text, "thought": True} if kind == "reasoning" else {"text": text}


def _token(utf8: bytes, logprob: float) -> Json:
    return {"token": utf8.decode(errors="replace"), "logProbability": logprob}
