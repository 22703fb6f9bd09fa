"""Letting a request in: its place in the queue, and what the server's scenario says of it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from flask import Response, after_this_request

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import current_provider
from nextword.api.monitoring.metrics import RUNNING, WAITING, Meter
from nextword.background import compute, in_own_thread
from nextword.engine.events import Delta, Event
from nextword.engine.request import Message, Request, Tool
from nextword.engine.scheduler import LARGE_REPLY_BYTES, Need, model_needs, reply_needs
from nextword.loop.model import Model
from nextword.simulation.playback import AS_USUAL, Plan
from nextword.simulation.rate_limit import Allowances, RateLimitError
from nextword.simulation.rules import RuleInput

T = TypeVar("T")

ALTERNATIVE_BYTES = 200  # roughly, as Python objects and then as JSON


def admit(
    context: RequestContext, meter: Meter, needs: Sequence[Need], asked: RuleInput | None
) -> Plan:
    """Wait until the request may run. The plan that comes back must be closed."""
    simulator = context.service.simulator if asked else None
    needs = [*needs, *simulator.needs()] if simulator else needs
    # The queue comes first, so that a request that gets its 429 uses up no rule or rate limit.
    slot = context.service.queue.enter(needs) if needs else None
    try:
        plan = AS_USUAL
        if simulator and asked:
            plan = simulator.plan(asked, context.simulation_headers, _send_rate_limits)
        if slot:
            slot.wait(lambda: meter.enter(WAITING))
    except BaseException as error:
        if slot:
            slot.close()
        meter.enter(None)
        if isinstance(error, RateLimitError):
            _send_rate_limits(error.allowances)
        raise
    meter.enter(RUNNING)
    return plan._replace(slot=slot)


def rule_input(context: RequestContext, messages: Sequence[Message], **more: Any) -> RuleInput:
    # The name may have been shortened since it was sent, as Ollama's "NAME:latest" is.
    asked = (context.as_sent.get("model"), context.requested_name, context.deployment)
    names = (*filter(None, asked), context.model_name)
    return RuleInput(context.route, names, messages, header=context.request.headers.get, **more)


def offered_tools(context: RequestContext, request: Request) -> list[Tool] | None:
    """With the provider's own, such as Claude's `bash`, which have a name but no schema."""
    if request.messages is None:
        return None
    sent = context.as_sent.get("tools")
    named = [each.get("name") for each in sent if type(each) is dict] if type(sent) is list else []
    known = {tool.name for tool in request.tools}
    return [*request.tools, *(Tool(n, {}) for n in named if type(n) is str and n not in known)]


def run_model(
    context: RequestContext, model: Model, job: Callable[[], T], tokens: int, size: int
) -> T:
    """For a route that uses a model once, on up to `tokens` tokens and `size` bytes."""
    meter = context.service.metrics.meter(context.model_name)
    needs = model_needs(model, context.service.limits, model.kv_cache_bytes(tokens))
    with closing(admit(context, meter, needs, None)):
        try:
            return in_own_thread(job) if model.runs_in_thread else compute(job, size)
        finally:
            meter.enter(None)


def few_at_a_time(
    context: RequestContext, events: Iterator[Event], alternatives: int
) -> Iterator[Event]:
    """Once an unstreamed reply's alternatives have grown large, it waits for room to finish."""
    size, limits = 0, context.service.limits
    for event in events:
        yield event
        if isinstance(event, Delta):
            size += len(event.chunk.ids) * alternatives * ALTERNATIVE_BYTES
        if size > LARGE_REPLY_BYTES:
            needs = reply_needs(
                "being built", limits.alternatives * ALTERNATIVE_BYTES, limits.waiting
            )
            with closing(context.service.queue.enter(needs)) as slot:
                slot.wait(lambda: None)
                yield from events


def _send_rate_limits(allowances: Allowances) -> None:
    @after_this_request
    def add_headers(reply: Response) -> Response:
        for name, value in current_provider().rate_limit_headers(allowances).items():
            reply.headers.setdefault(name, value)  # a scripted error may have its own
        return reply
