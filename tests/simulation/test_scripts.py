"""Scripted agents: flows, the parts of a reply, limits and errors."""

import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.docs.examples import blocks
from tests.helpers import HELLO, ROOT

CHAT = "/v1/chat/completions"
BY_ID = {"type": "object", "properties": {"id": {"type": "integer"}}}


def tool(name, parameters=BY_ID):
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def user(text):
    return [{"role": "user", "content": text}]


def answer(server, messages=HELLO, **more):
    return server.ok(CHAT, messages=messages, **more)["choices"][0]


def run_agent(server, question, tools):
    """Each turn's calls, as (name, arguments), and then the final text."""
    messages, turns = user(question), []
    while calls := (message := answer(server, messages, tools=tools)["message"]).get("tool_calls"):
        turns.append(
            [(c["function"]["name"], json.loads(c["function"]["arguments"])) for c in calls]
        )
        messages += [
            message,
            *({"role": "tool", "tool_call_id": c["id"], "content": "ok"} for c in calls),
        ]
    return [*turns, message["content"]]


def test_fifty_users_on_two_workers_each_get_the_whole_flow(start_server, tmp_path):
    page = [block.text for block in blocks(ROOT / "docs/scenarios.md") if "steps:" in block.text]
    (tmp_path / "s.yaml").write_text(*page)
    server = start_server("--scenario", tmp_path / "s.yaml", "--workers=2")
    tools = [tool("find"), tool("refund")]
    with ThreadPoolExecutor(50) as pool:
        flows = list(pool.map(lambda n: run_agent(server, f"refund order {n}", tools), range(50)))
    assert flows == [
        [[("find", {"id": n}), ("refund", {"id": n})], f"Order {n} is refunded."] for n in range(50)
    ]


def test_after_its_last_step_a_rule_gives_way(scripted):
    scripted.set_rules([{"steps": {"tool_call": {"name": "f"}}}, {"reply": "Later."}])
    assert run_agent(scripted, "Go", [tool("f")]) == [[("f", {})], "Later."]


def test_a_list_goes_on_after_the_result_of_its_own_call(scripted):
    calls = [{"tool_call": {"name": name}} for name in "fg"]
    scripted.set_rules(
        [{"match": {"regex": r"Go (\w+)"}, "reply": [*calls, "Done {1}."], "cycle": True}]
    )
    for word in ("on", "again"):
        flow = run_agent(scripted, f"Go {word}", [tool("f"), tool("g")])
        assert flow == [[("f", {})], [("g", {})], f"Done {word}."]


def test_rules_match_the_system_prompt_a_header_an_offer_and_a_result(scripted):
    scripted.set_rules(
        [
            {"match": {"system": "billing"}, "reply": "system"},
            {"match": {"header": {"X-Team": "red"}}, "reply": "header"},
            {"match": {"tool": "g"}, "reply": "wrong result"},
            {"match": {"tool": "f"}, "reply": "result"},
            {"match": {"offers": "f"}, "reply": {"tool_call": {"name": "f"}}},
            {"reply": "none"},
        ]
    )

    def said(messages, **headers):
        reply = scripted.post(CHAT, {"messages": messages}, headers=headers).json()
        return reply["choices"][0]["message"]["content"]

    assert said([{"role": "developer", "content": "You do billing."}, *HELLO]) == "system"
    assert [said(HELLO, **{"x-team": team}) for team in ("red", "redder")] == ["header", "none"]
    assert said(user("billing")) == "none"
    assert run_agent(scripted, "Go", [tool("f")]) == [[("f", {})], "result"]


@pytest.mark.parametrize(
    ("schema", "said", "value"),
    [
        ({"type": "integer"}, "042", 42),
        ({"type": "integer"}, "many", "many"),
        ({"type": "string"}, "42", "42"),
        ({}, "42", "42"),
        ({"type": "boolean"}, "false", False),
        ({"anyOf": [{"$ref": "#/$defs/size"}, {"type": "null"}]}, "-1.5", -1.5),
    ],
)
def test_a_lone_group_takes_the_parameters_type(scripted, schema, said, value):
    step = {"tool_call": {"name": "f", "arguments": {"ids": ["{0}", "#{0}"]}}, "unchecked": True}
    scripted.set_rules([{"match": {"regex": ".+"}, "steps": [step]}])
    parameters = {
        "properties": {"ids": {"type": "array", "items": schema}},
        "$defs": {"size": {"type": "number"}},
    }
    assert run_agent(scripted, said, [tool("f", parameters)])[0] == [
        ("f", {"ids": [value, f"#{said}"]})
    ]


def test_text_beside_calls_and_broken_arguments(scripted):
    calls = [{"name": "f", "arguments": '{"q": "{0}", "cut": '}, {"name": "g"}]
    scripted.set_rules(
        [{"match": {"regex": ".+"}, "reply": {"text": "One moment.", "tool_calls": calls}}]
    )
    choice = answer(scripted, user('say "hi"'), tools=[tool("f"), tool("g")])
    first, second = choice["message"]["tool_calls"]
    assert (choice["message"]["content"], choice["finish_reason"]) == ("One moment.", "tool_calls")
    assert first["function"]["arguments"] == '{"q": "say \\"hi\\"", "cut": '
    assert first["id"] != second["id"]


def test_a_finish_reason_and_usage(scripted):
    usage = {"cached_tokens": 64, "prompt_tokens": 100}
    scripted.set_rules(
        [{"reply": {"text": "Partly", "finish_reason": "content_filter", "usage": usage}}]
    )
    reply = scripted.ok(CHAT, messages=HELLO)
    assert reply["choices"][0]["finish_reason"] == "content_filter"
    assert (
        reply["usage"]["total_tokens"],
        reply["usage"]["prompt_tokens_details"]["cached_tokens"],
    ) == (102, 64)
    assert answer(scripted, max_tokens=1)["finish_reason"] == "length"


def test_a_length_is_the_models_own_text(scripted):
    scripted.set_rules([{"reply": {"tokens": 300}}])
    for cap, tokens, reason in [(None, 300, "stop"), (7, 7, "length")]:
        reply = scripted.ok(CHAT, messages=HELLO, max_tokens=cap)
        assert (reply["usage"]["completion_tokens"], reply["choices"][0]["finish_reason"]) == (
            tokens,
            reason,
        )


def test_reasoning_alone_is_followed_by_the_models_own_answer(scripted):
    plain = answer(scripted, seed=1)["message"]["content"]
    scripted.set_rules([{"reply": {"reasoning": "Let me see."}}])
    message = answer(scripted, seed=1)["message"]
    assert (message["reasoning_content"], message["content"]) == ("Let me see.", plain)
    assert answer(scripted, tools=[tool("f")])["finish_reason"] == "tool_calls"


SENTENCES = st.lists(
    st.sampled_from(["Hello there.", "It is.", "So?", "\n\n", "</s>"]), min_size=1
).map(" ".join)


@given(text=SENTENCES, cap=st.integers(0, 30), calls=st.integers(0, 2))
def test_a_reply_that_a_limit_cut_never_says_that_it_is_whole(_testing_server, text, cap, calls):
    server, call = _testing_server, {"name": "f", "arguments": {"note": "One. Two."}}
    server.set_rules([{"reply": {"text": text, "tool_calls": [call] * calls, "unchecked": True}}])
    whole, cut = (server.ok(CHAT, messages=HELLO, max_tokens=most) for most in (None, cap))
    is_cut = cap < whole["usage"]["completion_tokens"]
    assert (cut["choices"][0]["finish_reason"] == "length") == is_cut
    assert cut["usage"]["completion_tokens"] == min(cap, whole["usage"]["completion_tokens"])
    status = server.ok("/v1/responses", input="Hello", max_output_tokens=cap)["status"]
    assert status == ("incomplete" if is_cut else "completed")


@pytest.mark.parametrize("cap", range(20, 40))
def test_built_arguments_that_a_limit_cut_finish_by_length(server, cap):
    long = {"properties": {"a": {"type": "string", "minLength": 200}}, "required": ["a"]}
    assert (
        answer(server, tools=[tool("f", long)], max_tokens=cap, seed=0)["finish_reason"] == "length"
    )


def test_a_rules_latency_is_its_own(scripted):
    scripted.set_rules(
        [{"match": {"contains": "slow"}, "reply": {"latency": {"ttft_ms": 600_000}}}]
    )
    sdk = openai.OpenAI(base_url=scripted.openai_base_url, api_key="x", max_retries=0, timeout=0.2)
    with pytest.raises(openai.APITimeoutError):
        sdk.chat.completions.create(model="any", messages=user("slow"))
    assert answer(scripted)["finish_reason"] == "stop"


def test_errors_in_the_scripts_own_words(scripted):
    error = {"status": 429, "code": "insufficient_quota", "type": "billing", "message": "Pay."}
    scripted.set_rules(
        [
            {
                "reply": [
                    {"error": error | {"headers": {"retry-after": 9, "x-should-retry": False}}},
                    {"error": {"status": 502, "body": {"oops": [1]}}},
                ]
            }
        ]
    )
    first, second = (scripted.post(CHAT, {"messages": HELLO}) for _ in range(2))
    assert first.json()["error"] == {
        "message": "Pay.",
        "type": "billing",
        "code": "insufficient_quota",
        "param": None,
    }
    assert (first.status_code, first.headers["Retry-After"], first.headers["X-Should-Retry"]) == (
        429,
        "9",
        "false",
    )
    assert (second.status_code, second.json()) == (502, {"oops": [1]})


def test_a_context_limit(scripted):
    scripted.set_rules(context_tokens=3)
    assert answer(scripted, user("one two three"))["finish_reason"] == "stop"
    error = scripted.error(CHAT, messages=user("one two three four"), stream=True)
    assert (error["code"], error["param"]) == ("context_length_exceeded", "messages")


def test_requests_a_minute_are_exact_over_workers(start_server, tmp_path):
    (tmp_path / "s.yaml").write_text("rate_limit: {requests_per_minute: 3}")
    server = start_server("--scenario", tmp_path / "s.yaml", "--workers=2")
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: server.post(CHAT, {"messages": HELLO}), range(10)))
    seen = sorted((r.status_code, r.headers["x-ratelimit-remaining-requests"]) for r in replies)
    assert seen == [(200, "0"), (200, "1"), (200, "2"), *[(429, "0")] * 7]
    assert all(0 < int(r.headers["Retry-After"]) <= 20 for r in replies if r.status_code == 429)


def test_tokens_a_minute_count_prompts_and_replies(scripted):
    scripted.set_rules([{"reply": {"tokens": 30}}], rate_limit={"tokens_per_minute": 10})
    too_large = scripted.post(CHAT, {"messages": user("word " * 11)})
    first, second = (scripted.post(CHAT, {"messages": HELLO, "stream": True}) for _ in range(2))
    assert (too_large.status_code, first.status_code, second.status_code) == (429, 200, 429)
    assert (
        first.headers["x-ratelimit-limit-tokens"],
        first.headers["x-ratelimit-remaining-tokens"],
    ) == ("10", "9")
    assert second.json()["error"]["code"] == "rate_limit_exceeded"
    assert int(second.headers["Retry-After"]) > 60


def test_thoughts_cut_at_the_scripted_length_are_not_a_whole_reply(scripted):
    scripted.set_rules([{"reply": {"reasoning": "One two three four five.", "tokens": 3}}])
    assert answer(scripted, max_tokens=3)["finish_reason"] == "length"
    assert answer(scripted, max_tokens=10)["finish_reason"] == "stop"


def test_a_route_with_no_place_for_thoughts_neither_says_nor_counts_them(scripted):
    scripted.set_rules([{"reply": {"reasoning": "One two three four five.", "text": " Yes."}}])
    asked = {"model": "assistant", "prompt": "Well?", "max_tokens": 3}
    assert scripted.ok("/generate", **asked)["text"] == " Yes."
    whole = scripted.ok("/v1/completions", echo=True, **asked)["choices"]
    streamed = [e["choices"][0] for e in scripted.events("/v1/completions", echo=True, **asked)]
    for choices in (whole, streamed):
        assert "".join(each["text"] for each in choices) == "Well? Yes."
        assert choices[-1]["finish_reason"] == "stop"


def test_an_error_that_was_charged_carries_the_rate_limit_headers(scripted):
    own = {"status": 429, "headers": {"x-ratelimit-remaining-requests": 0}}
    rules = [{"reply": [{"fault": 500}, {"error": own}]}]
    scripted.set_rules(rules, rate_limit={"requests_per_minute": 5})
    replies = [scripted.post(CHAT, {"messages": HELLO}) for _ in range(2)]
    assert [each.headers["x-ratelimit-remaining-requests"] for each in replies] == ["4", "0"]


@pytest.mark.parametrize("name", ["llama3.2:latest", "llama3.2", "assistant"])
def test_a_rule_matches_an_ollama_model_by_any_of_its_names(scripted, name):
    scripted.set_rules([{"match": {"model": name}, "reply": "Matched."}])
    asked = {"model": "llama3.2:latest", "messages": HELLO, "stream": False}
    assert scripted.ok("/models/assistant/api/chat", **asked)["message"]["content"] == "Matched."
