"""Putting a request to the server's scenario, if it has one."""

from collections.abc import Sequence

from flask import Response, after_this_request, current_app

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import current_provider
from nextword.engine.request import Message, Tool
from nextword.simulation.playback import AS_USUAL, Plan
from nextword.simulation.rate_limit import Allowances, RateLimitError
from nextword.simulation.rules import RuleInput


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
    # A protocol may have shortened the name that was sent, as Ollama's does "NAME:latest".
    asked = (context.as_sent.get("model"), context.requested_name, context.deployment)
    names = (*filter(None, asked), context.model_name)
    header = context.request.headers.get
    call = RuleInput(context.route, names, messages, tools, prompt_tokens, prompt_field, header)
    try:
        return simulator.plan(call, headers, _report)
    except RateLimitError as error:
        _report(error.allowances)
        raise


def _report(allowances: Allowances) -> None:
    @after_this_request
    def add_headers(reply: Response) -> Response:
        for name, value in current_provider(current_app).rate_limit_headers(allowances).items():
            reply.headers.setdefault(name, value)  # a scripted error may have its own
        return reply
