import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import requests

from tests.helpers import HELLO, ROOT, SEED_0, eventually, parse_events, raw_request

CHAT = "/v1/chat/completions"
ROUTES = {
    "/generate": ({"prompt": "the"}, lambda reply: reply["text"]),
    "/v1/completions": ({"prompt": "the"}, lambda reply: reply["choices"][0]["text"]),
    CHAT: ({"messages": HELLO}, lambda reply: reply["choices"][0]["message"]["content"]),
    "/v1/responses": ({"input": "the"}, lambda reply: reply["output"][0]["content"][0]["text"]),
}
EVERY_ROUTE = pytest.mark.parametrize("route", ROUTES)
TOOLS = [{"type": "function", "function": {"name": "weather"}}]


def ask(server, route, fault=None, **more):
    headers = {"X-Nextword-Fault": fault} if fault else {}
    return server.post(route, ROUTES[route][0] | {"seed": 0} | more, headers=headers, stream=True)


def chat(server, text, **more):
    reply = server.ok(CHAT, messages=[{"role": "user", "content": text}], **more)
    return reply["choices"][0]["message"]["content"]


def scenario_file(tmp_path, **scenario):
    (tmp_path / "s.yaml").write_text(json.dumps(scenario))
    return f"--scenario={tmp_path / 's.yaml'}"


@EVERY_ROUTE
def test_429_twice_then_a_script(scripted, route):
    scripted.set_rules([{"reply": {"fault": "429:7"}, "times": 2}, {"reply": 'Say "hi",\n now.'}])
    first, second, third = (ask(scripted, route) for _ in range(3))
    assert (first.status_code, second.status_code, first.headers["Retry-After"]) == (429, 429, "7")
    assert first.json()["error"]["type"] == "rate_limit_error"
    assert ROUTES[route][1](third.json()) == 'Say "hi",\n now.'


@EVERY_ROUTE
def test_faults_in_a_stream(scripted, route):
    scripted.set_rules([{"reply": "one two three four"}])
    received = b""
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        for chunk in ask(scripted, route, "cut:2", stream=True).iter_content(None):
            received += chunk
    assert b"two" in received
    assert b"three" not in received

    events = parse_events(ask(scripted, route, "error:99", stream=True).content)
    assert events[-1]["error"]["code"] == "simulated_fault"
    with pytest.raises(json.JSONDecodeError):
        parse_events(ask(scripted, route, "malformed:1", stream=True).content)


@EVERY_ROUTE
def test_faults_in_a_whole_reply(scripted, route):
    assert [ask(scripted, route, fault).status_code for fault in ("503", "error")] == [503, 500]
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        ask(scripted, route, "cut").json()
    with pytest.raises(json.JSONDecodeError):
        ask(scripted, route, "malformed").json()
    read = ROUTES[route][1]
    assert read(ask(scripted, route, "stall:20:1").json()) == read(ask(scripted, route).json())


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Nextword-Fault": "stall:600000"},
        {"X-Nextword-Ttft-Ms": "600000"},
        {"X-Nextword-Itl-Ms": "600000"},
    ],
)
def test_a_wait_is_for_that_request_alone(scripted, headers):
    with pytest.raises(requests.Timeout):
        requests.post(scripted.url + "/generate", headers=headers, timeout=0.2)
    assert scripted.ok("/generate", seed=0)["text"] == SEED_0


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Nextword-Fault": "stall:600001"},
        {"X-Nextword-Fault": "200"},
        {"X-Nextword-Itl-Ms": "nan"},
    ],
)
def test_headers_have_bounds(scripted, headers):
    assert scripted.post("/generate", headers=headers).json()["error"]["param"] in headers


def test_a_plain_server_refuses_to_fake_faults(server):
    assert ask(server, "/generate", "500").json()["error"]["code"] == "simulation_off"


def test_the_sdk_retries_and_raises(scripted):
    scripted.set_rules([{"reply": [{"fault": "429:0"}, "Hi.", {"fault": "error:1"}]}])
    sdk = openai.OpenAI(base_url=scripted.openai_base_url, api_key="x")
    assert sdk.responses.create(model="any", input="a").output_text == "Hi."
    with pytest.raises(openai.APIError, match="simulated"):
        list(sdk.responses.create(model="any", input="a", stream=True))
    assert [each.status for each in scripted.requests] == [429, 200, 200]


def test_the_first_match_wins_and_groups_fill_in(scripted):
    scripted.set_rules(
        [
            {"match": {"route": "/generate"}, "reply": "native"},
            {"match": {"model": "small"}, "reply": "aliased"},
            {"match": {"regex": r"(\w+) is (?P<what>.+)"}, "reply": '{"{1}": "{what}"} {other}'},
            {"match": {"contains": "count"}, "reply": ["one", "two"], "cycle": True},
            {"match": {"contains": "stay"}, "reply": ["one", "two"]},
        ],
        aliases={"small": "toy"},
    )
    assert scripted.ok("/generate", prompt="a is b")["text"] == "native"
    assert chat(scripted, "a is b", model="small") == "aliased"
    assert chat(scripted, "sky is {1}") == '{"sky": "{1}"} {other}'
    assert [chat(scripted, "count") for _ in range(3)] == ["one", "two", "one"]
    assert [chat(scripted, "stay") for _ in range(3)] == ["one", "two", "two"]
    assert "small" in [card["id"] for card in scripted.get("/v1/models").json()["data"]]


def test_what_no_rule_matches_goes_to_the_model_or_is_refused(scripted, server):
    rules = [{"match": {"contains": "ping"}, "reply": "pong"}]
    scripted.set_rules(rules)
    assert chat(scripted, "Hello", seed=1) == chat(server, "Hello", seed=1)
    scripted.set_rules(rules, unmatched="error")
    assert "'Hello'" in scripted.error(CHAT, messages=HELLO)["message"]


def test_a_scripted_tool_call_does_not_answer_its_own_result(scripted):
    call = {"name": "weather", "arguments": {"cities": ["{1}"]}}
    scripted.set_rules(
        [
            {"match": {"regex": "in (.+)"}, "reply": {"tool_call": call}},
            {"match": {"role": "tool", "contains": "rain"}, "reply": "Take a coat."},
        ]
    )
    messages = [{"role": "user", "content": 'in "Oslo"'}]
    message = scripted.ok(CHAT, messages=messages, tools=TOOLS)["choices"][0]["message"]
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"cities": ['"Oslo"']}
    call_id = message["tool_calls"][0]["id"]
    messages += [message, {"role": "tool", "tool_call_id": call_id, "content": "rain in Oslo"}]
    assert (
        scripted.ok(CHAT, messages=messages, tools=TOOLS)["choices"][0]["message"]["content"]
        == "Take a coat."
    )


def test_tools_never(scripted):
    scripted.set_rules(tools="never")
    assert chat(scripted, "Hello", tools=TOOLS)
    assert chat(scripted, "Hello", tools=TOOLS, tool_choice="required") is None


def test_a_script_has_the_models_real_scores(scripted):
    scripted.set_rules([{"reply": "I want a yak."}])
    content = scripted.ok(CHAT, messages=HELLO, logprobs=True)["choices"][0]["logprobs"]["content"]
    scored = scripted.ok("/score", model="assistant", text="I want a yak.")
    assert [entry["logprob"] for entry in content] == scored["logprobs"]


def test_a_slow_regex_is_refused(scripted):
    scripted.set_rules([{"match": {"regex": "(a|aa)+$"}, "reply": "x"}])
    assert scripted.error("/generate", prompt="a" * 99 + "!")["code"] == "rule_too_slow"


def test_counts_and_rates_are_exact_with_any_number_of_workers(start_server, tmp_path):
    rules = [{"times": 7, "reply": {"fault": 429}}, {"rate": 0.3, "reply": {"fault": 503}}]
    tallies = []
    for workers in (1, 3):
        server = start_server(scenario_file(tmp_path, seed=4, rules=rules), f"--workers={workers}")
        with ThreadPoolExecutor(12) as pool:
            replies = pool.map(server.post, ["/generate"] * 207, [{"seed": 0}] * 207)
            tallies.append(Counter(reply.status_code for reply in replies))
    assert tallies[0] == tallies[1]
    assert tallies[0][429] == 7
    assert 40 < tallies[0][503] < 80


def test_slots_and_the_queue_are_shared_by_workers(start_server, tmp_path):
    latency = {"slots": 2, "queue": 3, "retry_after": 4, "itl_ms": 600_000}
    server = start_server(scenario_file(tmp_path, latency=latency), "--workers=3")
    held = [server.connect() for _ in range(5)]
    for connection in held:
        connection.sendall(raw_request("/generate", {"seed": 0}))
    eventually(
        lambda: [server.metric(f"num_requests_{s}") for s in ("running", "waiting")] == [2, 3]
    )
    for refused in (ask(server, route, stream=True) for route in ROUTES):
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "4")
    for connection in held:
        connection.close()
    eventually(lambda: server.post("/generate", {"max_tokens": 1}).status_code == 200)


def test_a_full_queue_uses_no_turn_and_a_refusal_keeps_no_slot(scripted):
    rules = [{"match": {"contains": "the"}, "reply": ["one", "two", {"fault": 503}, {}]}]
    scripted.set_rules(rules, latency={"slots": 1})
    with ask(scripted, "/generate", "stall:600000:1", stream=True):
        assert ask(scripted, "/generate").status_code == 429
    assert eventually(lambda: ask(scripted, "/generate").json().get("text")) == "two"
    assert ask(scripted, "/generate").status_code == 503
    assert ask(scripted, "/generate", prompt="the yak").status_code == 400
    with ask(scripted, "/generate", "stall:600000:1", stream=True) as held:
        assert held.status_code == 200
        scripted.reset()  # as between two tests
        scripted.set_rules(latency={"slots": 1})
        assert ask(scripted, "/generate").status_code == 200


def test_scripted_text_is_bounded_over_all_choices(scripted):
    scripted.set_rules([{"match": {"regex": ".+"}, "reply": "{0}"}])
    messages = [{"role": "user", "content": "a" * 2**20}]
    assert scripted.post(CHAT, {"messages": messages, "n": 4}).status_code == 200
    assert scripted.error(CHAT, messages=messages, n=5)["param"] == "n"


def test_other_routes_honour_a_status_and_refuse_other_faults(scripted):
    for fault, status in [("503", 503), ("cut:1", 400)]:
        assert scripted.get("/v1/models", headers={"X-Nextword-Fault": fault}).status_code == status


def test_a_request_is_listed_before_it_is_answered_and_whatever_its_body(scripted):
    assert scripted.post("/validate", {"table": {"<s>": {"a": 10**30}}}).status_code == 200
    scripted.post("/generate", data="{")
    scripted.set_rules(latency={"ttft_ms": 600_000})
    with scripted.connect() as waiting:
        waiting.sendall(raw_request("/generate", {"seed": 1}))
        eventually(lambda: len(scripted.requests) == 3)
        listed = [(each.body, each.status) for each in scripted.requests[1:]]
        assert listed == [(None, 400), ({"seed": 1}, None)]


def test_the_queue_serves_everyone_in_the_end(scripted):
    scripted.set_rules(latency={"slots": 1, "queue": 9, "ttft_ms": 10, "itl_ms": 1, "jitter": 0.5})
    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(lambda _: scripted.ok("/generate", seed=0)["text"], range(20))) == {
            SEED_0
        }


def test_the_list_of_requests_is_bounded_and_has_no_keys(scripted):
    with requests.Session() as session:
        session.trust_env = False
        for seed in range(1003):
            session.post(
                scripted.url + "/generate", json={"seed": seed}, headers={"Authorization": "k"}
            )
    listed = scripted.get("/testing/requests").json()
    assert (len(listed["requests"]), listed["dropped"]) == (1000, 3)
    assert listed["requests"][0]["body"] == {"seed": 3}
    assert "authorization" not in listed["requests"][0]["headers"]


def test_eliza(start_server):
    server = start_server("--scenario", ROOT / "docs/scenarios/eliza.yaml")
    assert (
        chat(server, "I'm afraid of my exams.", model="eliza")
        == "Why do you think you are afraid of your exams?"
    )
    assert chat(server, "It rains", seed=1) != chat(server, "It rains", seed=2)


def test_the_flaky_provider_with_its_pace_overridden(start_server):
    server = start_server(
        "--scenario", ROOT / "docs/scenarios/flaky.yaml", "--ttft-ms=0", "--itl-ms=0"
    )
    statuses = [ask(server, CHAT, model="gpt-4o").status_code for _ in range(12)]
    assert statuses[:2] == [429, 429]
    assert set(statuses[2:]) == {200, 503}
