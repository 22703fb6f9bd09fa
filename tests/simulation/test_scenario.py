from random import Random

import pytest

from nextword.errors import NextwordError
from nextword.simulation import playback
from nextword.simulation.faults import Fault
from nextword.simulation.playback import Latency, Pacer
from nextword.simulation.scenario_file import ScenarioFile


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
    used = []
    ScenarioFile(tmp_path / "s.yaml", lambda scenario, _: used.append(scenario))
    return used[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("latncy: {}", "latncy is not a key here. Did you mean 'latency'?"),
        ("latency: {itl_ms: fast}", "latency.itl_ms must be a number"),
        ("latency: {queue: 3}", "latency.queue needs `slots`"),
        ("rules: [{reply: a}, {match: {regex: '('}, reply: a}]", "rules[1].match.regex is not a"),
        ("rules: [{match: {}}]", "rules[0].reply is required"),
        ("rules: [{reply: {fault: 200}}]", "rules[0].reply[0].fault must be a status"),
        ("rules: [{reply: {text: a, tokens: 3}}]", "takes `tokens` or `text`, not both"),
        ("rules: [{steps: [a], reply: b}]", "rules[0].steps follow the conversation"),
        ("rules: [{reply: {error: {code: a}}}]", "error.status is required"),
        ('rules: [{reply: {error: {status: 400, headers: {a: "b\\nc"}}}}]', "one line"),
        ("rules: [{reply: {error: {status: 400, headers: {Content-Length: 1}}}}]", "cannot be"),
        ("rate_limit: {request_per_min: 1}", "Did you mean 'requests_per_minute'?"),
        ("rules: [{reply: a, rate: 2}]", "rules[0].rate must be a number from 0 to 1"),
        ("rules: [{match: {regex: (a)}, reply: '{2}'}]", "{2}"),
        ("seed: 1\nseed: 2", "line 2"),
        ("a: [", "Broken YAML at line 1"),
        ("- 1", "must be a mapping"),
        ("rules: &r [*r]", "over 100,000 values"),
        ("[" * 5000, "Broken YAML"),
        (
            "rules: [{reply: {fault: 'cut:1', error: {status: 500}}}]",
            "beside `fault: error:TOKENS`",
        ),
        ("rules: [{reply: {text: a, json: 1}}]", "takes `json` or `text`, not both"),
        ("rules: [{match: {regex: a}, steps: [[{json: ['{1}']}]]}]", "uses {1}"),
        ("rules: [{steps: [a, []]}]", "rules[0].steps[1] needs at least one answer"),
        ("rules: [{reply: 42}]", "To say 42, put it in quotes"),
        ("rules: [{reply: {function: 0}}]", "Only a test can give a `function`"),
        ("models: []", "models needs at least one name"),
    ],
    ids=range(26),
)
def test_a_fault_names_its_key(tmp_path, text, message):
    with pytest.raises(NextwordError) as refused:
        load(tmp_path, text)
    assert refused.value.message.startswith("s.yaml: ")
    assert message in refused.value.message


def test_a_rule_must_name_a_route_that_the_server_has(scripted):
    with pytest.raises(ValueError, match=r"rules\[0\].match.route must be one of: '/generate'"):
        scripted.set_rules([{"match": {"route": "/chat"}, "reply": "a"}])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yaml_as_people_write_it(tmp_path, encoding):
    text = "rules:\r\n- reply: [no, é, {fault: '429:5'}, {fault: stall:20:3}]\r\n"
    no, accent, limited, stalled = load(tmp_path, text, encoding).rules[0].reply
    assert (no.text, accent.text) == ("no", "é")
    assert (limited.fault, stalled.fault) == (Fault("status", 0, 5, 429), Fault("stall", 3, 0.02))


def test_a_late_wake_does_not_move_later_deadlines(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(playback.time, "monotonic", lambda: now[0])
    pacer = Pacer(Latency(ttft_ms=500, prompt_token_ms=10, itl_ms=100), 50, None)
    assert pacer.deadline == pytest.approx(101)
    now[0] = 101.25
    assert (pacer.take_due(99), pacer.deadline) == (3, pytest.approx(101.3))


def test_jitter_is_seeded_and_within_its_share(monkeypatch):
    monkeypatch.setattr(playback.time, "monotonic", lambda: 0.0)

    def first_waits():
        return [Pacer(Latency(ttft_ms=1000, jitter=0.2), 0, Random(n)).deadline for n in range(200)]

    assert first_waits() == first_waits()
    assert 0.8 <= min(first_waits()) < 0.82 < 1.18 < max(first_waits()) <= 1.2
