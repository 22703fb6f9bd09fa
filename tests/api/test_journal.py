"""What a test can learn from `requests`."""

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
    headers = dict.fromkeys([*secret, "Cookie"], "sesame") | {"Idempotency-Key": "7"}
    scripted.post(
        "/generate?api-version=1&api_key=sesame&key=sesame&apiKey=sesame", headers=headers
    )
    assert "sesame" not in scripted.get("/testing/requests").text
    (received,) = scripted.requests
    assert (received.query, received.headers["idempotency-key"]) == ({"api-version": "1"}, "7")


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
