"""Which rule answers, in conversations as agent frameworks shape them."""

import cProfile
import pstats

import pytest

from nextword.engine.request import TOOL_CALL, Message
from nextword.shared import SharedFile
from nextword.simulation.rules import RuleInput
from nextword.simulation.scenario import read_scenario
from nextword.simulation.simulator import Simulator

ROLES = {"u": "user", "a": "assistant", "s": "system", "c": TOOL_CALL, "t": "tool"}
FLOW = {"match": {"regex": r"go (\w+)"}, "steps": ["1 {1}", "2 {1}", "3 {1}"]}
OTHER = {"match": {"contains": "other"}, "steps": ["x", "y"]}


def simulator_of(*rules):
    return Simulator(read_scenario({"rules": list(rules)}), SharedFile(), "")


def said(simulator, conversation):
    """In "u:Hi|a|c|t:42", each message has the initial of its role. `c` calls the tool f."""
    parts = [each.partition(":") for each in conversation.split("|")]
    messages = [Message(ROLES[role], text, "f" * (role == "c"), "id") for role, _, text in parts]
    answer, groups, _ = simulator.choose(RuleInput("/v1/chat/completions", ("m",), messages))
    return "".join(text for _, text in answer.script(groups).parts) or None


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        ("s|u:go on", "1 on"),
        ("u:go on|u:A reminder", "1 on"),
        ("a:Welcome|u:go on", "1 on"),
        ("u:go on|a|u:Observation", "2 on"),
        ("u:go on|a|c|t|u:A reminder|s|c|c|t|t", "3 on"),
        ("u:go on|a|u:Remember to go again", "2 on"),
        ("u:go on|a|u:other", "2 on"),
        ("u:other|a|u:go on", "y"),
        ("u:other|a|u:go on|a|u:More", None),
        ("u:go on|a|u|a|u|a|u:Thanks", None),
        ("u:go on|a|u|a|u|a|u:go home|c|t", "2 home"),
        ("u:Hello|a|u:go on|a|u", "2 on"),
        ("u:Hello|c|t:go on", None),
    ],
)
def test_a_flow_takes_the_next_turns_whatever_comes_between(conversation, expected):
    assert said(simulator_of(FLOW, OTHER), conversation) == expected


def test_a_turn_that_an_earlier_rule_answered_began_no_flow():
    simulator = simulator_of({"match": {"contains": "Hi"}, "reply": "Hello"}, {"steps": ["1", "2"]})
    asked = ["u:Hi", "u:Hi|a|u:Work", "u:Hi|a|u:Work|a|u:Result"]
    assert [said(simulator, each) for each in asked] == ["Hello", "1", "2"]


@pytest.mark.parametrize("limit", [{"times": 1}, {"rate": 0.5}])
def test_the_reply_shows_whether_a_limited_rule_answered_an_earlier_turn(limit):
    call = {"tool_call": {"name": "f"}}
    simulator = simulator_of({"steps": [call, "first"], **limit}, {"steps": ["Hello", "second"]})
    assert said(simulator, "u:Hi|c|t") == "first"
    assert said(simulator, "u:Hi|a:Calling tools: f()|u") == "first"
    assert said(simulator, "u:Hi|a:Hello|u") == "second"

    find = {"tool_call": {"name": "f", "arguments": {"id": "ord_{1}", "city": "München"}}}
    for first, reply in [(find, "c:{}|t"), ("ord_{1}", "a:ord_42|u")]:
        flow = {"match": {"regex": r"(\d+)"}, "steps": [first, "Done."], **limit}
        assert said(simulator_of(flow), f"u:order 42|{reply}") == "Done."

    simulator = simulator_of({"reply": "Busy", **limit}, {"steps": ["one", "two"]})
    assert {said(simulator, "u:Hi|a:Busy|u") for _ in range(20)} == {"Busy", "one"}
    assert "two" in {said(simulator, "u:Hi|a:one|u") for _ in range(20)}


@pytest.mark.parametrize(
    ("match", "matching", "missing"),
    [
        ({"any_message": "Oslo"}, "s:Oslo|u|c|t", "u:Lima"),
        ({"turn": 0}, "s|u|u", "a|u"),
        ({"turn": 2, "contains": "42"}, "u|a|c|t|a|t:42", "u|c|t:42"),
        ({"tool": "f", "contains": "42"}, "u|c|t:42|u:A reminder", "u|c|t:42|a|u:42"),
        ({"role": "tool"}, "u|c|t|u:A reminder", "u|c|t|a|u"),
    ],
)
def test_conditions(match, matching, missing):
    simulator = simulator_of({"match": match, "reply": "yes"})
    assert (said(simulator, matching), said(simulator, missing)) == ("yes", None)


def test_a_flows_conditions_are_those_of_its_first_turn():
    simulator = simulator_of({"match": {"any_message": "Oslo", "turn": 1}, "steps": ["1", "2"]})
    asked = ["u:Oslo", "u:Oslo|a|u", "u:Oslo|a|u|a|u", "u|a|u|a|u:Oslo"]
    assert [said(simulator, each) for each in asked] == [None, "1", "2", None]


def test_a_step_may_be_a_list_and_a_retry_is_no_new_flow():
    simulator = simulator_of({"times": 1, "steps": [["busy", "1"], ["busy", "2"]]})
    asked = ["u", "u", "u|a|u", "u|a|u", "u"]
    assert [said(simulator, each) for each in asked] == ["busy", "1", "busy", "2", None]


def test_matching_is_linear_in_the_conversation():
    conditions = [{"any_message": "no"}, {"system": "no"}, {"regex": "no"}, {"turn": 10**6}]
    simulator = simulator_of(
        {"match": {"tool": "g"}, "reply": "a"}, *({"match": m, "steps": "a"} for m in conditions)
    )

    def calls(turns):
        with cProfile.Profile() as profile:
            said(simulator, "|".join(["s|u|c|t"] * turns))
        return pstats.Stats(profile).total_calls

    assert calls(1000) < 10.5 * calls(100)
