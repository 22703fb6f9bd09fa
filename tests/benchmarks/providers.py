"""Each protocol beside OpenAI chat on the same reply, and beside the peers that speak it."""

import re
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import requests

from tests.benchmarks.serving import CHAT, aimock, chat, mockllm
from tests.benchmarks.tools import heading, pinned_server, request_rate, row
from tests.helpers import HELLO

PATHS = {
    "OpenAI chat": CHAT,
    "Azure": "/openai/deployments/assistant/chat/completions?api-version=2024-10-21",
    "Anthropic": "/v1/messages",
    "Gemini": "/v1beta/models/assistant:generateContent",
    "Ollama": "/api/chat",
}
WORKS = {"32-token replies/s": (32, False), "Streamed tokens/s": (1024, True)}
ROUNDS = {"nextword": 3, "aimock": 2, "mockllm": 1}  # of a second each, to end within a minute
TEXT_CHUNK = re.compile(rb'"(?:content|text)": ?"[^"]')


def body(protocol, tokens, stream):
    """With one seed, so that nextword writes the same reply for each."""
    if protocol == "Gemini":
        config = {"maxOutputTokens": tokens, "ignore_eos": True, "seed": 0}
        contents = [{"role": "user", "parts": [{"text": HELLO[0]["content"]}]}]
        return {"contents": contents, "generationConfig": config}
    if protocol != "Ollama":
        return chat(tokens, seed=0, stream=stream)
    options = {"num_predict": tokens, "ignore_eos": True, "seed": 0}
    return {"model": "assistant", "messages": HELLO, "options": options, "stream": stream}


def against_openai_chat_and_peers(options, folder):
    with ExitStack() as stack:
        ours = stack.enter_context(pinned_server()).url
        # With a whole second as its file's time of change, mockllm does not read it again.
        slow = options.mockllm and stack.enter_context(mockllm(options.mockllm, 1e9, folder))
        entrants = {}
        for work, (tokens, stream) in WORKS.items():
            quick = options.aimock and stack.enter_context(aimock(options.aimock, tokens, folder))
            for protocol, path in PATHS.items():
                if stream:
                    path = path.replace(":generateContent", ":streamGenerateContent?alt=sse")
                servers = {"nextword": ours, "aimock": quick}
                servers["mockllm"] = protocol in ("OpenAI chat", "Anthropic") and slow
                for server, url in servers.items():
                    if url:
                        entrants[work, protocol, server] = (
                            url + path,
                            body(protocol, tokens, stream),
                        )
        rates = _race(entrants, folder)

    heading("Work", "Protocol", "nextword", "Of OpenAI chat", "aimock", "mockllm", "Lead on aimock")
    for work in WORKS:
        for protocol in PATHS:
            rate, *peers = (rates.get((work, protocol, server)) for server in ROUNDS)
            row(
                work,
                protocol,
                f"{rate:,.0f}",
                f"{rate / rates[work, 'OpenAI chat', 'nextword']:.0%}",
                *(f"{each:,.0f}" if each else "" for each in peers),
                f"{rate / peers[0]:.2f}x" if peers[0] else "",
            )
    print("\nA token is a chunk that carries text. mockllm streams 32 words, a character a chunk.")
    if not (options.mockllm and options.aimock):
        print("Name the peers with --mockllm and --aimock to race them.")


def _race(entrants, folder):
    """They take turns, so that a slow spell of the machine falls on all alike."""
    rates = defaultdict(list)
    for turn in range(max(ROUNDS.values())):
        for name, (url, sent) in entrants.items():
            if turn < ROUNDS[name[-1]]:
                rates[name].append(request_rate(url, sent, 1, folder) * _units(url, sent))
    return {name: median(each) for name, each in rates.items()}


def _units(url, sent):
    if not (sent.get("stream") or url.endswith("alt=sse")):
        return 1
    return len(TEXT_CHUNK.findall(requests.post(url, json=sent, timeout=30).content))
