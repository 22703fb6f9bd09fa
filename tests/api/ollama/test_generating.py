"""/api/chat and /api/generate, through Ollama's client."""

import json
from datetime import datetime

import httpx
import pytest
from ollama import ResponseError
from pydantic import BaseModel

from tests.api.wrong_values import statuses_for_wrong_values
from tests.helpers import HELLO

ASK = {"model": "assistant", "messages": HELLO}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"type": "function", "function": {"name": "get_weather", "parameters": CITY}}
CALLS = [{"name": "get_weather", "arguments": {"city": "Åre"}}, {"name": "get_time"}]


def chat(ollama, options=(), **fields):
    """The whole reply, once its stream has been found to add up to it."""
    asked = ASK | {"options": {"seed": 0, **dict(options)}} | fields
    whole = ollama.chat(**asked)
    lines = list(ollama.chat(**asked, stream=True))
    assert [each.done for each in lines] == [False] * (len(lines) - 1) + [True]
    assert {each.model for each in lines} == {whole.model} == {asked["model"]}
    for key, nothing in ("content", ""), ("thinking", ""), ("tool_calls", []):
        pieces = [piece for each in lines for piece in each.message.get(key) or nothing]
        assert pieces == list(whole.message.get(key) or nothing)
    assert [entry for each in lines for entry in each.logprobs or ()] == (whole.logprobs or [])
    for key in "done_reason", "prompt_eval_count", "eval_count":
        assert lines[-1][key] == whole[key]
    return whole


def test_it_streams_json_lines_unless_told_not_to(server):
    response = server.post("/api/chat", ASK)
    assert response.headers["Content-Type"] == "application/x-ndjson"
    *lines, last, nothing = response.text.split("\n")
    assert len(lines) > 2 and not nothing
    for each in map(json.loads, lines):
        assert each.keys() == {"model", "created_at", "message", "done"}
        assert each["message"]["content"] and datetime.fromisoformat(each["created_at"]).tzinfo
    # Front ends read `message` on the last line too.
    assert json.loads(last)["message"] == {"role": "assistant", "content": ""}
    whole = server.post("/api/chat", ASK | {"stream": False})
    assert whole.headers["Content-Type"] == "application/json" and whole.json()["done"]


def test_a_name_may_end_in_latest(ollama, scripted):
    assert chat(ollama, model="assistant:latest").message == chat(ollama).message
    rules = [{"match": {"model": "llama3.2"}, "reply": "Matched."}]
    scripted.set_rules(rules, aliases={"llama3.2": "toy", "qwen3:4b": "toy", "x:latest": "toy"})
    assert chat(ollama, model="llama3.2:latest").message.content == "Matched."
    assert chat(ollama, model="qwen3:4b").message == chat(ollama, model="x:latest").message


def test_options(ollama):
    def said(**options):
        return chat(ollama, options, model="toy").message.content

    assert said(seed=1) != said(seed=2)
    greedy = said(temperature=0, num_predict=12)
    for narrowed in {"top_k": 1.0}, {"top_p": 0.001}, {"min_p": 1}:
        assert said(**narrowed, num_predict=12) == greedy
    for penalty in "repeat_penalty", "presence_penalty", "frequency_penalty":
        assert said(temperature=0, num_predict=12, **{penalty: 2}) != greedy
    assert said(temperature=0, num_predict=12, repeat_penalty=2, repeat_last_n=0) == greedy
    assert said(temperature=0, stop=[" cat"]) == "the"
    assert said(num_predict=-1, num_ctx=8, mirostat=0, num_gpu=1, typical_p=1.0) == said()
    assert len({ollama.chat(**ASK, options={"seed": -1}).message.content for _ in range(8)}) > 1


@pytest.mark.parametrize("cap", [0, 3])
def test_num_predict(ollama, cap):
    reply = chat(ollama, {"num_predict": cap})
    assert (reply.done_reason, reply.eval_count) == ("length", cap)


def test_durations_are_measured(ollama, scripted):
    scripted.set_rules([{"reply": {"tokens": 5}}], latency={"ttft_ms": 30, "itl_ms": 10})
    reply = ollama.chat(**ASK)
    assert reply.prompt_eval_duration >= 30e6
    assert reply.prompt_eval_duration + reply.eval_duration >= 70e6
    parts = reply.load_duration + reply.prompt_eval_duration + reply.eval_duration
    assert reply.total_duration == pytest.approx(parts, abs=3) and reply.eval_duration > 0


def test_logprobs_are_openais(ollama, scripted):
    ours = chat(ollama, logprobs=True, top_logprobs=3)
    theirs = scripted.ok("/v1/chat/completions", **ASK, seed=0, logprobs=True, top_logprobs=3)
    entries = theirs["choices"][0]["logprobs"]["content"]
    assert [(each.token, each.logprob) for each in ours.logprobs] == [
        (each["token"], each["logprob"]) for each in entries
    ]
    assert {len(each.top_logprobs) for each in ours.logprobs} == {3}
    called = chat(ollama, logprobs=True, tools=[WEATHER])
    assert len(called.logprobs) == called.eval_count


def test_format(ollama):
    class Place(BaseModel):
        city: str
        people: int

    assert Place.model_validate_json(chat(ollama, format=Place.model_json_schema()).message.content)
    assert isinstance(json.loads(chat(ollama, format="json").message.content), dict)
    assert chat(ollama, format="").message == chat(ollama).message
    assert json.loads(ollama.generate("assistant", "Hello", format=CITY).response)["city"]


def test_a_function_is_called_and_its_result_answered(ollama):
    def get_weather(city: str, days: int | str, note: None = None) -> str:
        """Give the weather in a city."""

    first = chat(ollama, tools=[get_weather])
    (call,) = first.message.tool_calls
    assert call.function.arguments["city"] and first.done_reason == "stop"
    messages = [*HELLO, first.message, {"role": "tool", "content": "Sunny"}]
    answer = chat(ollama, messages=messages, tools=[get_weather]).message
    assert answer.content and not answer.tool_calls


def test_a_schema_with_nulls_as_go_writes_them(server):
    parameters = {"type": "", "properties": None, "required": None}
    tools = [{"type": "function", "function": {"name": "ping", "parameters": parameters}}]
    (call,) = server.ok("/api/chat", **ASK, tools=tools, stream=False)["message"]["tool_calls"]
    assert call["function"]["name"] == "ping"


def test_thinking_text_and_parallel_calls(ollama, scripted):
    scripted.set_rules(
        [
            {
                "reply": {
                    "reasoning": "Hm.",
                    "text": "Looking.",
                    "tool_calls": CALLS,
                    "unchecked": True,
                }
            }
        ]
    )
    message = chat(ollama).message
    assert (message.thinking, message.content) == ("Hm.", "Looking.")
    assert [each.function.arguments for each in message.tool_calls] == [{"city": "Åre"}, {}]
    assert chat(ollama, think="high").message == message
    assert chat(ollama, think=False).message.thinking is None
    calls = scripted.ok("/api/chat", **ASK, stream=False)["message"]["tool_calls"]
    assert [each["function"]["index"] for each in calls] == [0, 1]
    assert calls[0]["id"] != calls[1]["id"]
    assert ollama.generate("assistant", "Hello").thinking == "Hm."


@pytest.mark.parametrize(
    ("results", "tool"),
    [
        ([{}], "get_weather"),
        ([{}, {}], "get_time"),
        ([{"tool_name": "get_time"}], "get_time"),
        ([{"tool_name": "get_time"}, {}], "get_weather"),
        ([{"tool_call_id": "b"}], "get_time"),
        ([{"tool_call_id": "the client's own", "tool_name": "get_time"}], "get_time"),
    ],
)
def test_a_rule_knows_whose_result_is_last(scripted, results, tool):
    scripted.set_rules([{"match": {"tool": tool}, "reply": "Paired."}])
    calls = [{"function": CALLS[0]}, {"id": "b", "function": CALLS[1]}]
    results = [{"role": "tool", "content": "Done", **each} for each in results]
    messages = [*HELLO, {"role": "assistant", "tool_calls": calls}, *results]
    reply = scripted.ok("/api/chat", model="assistant", messages=messages, stream=False)
    assert reply["message"]["content"] == "Paired."


def test_line_breaks_stay_inside_their_line(ollama, scripted):
    awkward = "a\nb\rc\x85d\u2028e\u2029f\x0cg 🙂"
    call = {"name": "f", "arguments": '{\n"a":\r\n"\u2028"}'}
    scripted.set_rules([{"reply": {"text": awkward, "tool_call": call, "unchecked": True}}])
    for logprobs in False, True:
        message = chat(ollama, logprobs=logprobs).message
        assert message.content == awkward
        assert message.tool_calls[0].function.arguments == {"a": "\u2028"}


def test_a_cut_call_is_dropped_and_a_broken_one_fails(ollama, scripted):
    cut = chat(ollama, {"num_predict": 3}, tools=[WEATHER])
    assert (cut.done_reason, cut.message.tool_calls) == ("length", None)
    broken = {"name": "f", "arguments": '{"city": '}
    scripted.set_rules([{"reply": {"text": "Looking.", "tool_call": broken, "unchecked": True}}])
    with pytest.raises(ResponseError, match="error parsing tool call") as caught:
        ollama.chat(**ASK)
    assert caught.value.status_code == 500
    with pytest.raises(ResponseError, match="error parsing tool call"):
        list(ollama.chat(**ASK, stream=True))


def test_a_refusal_is_content(ollama, scripted):
    scripted.set_rules([{"reply": {"refusal": "I can't help."}}])
    assert chat(ollama).message.content == "I can't help."


def test_a_last_message_from_the_assistant_is_continued(ollama):
    begun = [*HELLO, {"role": "assistant", "content": "the cat"}]
    options = {"temperature": 0, "num_predict": 4}
    raw = ollama.generate("toy", "the cat", raw=True, options=options)
    assert chat(ollama, options, model="toy", messages=begun).message.content == raw.response
    assert raw.response.startswith(" sat") and raw.context is None


def test_generate_answers_as_chat_does_and_goes_on_from_its_context(ollama):
    asked = {"model": "assistant", "system": "Be brief.", "options": {"seed": 0}}
    messages, context = [{"role": "system", "content": "Be brief."}], None
    for prompt in "If I have misunderstood, just let me know.", "There are many factors.":
        messages.append({"role": "user", "content": prompt})
        reply = ollama.generate(**asked, prompt=prompt, context=context)
        lines = list(ollama.generate(**asked, prompt=prompt, context=context, stream=True))
        assert "".join(each.response for each in lines) == reply.response
        assert reply.response == chat(ollama, messages=messages).message.content
        assert lines[-1].context == reply.context
        messages.append({"role": "assistant", "content": reply.response})
        context = reply.context


def test_with_nothing_to_answer_a_model_is_only_loaded(ollama):
    assert ollama.generate("toy").done_reason == ollama.chat("toy").done_reason == "load"
    assert [each.done_reason for each in ollama.chat("toy", keep_alive=0, stream=True)] == [
        "unload"
    ]


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("chat", {"model": None}, "model is required"),
        (
            "chat",
            {"messages": [{"role": "user", "content": [{}]}]},
            "messages[0].content of type string",
        ),
        ("chat", {"messages": [{"role": "robot"}]}, "messages[0].role must be"),
        (
            "chat",
            {
                "messages": [
                    {"role": "user", "tool_calls": [{"function": CALLS[1] | {"arguments": "{}"}}]}
                ]
            },
            "function.arguments of type object",
        ),
        ("chat", {"tools": [{"type": "function"}]}, "tools[0].function is required"),
        ("chat", {"format": "yaml"}, 'invalid format; expected "json"'),
        ("chat", {"format": {"type": 1}}, "In the schema, 'type'"),
        ("chat", {"top_logprobs": 21}, "top_logprobs must be"),
        ("chat", {"options": {"temperature": -1}}, "options.temperature must be at least 0"),
        ("chat", {"options": {"typical_p": 0.5}}, "options.typical_p is not supported"),
        ("generate", {"suffix": "end"}, "suffix is not supported"),
        ("generate", {"template": "{{ .Prompt }}!"}, "template is not supported"),
        ("generate", {"raw": True, "system": "a"}, "raw mode does not support"),
        ("generate", {"context": [10**9]}, "context has a token id outside"),
    ],
)
def test_refusals(server, path, body, words):
    assert words in server.error("/api/" + path, **ASK | {"prompt": "Hello"} | body)


def test_a_wrong_value_anywhere_is_no_server_error(server):
    calls = [{"id": "a", "function": CALLS[0]}]
    turns = [{"role": "assistant", "tool_calls": calls}, {"role": "tool", "tool_name": "f"}]
    common = {"model": "toy", "options": {"seed": 1, "stop": ["a"]}, "think": True, "keep_alive": 1}
    bodies = {
        "/api/chat": common | {"messages": turns, "tools": [WEATHER], "format": "json"},
        "/api/generate": common | {"prompt": "the", "system": "a", "context": [3, 2]},
        "/api/embed": {"model": "toy", "input": ["a"], "dimensions": 2, "truncate": True},
        "/api/show": {"name": "toy"},
    }
    for path, body in bodies.items():
        assert 400 in statuses_for_wrong_values(server, path, body)


def test_unknown_models_paths_and_methods(ollama, scripted):
    with pytest.raises(ResponseError, match=r"model 'llama3.2:latest' not found") as caught:
        ollama.chat("llama3.2:latest", HELLO)
    assert caught.value.status_code == 404 and "/models/assistant" in caught.value.error
    assert "no route" in scripted.error("/models/toy/api/nothing", 404)
    assert "takes" in scripted.get("/api/chat").json()["error"]


def test_a_prompt_that_is_too_long(scripted):
    scripted.set_rules(context_tokens=3)
    too_long = scripted.error("/api/generate", model="assistant", prompt="a b c d e")
    assert too_long == "request (5 tokens) exceeds the available context size (3 tokens)"


@pytest.mark.parametrize(
    ("fault", "raised"),
    [("error", ResponseError), ("malformed", ValueError), ("cut", httpx.RemoteProtocolError)],
)
@pytest.mark.parametrize("tokens", [0, 2])
def test_a_stream_that_breaks(ollama, scripted, fault, raised, tokens):
    scripted.set_rules([{"reply": {"fault": f"{fault}:{tokens}"}}])
    lines = []
    with pytest.raises(raised):
        lines += ollama.chat(**ASK, stream=True)
    assert len(lines) == tokens
