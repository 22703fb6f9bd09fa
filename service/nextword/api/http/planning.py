"""Putting a request to the server's scenario, if it has one."""

from collections.abc import Sequence

from flask import Response, after_this_request, current_app

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import current_protocol
from nextword.engine.request import Message, Tool
from nextword.simulation.playback import AS_USUAL, Plan
from nextword.simulation.rate_limit import Allowances, RateLimitError
from nextword.simulation.rules import Call


def plan_for(
    context: RequestContext,
    messages: Sequence[Message],
    tools: Sequence[Tool],
    prompt_tokens: int,
    prompt_field: str,
) -> Plan:
    headers, simulator = context.simulation_headers(), context.service.simulator
    if simulator is None:
        return AS_USUAL
    names = (context.requested_name, context.model_name, context.deployment or context.model_name)
    header = context.request.headers.get
    call = Call(context.route, names, messages, tools, prompt_tokens, prompt_field, header)
    try:
        plan = simulator.plan(call, headers)
    except RateLimitError as error:
        _report(error.allowances)
        raise
    if plan.allowances:
        _report(plan.allowances)
    return plan


def _report(allowances: Allowances) -> None:
    @after_this_request
    def add_headers(reply: Response) -> Response:
        reply.headers.update(current_protocol(current_app).rate_limit_headers(allowances))
        return reply
