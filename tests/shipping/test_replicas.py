"""The shipped nginx and Prometheus configurations, before two real servers on loopback."""

import re
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import STDOUT
from threading import Event
from typing import NamedTuple

import pytest
import requests

from nextword.engine.limits import Limits
from nextword_client import Client
from tests.helpers import ROOT, SEED_0, Server, eventually
from tests.shipping.programs import find, free_port, listening_on, running, substitute

LONGER_THAN_ANY_TEST_MS = "600000"


class Balancer(NamedTuple):
    url: str
    log: Path

    def generate(self, headers=None, query="", **body):
        address = f"{self.url}/generate{query}"
        return requests.post(address, json={"seed": 0} | body, headers=headers, timeout=60)

    def log_line(self, text):
        """nginx logs a request after it has answered, so the line is waited for."""
        return eventually(lambda: re.search(f".*{re.escape(text)}.*", self.log.read_text()))[0]


def address(server):
    return server.url.removeprefix("http://")


def localized(name, replicas, replacements):
    """A shipped file with only its addresses and paths changed."""
    addresses = {f"replica-{n}:8000": address(each) for n, each in enumerate(replicas, 1)}
    text = substitute((ROOT / "deploy" / name).read_text(), addresses | replacements)
    assert set(re.findall(r"([\w.-]+):\d+", text)) == {"127.0.0.1"}
    assert "resolver" not in text
    return text


@contextmanager
def nginx_before(replicas):
    nginx, port = find("nginx"), free_port()
    # Not tmp_path: started by root, nginx's workers change to a user who cannot enter it.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        config, log = folder / "nginx.conf", folder / "log"
        local = {"listen 8080": f"listen 127.0.0.1:{port}", "/tmp/": f"{folder}/"}
        config.write_text(localized("nginx.conf", replicas, local))
        command = [nginx, "-e", "stderr", "-c", config, "-g", "daemon off;"]
        with log.open("a") as output, running(*command, stdout=output, stderr=STDOUT) as process:
            eventually(lambda: process.poll() is not None or listening_on(process))
            assert process.poll() is None, log.read_text()
            yield Balancer(f"http://127.0.0.1:{port}", log)


@pytest.fixture(scope="module")
def shared_replicas():
    with Server("--testing") as first, Server("--testing") as second:
        yield first, second


@pytest.fixture
def replicas(shared_replicas):
    for each in shared_replicas:
        each.reset()
    return shared_replicas


@pytest.fixture
def nginx(replicas):
    with nginx_before(replicas) as balancer:
        yield balancer


@pytest.fixture
def stoppable(start_server):
    """nginx before two replicas that a test may stop."""
    replicas = [start_server("--testing"), start_server("--testing")]
    with nginx_before(replicas) as balancer:
        yield balancer, replicas


def running_requests(replicas):
    return sum(each.metric("num_requests_running") for each in replicas)


def shut_down(replica):
    replica.master.send_signal(signal.SIGTERM)
    replica.process.wait(60)


@contextmanager
def steady_traffic(nginx):
    """A few callers that keep asking. Gives the list that their replies are added to."""
    replies, done = [], Event()

    def keep_asking():
        while not done.wait(0.005):
            replies.append(nginx.generate())

    with ThreadPoolExecutor() as pool, ExitStack() as cleanup:
        cleanup.callback(done.set)
        callers = [pool.submit(keep_asking) for _ in range(3)]
        eventually(lambda: len(replies) >= 10)
        yield replies
        so_far = len(replies)
        eventually(lambda: len(replies) >= so_far + 10)
    for caller in callers:
        caller.result()


def test_a_seed_gives_the_same_text_from_both(nginx, replicas):
    texts = {nginx.generate(model="assistant", seed=7).json()["text"] for _ in range(4)}
    assert all(each.requests for each in replicas)
    assert texts == {replicas[0].ok("/generate", model="assistant", seed=7)["text"]}


def test_a_token_arrives_before_the_next_is_made_and_hanging_up_stops_the_run(nginx, replicas):
    client = Client(nginx.url, headers={"X-Nextword-Itl-Ms": LONGER_THAN_ANY_TEST_MS})
    with client.stream(seed=0) as stream:
        assert next(stream).token == SEED_0.split()[0]
        assert running_requests(replicas) == 1
    eventually(lambda: running_requests(replicas) == 0)


def test_every_token_before_a_stall_arrives(nginx, replicas):
    client = Client(nginx.url, headers={"X-Nextword-Fault": f"stall:{LONGER_THAN_ANY_TEST_MS}:4"})
    with client.stream(seed=0) as stream:
        assert [next(stream).token for _ in range(4)] == SEED_0.split()[:4]
        assert running_requests(replicas) == 1
    eventually(lambda: running_requests(replicas) == 0)


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504])
def test_a_scripted_status_is_neither_retried_nor_hidden(status, nginx, replicas):
    for each in replicas:
        each.set_rules([{"reply": {"fault": status}}])
    responses = [nginx.generate() for _ in range(4)]
    assert [len(each.requests) for each in replicas] == [2, 2]

    direct = replicas[0].post("/generate", {})
    for response in responses:
        assert (response.status_code, response.json()) == (status, direct.json())
        assert response.headers.get("Retry-After") == direct.headers.get("Retry-After")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("fault", ["cut:0", "cut:3"])
def test_a_cut_reply_reaches_the_caller_cut(fault, stream, nginx, replicas):
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        nginx.generate({"X-Nextword-Fault": fault}, stream=stream)
    assert sum(len(each.requests) for each in replicas) == 1


def test_rules_are_counted_by_each_replica(nginx, replicas):
    for each in replicas:
        each.set_rules([{"times": 1, "reply": {"fault": 429}}])
    assert [nginx.generate().status_code for _ in range(4)] == [429, 429, 200, 200]


def test_the_host_and_the_request_id_are_passed(nginx, replicas):
    response = nginx.generate({"X-Request-Id": "trace-1"})
    [received] = [request for each in replicas for request in each.requests]
    assert received.headers["host"] == address(nginx)
    assert received.headers["x-request-id"] == response.headers["X-Request-Id"] == "trace-1"
    assert "POST /generate 200" in nginx.log_line("trace-1")


def test_the_servers_body_limit_is_the_one_met(nginx):
    def send(size):
        return requests.post(f"{nginx.url}/generate", b'{"seed": 0}'.ljust(size), timeout=60)

    most = Limits().body_bytes
    assert send(most).json()["text"] == SEED_0
    for size in (most + 1, 40 * 2**20):
        assert f"over {most} bytes" in send(size).json()["error"]["message"]
    beyond_nginx = send(40 * 2**20 + 1)
    assert (beyond_nginx.status_code, beyond_nginx.json()["error"]["code"]) == (413, "too_large")


def test_stopping_a_replica_fails_no_request_and_its_stream_finishes(stoppable):
    nginx, replicas = stoppable
    stream = Client(nginx.url, headers={"X-Nextword-Itl-Ms": "400"}).stream(seed=0)
    next(stream)
    streaming = replicas[[len(each.requests) for each in replicas].index(1)]
    with steady_traffic(nginx) as replies:
        shut_down(streaming)
    assert stream.result.text == SEED_0
    assert {(each.status_code, each.json().get("text")) for each in replies} == {(200, SEED_0)}


def test_a_post_that_a_killed_replica_never_answered_goes_to_the_other(stoppable):
    nginx, replicas = stoppable
    doomed = replicas[0]
    doomed.set_rules([{"reply": {"fault": f"stall:{LONGER_THAN_ANY_TEST_MS}"}}])
    processes = [doomed.master, *doomed.workers]
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(lambda: [nginx.generate(), nginx.generate()])
        try:
            eventually(lambda: doomed.metric("num_requests_running"))
        finally:
            for process in processes:
                process.kill()
    assert [each.json()["text"] for each in asked.result()] == [SEED_0, SEED_0]


def test_restarting_the_replicas_in_turn_fails_no_request(stoppable, start_server):
    nginx, (first, second) = stoppable
    with steady_traffic(nginx) as replies:
        shut_down(first)
        start_server("--port", address(first).split(":")[1])
        shut_down(second)
    assert {each.status_code for each in replies} == {200}


def test_the_log_holds_no_query_key_or_prompt_even_when_no_replica_answers(stoppable):
    nginx, replicas = stoppable

    def ask():
        return nginx.generate({"Authorization": "Bearer private"}, "?key=private", stop="private")

    assert ask().status_code == 200
    for each in replicas:
        each.stop()
    refused = ask()
    assert (refused.status_code, refused.json()["error"]["code"]) == (502, "no_replica")
    assert all(address(each) in nginx.log_line("POST /generate 502") for each in replicas)
    assert "private" not in nginx.log.read_text()


def test_prometheus_scrapes_each_replica_with_or_without_a_key(start_server, tmp_path):
    prometheus, listen = find("prometheus"), f"127.0.0.1:{free_port()}"
    replicas = [start_server(api_key="scrape-key"), start_server()]
    expected = {}
    for seed, each in enumerate(replicas):
        usage = Client(each.url, api_key="scrape-key").generate(seed=seed).usage
        expected[address(each)] = usage.completion_tokens
    key_file, config = tmp_path / "api-key", tmp_path / "prometheus.yml"
    key_file.write_text("scrape-key")
    config.write_text(localized("prometheus.yml", replicas, {"/etc/prometheus/api-key": key_file}))

    def tokens_by_replica():
        query = {"query": "sum by (instance) (vllm:generation_tokens_total)"}
        response = requests.get(f"http://{listen}/api/v1/query", query, timeout=60)
        series = response.json()["data"]["result"] if response.ok else []  # 503 until it is ready
        return {each["metric"]["instance"]: int(each["value"][1]) for each in series}

    options = [f"--config.file={config}", f"--web.listen-address={listen}"]
    with running(prometheus, *options, cwd=tmp_path) as process:
        eventually(lambda: listening_on(process))
        eventually(lambda: len(tokens_by_replica()) == len(replicas), patience=60)
        assert tokens_by_replica() == expected


@pytest.mark.parametrize("base", ["/v1", "/openai", "/models/assistant/v1"])
def test_a_stored_response_is_found_on_every_turn(nginx, base):
    url, last = f"{nginx.url}{base}/responses", None
    for _ in range(3):
        last = requests.post(url, json={"input": "Hi", "previous_response_id": last}).json()["id"]
    for _ in range(2):
        assert len(requests.get(f"{url}/{last}/input_items?limit=4").json()["data"]) == 4
