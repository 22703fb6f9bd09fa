"""Serving a generation: from the engine's request to a reply, whole or streamed.

admission (the queue, the scenario) -> engine -> pacing and faults -> metrics -> formatter
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import orjson
from flask import Response

from nextword.api.http.admission import admit, few_at_a_time, offered_tools, rule_input
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import JSON, error_body, event, json_reply
from nextword.api.monitoring.metrics import RUNNING, Meter
from nextword.background import compute, current_task
from nextword.engine.embeddings import EmbeddingRequest, Embeddings, Vectors
from nextword.engine.events import Delta, Event, Finish
from nextword.engine.generation import Generation
from nextword.engine.request import UNSCRIPTED, Message, Request
from nextword.errors import HangUpError, NextwordError
from nextword.simulation.faults import Fault, SimulatedError
from nextword.simulation.playback import FaultError, Pacer

STREAM_HEADERS = [("Cache-Control", "no-cache"), ("X-Accel-Buffering", "no")]
MAX_BUFFERED_BYTES = 2**16
MALFORMED_JSON = b'{"id": "malformed-on-purpose", "choices": [{"text": "'
EmbeddingFormatter = Callable[[Vectors, int], object]  # the vectors, and the tokens that were read


class Formatter(ABC):
    """Puts the events in one route's form. Without a stream: `record`, then `full_response`."""

    stream_type = "text/event-stream; charset=utf-8"
    filler = b": cut\n\n"  # bytes that a client skips: in server-sent events, a comment

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        self.context = context
        self.generation = generation

    def record(self, delta: Delta) -> None:  # noqa: B027
        """Keep whatever `full_response` will need that `Finish` does not hold."""

    @abstractmethod
    def full_response(self, finish: Finish) -> object: ...

    @abstractmethod
    def events(self, delta: Delta) -> bytes: ...

    @abstractmethod
    def closing_events(self, finish: Finish) -> Iterator[bytes]: ...

    def error_event(self, error: NextwordError) -> bytes:
        return event(error_body(error))

    def malformed_event(self) -> bytes:
        return event(orjson.Fragment(MALFORMED_JSON))


def respond(
    context: RequestContext,
    request: Request,
    make_formatter: Callable[[RequestContext, Generation], Formatter],
    stream: bool,
) -> Response:
    service = context.service
    meter = service.metrics.meter(context.model_name)
    generation = Generation(request, service.limits)
    plan = None
    if service.simulator or generation.needs:
        messages = request.messages or [Message("user", generation.prompts[-1].text)]
        if request.continue_final_message:  # a rule reads the question, not the start of the answer
            messages = messages[:-1]
        asked = rule_input(
            context,
            messages,
            tools=offered_tools(context, request),
            tool_choice=request.tool_choice,
            schema=request.schema,
            prompt_tokens=generation.prompt_tokens,
            prompt_field=request.prompt_field,
        )
        plan = admit(context, meter, generation.needs, asked)

    def close() -> None:
        if plan:
            plan.close()
            generation.close()
        meter.close(generation)

    try:
        meter.enter(RUNNING)
        generation.start(plan.script if plan else UNSCRIPTED)
        events = plan.play(generation) if plan else generation.events()
        formatter = make_formatter(context, generation)
        if not stream:
            if request.alternatives:
                events = few_at_a_time(context, events, request.alternatives)
            reply = _full_response(events, formatter, meter)
            close()
            return reply
    except BaseException:
        close()
        raise
    body = _stream(events, formatter, meter, close, may_hold=not (plan and plan.fault))
    reply = Response(body, headers=STREAM_HEADERS, content_type=formatter.stream_type)
    reply.call_on_close(close)
    return reply


def _full_response(events: Iterator[Event], formatter: Formatter, meter: Meter) -> Response:
    try:
        for each in events:
            meter.note(each)
            if isinstance(each, Delta):
                formatter.record(each)
    except FaultError as due:
        return broken_reply(due.fault)
    assert isinstance(each, Finish)
    return json_reply(formatter.full_response(each))


def _stream(
    events: Iterator[Event],
    formatter: Formatter,
    meter: Meter,
    close: Callable[[], None],
    may_hold: bool,
) -> Iterator[bytes]:
    held = b""  # the last tokens go out in one write with the closing events
    try:
        for each in events:
            meter.note(each)
            if isinstance(each, Finish):
                for closing in formatter.closing_events(each):
                    if len(held) > MAX_BUFFERED_BYTES:
                        yield held
                        held = b""
                        current_task.get().yield_control()
                    held += closing
            elif may_hold and formatter.generation.is_finished:
                held += formatter.events(each)
            elif written := formatter.events(each):
                yield written
    except NextwordError as error:
        held = _error_event(formatter, error)
    except FaultError as due:
        if due.fault.kind == "cut":
            yield formatter.filler  # so that the headers are out even before any token
            raise HangUpError from None
        is_error = due.fault.kind == "error"
        held = (
            _error_event(formatter, due.fault.as_error())
            if is_error
            else formatter.malformed_event()
        )
    # Close before the last write, so that the caller's next request finds the slot free.
    close()
    yield held


def _error_event(formatter: Formatter, error: NextwordError) -> bytes:
    formatter.context.service.metrics.count_failure(error.status)
    written = formatter.error_event(error)
    if isinstance(error, SimulatedError) and error.body is not None:
        # The script's own JSON takes the place of ours, inside the provider's framing.
        before, after = written.partition(b"{")[0], written.rpartition(b"}")[2]
        return before + orjson.dumps(error.body) + after
    return written


def broken_reply(fault: Fault) -> Response:
    """What `error`, `cut` or `malformed` makes of a reply that is not streamed."""
    if fault.kind == "error":
        raise fault.as_error()
    return Response(_cut_short() if fault.kind == "cut" else MALFORMED_JSON, content_type=JSON)


def _cut_short() -> Iterator[bytes]:
    yield b"{"
    raise HangUpError


def respond_with_embeddings(
    context: RequestContext, request: EmbeddingRequest, formatter: EmbeddingFormatter
) -> Response:
    """A route that calls this is declared with `streams=True`, so that any fault can reach it."""
    meter = context.service.metrics.meter(context.model_name)
    embeddings = context.compute(lambda: Embeddings(request, context.service.limits))
    tokens = embeddings.prompt_tokens
    # A rule reads a batch as one message, so it can match any of its texts.
    texts = "\n".join([each for each in request.inputs if isinstance(each, str)])
    asked = rule_input(
        context, [Message("user", texts)], prompt_tokens=tokens, prompt_field="input"
    )
    plan = admit(context, meter, (), asked._replace(wants_words=False))
    # A short body can ask for millions of numbers.
    size = context.size + len(request.inputs) * (request.dimensions or request.usual_dimensions)
    try:
        due = Pacer(plan.latency, tokens, plan.jitter_rng).deadline
        reply = compute(lambda: json_reply(formatter(embeddings.vectors(), tokens)), size)
        task, fault = current_task.get(), plan.fault
        if fault and fault.kind != "stall":
            return broken_reply(fault)
        task.sleep_until(due)
        if fault:
            task.sleep_until(time.monotonic() + fault.seconds)
        meter.note_embedded(len(request.inputs), tokens)
        return reply
    finally:
        plan.close()
        meter.enter(None)


def as_json(vectors: Vectors) -> orjson.Fragment:
    """One vector or all, for a reply. Going by way of Python's floats is several times slower."""
    return orjson.Fragment(orjson.dumps(vectors, option=orjson.OPT_SERIALIZE_NUMPY))
