"""What a test can learn from `requests`."""

from contextlib import suppress

import pytest
import requests

from nextword.api.testing import journal
from tests.helpers import HELLO, eventually, raw_request

CHAT = "/v1/chat/completions"


def test_replies_whole_streamed_and_refused(scripted):
    whole = scripted.ok(CHAT, messages=HELLO)
    events = scripted.events(CHAT, messages=HELLO)
    error = scripted.error(CHAT)
    assert [each.reply for each in scripted.requests] == [whole, events, {"error": error}]
    assert not any(each.disconnected or each.reply_truncated for each in scripted.requests)


@pytest.mark.parametrize("stream", [True, False])
def test_a_client_that_leaves_is_noted(scripted, stream):
    scripted.set_rules(latency={"itl_ms": 20})
    body = {"ignore_eos": True, "max_tokens": 30_000, "stream": stream}
    with scripted.connect() as connection:
        connection.sendall(raw_request("/generate", body))
        eventually(lambda: any(each.reply or not stream for each in scripted.requests))
        assert not scripted.requests[0].disconnected
    eventually(lambda: scripted.requests[0].disconnected)


def test_a_connection_that_we_cut_is_not_blamed_on_the_client(scripted):
    with pytest.raises(requests.RequestException):
        scripted.post(
            "/generate", {"seed": 0, "stream": True}, headers={"X-Nextword-Fault": "cut:2"}
        )
    (received,) = scripted.requests
    assert len(received.reply) == 2 and not received.disconnected


def test_no_key_is_shown(scripted):
    secret = ["Authorization", "api-key", "X-Api-Key", "Helicone-Auth", "X-Amz-Security-Token"]
    secret += ["Authentication", "X-Api-Keys", "X-Goog-Api-Key", "X-Auth-Tokens"]
    headers = dict.fromkeys([*secret, "Cookie"], "sesame") | {"Idempotency-Key": "7"}
    scripted.post(
        "/generate?api-version=1&api_key=sesame&key=sesame&apiKey=sesame", headers=headers
    )
    assert "sesame" not in scripted.get("/testing/requests").text
    (received,) = scripted.requests
    assert (received.query, received.headers["idempotency-key"]) == ({"api-version": "1"}, "7")


@pytest.mark.parametrize("stream", [True, False])
def test_no_key_is_shown_from_a_body_or_its_echo(scripted, stream):
    mcp = {"type": "url", "url": "https://mcp.test", "name": "m"}
    claude = {"model": "assistant", "max_tokens": 9, "messages": HELLO, "stream": stream}
    scripted.post(
        "/v1/messages", claude | {"mcp_servers": [mcp | {"authorization_token": "sesame"}]}
    )
    hosted = {"type": "mcp", "server_label": "m", "authorization": "sesame"}
    schema = {"type": "object", "properties": {"password": {"type": "string"}}}
    login = {"type": "function", "name": "login", "parameters": schema}
    tools = [hosted | {"headers": {"X-Api-Key": "sesame"}}, login]
    body = {"input": "Hi", "tools": tools, "prompt_cache_key": "7", "stream": stream}
    assert scripted.post("/v1/responses", body).status_code == 200
    assert "sesame" not in scripted.get("/testing/requests").text
    first, second = (each.body for each in scripted.requests)
    assert first["mcp_servers"] == [mcp]
    assert (second["tools"][1], second["prompt_cache_key"]) == (login, "7")


COSTLY = b"[" + b"{}," * (8 * 2**20 // 3 - 1) + b"{}]"


def test_callers_without_the_key_push_out_no_request_and_no_scope(start_server):
    server, key = start_server("--testing", api_key="K"), {"Authorization": "Bearer K"}
    for prefix in ("", "/scopes/mine"):
        assert server.post(prefix + "/generate", {"seed": 1}, headers=key).status_code == 200
    for path in [CHAT] * 5 + ["/docs/open-to-all"]:
        with suppress(requests.ConnectionError):  # the server need not read it all
            server.post(path, data=COSTLY)
    for number in range(300):
        assert server.get(f"/scopes/{number}/v1/models").status_code == 401
    real, *keyless = server.requests
    assert real.body == {"seed": 1}
    assert [(each.status, each.body) for each in keyless] == [(401, None)] * 5 + [(405, None)]
    assert len(server.get("/scopes/mine/testing/requests", headers=key).json()["requests"]) == 1


def test_a_body_counts_for_what_it_costs_to_parse(scripted):
    scripted.ok("/generate", seed=1)
    for _ in range(5):
        assert scripted.post(CHAT, data=COSTLY).status_code == 413
    real, *costly = scripted.requests
    assert real.body == {"seed": 1}
    assert [(each.body, each.body_truncated) for each in costly] == [(None, True)] * 5


def test_a_long_reply_is_sent_whole_and_kept_in_part(scripted):
    body = {"messages": HELLO, "ignore_eos": True, "max_tokens": 10_000}
    events = scripted.events(CHAT, **body)
    (received,) = scripted.requests
    assert received.reply_truncated and 100 < len(received.reply) < len(events)
    assert received.reply == events[: len(received.reply)]


def test_an_image_is_kept_and_nothing_is_lost_in_silence(scripted):
    def send(megabytes):
        image = {"url": "data:image/png;base64," + "A" * megabytes * 2**20}
        content = [{"type": "image_url", "image_url": image}]
        scripted.ok(CHAT, messages=[{"role": "user", "content": content}])

    send(3), send(9)
    kept, too_long = scripted.requests
    assert kept.body["messages"] and not kept.body_truncated
    assert too_long.body is None and too_long.body_truncated and too_long.reply["choices"]
    for _ in range(5):
        send(6)
    with pytest.warns(UserWarning, match="oldest 1 requests"):
        assert len(scripted.requests) == 6


def test_replies_count_towards_the_bound():
    kept = journal.Journal()
    entries = [journal.Received("POST", "/", {}, {}, b"") for _ in range(40)]
    for entry in entries:
        kept.add(entry)
    for entry in reversed(entries):
        kept.add_to_reply(entry, bytes(journal.MAX_REPLY_BYTES))
    assert (len(kept.entries), kept.dropped) == (31, 9)
    assert not entries[0].reply
