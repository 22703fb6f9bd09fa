"""The application under any WSGI server, and our shortcuts round Flask, orjson and gunicorn."""

import threading
import time
from wsgiref.simple_server import make_server
from wsgiref.validate import validator

import flask
import pytest
import requests
from gunicorn.config import Config
from hypothesis import given
from hypothesis import strategies as st

import nextword
from nextword.api.http.replies import PLACEHOLDER, event, event_template, json_reply
from tests.helpers import SEED_0, TOY, parse_events, raw_request


def test_the_standard_librarys_server_runs_it():
    slow = nextword.FunctionModel(lambda c: time.sleep(0.03) or TOY[c[-1]], [*TOY, "</s>"])
    with make_server("127.0.0.1", 0, nextword.create_app({"slow": slow})) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, body = f"http://127.0.0.1:{server.server_port}/generate", {"model": "slow", "seed": 0}
        whole = requests.post(url, json=body, timeout=20)
        streamed = requests.post(url, json=body | {"stream": True}, timeout=20)
        server.shutdown()
    assert whole.json()["text"] == parse_events(streamed.content)[-1]["text"] == SEED_0


def test_flasks_own_features_still_work():
    app, ended = nextword.create_app(), []
    app.teardown_request(lambda _: ended.append("request"))
    app.teardown_appcontext(lambda _: ended.append("app"))
    app.add_url_rule(
        "/own/<name>", "own", lambda name: flask.url_for("own", name=name, _external=True)
    )
    app.wsgi_app = validator(app.wsgi_app)
    with app.test_client().get("/own/a", base_url="https://example.test/under") as reply:
        assert reply.text == "https://example.test/under/own/a"
    assert ended == ["request", "app"]


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_a_json_reply_is_sent_as_flask_would_send_it(method):
    def sent(response):
        started = []
        body = response({"REQUEST_METHOD": method}, lambda *head: started.extend(head))
        return started[0], sorted(started[1]), b"".join(body)

    plain = flask.Response(b'{"a":1}', 429, {"Retry-After": "1"}, content_type="application/json")
    assert sent(json_reply({"a": 1}, 429, {"Retry-After": "1"})) == sent(plain)


@given(st.lists(st.text(st.sampled_from('a ,"\n\\\0é'))))
def test_a_template_writes_the_events_that_orjson_would(texts):
    expected = b"".join(event({"text": text, "n": 1}) for text in texts)
    assert event_template({"text": PLACEHOLDER, "n": 1})(texts) == expected


def test_gunicorns_settings_can_be_copied_to_attributes():
    config = Config()
    before = {name: getattr(config, name) for name in config.settings}
    config.__dict__.update({name: each.get() for name, each in config.settings.items()})
    assert {name: getattr(config, name) for name in config.settings} == before


def test_gunicorn_sends_the_headers_with_the_body(server):
    with server.connect() as connection:
        connection.sendall(raw_request("/generate", {"seed": 0}))
        assert SEED_0.encode() in connection.recv(2**16)
