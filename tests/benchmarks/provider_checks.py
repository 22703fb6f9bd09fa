"""What OpenAI's checks and the stored responses cost, and how a long conversation scales."""

import time
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import orjson
from werkzeug.test import EnvironBuilder

from nextword.api.app import create_app
from nextword.api.http.context import Service
from nextword.engine.limits import Limits
from nextword.engine.request import Message
from nextword.models.catalog import Catalog
from nextword.models.specs import BUNDLED
from tests.benchmarks.tools import heading, row
from tests.helpers import HELLO

CHAT, RESPONSES = "/models/assistant/v1/chat/completions", "/models/assistant/v1/responses"
# In place of each check on a plain chat request: the least that gives the same reply.
UNCHECKED = {
    "nextword.api.openai.messages._read_turns": lambda sent: [[Message(*sent[0].values())]],
    "nextword.api.openai.messages.check_tool_results": lambda turns: None,
    "nextword.api.openai.request.rules_apply": lambda context: False,
}


def checks_and_store(options, folder):
    """The application is called directly. A server's own work would only shrink each share."""
    service = Service(Catalog([BUNDLED]), Limits())
    app = create_app(service, access_log=False)
    compare = partial(side_by_side, options.seconds)

    chat = caller(app, CHAT, messages=HELLO)
    unstored = caller(app, RESPONSES, input="Hello", store=False)
    heading("A plain request", "Without, µs", "With, µs", "Cost")
    for name, (without, plain) in {
        "Chat, and OpenAI's checks": compare(chat, chat, first_patches=UNCHECKED),
        "Responses, and the store": compare(unstored, caller(app, RESPONSES, input="Hello")),
    }.items():
        row(name, f"{without * 1e6:.0f}", f"{plain * 1e6:.0f}", f"{plain / without - 1:.1%}")

    print()
    heading("A conversation's next turn", "20 turns, 5 tools, ms", "200 and 50, ms", "Times")
    for name, make in {"Chat": by_chat, "Responses": by_items, "Stored": by_id}.items():
        small, large = compare(make(app, 20, 5), make(app, 200, 50))
        row(name, f"{small * 1e3:.2f}", f"{large * 1e3:.2f}", f"{large / small:.1f}")


def caller(app, path, **body):
    content = orjson.dumps({"model": "gpt-4o", "seed": 0} | body)
    environ = EnvironBuilder(path, method="POST", data=content).get_environ()
    environ["waitress.client_disconnected"] = lambda: False

    def start_response(status, headers):
        assert status == "200 OK", status

    def call():
        environ["wsgi.input"].seek(0)
        return b"".join(app(dict(environ), start_response))

    return call


def side_by_side(seconds, first, second, first_patches=None):
    """Each one's seconds for a call, from its best of many short rounds taken in turn."""
    best, end = [1e9, 1e9], time.monotonic() + 2 * seconds
    while best[1] == 1e9 or time.monotonic() < end:
        with ExitStack() as patches:
            for target, stand_in in (first_patches or {}).items():
                patches.enter_context(patch(target, stand_in))
            best[0] = min(best[0], seconds_each(first))
        best[1] = min(best[1], seconds_each(second))
    return best


def seconds_each(call, count=20):
    began = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - began) / count


def functions(count):
    properties = {"city": {"type": "string"}, "days": {"type": "array", "items": {"enum": [1, 2]}}}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    schema["additionalProperties"] = False
    return [{"name": f"tool_{n}", "parameters": schema, "strict": True} for n in range(count)]


def turns(count):
    """Each is a question, a call and its result."""
    for n in range(count):
        question = {"role": "user", "content": f"What is the weather like in city {n} this week?"}
        yield question, f"call_{n}", {"name": "tool_0", "arguments": '{"city": "Oslo"}'}, "Sunny."


def by_chat(app, count, tool_count):
    messages = []
    for question, call_id, function, result in turns(count):
        call = {"id": call_id, "type": "function", "function": function}
        messages += [question, {"role": "assistant", "tool_calls": [call]}]
        messages.append({"role": "tool", "tool_call_id": call_id, "content": result})
    tools = [{"type": "function", "function": each} for each in functions(tool_count)]
    return caller(app, CHAT, messages=messages, tools=tools)


def by_items(app, count, tool_count, **body):
    items = []
    for question, call_id, function, result in turns(count):
        items += [question, {"type": "function_call", "call_id": call_id, **function}]
        items.append({"type": "function_call_output", "call_id": call_id, "output": result})
    tools = [{"type": "function", **each} for each in functions(tool_count)]
    return caller(app, RESPONSES, input=items, tools=tools, **body)


def by_id(app, count, tool_count):
    """The new responses are not stored, or they would push out the one that they continue."""
    previous = orjson.loads(by_items(app, count - 1, tool_count)())["id"]
    return by_items(app, 1, tool_count, previous_response_id=previous, store=False)
