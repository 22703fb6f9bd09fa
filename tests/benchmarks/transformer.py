"""SmolLM2 over HTTP, beside transformers and llama.cpp. Each has every core, one after another."""

import os
import random
import subprocess
import time
from pathlib import Path
from unittest import mock

import requests

from nextword.models import transformer
from tests.benchmarks.tools import ALL_CORES, heading, on_cores, other_server, row, seconds_for
from tests.helpers import Server, eventually

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
PEER = Path(__file__).with_name("transformers_peer.py")
STORY = [6403, 1980, 253, 655]  # "Once upon a time"
WRITTEN, READ, FIRST_TURN, LONG = 128, 512, 1000, 4000  # tokens
WORDS = [
    "the",
    "cat",
    "sat",
    "on",
    "a",
    "mat",
    "and",
    "dog",
    "ran",
    "to",
    "its",
    "house",
    "while",
    "rain",
    "fell",
]  # a token each
SENTENCES = {"type": "array", "items": {"type": "string"}, "minItems": 50}


def against_transformers_and_llama_cpp(options, folder):
    weights = transformer.download(REPO)
    # BLAS chooses its own kernel and threads, whatever this shell says.
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    with on_cores(ALL_CORES), mock.patch.dict(os.environ, env, clear=True):
        ready = min(_start_and_stop() for _ in range(3))
        with Server("--model", f"hf:{REPO}") as server:
            text, writes, reads = _measure(server.url)
            others = _other_work(server)

        heading(
            "Server",
            "Writes, tokens/s",
            f"Reads {READ} tokens, tokens/s",
            "nextword's lead",
            "Same greedy text",
        )
        row("nextword, float32", f"{writes:.1f}", f"{reads:,.0f}", "", "")
        for name, command in _peers(options, weights, folder):
            with other_server(command, cores=ALL_CORES, patience=90) as url:
                their_text, their_writes, their_reads = _measure(url)
            lead = f"{writes / their_writes:.2f}x; {reads / their_reads:.2f}x"
            same = "yes" if their_text == text else "no"
            row(name, f"{their_writes:.1f}", f"{their_reads:,.0f}", lead, same)
    print()
    heading("Work", "nextword")
    row("Ready, once downloaded", f"{ready:.2f} s")
    for each in others:
        row(*each)


def _peers(options, weights, folder):
    if not options.transformers:
        return row("name the peers with --transformers and --llama-server", "", "", "", "")
    for dtype in ("float32", "bfloat16"):
        yield (
            f"transformers, {dtype}",
            [options.transformers, PEER, "serve", weights, dtype, "PORT"],
        )
    if options.llama_server:
        file = folder / "model.gguf"
        subprocess.run(
            [options.transformers, PEER, "convert", weights, file], check=True, capture_output=True
        )
        settings = ["--threads", len(ALL_CORES), "--ctx-size", 1024, "--parallel", 1]
        yield (
            "llama.cpp, float32",
            [options.llama_server, "--model", file, "--port", "PORT", *settings],
        )


def _start_and_stop():
    began = time.perf_counter()
    with Server("--model", f"hf:{REPO}"):
        return time.perf_counter() - began


def _complete(url, prompt, max_tokens, **settings):
    body = {
        "model": REPO,
        "prompt": prompt,
        "max_tokens": max_tokens,
        "temperature": 0,
        "ignore_eos": True,
    }
    return requests.post(f"{url}/v1/completions", json=body | settings, timeout=300)


def _seconds(url, prompt, max_tokens, repeats=3, **settings):
    """`prompt` is a function, so that each repeat can have one that no cache holds."""

    def job():
        reply = _complete(url, prompt(), max_tokens, **settings).json()
        assert reply["usage"]["completion_tokens"] == max_tokens, reply

    return seconds_for(job, repeats)


def _random_ids(count):
    return random.choices(range(1000, 40_000), k=count)


def _measure(url):
    eventually(lambda: _complete(url, STORY, 1).ok)  # llama.cpp listens before it has loaded
    text = _complete(url, STORY, 24).json()["choices"][0]["text"]
    writes = WRITTEN / _seconds(url, lambda: STORY, WRITTEN, repeats=2)
    return text, writes, READ / _seconds(url, lambda: _random_ids(READ), 1)


def _other_work(server):
    rows, url = [("Peak memory after writing and reading", _peak(server))], server.url
    for name, settings in {
        "temperature 0.8 and top-p 0.95": {"temperature": 0.8, "top_p": 0.95, "seed": 0},
        "20 top logprobs": {"logprobs": 20},
    }.items():
        seconds = _seconds(url, lambda: STORY, WRITTEN, repeats=2, **settings)
        rows.append((f"Writing with {name}", f"{WRITTEN / seconds:.1f} tokens/s"))

    def chat(messages, max_tokens, **settings):
        body = {"model": REPO, "messages": messages, "max_tokens": max_tokens, "temperature": 0}
        began = time.perf_counter()
        reply = server.ok("/v1/chat/completions", **body | settings)
        return time.perf_counter() - began, reply

    schema = {"type": "json_schema", "json_schema": {"name": "facts", "schema": SENTENCES}}
    asked = [{"role": "user", "content": "List facts about cats."}]
    chat(asked, 1)
    seconds, reply = chat(asked, WRITTEN, response_format=schema)
    rows.append(
        ("Writing under a schema", f"{reply['usage']['completion_tokens'] / seconds:.1f} tokens/s")
    )

    def two_turns():
        first = [{"role": "user", "content": " ".join(random.choices(WORDS, k=FIRST_TURN - 30))}]
        said = {"role": "assistant", "content": " ".join(random.choices(WORDS, k=30))}
        return first, [*first, said, {"role": "user", "content": "What did the cat do next?"}]

    cold, warm = [], []
    for _ in range(3):
        cold.append(chat(two_turns()[1], 1)[0])
        warm.append([chat(turn, 1)[0] for turn in two_turns()][1])
    both = f"{min(warm):.3f} s, against {min(cold):.3f} s cold: {min(cold) / min(warm):.1f}x"
    rows.append((f"First token of a second turn after {FIRST_TURN:,} tokens", both))
    rows.append(("Peak memory so far, with the prefix cache full", _peak(server)))

    long = _random_ids(LONG)
    rows.append(
        (f"Reading {LONG:,} tokens", f"{LONG / _seconds(url, lambda: long, 1, 1):,.0f} tokens/s")
    )
    seconds = _seconds(url, lambda: long, WRITTEN + 1, 1) - _seconds(url, lambda: long, 1)
    rows.append(("Writing after them", f"{WRITTEN / seconds:.1f} tokens/s"))
    return [*rows, ("Peak memory after that", _peak(server))]


def _peak(server):
    """The worker's, which counts the weights that it shares with its parent."""
    status = Path(f"/proc/{server.workers[0].pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e9:.2f} GB"
