"""Serving a generation: from the engine's request to a reply, whole or streamed.

admission (the queue, the scenario) -> engine -> pacing and faults -> metrics -> formatter
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import orjson
from flask import Response

from nextword.api.http.admission import admit, rule_input
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import JSON, error_body, event, json_reply
from nextword.background import current_task
from nextword.engine.events import Delta, Event, Finish
from nextword.engine.generation import Generation
from nextword.engine.request import Message, Request
from nextword.errors import HangUpError, NextwordError
from nextword.simulation.faults import Fault
from nextword.simulation.playback import AS_USUAL, FaultError

STREAM_HEADERS = [("Cache-Control", "no-cache"), ("X-Accel-Buffering", "no")]
MAX_BUFFERED_BYTES = 2**16  # bytes
MALFORMED_JSON = b'{"id": "malformed-on-purpose", "choices": [{"text": "'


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
    plan = AS_USUAL
    if service.simulator or generation.needs:
        messages = request.messages or [Message("user", generation.prompts[-1].text)]
        if request.continue_final_message:  # a rule reads the question, not the start of the answer
            messages = messages[:-1]
        tokens = generation.prompt_tokens
        asked = rule_input(context, messages, request.tools, tokens, request.prompt_field)
        plan = admit(context, meter, generation.needs, asked)

    def close() -> None:
        plan.close()
        generation.close()
        meter.close(generation)

    try:
        meter.note_running()
        generation.start(plan.script)
        formatter, events = make_formatter(context, generation), meter.watch(plan.play(generation))
        if not stream:
            reply = _full_response(events, formatter)
            close()
            return reply
    except BaseException:
        close()
        raise
    body = _stream(events, formatter, close, may_hold=plan.fault is None)
    reply = Response(body, headers=STREAM_HEADERS, content_type=formatter.stream_type)
    reply.call_on_close(close)
    return reply


def _full_response(events: Iterator[Event], formatter: Formatter) -> Response:
    try:
        for each in events:
            if isinstance(each, Delta):
                formatter.record(each)
    except FaultError as due:
        return broken_reply(due.fault)
    assert isinstance(each, Finish)
    return json_reply(formatter.full_response(each))


def _stream(
    events: Iterator[Event], formatter: Formatter, close: Callable[[], None], may_hold: bool
) -> Iterator[bytes]:
    held = b""  # the last tokens go out in one write with the closing events
    try:
        for each in events:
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
        held = formatter.error_event(error)
    except FaultError as due:
        if due.fault.kind == "cut":
            yield formatter.filler  # so that the headers are out even before any token
            raise HangUpError from None
        is_error = due.fault.kind == "error"
        held = (
            formatter.error_event(due.fault.as_error()) if is_error else formatter.malformed_event()
        )
    # Before the last write, so that a caller who has the whole reply finds its slot free.
    close()
    yield held


def broken_reply(fault: Fault) -> Response:
    """What `error`, `cut` or `malformed` makes of a reply that is not streamed."""
    if fault.kind == "error":
        raise fault.as_error()
    return Response(_cut_short() if fault.kind == "cut" else MALFORMED_JSON, content_type=JSON)


def _cut_short() -> Iterator[bytes]:
    yield b"{"
    raise HangUpError
