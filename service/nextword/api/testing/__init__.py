"""The routes that exist only under --testing: set the scenario, and see what was asked."""

from functools import partial
from typing import Annotated, TypedDict

from flask import Flask, current_app, g, request

from nextword.api.http.body import RequestSchema
from nextword.api.http.context import RequestContext, Service
from nextword.api.http.routing import Routes, mount
from nextword.api.http.schemas import OBJECT, as_given
from nextword.api.testing.recording import note_arrival, note_reply
from nextword.api.testing.scopes import SCOPE_NAME, Scope, Scopes, with_scopes
from nextword.api.testing.script import Script
from nextword.background import compute, current_task
from nextword.errors import NextwordError
from nextword.fields import integer, parsed
from nextword.json_text import Json
from nextword.simulation.scenario import read_answer

EXTENSION = "nextword.testing"


class ScenarioRequest(RequestSchema):
    scenario = parsed("The keys of a scenario file.", as_given, [OBJECT], required=True)


class ScenarioReply(TypedDict):
    id: Annotated[str, "Needed only if an answer is a `function`."]


class RequestsReply(TypedDict):
    requests: Annotated[
        list[Json],
        "Oldest first: `method`, `path`, `query`, `headers`, `body`, `status`, `reply`, `rule`, "
        "`body_truncated`, `reply_truncated` and `disconnected`.",
    ]
    dropped: Annotated[int, "Older ones not kept."]


class ProblemsReply(TypedDict):
    problems: Annotated[list[str], "Empty if the test may pass."]


class CallsReply(TypedDict):
    calls: Annotated[list[Json], "None or one, with `call`, `function` and `request`."]


class AnswerRequest(RequestSchema):
    call = integer("The number of the call.", required=True)
    answer = parsed(
        "What the function gave.", as_given, [OBJECT, {"type": "string"}], required=True
    )


class DoneReply(TypedDict):
    pass


routes = Routes("Only with --testing")


def install(app: Flask, service: Service, api_key: str | None) -> None:
    scopes = app.extensions[EXTENSION] = Scopes(service)
    app.wsgi_app = with_scopes(app.wsgi_app)  # type: ignore[method-assign,assignment]
    app.before_request(partial(note_arrival, scopes, api_key))
    app.after_request(note_reply)
    for route in routes:
        mount(app, service, route)


def _scope() -> Scope:
    scope: Scope = g.scope
    return scope


EXAMPLE = {"scenario": {"rules": [{"match": {"contains": "ping"}, "reply": "pong"}]}}


@routes.add("PUT", "/testing/scenario", ScenarioRequest, ScenarioReply, {"ping": EXAMPLE})
def set_scenario(context: RequestContext) -> dict[str, object]:
    """Lay a scenario over the one that the server started with, and start its counts again.

    Like every route, this also works below /scopes/ID/, for that scope alone.
    """
    _scope().set_scenario(context.body["scenario"], context.size)
    return {"id": _scope().script.name}


@routes.add("GET", "/testing/requests", reply=RequestsReply)
def list_requests(context: RequestContext) -> dict[str, object]:
    """List the latest requests and their replies, without any keys."""
    journal, listed = _scope().journal, []
    for entry in journal.entries:
        listed.append(compute(entry.describe, entry.size))
        current_task.get().yield_control()
    return {"requests": listed, "dropped": journal.dropped}


@routes.add("POST", "/testing/verify", reply=ProblemsReply)
def verify(context: RequestContext) -> dict[str, object]:
    """List the unused rules, unmatched requests and bad scripted calls. Each is listed once."""
    return {"problems": _scope().take_problems()}


@routes.add("DELETE", "/testing", reply=DoneReply)
def reset(context: RequestContext) -> dict[str, object]:
    """Go back to the scenario that the server started with, and forget all requests."""
    scopes: Scopes = current_app.extensions[EXTENSION]
    scopes.delete(request.environ[SCOPE_NAME])
    return {}


@routes.add("GET", "/testing/functions/<id>", reply=CallsReply)
def wait_for_call(context: RequestContext) -> dict[str, object]:
    """Wait a few seconds for a request whose answer is `{"function": NUMBER}`.

    The id is the scenario's. Once that has been replaced, this is a 404.
    """
    call = _script(context).next_call()
    if call is None:
        return {"calls": []}
    described = compute(call.request.describe, call.request.size)
    return {"calls": [{"call": call.number, "function": call.function, "request": described}]}


@routes.add("POST", "/testing/functions/<id>", AnswerRequest, DoneReply)
def answer_call(context: RequestContext) -> dict[str, object]:
    """Give the answer that a request is waiting for."""
    _script(context).give_answer(context.body["call"], read_answer(context.body["answer"]))
    return {}


def _script(context: RequestContext) -> Script:
    script = _scope().script
    if script.name != context.path_part("id"):
        raise NextwordError("That scenario is no longer in use.", code="not_found", status=404)
    return script
