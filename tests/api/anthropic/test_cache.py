"""What `usage` says of prompt caching."""

from types import SimpleNamespace

import pytest

from nextword.api.anthropic import cache
from nextword.api.app import create_app
from nextword.api.http.context import Service
from nextword.models.catalog import Catalog
from nextword.models.specs import BUNDLED
from tests.api.anthropic.asking import ASK, PATH, WEATHER, assistant, call, result, text, user

MARK = {"type": "ephemeral"}
HOUR = MARK | {"ttl": "1h"}


def words(count, mark=MARK, word="tea"):
    return text(" ".join([word] * count), cache_control=mark)


@pytest.fixture
def usage(scripted):
    def usage(**body):
        """The tokens that were read, written, and neither."""
        counts = scripted.ok(PATH, **ASK | body)["usage"]
        assert sum(counts["cache_creation"].values()) == counts["cache_creation_input_tokens"]
        return [counts[f"{kind}input_tokens"] for kind in ("cache_read_", "cache_creation_", "")]

    return usage


def test_a_prefix_is_written_and_then_read(claude, scripted, usage):
    assert usage(system=[words(1100)]) == [0, 1100, 1]
    assert usage(system=[words(1100)], messages=[user(text("And then"))]) == [1100, 0, 2]
    with claude.messages.stream(**ASK, system=[words(1100)]) as stream:
        assert stream.get_final_message().usage.cache_read_input_tokens == 1100
    scripted.reset()
    assert usage(system=[words(1100)]) == [0, 1100, 1]


def test_a_short_prefix_is_not_cached(usage):
    assert usage(system=[words(1023)]) == usage(system=[words(1023)]) == [0, 0, 1024]
    assert usage(system=[words(1024)]) == [0, 1024, 1]
    assert usage(system=[words(1024)], model="claude-haiku-4-5") == [0, 0, 1025]


def test_a_change_spoils_the_cache_from_there_on(usage):
    asked = {"system": [words(1100)], "messages": [user(words(50))]}
    assert usage(**asked) == [0, 1150, 0]
    assert usage(**asked | {"messages": [user(words(50, word="cat"))]}) == [1100, 50, 0]
    assert usage(**asked, thinking={"type": "adaptive"}) == [1100, 50, 0]
    assert usage(**asked, tools=[WEATHER])[0] == usage(**asked, model="claude-other")[0] == 0
    assert usage(**asked) == [1150, 0, 0]


def test_tools_can_be_cached(usage):
    tools = [WEATHER | {"description": "tea " * 1100, "cache_control": MARK}]
    _, written, rest = usage(tools=tools)
    assert written > 1100 and rest == 1 and usage(tools=tools) == [written, 0, 1]


def test_a_breakpoint_at_the_top_level_follows_the_conversation(usage):
    messages = [{"role": "user", "content": words(1100)["text"]}]
    assert usage(messages=messages, cache_control=MARK) == [0, 1100, 0]
    ids = [f"call{number}" for number in range(25)]  # parallel calls count as one block
    messages += assistant(*map(call, ids)), user(*map(result, ids))
    read, written, rest = usage(messages=messages, cache_control=MARK)
    assert (read, rest) == (1100, 0) and written > 50


@pytest.mark.parametrize(("between", "read"), [(18, 1100), (19, 0)])
def test_only_twenty_blocks_are_looked_at(usage, between, read):
    usage(messages=[user(words(1100))])
    assert usage(messages=[user(words(1100, None), *[text("a")] * between, words(1))])[0] == read


def test_a_breakpoint_may_be_inside_a_result(usage):
    begun = [user(text("Hi")), assistant(call("a"))]
    _, written, _ = usage(messages=[*begun, user(result("a", [words(1100)]))])
    later = [*begun, user(result("a", [words(1100, None)])), assistant(text("So")), user(words(1))]
    assert written > 1100 and usage(messages=later) == [written, 2, 0]


def test_writes_are_split_by_their_time_to_live(scripted):
    asked = ASK | {"system": [words(1100, HOUR), words(30)]}
    written = scripted.ok(PATH, **asked)["usage"]["cache_creation"]
    assert written == {"ephemeral_1h_input_tokens": 1100, "ephemeral_5m_input_tokens": 30}


def test_a_request_that_is_turned_away_caches_nothing(scripted, usage):
    scripted.post(PATH, ASK | {"system": [words(1100)]}, headers={"X-Nextword-Fault": "529"})
    assert usage(system=[words(1100)]) == [0, 1100, 1]


def test_prefixes_expire_and_are_bounded_in_number(monkeypatch):
    service = Service(Catalog([BUNDLED]))
    client, now = create_app(service, access_log=False).test_client(), [0]
    monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda: now[0]))
    monkeypatch.setattr(cache, "MAX_PREFIXES", 2)

    def is_read(word, after=0):
        now[0] += after
        reply = client.post(PATH, json=ASK | {"system": [words(1100, word=word)]})
        return reply.json["usage"]["cache_read_input_tokens"] > 0

    assert [is_read("a", after) for after in (0, 299, 299, 301)] == [False, True, True, False]
    assert [is_read(word) for word in "bacab"] == [False, True, False, True, False]
