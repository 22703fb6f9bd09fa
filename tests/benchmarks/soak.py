"""`make soak`: every protocol and kind of model, and a tenth bad requests, from 64 connections.

Every reply must equal what the same request got while the server was idle. A second round does
the same while workers are killed, when a request may fail but must never be answered wrongly.
"""

import argparse
import json
import re
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tests.helpers import TOY, Server
from tests.tiny_llama import make_tiny_llama

CONNECTIONS = 64
CHAT = "/v1/chat/completions"
GROWTH_ALLOWED = 1.2
MAX_MEGABYTES = 300
# A reply's id and time are its own.
UNIQUE = re.compile(
    rb'(cmpl-|resp_|msg_|fc_|req_)\w+|"(created|created_at|completed_at|request_id)":[^,}]+|_duration":\d+'
    rb'|(cached_tokens|input_tokens|prompt_eval_count)":\d+'  # the prefix cache changes these
)


def good_requests(seed):
    said = {"messages": [{"role": "user", "content": f"Question {seed}"}], "seed": seed}
    tool = {"name": "f", "parameters": {"properties": {"city": {"type": "string"}}}}
    yield "/generate", {"seed": seed}
    yield "/generate", {"seed": seed, "table": TOY, "trace": True, "temperature": 1 + seed / 99}
    yield "/generate", {"seed": seed, "model": "paragraph", "stream": True, "stop": " the r"}
    yield "/score", {"model": "assistant", "text": f"I want word{seed} to get this right."}
    yield "/train", {"text": f"One word{seed} here. Another one there."}
    yield "/v1/completions", {"prompt": "I", "seed": seed, "n": 2, "echo": True, "logprobs": 3}
    yield CHAT, said | {"stream": True, "top_p": 0.9, "frequency_penalty": 0.5}
    yield CHAT, said | {"tools": [{"type": "function", "function": tool}]}
    yield "/v1/responses", {"input": "Hi", "seed": seed, "stream": seed % 2 == 0}
    yield "/v1/embeddings", {"input": [f"One word{seed}", "Another"], "dimensions": 8}
    yield "/generate", {"seed": seed, "model": "animals", "min_p": 0.05, "trace": True}
    either = {"model": ["assistant", "animals", "toy"][seed % 3], "stream": seed % 2 == 0}
    if seed % 10 == 0:
        either["model"] = "llama"
    yield "/openai/deployments/any/chat/completions", said | {"max_tokens": 8}
    yield "/v1/messages", said | either | {"max_tokens": 8}
    yield "/api/chat", said | either | {"options": {"seed": seed, "num_predict": 8}}


BAD_REQUESTS = [
    ("/generate", b"{'seed': 0}"),
    ("/generate", b"\xff\x00\xfe"),
    ("/generate", b"[" * 5000),
    ("/generate", b'{"table": {"<s>": {"a": 0.9}}}'),
    ("/generate", b'{"prompt": "yak", "stream": true}'),
    ("/score", b'{"txt": "a"}'),
    (CHAT, b'{"messages": [{"role": 1}]}'),
    (CHAT, b'{"model": "nobody", "messages": [{"role": "user"}]}'),
    ("/v1/messages", b'{"model": "toy", "messages": []}'),
    ("/api/chat", b'{"model": "toy", "messages": 1}'),
    ("/nowhere", b"{}"),
]


# Each is read, and much of it tokenized, before it is refused. None of that may be kept.
LARGE_REFUSED = [
    (path, json.dumps(body).encode())
    for path, body in [
        ("/score", {"text": "word " * 400_000}),
        ("/generate", {"model": "assistant", "prompt": "!" * 2_000_000}),
        ("/train", {"text": "word. " * 300_000}),
        (CHAT, {"messages": [{"role": "user", "content": "word " * 400_000}]}),
    ]
]
LARGE_SHARE = 0.002


def send(connection, path, content):
    connection.request("POST", path, content)
    response = connection.getresponse()
    return response.status, UNIQUE.sub(b"", response.read())


def load(address, good, expected, total):
    def one_connection(number):
        rng, connection, outcomes = Random(number), HTTPConnection(address, timeout=60), Counter()
        for _ in range(number, total, CONNECTIONS):
            odds = rng.random()
            kind = LARGE_REFUSED if odds < LARGE_SHARE else BAD_REQUESTS if odds < 0.1 else good
            request = rng.choice(kind)
            try:
                reply = send(connection, *request)
            except (OSError, HTTPException):
                connection.close()
                outcomes["dropped"] += 1
            else:
                outcomes[reply[0] if reply == expected[request] else "DIFFERENT"] += 1
        connection.close()
        return outcomes

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return sum(pool.map(one_connection, range(CONNECTIONS)), Counter())


def peak_megabytes(process):
    """The most that it has ever held, which a look between two rounds would miss."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1000


def main(total):
    good = [
        (path, json.dumps(body).encode()) for n in range(200) for path, body in good_requests(n)
    ]
    with (
        TemporaryDirectory() as folder,
        Server(
            "--workers=2", "--max-waiting=64", "--model", make_tiny_llama(Path(folder, "llama"))
        ) as server,
    ):
        address = urlsplit(server.url).netloc
        idle = HTTPConnection(address)
        expected = {
            request: send(idle, *request) for request in good + BAD_REQUESTS + LARGE_REFUSED
        }
        assert {expected[request][0] for request in good} == {200}
        assert {expected[request][0] for request in BAD_REQUESTS + LARGE_REFUSED} == {400, 404}

        outcomes, memory = Counter(), []
        for _ in range(10):
            outcomes += load(address, good, expected, total // 10)
            memory.append(max(map(peak_megabytes, server.workers)))
        print(f"Outcomes: {dict(outcomes)}\nThe larger worker's peak MB after each tenth: {memory}")

        killer = threading.Timer(0.2, server.workers[0].kill)
        killer.start()
        troubled = load(address, good, expected, max(total // 10, 5000))
        killer.join()
        time.sleep(0.5)
        running = server.metric("num_requests_running")
        print(f"With a worker killed: {dict(troubled)}; still counted as running: {running:.0f}")

        checks = {
            "every reply was as when idle": set(outcomes) == {200, 400, 404},
            "peak memory stayed flat": memory[-1] <= min(GROWTH_ALLOWED * memory[4], MAX_MEGABYTES),
            "a kill cost only that worker's open requests": (
                "DIFFERENT" not in troubled and troubled["dropped"] <= CONNECTIONS and running == 0
            ),
            "the log has no traceback": "Traceback" not in server.log,
        }
    for claim, holds in checks.items():
        print("ok  " if holds else "FAIL", claim)
    return all(checks.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    sys.exit(not main(parser.parse_args().requests))
