"""One server for many tests: scopes, and a scenario's file that is saved again."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from nextword.api.http.context import Service
from nextword.api.testing import journal, scopes
from nextword.models.catalog import Catalog
from nextword.simulation.scenario import Scenario
from tests.helpers import HELLO, SEED_0


def set_scenario(server, scope, **scenario):
    requests.put(
        f"{server.url}{scope}/testing/scenario", json={"scenario": scenario}
    ).raise_for_status()


def test_each_scope_has_its_own_scenario_counts_and_requests(scripted):
    for name, model in [("a", "toy"), ("b", "assistant")]:
        rules = [{"match": {"model": model}, "reply": [f"{name}1", f"{name}2"]}]
        limit = {"requests_per_minute": 2}
        set_scenario(
            scripted, f"/scopes/{name}", rules=rules, aliases={"m": model}, rate_limit=limit
        )
    said = [scripted.ok(f"/scopes/{name}/generate", model="m")["text"] for name in "abba"]
    assert said == ["a1", "b1", "b2", "a2"]
    assert scripted.requests == []
    scripted.error("/generate", 404, model="m")

    scripted.reset()
    requests.delete(scripted.url + "/scopes/a/testing")
    assert scripted.ok("/scopes/a/generate", seed=0)["text"] == SEED_0
    scripted.error("/scopes/b/generate", 429)
    listed = scripted.get("/scopes/b/testing/requests").json()["requests"]
    assert [(each["path"], each["rule"]) for each in listed] == [
        ("/generate", n) for n in (0, 0, None)
    ]


def test_a_scope_has_its_own_slots(scripted):
    for name in "cd":
        set_scenario(scripted, f"/scopes/{name}", latency={"slots": 1})
    stall = {"X-Nextword-Fault": "stall:600000:1"}
    with scripted.post(
        "/scopes/c/generate", {"seed": 0, "stream": True}, headers=stall, stream=True
    ):
        assert [scripted.post(f"/scopes/{name}/generate").status_code for name in "cd"] == [
            429,
            200,
        ]


def test_a_scope_has_its_own_prompt_cache(scripted):
    system = [{"type": "text", "text": "Be kind. " * 2000, "cache_control": {"type": "ephemeral"}}]
    body = {"model": "assistant", "max_tokens": 1, "messages": HELLO, "system": system}

    def is_read(scope):
        usage = scripted.ok(f"{scope}/v1/messages", **body)["usage"]
        written, read = (usage[f"cache_{kind}_input_tokens"] for kind in ("creation", "read"))
        assert min(written, read) == 0 and max(written, read) > 1000 * usage["input_tokens"]
        return read > 0

    assert [is_read(scope) for scope in ("", "", "/scopes/e", "/scopes/e")] == [False, True] * 2
    scripted.reset()
    assert (is_read(""), is_read("/scopes/e")) == (False, True)


def test_errors_below_a_scope_keep_their_provider_and_their_address(scripted, server):
    reply = scripted.post(
        "/scopes/f/v1/messages", {"model": "claude", "max_tokens": 1, "messages": HELLO}
    )
    assert reply.json()["type"] == "error"
    assert f"{scripted.url}/scopes/f/models/assistant" in reply.text
    assert "--testing" in server.error("/scopes/f/generate", 404)["message"]


@pytest.fixture
def many():
    service = Service(Catalog([]))
    service.use_scenario(Scenario())
    return scopes.Scopes(service)


def test_the_scope_that_was_used_longest_ago_goes_first(many):
    for number in range(scopes.MAX_SCOPES + 10):
        many.use("busy"), many.use(str(number))
    kept = [name for name in ("", "busy", "10", "11") if many.find(name)]
    assert kept == ["", "busy", "11"]


def test_a_test_that_is_under_way_keeps_its_scope_or_is_told(many):
    many.use("slow").set_scenario({"unmatched": "error"})
    for number in range(scopes.MAX_SCOPES + 10):
        many.use(f"done {number}").set_scenario({"unmatched": "error"})
        assert many.use(f"done {number}").take_problems() == []
    assert many.find("slow")
    for number in range(scopes.MAX_SCOPES):
        many.use(f"unfinished {number}").set_scenario({"unmatched": "error"})
    assert many.use("slow").take_problems() == [scopes.FORGOTTEN]
    assert many.use("slow").take_problems() == []


def test_scopes_are_bounded_in_bytes_too(many):
    content = bytes(journal.MAX_BODY_BYTES)
    for number in range(100):
        many.use(str(number)).journal.add(journal.Received("POST", "/", {}, {}, content))
    assert sum(many.find(str(number)) is not None for number in range(100)) == 32


@pytest.mark.parametrize("option", ["--workers=3", "--testing"])
def test_a_saved_file_is_reloaded_and_the_last_good_one_stays(start_server, tmp_path, option):
    def replies():
        with ThreadPoolExecutor(9) as pool:
            return sorted(pool.map(lambda _: server.ok("/generate")["text"], range(9)))

    path = tmp_path / "s.yaml"
    path.write_text("rules: [{reply: [first, old]}]")
    server = start_server("--scenario", path, option)
    assert replies() == ["first"] + ["old"] * 8

    path.write_text("rules: [{reply: [first, second, new]}]")
    assert server.ok("/generate")["text"] == "first"  # only one worker has seen this version
    path.write_text("rules: [{repyl: a}]")
    assert replies() == ["new"] * 8 + ["second"]
    assert server.log.count("s.yaml: rules[0].repyl is not a key here") == 1

    for text in ("aliases: {a: nobody}", "", None):
        path.unlink() if text is None else path.write_text(text)
        assert replies() == ["new"] * 9
    path.write_text("rules: [{reply: mended}]")
    assert replies() == ["mended"] * 9
