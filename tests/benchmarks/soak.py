"""`make soak`: every protocol and kind of model, and a tenth bad requests, from 64 connections.

Every reply must equal what the same request got while the server was idle, and the memory in use
must level off. Then a worker is killed: a request may fail, but must never be answered wrongly.
"""

import argparse
import json
import os
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from tests.helpers import TOY, Server
from tests.tiny_llama import make_tiny_llama

CONNECTIONS = 64
CHAT = "/v1/chat/completions"
GEMINI_TURN = {"role": "user", "parts": [{"text": "Hello"}]}
GROWTH_ALLOWED = 1000  # kB in a worker over half the run: in 50,000 requests, 80 bytes for each
MAX_MEGABYTES = 350  # resident in a worker at its peak
# A reply's id and time are its own.
UNIQUE = re.compile(
    rb'(cmpl-|resp_|msg_|fc_|req_)\w+|"(created|created_at|completed_at|request_id)":[^,}]+'
    rb'|_duration":\d+|"responseId":"[^"]*"'
    # The prefix cache changes these.
    rb'|(cachedContentTokenCount|cached_tokens|input_tokens|prompt_eval_count)":\d+'
)


FUNCTION = """
vocabulary = ["tea", "is", "hot", "</s>"]

def predict(context):
    return {"tea": 0.3, "is": 0.3, "hot": 0.4 - 0.4 / len(context), "</s>": 0.4 / len(context)}
"""
# Resident memory also counts freed pages, and the shared stores as they are first touched. So a
# model asks malloc, inside the worker, how much is in use. It writes the answer beside its file.
METER = """
import ctypes, gc, os, pathlib, sys
from nextword.loop.distribution import ReusedDistribution

vocabulary = ["</s>"]
mallinfo2 = ctypes.CDLL(None).mallinfo2
class Info(ctypes.Structure):
    _fields_ = [("sizes", ctypes.c_size_t * 10)]
mallinfo2.restype = Info

def predict(context):
    ReusedDistribution._results.clear()  # inline tables fill this cache slowly, up to its bound
    sys._clear_type_cache()  # Python's own cache of attribute names also fills slowly
    gc.collect()
    sizes = mallinfo2().sizes
    in_use = sizes[4] + sizes[7]  # hblkhd and uordblks
    pathlib.Path(__file__).with_suffix(".txt").write_text(f"{os.getpid()} {in_use}")
    return {"</s>": 1}
"""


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
    either = {
        "model": ["assistant", "animals", "toy", "function", "paragraph"][seed % 5],
        "stream": seed % 2 == 0,
    }
    if seed % 10 == 0:
        either["model"] = "llama"
    yield "/openai/deployments/any/chat/completions", said | {"max_tokens": 8}
    yield "/v1/messages", said | either | {"max_tokens": 8}
    yield "/api/chat", said | either | {"options": {"seed": seed, "num_predict": 8}}
    action = "streamGenerateContent?alt=sse" if either["stream"] else "generateContent"
    config = {"generationConfig": {"seed": seed, "maxOutputTokens": 8}}
    yield f"/v1beta/models/{either['model']}:{action}", config | {"contents": [GEMINI_TURN]}
    yield "/generate", {"seed": seed, "model": "function", "trace": True}
    yield "/score", {"model": "function", "text": "tea is hot " * (seed % 9 + 1)}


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
    ("/v1beta/models/toy:generateContent", b'{"contents": 1}'),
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


def each_worker(server, folder):
    """For each worker in turn: a connection to it, its id, and the kB that it has in use."""
    unseen = {worker.pid for worker in server.workers}
    while unseen:
        with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
            assert send(connection, "/generate", b'{"model": "meter"}')[0] == 200
            pid, in_use = map(int, (folder / "meter.txt").read_text().split())
            if pid in unseen:
                unseen.remove(pid)
                yield connection, pid, in_use // 1000


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1000


def start_server(folder):
    (folder / "function.py").write_text(FUNCTION)
    (folder / "meter.py").write_text(METER)
    models = folder / "function.py", folder / "meter.py", make_tiny_llama(folder / "llama")
    os.environ["PYTHONMALLOC"] = "malloc"  # so that malloc's count covers Python's small objects
    return Server("--workers=2", "--max-waiting=64", *(f"--model={model}" for model in models))


def main(total):
    # An n-gram context is copied to lists at its 16th draw, so each request must come often.
    seeds = range(max(10, min(total // 3000, 200)))
    good = [(path, json.dumps(body).encode()) for n in seeds for path, body in good_requests(n)]
    with TemporaryDirectory() as name, start_server(folder := Path(name)) as server:
        address = urlsplit(server.url).netloc
        # Each worker answers every request once, which also fills its caches.
        for connection, _, _ in each_worker(server, folder):
            expected = {
                request: send(connection, *request)
                for request in good + BAD_REQUESTS + LARGE_REFUSED
            }
        assert {expected[request][0] for request in good} == {200}
        assert {expected[request][0] for request in BAD_REQUESTS + LARGE_REFUSED} == {400, 404}

        outcomes, memory = Counter(), defaultdict(list)
        for _ in range(10):
            outcomes += load(address, good, expected, total // 10)
            for _, pid, in_use in each_worker(server, folder):
                memory[pid].append(in_use)
        growth = max(min(each[8:]) - min(each[3:5]) for each in memory.values())
        peak = max(map(peak_megabytes, server.workers))
        print(f"Outcomes: {dict(outcomes)}\nA worker's peak: {peak} MB resident")
        for each in memory.values():
            print(f"A worker's kB in use after each tenth: {each}")

        killer = threading.Timer(0.2, server.workers[0].kill)
        killer.start()
        troubled = load(address, good, expected, max(total // 10, 5000))
        killer.join()
        time.sleep(0.5)
        running = server.metric("num_requests_running")
        print(f"With a worker killed: {dict(troubled)}; still counted as running: {running:.0f}")

        checks = {
            "every reply was as when idle": set(outcomes) == {200, 400, 404},
            f"the memory in use levelled off ({growth:+} kB)": growth <= GROWTH_ALLOWED,
            "the peak was within bounds": peak <= MAX_MEGABYTES,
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
