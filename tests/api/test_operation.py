"""Keys, CORS, logs, metrics, and what happens when clients or workers misbehave."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest
import requests

from tests.helpers import HELLO, SEED_0, eventually, raw_request

BOTH_SERVERS = pytest.mark.parametrize("kind", ["--server=gunicorn", "--server=waitress"])
ENDLESS = {"ignore_eos": True, "max_tokens": 30_000}


def one_slot(tmp_path, **latency):
    (tmp_path / "s.yaml").write_text(json.dumps({"latency": {"slots": 1, **latency}}))
    return f"--scenario={tmp_path / 's.yaml'}"


def running(server):
    return server.metric("num_requests_running")


def test_the_api_key(start_server):
    server = start_server(api_key="sesame")
    for offered, status in [
        ("", 401),
        ("Bearer é", 401),
        ("Basic sesame", 401),
        ("Bearer sesame", 200),
    ]:
        assert server.post("/generate", headers={"Authorization": offered}).status_code == status
    for path in ("/health", "/models/toy/health", "/docs", "/openapi.yaml", "/"):
        assert server.get(path).status_code == 200
    for path in ("/metrics", "/models", "/v1/models", "/models/health", "/v1/models/health"):
        assert server.get(path).json()["error"]["type"] == "authentication_error"
    assert "toy" not in server.get("/models/yak/health").text
    assert "sesame" not in server.log


def test_cors_is_off_unless_an_origin_is_named(server, start_server):
    def allowed(server, origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        response = requests.options(server.url + "/generate", headers=asking)
        return response.headers.get("Access-Control-Allow-Origin")

    assert allowed(server, "http://app.test") is None
    for origin in ("http://app.test", "http://[::1]:3000"):
        opened = start_server("--cors-origin", origin + "/", api_key="k")
        assert allowed(opened, origin) == origin
        assert allowed(opened, origin + ".other.test") is None


def test_the_log_has_ids_but_no_prompts(start_server):
    server = start_server()
    response = server.post("/generate?key=secret", {"prompt": "secret the"})
    named = server.post("/generate", {"stream": True}, headers={"X-Request-Id": "mine-1"})
    forged = server.get("/x%0Aforged", headers={"X-Request-Id": "a b"})
    assert named.headers["X-Request-Id"] == "mine-1"
    assert forged.headers["X-Request-Id"].isalnum()
    eventually(lambda: "mine-1" in server.log and "/x%0Aforged 404" in server.log)
    (line,) = [line for line in server.log.splitlines() if response.headers["X-Request-Id"] in line]
    assert "POST /generate 200" in line
    assert "secret" not in server.log


def test_the_playgrounds_polling_stays_out_of_the_log(start_server):
    server = start_server()
    poll, listing = (server.get(path) for path in ("/models?poll", "/models"))
    assert poll.json() == listing.json()
    eventually(lambda: listing.headers["X-Request-Id"] in server.log)
    assert poll.headers["X-Request-Id"] not in server.log


def test_metrics_add_up_across_workers_and_take_no_label_from_callers(start_server):
    server = start_server("--workers=3")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: server.ok("/generate", seed=0, max_tokens=2), range(40)))
    server.ok("/models/assistant/v1/chat/completions", model="callers-name", messages=HELLO)
    toy = {"model_name": "toy"}
    assert server.metric("request_success_total", **toy, finished_reason="length") == 40
    assert server.metric("generation_tokens_total", **toy) == 80
    assert server.metric("prompt_tokens_total", model_name="assistant") == 1
    for name in ("time_to_first_token", "e2e_request_latency", "request_time_per_output_token"):
        assert server.metric(f"{name}_seconds_count") == 41
    assert "callers-name" not in server.get("/metrics").text


@BOTH_SERVERS
@pytest.mark.parametrize("stream", [True, False])
def test_a_client_that_leaves_frees_its_place(start_server, tmp_path, kind, stream):
    server = start_server(kind, one_slot(tmp_path, itl_ms=50, queue=1))
    with server.connect() as first:
        first.sendall(raw_request("/generate", ENDLESS | {"stream": stream}))
        eventually(lambda: running(server) == 1)
        with server.connect() as second:
            second.sendall(raw_request("/generate", {"stream": stream}))
            eventually(lambda: server.metric("num_requests_waiting") == 1)
        eventually(lambda: server.metric("num_requests_waiting") == 0)
    eventually(lambda: running(server) == 0)
    assert server.metric("request_success_total") == 0
    assert server.post("/generate", {"max_tokens": 1}).status_code == 200
    assert "Traceback" not in server.log


@BOTH_SERVERS
def test_a_client_that_never_reads_is_dropped(start_server, tmp_path, kind):
    server = start_server(kind, one_slot(tmp_path), "--client-timeout=1")
    body = ENDLESS | {"messages": HELLO, "n": 4, "stream": True}
    with server.connect() as deaf:
        deaf.sendall(raw_request("/v1/chat/completions", body))
        eventually(lambda: running(server) == 1)
        eventually(lambda: running(server) == 0)
        assert server.metric("request_success_total") == 0
        assert server.post("/generate").status_code == 200
    assert "Traceback" not in server.log


@BOTH_SERVERS
def test_half_a_body_is_dropped(start_server, kind):
    server = start_server(kind, "--client-timeout=0.5")
    with server.connect() as connection:
        connection.sendall(raw_request("/generate", {}, length=50))
        assert server.get("/health").status_code == 200
        answer = connection.makefile("rb").read()  # returns only once the server has hung up
    assert answer == b"" or answer.startswith(b"HTTP/1.1 408")


def test_a_killed_worker_is_replaced_and_leaves_no_slot_or_gauge(start_server, tmp_path):
    server = start_server(one_slot(tmp_path, itl_ms=10))
    server.ok("/generate", seed=2)
    stream = server.post("/generate", ENDLESS | {"stream": True}, stream=True)
    assert (running(server), server.post("/generate").status_code) == (1, 429)
    server.workers[0].kill()
    with pytest.raises(requests.RequestException):
        list(stream.iter_lines())
    assert server.ok("/generate", seed=0)["text"] == SEED_0
    assert (running(server), server.metric("generation_tokens_total")) == (0, 14)


@BOTH_SERVERS
def test_sigterm_lets_a_stream_finish_and_waits_for_no_idle_connection(start_server, kind):
    server = start_server(kind, "--itl-ms=150", "--graceful-timeout=600")
    with requests.Session() as idle, server.connect():
        idle.get(server.url + "/health")
        stream = server.post("/generate", {"seed": 0, "stream": True}, stream=True)
        server.master.send_signal(signal.SIGTERM)
        assert json.loads(stream.text.split("data: ")[-1])["text"] == SEED_0
        assert server.process.wait(30) == 0
    assert "Traceback" not in server.log


@BOTH_SERVERS
def test_ctrl_c_stops_it_quietly(start_server, kind):
    server = start_server(kind)
    for process in [*server.workers, server.master]:  # a terminal signals them all
        process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    assert "Traceback" not in server.log


def test_health_is_answered_while_long_generation_runs(start_server):
    server = start_server()
    heavy = ENDLESS | {"messages": HELLO, "n": 4, "temperature": 2, "frequency_penalty": 1}
    with server.connect() as connection:
        connection.sendall(raw_request("/v1/chat/completions", heavy))
        eventually(lambda: running(server) == 1)  # one worker, so this was answered in mid-run
        assert server.get("/health").json()["status"] == "ok"


@BOTH_SERVERS
def test_slow_work_ends_when_its_client_leaves(start_server, kind):
    server = start_server(kind)
    long_runs = {"<s>": {"x": 1}, "x": {"x": 0.995, "</s>": 0.005}}
    many = {"type": "array", "minItems": 2000, "items": {"type": "integer"}}
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": many}}
    for path, body in [
        ("/analyze", {"table": long_runs, "runs": 10_000}),
        (
            "/v1/chat/completions",
            {"messages": HELLO, "n": 128, "max_tokens": 1, "response_format": wanted},
        ),
    ]:
        with server.connect() as connection:
            connection.sendall(raw_request(path, body))
            server.ok("/analyze", runs=1)
    eventually(lambda: server.log.count(" 499 ") == 2)
    assert "Traceback" not in server.log


def test_a_refusal_from_a_thread_keeps_none_of_its_data():
    program = """
        from gevent import monkey; monkey.patch_all()
        import contextlib, gc, weakref
        from nextword.background import in_thread

        def job():
            data = {1}
            kept.append(weakref.ref(data))
            raise ValueError

        gc.disable()
        kept = []
        with contextlib.suppress(ValueError):
            in_thread(job)
        print(kept[0]())
    """
    assert subprocess.check_output([sys.executable, "-c", dedent(program)]) == b"None\n"
