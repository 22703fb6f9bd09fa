"""Request rates of one worker on one core, with its access log and metrics on."""

import json
import os
import sys
import time
from contextlib import ExitStack
from statistics import median

import requests

from tests.benchmarks.tools import (
    NEXTWORD,
    heading,
    other_server,
    pinned_server,
    request_rate,
    row,
    source_of,
)
from tests.helpers import HELLO, parse_events

ROUNDS = 5
CHAT = "/v1/chat/completions"


def race(entrants, options, folder):
    """The entrants take turns, so that a slow spell of the machine falls on all alike."""
    rates = {name: [] for name in entrants}
    for _ in range(ROUNDS):
        for name, (url, body) in entrants.items():
            rates[name].append(request_rate(url, body, options.seconds, folder))
    return {name: median(each) for name, each in rates.items()}


def chat(tokens, **more):
    # tiktoken does not know this model name, so mockllm downloads nothing for it.
    return {
        "model": "assistant",
        "messages": HELLO,
        "max_tokens": tokens,
        "ignore_eos": True,
        **more,
    }


def against_the_floor(options, folder):
    floor_command = [sys.executable, "-m", "tests.benchmarks.floor", "PORT"]
    began = time.perf_counter()
    with pinned_server() as server:
        ready = time.perf_counter() - began
        with other_server(floor_command) as floor, ExitStack() as stack:
            entrants = {
                "A Flask route that does nothing": (floor + "/", {}),
                "`/generate`, toy, a new seed each time": (server.url + "/generate", {}),
                "`/score`, toy": (server.url + "/score", {"text": "the cat sat on a mat"}),
                "Chat, 32 tokens": (server.url + CHAT, chat(32)),
            }
            if options.earlier:
                command = [*NEXTWORD, "serve", "--port=PORT"]
                url = stack.enter_context(other_server(command, **source_of(options.earlier)))
                for name, (ours, body) in list(entrants.items())[1:]:
                    entrants[f"Earlier: {name}"] = (ours.replace(server.url, url), body)
            rates = race(entrants, options, folder)
        memory = server.workers[0].memory_info().rss / 1e6
    heading("Work", "Requests/s", "Of the floor")
    for name, rate in rates.items():
        row(name, f"{rate:,.0f}", f"{rate / next(iter(rates.values())):.0%}")
    print(f"\nReady in {ready:.2f} s; {memory:.0f} MB resident in the worker after the load.")


def against_peers(options, folder):
    with ExitStack() as stack:
        ours = stack.enter_context(pinned_server()).url + CHAT
        short = {"nextword": (ours, chat(32))}
        long = {"nextword": (ours, chat(1024, stream=True))}
        if options.mockllm:
            # mockllm 0.0.8 rereads its file for every request, unless the file's time of change is
            # a whole second. Race it as it comes, and with that mended.
            for name, changed_at in (("mockllm", 1e9 + 0.5), ("mockllm, not rereading", 1e9)):
                url = stack.enter_context(mockllm(options.mockllm, changed_at, folder))
                short[name] = (url + CHAT, chat(32))
        if options.aimock:
            for entrants, tokens in ((short, 32), (long, 1024)):
                url = stack.enter_context(aimock(options.aimock, tokens, folder)) + CHAT
                entrants["aimock"] = (url, entrants["nextword"][1])
        # Count the chunks that really carry text: a `</s>` is a token of ours that has none.
        chunks = {name: _text_chunks(*entrant) for name, entrant in long.items()}
        replies = race(short, options, folder)
        tokens = {name: rate * chunks[name] for name, rate in race(long, options, folder).items()}

    heading("Work", "Server", "Rate", "nextword's lead")
    for work, rates in (("32-token chat replies/s", replies), ("Streamed tokens/s", tokens)):
        for name, rate in rates.items():
            row(
                work,
                name,
                f"{rate:,.0f}",
                f"{rates['nextword'] / rate:.2f}x" * (name != "nextword"),
            )
    if not (options.mockllm and options.aimock):
        print("\nName the peers with --mockllm and --aimock to race them.")


def _text_chunks(url, body):
    events = parse_events(requests.post(url, json=body, timeout=30).content)
    return sum(
        bool(each["choices"] and each["choices"][0]["delta"].get("content")) for each in events
    )


def mockllm(python, changed_at, folder):
    responses = folder / f"responses-{changed_at}.yml"
    responses.write_text(json.dumps({"responses": {"Hello": "word " * 32}}))
    os.utime(responses, (changed_at, changed_at))
    command = [python, "-m", "uvicorn", "mockllm.server:app", "--host=127.0.0.1", "--port=PORT"]
    return other_server(command, MOCKLLM_RESPONSES_FILE=str(responses))


def aimock(command, tokens, folder):
    fixtures = folder / f"fixtures-{tokens}.json"
    fixture = {"match": {"userMessage": "Hello"}, "response": {"content": "word " * tokens}}
    fixtures.write_text(json.dumps({"fixtures": [fixture]}))
    return other_server(
        [command, "--host=127.0.0.1", "--port=PORT", "--chunk-size=5", "-f", fixtures]
    )
