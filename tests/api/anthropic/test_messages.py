"""What Anthropic's client gets back. `ask` also holds each stream equal to the whole reply."""

import json
from typing import Literal, get_args, get_type_hints

import anthropic
import pytest
from anthropic.types import ContentBlockParam, StopReason, ToolUnionParam
from anthropic.types.beta import BetaContentBlockParam
from anthropic.types.beta.message_create_params import MessageCreateParamsBase
from pydantic import BaseModel, Field

from tests.api.anthropic.asking import (
    ASK,
    CITY,
    PATH,
    WEATHER,
    ask,
    assistant,
    call,
    check_stream,
    raw_events,
    result,
    text,
    user,
)
from tests.helpers import HELLO

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
PARALLEL = [{"name": "get_weather", "arguments": {"city": city}} for city in ("Oslo", "Åre")]
SCRIPTS = {
    "the model's own": ({}, ["text"], "end_turn"),
    "text": ("Naïve 🙂\u2028text.\n\n- and more", ["text"], "end_turn"),
    "nothing": ("", [], "end_turn"),
    "a call alone": ({"tool_call": {"name": "ping"}, "unchecked": True}, ["tool_use"], "tool_use"),
    "all three": (
        {"reasoning": "Two cities.", "text": "Looking.", "tool_calls": PARALLEL, "unchecked": True},
        ["thinking", "text", "tool_use", "tool_use"],
        "tool_use",
    ),
    "a refusal": ({"refusal": "I can't help."}, ["text"], "refusal"),
    "a filter": ({"text": "Partly", "finish_reason": "content_filter"}, ["text"], "refusal"),
    "a long one": ({"tokens": 700}, ["text"], "end_turn"),
}


@pytest.mark.parametrize(("reply", "blocks", "reason"), SCRIPTS.values(), ids=SCRIPTS)
def test_blocks_and_stop_reasons(claude, scripted, reply, blocks, reason):
    scripted.set_rules([{"reply": reply}])
    message = ask(claude)
    assert [block.type for block in message.content] == blocks
    assert (message.stop_reason, message.stop_sequence) == (reason, None)
    assert (message.model, message.role) == (ASK["model"], "assistant")
    assert bool(message.stop_details) == (reason == "refusal")
    check_stream(raw_events(scripted))
    if isinstance(reply, str):
        assert "".join(block.text for block in message.content) == reply


@pytest.mark.parametrize("reason", get_args(StopReason))
def test_a_script_can_give_every_stop_reason(claude, scripted, reason):
    scripted.set_rules([{"reply": {"text": "So far", "finish_reason": reason}}])
    assert ask(claude).stop_reason == reason


def test_a_stop_sequence_is_named(claude, scripted):
    scripted.set_rules([{"reply": "One, two, three."}])
    message = ask(claude, stop_sequences=["never", "wo, t"])
    assert (message.content[0].text, message.stop_reason) == ("One, t", "stop_sequence")
    assert message.stop_sequence == "wo, t"
    assert ask(claude, stop_sequences=["One"]).content == []


@pytest.mark.parametrize("cap", [0, 1, 3])
def test_max_tokens(claude, scripted, cap):
    message = ask(claude, max_tokens=cap)
    assert (message.stop_reason, message.usage.output_tokens) == ("max_tokens", cap)
    assert len(message.content) == min(cap, 1)
    check_stream(raw_events(scripted, max_tokens=cap))


def test_sampling_fields_count(claude):
    def said(seed, **fields):
        return ask(claude, seed, **fields).content[0].text

    assert said(1) != said(2)
    assert said(1, temperature=0) == said(2, top_k=1) == said(3, top_p=0.0001)
    unseeded = {**ASK, "extra_body": {"seed": -1}}
    assert len({claude.messages.create(**unseeded).content[0].text for _ in range(8)}) > 1


def test_a_system_prompt_is_the_same_as_text_or_blocks(claude):
    plain = ask(claude, system="Be brief.\nBe kind.")
    blocks = [text("Be brief.", cache_control={"type": "ephemeral"}), text("Be kind.")]
    assert ask(claude, system=blocks).content == plain.content != ask(claude).content
    assert plain.usage.input_tokens > 6


def test_blocks_with_text_are_read_and_others_are_not(claude):
    page = {
        "type": "document",
        "source": {"type": "text", "media_type": "text/plain", "data": "a b"},
    }
    found = {"type": "search_result", "source": "s", "title": "t", "content": [text("c")]}
    assert ask(claude, messages=[user(IMAGE, text("Hello"))]).content == ask(claude).content
    assert ask(claude, messages=[user(page, found, text("d"))]).usage.input_tokens == 4
    assert ask(claude, messages=[user(IMAGE)]).usage.input_tokens == 0


def _types(union):
    return {kind for each in get_args(union) for kind in _type_of(each)}


def _type_of(declared):
    hint = get_type_hints(declared).get("type") if isinstance(declared, type) else None
    return [each for each in get_args(hint) if isinstance(each, str)]


def test_every_block_and_built_in_tool_of_the_sdk_is_accepted(scripted):
    read = {"text", "tool_use", "tool_result", "thinking", "document", "search_result"}
    blocks = [{"type": kind} for kind in _types(ContentBlockParam | BetaContentBlockParam) - read]
    tools = [{"type": kind, "name": kind} for kind in _types(ToolUnionParam)]
    assert len(blocks) > 10 and len(tools) > 10
    messages = [*HELLO, assistant(*blocks), *HELLO]
    for choice in {"type": "auto"}, {"type": "any"}, {"type": "tool", "name": tools[0]["name"]}:
        reply = scripted.ok(PATH, **ASK | {"messages": messages}, tools=tools, tool_choice=choice)
        assert reply["stop_reason"] == "end_turn"


def test_a_prefill_is_continued(scripted):
    begun = [*HELLO, {"role": "assistant", "content": "the cat"}]
    reply = scripted.ok("/v1/messages", **ASK | {"model": "toy", "messages": begun}, temperature=0)
    greedy = scripted.ok("/generate", prompt="the cat", temperature=0)["text"]
    assert greedy.startswith(" ") and reply["content"][0]["text"].startswith(greedy)


def test_a_rule_reads_the_question_before_a_prefill(claude, scripted):
    scripted.set_rules([{"match": {"contains": "Hello"}, "reply": '"a": 1}'}])
    begun = [*HELLO, assistant(text("{"))]
    assert ask(claude, messages=begun, model="claude-haiku-4-5").content[0].text == '"a": 1}'


def test_an_empty_last_turn_is_no_prefill(claude):
    assert ask(claude, messages=[*HELLO, assistant()]).content == ask(claude).content


def test_a_tool_is_called_and_its_result_answered(claude):
    first = ask(claude, tools=[WEATHER])
    (used,) = first.content
    assert (used.name, first.stop_reason) == ("get_weather", "tool_use") and used.input["city"]
    messages = [*HELLO, first.to_param(), user(result(used.id, [text("Sunny"), IMAGE]))]
    answer = claude.messages.create(**ASK | {"messages": messages}, tools=[WEATHER])
    assert answer.stop_reason == "end_turn"
    again = claude.messages.create(
        **ASK | {"messages": messages}, tools=[WEATHER], tool_choice={"type": "any"}
    )
    assert again.content[0].id.startswith("toolu_") and again.content[0].id != used.id


def test_tool_choice(claude):
    tools = [WEATHER, WEATHER | {"name": "get_time"}, {"type": "bash_20250124", "name": "bash"}]
    for seed in range(3):
        named = ask(claude, seed, tools=tools, tool_choice={"type": "tool", "name": "get_time"})
        assert (named.content[0].name, named.stop_reason) == ("get_time", "tool_use")
    assert ask(claude, tools=tools, tool_choice={"type": "none"}).stop_reason == "end_turn"


def test_the_tool_runner_follows_scripted_steps(claude, scripted):
    @anthropic.beta_tool
    def get_weather(city: str) -> str:
        """Give the weather in a city."""
        asked.append(city)
        return "Sunny"

    asked = []
    first = {"reasoning": "Two cities.", "text": "Looking.", "tool_calls": PARALLEL}
    scripted.set_rules([{"steps": [first, "Sunny in both."]}])
    last = claude.beta.messages.tool_runner(**ASK, tools=[get_weather]).until_done()
    assert (asked, last.content[0].text) == (["Oslo", "Åre"], "Sunny in both.")


ACCEPTED = {
    "results in two messages": [
        assistant(call("a"), call("b")),
        user(result("b")),
        user(result("a")),
    ],
    "calls in two messages": [assistant(call("a")), assistant(call("b")), user(*map(result, "ab"))],
    "text after a call": [assistant(call("a"), text("Wait.")), user(result("a"))],
    "an empty result": [assistant(call("a")), user({"type": "tool_result", "tool_use_id": "a"})],
    "a running call": [
        assistant(call("a")),
        user(result("a", status="running")),
        assistant(text("Waiting.")),
        user(result("a", status="completed")),
    ],
    "white space between two texts": [assistant(text("A"), text(" "), text("B")), *HELLO],
    "an id again in a later turn": [assistant(call("a")), user(result("a"))] * 2,
    "a paused turn": [assistant(text("Hm."), {"type": "server_tool_use"})],
    "a later system message": [{"role": "system", "content": "Be brief."}],
}


@pytest.mark.parametrize("rest", ACCEPTED.values(), ids=ACCEPTED)
def test_conversations_that_anthropic_accepts(scripted, rest):
    assert scripted.ok(PATH, **ASK | {"messages": HELLO + rest})["content"]


def test_tools_that_anthropic_accepts(claude):
    nulls = {"type": "object", "properties": None, "required": None}
    (used,) = ask(claude, tools=[{"name": "a" * 128, "input_schema": nulls}]).content
    assert (used.name, used.caller.type) == ("a" * 128, "direct")


def test_a_field_from_a_newer_sdk_passes(claude):
    sdk = set(get_type_hints(MessageCreateParamsBase)) - {"thread", "resumption"}
    assert ask(claude, **dict.fromkeys(sdk - set(ASK)), newer_field=1, tools_v2=1).content


def test_a_result_with_text_after_it_is_a_result(claude, scripted):
    turn = [assistant(call("a"), call("b")), user(result("a"), result("b"), text("Be brief"))]
    assert ask(claude, messages=HELLO + turn, tools=[WEATHER]).stop_reason == "end_turn"
    match = {"tool": "get_weather", "regex": r"Sunny\n(.*)"}
    scripted.set_rules([{"match": match, "reply": "{1}"}])
    assert ask(claude, messages=HELLO + turn).content[0].text == "Be brief"


def test_a_call_comes_with_the_thought_that_must_be_sent_back(claude, scripted):
    asked = {"model": "claude-sonnet-4-5", "tools": [WEATHER]}
    asked["thinking"] = {"type": "enabled", "budget_tokens": 1024}
    check_stream(raw_events(scripted, **asked))
    first = ask(claude, **asked)
    messages = [*HELLO, first.to_param(), user(result(first.content[1].id))]
    messages += assistant(call("later")), user(result("later"))  # only the first call needs one
    assert ask(claude, **asked, messages=messages).stop_reason == "end_turn"


def test_arguments_that_are_broken_or_cut_short(claude, scripted):
    broken = {"tool_call": {"name": "f", "arguments": '{"city": '}, "unchecked": True}
    scripted.set_rules([{"reply": broken}])
    assert claude.messages.create(**ASK).content[0].input == {}
    pieces = [each.get("delta", {}).get("partial_json", "") for each in raw_events(scripted)]
    assert "".join(pieces) == '{"city": '
    scripted.reset()
    cut = claude.messages.create(**ASK | {"max_tokens": 3}, tools=[WEATHER])
    assert (cut.stop_reason, cut.content[0].input) == ("max_tokens", {})


def test_structured_output(claude):
    class Place(BaseModel):
        city: str
        # The SDK moves each of these bounds from the schema into a description.
        people: int = Field(gt=1000, le=1002, description="How many, {roughly: 5}")
        code: str = Field(pattern=r"^[A-Z]{2,3}, \d$", min_length=6)
        floors: set[Literal[1, 2, 3]] = Field(min_length=3)
        position: tuple[int, Literal["north"]]

    assert claude.messages.parse(**ASK, output_format=Place).parsed_output.city
    with claude.messages.stream(**ASK, output_format=Place) as stream:
        assert stream.get_final_message().parsed_output.city
    older = {"type": "json_schema", "schema": CITY | {"additionalProperties": False}}
    assert json.loads(ask(claude, output_format=older).content[0].text)["city"]


def test_thinking(claude, scripted):
    scripted.set_rules([{"reply": {"reasoning": "It is Paris.", "text": "Paris."}}])
    shown = ask(claude, thinking={"type": "enabled", "budget_tokens": 1024})
    assert shown.content[0].thinking == "It is Paris." and shown.content[0].signature
    assert shown.usage.output_tokens_details.thinking_tokens == 5
    omitted = ask(claude, thinking={"type": "adaptive", "display": "omitted"}).content[0]
    assert (omitted.thinking, omitted.signature) == ("", shown.content[0].signature)
    off = ask(claude, thinking={"type": "disabled"})
    assert [block.type for block in off.content] == ["text"] and off.usage.output_tokens == 3


def test_cached_tokens_are_counted_apart(claude, scripted):
    scripted.set_rules([{"reply": {"usage": {"prompt_tokens": 100, "cached_tokens": 64}}}])
    usage = ask(claude).usage
    assert (usage.input_tokens, usage.cache_read_input_tokens) == (36, 64)
    assert (usage.service_tier, usage.cache_creation.ephemeral_5m_input_tokens) == ("standard", 0)


def test_counting_tokens_agrees_with_usage(claude, scripted):
    messages = [*HELLO, assistant(call("a")), user(result("a"), text("And tomorrow?"))]
    asked = {"model": "x", "messages": messages, "system": "Be brief.", "tools": [WEATHER]}
    usage = claude.messages.create(**asked, max_tokens=1).usage
    scripted.set_rules(context_tokens=2)  # counting is how a program learns that it is over
    assert claude.messages.count_tokens(**asked).input_tokens == usage.input_tokens > 10


def test_models_are_listed_in_pages(claude, scripted):
    everything = [each["id"] for each in scripted.get("/v1/models").json()["data"]]
    models = claude.with_options(base_url=scripted.url).models
    assert [each.id for each in models.list(limit=1)] == everything
    before = models.list(before_id=everything[-1], limit=1)
    assert [each.id for each in before] == everything[-2::-1]
    assert models.retrieve("toy").max_input_tokens == 131_072
    assert claude.models.retrieve("claude-x").display_name == "assistant"
    for bad in {"limit": 0}, {"after_id": "nothing"}:
        with pytest.raises(anthropic.BadRequestError, match=next(iter(bad))):
            models.list(**bad)
    with pytest.raises(anthropic.NotFoundError) as caught:
        models.retrieve("nothing")
    assert caught.value.body["type"] == "error"


def test_filling_the_cache_with_no_tokens_calls_no_tool(server):
    tools = [{"name": "f", "input_schema": {"type": "object"}}]
    asked = {"model": "assistant", "messages": ASK["messages"], "max_tokens": 0, "tools": tools}
    assert server.ok("/v1/messages", **asked)["content"] == []


def test_a_count_past_our_own_limit_names_the_option(server):
    asked = {"model": "assistant", "messages": [{"role": "user", "content": "a " * 150_000}]}
    assert "--max-prompt-tokens" in server.error("/v1/messages/count_tokens", **asked)["message"]
