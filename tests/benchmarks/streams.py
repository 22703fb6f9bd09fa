"""What one worker does for others while it is busy."""

import asyncio
import json
import resource
import subprocess
import time
from urllib.parse import urlsplit

import numpy as np
import requests

from tests.benchmarks.features import large_model, random_table
from tests.benchmarks.serving import CHAT, chat
from tests.benchmarks.tools import heading, pinned_server, row
from tests.corpora import made_up_text
from tests.helpers import HELLO, raw_request

TOKENS, ITL_MS = 200, 50
ADDRESS_SPACE_CAP = 3 * 2**30


class Listener(asyncio.Protocol):
    """Reads a stream as cheaply as it can, so that the client is not what is measured."""

    def __init__(self):
        self.ended = asyncio.get_running_loop().create_future()
        self.tail = b""

    def data_received(self, data):
        self.tail = (self.tail + data)[-32:]
        if b"[DONE]" in self.tail and not self.ended.done():
            self.ended.set_result(time.perf_counter())

    def connection_lost(self, error):
        if not self.ended.done():
            self.ended.set_result(float("inf"))


async def _durations(url, count):
    loop, address = asyncio.get_running_loop(), urlsplit(url)
    connections = [
        await loop.create_connection(Listener, address.hostname, address.port) for _ in range(count)
    ]
    request, sent = raw_request(CHAT, chat(TOKENS, stream=True)), []
    for transport, _ in connections:
        sent.append(time.perf_counter())
        transport.write(request)
    ends = await asyncio.wait_for(asyncio.gather(*(each.ended for _, each in connections)), 120)
    for transport, _ in connections:
        transport.close()
    return np.array(ends) - sent


def paced_streams(options, folder):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10_000), most))
    asked = (TOKENS - 1) * ITL_MS / 1000
    heading(f"Streams of {TOKENS} tokens, begun at once", "Failed", "99th percentile", "Worker")
    for count in (1000, 2000):
        with pinned_server(f"--itl-ms={ITL_MS}") as server:
            durations = asyncio.run(_durations(server.url, count))
            memory = server.workers[0].memory_info().rss / 1e6
        late = np.quantile(durations, 0.99, method="higher") / asked - 1
        row(
            f"{count:,}", np.isinf(durations).sum(), f"{late:+.1%} of {asked} s", f"{memory:.0f} MB"
        )


def _heaviest_requests():
    most = {"max_tokens": 32_768, "ignore_eos": True}
    text, table = made_up_text(120_000, 60_000), random_table(5000, 20)
    filters = {"temperature": 1.5, "top_p": 0.99, "frequency_penalty": 1}
    listed = {"logprobs": True, "top_logprobs": 20, "max_tokens": 12_000}
    fanout = {"type": "array", "minItems": 200}
    schema = fanout | {"items": fanout | {"items": fanout}}
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    yield "131,072 tokens of chat", CHAT, chat(32_768, n=4)
    yield "The same with logprobs", CHAT, chat(32_768, n=4, logprobs=True)
    yield "Penalties and top logprobs, large model", CHAT, chat(0, model="large") | filters | listed
    yield (
        "A Responses stream",
        "/v1/responses",
        most | {"input": "Hi", "stream": True, "top_logprobs": 7},
    )
    yield (
        "A 13,000-step trace",
        "/generate",
        most | {"model": "assistant", "max_tokens": 13_000, "trace": True},
    )
    echo = {"prompt": text, "echo": True, "logprobs": 1, "max_tokens": 0}
    yield "Echo of a full prompt", "/v1/completions", echo
    yield "128 choices after a full prompt", "/v1/completions", {"prompt": text, "n": 128}
    yield "50,000 messages", CHAT, {"messages": HELLO * 50_000}
    yield "A 2 MB inline table", "/generate", most | {"table": table}
    yield "Analysing it", "/analyze", {"table": table}
    yield "Training on a full prompt", "/train", {"text": text}
    yield "Scoring 10,000 texts", "/score", {"model": "large", "texts": text.splitlines()[:10_000]}
    yield "2 MB of empty lists", "/generate", {"table": [[]] * 690_000}
    yield "2 MB of one character", "/score", {"model": "assistant", "text": "'" * 2_000_000}
    image = {
        "type": "image_url",
        "image_url": {"url": "data:image/jpeg;base64," + "A" * 31 * 2**20},
    }
    yield "A 31 MiB image", CHAT, {"messages": [{"role": "user", "content": [image]}]}
    yield "30 MB of text", CHAT, {"messages": [{"role": "user", "content": "é a " * 3_400_000}]}
    yield "500,000 biases", CHAT, chat(1, logit_bias=dict.fromkeys(map(str, range(500_000)), 1))
    tools = [{"type": "function", "function": {"name": f"f{n}"}} for n in range(100_000)]
    yield "100,000 tools", CHAT, chat(20, tools=tools)
    yield "A schema for 8 million values", CHAT, {"messages": HELLO, "response_format": wanted}


def health_under_heavy_requests(options, folder):
    large_model(options, folder)
    heading("Heaviest allowed request", "Status", "Its time", "Slowest `/health`", "Worker's peak")
    with pinned_server("--tables", folder) as server:
        worker = server.workers[0]
        worker.rlimit(resource.RLIMIT_AS, (ADDRESS_SPACE_CAP, ADDRESS_SPACE_CAP))
        for name, path, body in _heaviest_requests():
            (folder / "body").write_text(json.dumps(body, separators=(",", ":")))
            command = ["curl", "-s", "-m120", "-o/dev/null", "-w%{http_code}", server.url + path]
            curl = subprocess.Popen(
                [*command, "--data-binary", f"@{folder}/body"], stdout=subprocess.PIPE
            )
            began, slowest, peak = time.perf_counter(), 0, 0
            while curl.poll() is None:
                asked = time.perf_counter()
                requests.get(server.url + "/health", timeout=30).raise_for_status()
                slowest = max(slowest, time.perf_counter() - asked)
                peak = max(peak, worker.memory_info().rss)
                time.sleep(0.01)
            took, status = time.perf_counter() - began, curl.communicate()[0].decode()
            row(name, status, f"{took:.1f} s", f"{slowest * 1000:.0f} ms", f"{peak / 1e6:.0f} MB")

    with pinned_server("--tables", folder, "--workers=2") as server:
        for _ in range(20):
            server.ok("/generate", model="large", max_tokens=1000, ignore_eos=True)
        sizes = [worker.memory_full_info() for worker in server.workers]
    shared, own = min(s.rss - s.uss for s in sizes) / 1e6, max(s.uss for s in sizes) / 1e6
    print(
        f"\nTwo workers sampling the large model share {shared:.0f} MB, and own up to {own:.0f} MB."
    )
