"""What `verify` reports, replies from functions, and checks of a script against its request."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import ollama
import openai
import pytest
from google import genai

from nextword.testing.server import ScriptNotFollowedError
from tests.helpers import HELLO, eventually, raw_request
from tests.simulation.test_scripts import CHAT, answer, run_agent, tool, user

CLAUDE = {"model": "assistant", "max_tokens": 99}


def problems(server):
    with pytest.raises(ScriptNotFollowedError) as raised:
        server.verify()
    server.verify()  # each is reported once
    return str(raised.value)


@pytest.mark.parametrize(
    ("match", "why"),
    [
        ({"contains": "wether"}, "`contains` wants 'wether', but found the text 'The weather?'"),
        ({"regex": "weather!"}, "`regex` wants 'weather!', but found the text 'The weather?'"),
        ({"contains": "weather", "offers": "ff"}, "`offers` wants 'ff', but found the tool 'f'"),
        ({"contains": "weather", "system": "Be"}, "`system` wants 'Be', but found no system"),
        ({"contains": "weather", "turn": 1}, "`turn` wants '1', but found the turn '0'"),
        ({"contains": "weather", "header": {"Api-Key": "sesame"}}, "`header` wants 'Api-Key'"),
    ],
)
def test_an_unused_rule_is_shown_with_the_nearest_request(scripted, match, why):
    scripted.set_rules([{"match": match, "reply": "Sunny."}])
    for text in ("Hello", "The weather?", "Goodbye"):
        answer(scripted, user(text), tools=[tool("f")])
    message = problems(scripted)
    assert message.startswith("No request used rules[0] (") and "sesame" not in message
    assert f"The nearest is the user message 'The weather?' on {CHAT}: {why}" in message


def test_other_reasons_for_an_unused_rule(scripted):
    scripted.set_rules([{"reply": "First."}, {"reply": "Never."}])
    answer(scripted)
    scripted.set_rules([{"reply": "Replaced."}])
    scripted.set_rules([{"reply": "Unreached."}, {"reply": "Spare.", "optional": True}])
    scripted.error(CHAT)
    shadowed, replaced, unreached = problems(scripted).splitlines()
    assert "rules[1]" in shadowed and "it matches, but rules[0] answered it" in shadowed
    assert "No request came after it was set" in replaced
    assert f"'{CHAT}', with status 400" in unreached


def test_an_unmatched_request_is_shown_with_the_nearest_rule(scripted):
    rules = [{"match": {"contains": word}, "reply": "a"} for word in ("refund", "Helo", "parcel")]
    scripted.set_rules([rule | {"optional": True} for rule in rules], unmatched="error")
    message = scripted.error(CHAT, messages=HELLO)["message"]
    assert "The nearest is rules[1] (contains 'Helo')" in message
    assert problems(scripted) == message


def test_each_request_names_its_rule_and_a_rate_may_never_strike(scripted):
    rules = [{"rate": 0, "reply": "a"}, {"times": 1, "reply": {"fault": 429}}]
    scripted.set_rules([*rules, {"times": 1, "reply": "b"}])
    for _ in range(3):
        scripted.post("/generate")
    assert [each.rule for each in scripted.requests] == [1, 2, None]
    scripted.verify()


@pytest.mark.parametrize(
    ("call", "choice", "why"),
    [
        ({"name": "fnd"}, "auto", "does not offer it. Did you mean 'find'?"),
        ({"name": "find", "arguments": {"id": "7"}}, "auto", "$.id: '7' is not of type 'integer'"),
        ({"name": "find"}, "none", "tool_choice does not allow it"),
        ({"name": "find"}, tool("other"), "tool_choice does not allow it"),
    ],
)
def test_a_call_that_no_model_could_make(scripted, call, choice, why):
    asked = {"messages": HELLO, "tools": [tool("find"), tool("other")], "tool_choice": choice}
    scripted.set_rules([{"reply": [{"tool_call": call}, {"tool_call": call, "unchecked": True}]}])
    assert why in scripted.error(CHAT, **asked)["message"]
    assert why in problems(scripted)
    assert scripted.ok(CHAT, **asked)["choices"][0]["message"]["tool_calls"]


def test_a_script_may_call_a_providers_own_tool(scripted):
    scripted.set_rules([{"reply": {"tool_call": {"name": "bash", "arguments": {"command": "ls"}}}}])
    tools = [{"type": "bash_20250124", "name": "bash"}]
    assert scripted.ok("/v1/messages", **CLAUDE, messages=HELLO, tools=tools)["content"][0]["input"]


def test_a_result_with_text_after_it_is_a_result(scripted):
    call = {"type": "tool_use", "id": "a", "name": "f", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": "42"}
    turns = [("assistant", [call]), ("user", [result, {"type": "text", "text": "Be brief."}])]
    messages = [*HELLO, *({"role": role, "content": content} for role, content in turns)]
    tools = [{"name": "f", "input_schema": {"type": "object"}}]
    unscripted = scripted.ok("/v1/messages", **CLAUDE, messages=messages, tools=tools)
    assert unscripted["stop_reason"] == "end_turn"
    scripted.set_rules([{"match": {"tool": "f", "regex": r"\d+"}, "reply": "It is {0}."}])
    reply = scripted.ok("/v1/messages", **CLAUDE, messages=messages)
    assert reply["content"][0]["text"] == "It is 42."


def test_json_stays_valid_and_takes_the_schemas_types(scripted):
    reply = {"json": {"name": "{1}", "age": "{2}"}}
    scripted.set_rules([{"match": {"regex": r"name is (.+), (\d+)"}, "reply": reply}])
    schema = {"type": "object", "properties": {"age": {"type": "integer"}}}
    wanted = {"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}
    said = answer(scripted, user('name is Bob "the" B, 7'), response_format=wanted)["message"]
    assert json.loads(said["content"]) == {"name": 'Bob "the" B', "age": 7}


def test_any_providers_error_in_mid_stream(scripted):
    def script(**error):
        scripted.set_rules([{"reply": {"text": "a b c d e", "fault": "error:3", "error": error}}])

    script(status=529, message="Overloaded")
    claude, text = anthropic.Anthropic(base_url=scripted.url, api_key="x"), ""
    with (
        pytest.raises(anthropic.APIStatusError, match="overloaded_error"),
        claude.messages.stream(**CLAUDE, messages=HELLO) as stream,
    ):
        for piece in stream.text_stream:
            text += piece
    assert text == "a b c"

    script(status=429, code="insufficient_quota")
    assert scripted.events(CHAT, messages=HELLO)[-1]["error"]["code"] == "insufficient_quota"
    assert scripted.error(CHAT, 429, messages=HELLO)["code"] == "insufficient_quota"

    script(status=500, body={"error": "out of memory"})
    assert scripted.events(CHAT, messages=HELLO)[-1] == {"error": "out of memory"}
    with pytest.raises(ollama.ResponseError, match="out of memory"):
        list(ollama.Client(scripted.url).chat("assistant", HELLO, stream=True))


def test_a_function_passes_an_id_from_one_tool_to_the_next(scripted):
    def refund(request):
        found = request.body["messages"][-1]["tool_call_id"]
        return {"tool_call": {"name": "refund", "arguments": {"of": found}}}

    scripted.set_rules([{"steps": [{"tool_call": {"name": "find"}}, refund, [lambda _: "Done."]]}])
    _, [(_, arguments)], text = run_agent(scripted, "Go", [tool("find"), tool("refund")])
    call = scripted.requests[0].reply["choices"][0]["message"]["tool_calls"][0]
    assert (arguments, text) == ({"of": call["id"]}, "Done.")
    scripted.verify()


def test_functions_run_side_by_side_and_each_answer_finds_its_request(scripted):
    together = threading.Barrier(10, timeout=30)

    def echo(request):
        together.wait()
        return request.body["prompt"]

    scripted.set_rules([{"reply": echo}])
    prompts = [f"the {'cat ' * n}" for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        assert (
            list(pool.map(lambda p: scripted.ok("/generate", prompt=p)["text"], prompts)) == prompts
        )


@pytest.mark.parametrize(
    ("function", "kind", "message"),
    [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda _: None, TypeError, "returned None"),
        (lambda _: {"txet": "a"}, ValueError, "Did you mean 'text'"),
        (lambda _: {"json": object()}, TypeError, "A rule cannot hold"),
        (lambda _: {"tool_call": {"name": "f"}}, ScriptNotFollowedError, "does not offer it"),
    ],
)
def test_a_function_that_goes_wrong(scripted, function, kind, message):
    scripted.set_rules([{"reply": function}])
    assert message in scripted.error(CHAT, messages=HELLO)["message"]
    with pytest.raises(kind, match=message):
        scripted.verify()


def test_a_reset_frees_a_waiting_request_and_ends_the_polling(scripted):
    before, called, release = set(threading.enumerate()), threading.Event(), threading.Event()
    scripted.set_rules([{"reply": lambda _: called.set() or (release.wait(30) and "Late.")}])
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(scripted.error, "/generate")
        assert called.wait(30)
        scripted.reset()
        assert waiting.result()["code"] == "function_failed"
    release.set()
    eventually(lambda: set(threading.enumerate()) <= before)
    scripted.verify()


def test_forty_tools_count_as_input(scripted):
    described = {"description": "Look a word up. " * 50, "input_schema": {"type": "object"}}
    tools = [{"name": f"tool_{n}", **described} for n in range(40)]
    bare, loaded = (
        scripted.ok("/v1/messages/count_tokens", model="assistant", messages=HELLO, tools=each)
        for each in ([], tools)
    )
    assert loaded["input_tokens"] > bare["input_tokens"] + 40 * 250
    reply = scripted.ok("/v1/messages", **CLAUDE, messages=HELLO, tools=tools)
    assert reply["usage"]["input_tokens"] == loaded["input_tokens"]


def test_a_full_model_queue_uses_up_no_rule_and_no_rate_limit(start_server, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nvocabulary = ['a', '</s>']\n"
        "def predict(context):\n    time.sleep(0.01)\n    return {'a': 1.0}\n"
    )
    limits = ("--max-running=1", "--max-waiting=1")
    server = start_server("--testing", "--model", tmp_path / "slow.py", *limits)
    server.set_rules([{"reply": ["First.", "Second."]}], rate_limit={"requests_per_minute": 1})
    endless = {"model": "slow", "max_tokens": 30_000, "stream": True}
    with server.connect() as running, server.connect() as waiting:
        for connection in (running, waiting):
            connection.sendall(raw_request("/scopes/other/generate", endless))
        eventually(lambda: server.metric("num_requests_waiting") == 1)
        assert server.error("/generate", 429, model="slow")["code"] == "queue_full"
    assert server.ok("/generate")["text"] == "First."


@pytest.mark.parametrize("prefix", ["", "/models/assistant"])
def test_only_the_scenarios_models_exist(scripted, prefix):
    scripted.set_rules(models=["gpt-4o", "claude-sonnet-4-6"])
    url = scripted.url + prefix
    gpt = openai.OpenAI(base_url=url + "/v1", api_key="x")
    azure = openai.AzureOpenAI(azure_endpoint=url, api_key="x", api_version="1")
    claude = anthropic.Anthropic(base_url=url, api_key="x")
    gemini = genai.Client(api_key="x", vertexai=False, http_options={"base_url": url})
    assert [each.id for each in gpt.models.list()] == ["gpt-4o", "claude-sonnet-4-6"]
    for call in (
        lambda name: gpt.chat.completions.create(model=name, messages=HELLO),
        lambda name: gpt.embeddings.create(model=name, input="a"),
        lambda name: gpt.models.retrieve(name),
        lambda name: azure.chat.completions.create(model=name, messages=HELLO),
        lambda name: claude.messages.create(model=name, messages=HELLO, max_tokens=9),
        lambda name: ollama.Client(url).chat(name, HELLO),
        lambda name: gemini.models.generate_content(model=name, contents="Hello"),
    ):
        assert call("gpt-4o")
        for name in ("gpt-4p", "toy"):
            with pytest.raises(Exception) as raised:
                call(name)
            assert (getattr(raised.value, "status_code", None) or raised.value.code) == 404
    assert scripted.ok("/generate", model="toy")["text"]


def test_a_slow_regex_is_reported(scripted):
    scripted.set_rules([{"match": {"regex": "(a|aa)+$"}, "reply": "x"}])
    scripted.error("/generate", prompt="a" * 99 + "!")
    assert "takes too long" in problems(scripted)


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ({"steps": ["One.", "Two."]}, "steps[1]"),
        ({"steps": [["One.", "Again."]]}, "steps[0][1]"),
        ({"reply": ["One.", "Two."]}, "reply[1]"),
    ],
)
def test_a_program_that_stops_halfway_through_a_rule_is_reported(scripted, rule, left):
    scripted.set_rules([rule])
    answer(scripted, user("Hi"))
    assert problems(scripted).startswith(f"No request reached {left} of rules[0].")
    scripted.set_rules([rule | {"optional": True}])
    answer(scripted, user("Hi"))
    scripted.verify()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"match": {"contains": None}, "reply": "a"}, "contains is null, so the rule would match"),
        ({"reply": {"text": None}}, "text is null, so nothing is scripted"),
        ({"reply": {"city": "Oslo"}}, "put it under `json`"),
    ],
)
def test_a_rule_that_would_quietly_mean_something_else_is_refused(scripted, rule, message):
    with pytest.raises(ValueError, match=message):
        scripted.set_rules([rule])


def test_a_reply_may_be_an_async_function(scripted):
    async def reply(request):
        return request.method

    scripted.set_rules([{"reply": reply}])
    assert scripted.ok("/generate")["text"] == "POST"


def test_the_totals_hold_the_scripted_parts_of_a_usage(scripted):
    usage = {"cached_tokens": 500, "reasoning_tokens": 50}
    scripted.set_rules([{"reply": {"text": "x", "usage": usage}}])
    assert scripted.ok(CHAT, messages=HELLO)["usage"]["total_tokens"] == 550
    claude = scripted.ok("/v1/messages", messages=HELLO, **CLAUDE)["usage"]
    assert claude["cache_read_input_tokens"] == 500
