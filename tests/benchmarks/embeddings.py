"""Embeddings: their speed beside aimock's, and what they retrieve beside BM25."""

import json
from contextlib import ExitStack
from functools import partial
from random import Random

import requests

from tests import passages
from tests.benchmarks.serving import aimock
from tests.benchmarks.tools import heading, pinned_server, row, seconds_for
from tests.helpers import ROOT

TEXTS, WORDS = 1000, 200
MODEL = "text-embedding-3-small"
ROUNDS = 3


def against_aimock_and_bm25(options, folder):
    words = (options.prose or ROOT / "tables/assistant.corpus.txt").read_text("utf-8").split()
    starts = Random(0).choices(range(len(words) - WORDS), k=TEXTS)
    texts = [" ".join(words[start : start + WORDS]) for start in starts]
    with ExitStack() as stack:
        urls = {"nextword": stack.enter_context(pinned_server()).base_url}
        if options.aimock:
            urls["aimock"] = stack.enter_context(aimock(options.aimock, 1, folder))
        heading(f"{TEXTS:,} texts of {WORDS} words", "Server", "Seconds", "nextword's share")
        for form in ("float", "base64"):
            body = json.dumps({"model": MODEL, "input": texts, "encoding_format": form})
            times = {name: [] for name in urls}
            for _ in range(ROUNDS):
                for name, url in urls.items():
                    times[name].append(seconds_for(partial(_post, url, body), 2))
            for name, each in times.items():
                share = f"{min(times['nextword']) / min(each):.2f}" * (name != "nextword")
                row(f"As {form}", name, f"{min(each):.3f}", share)
        hits = {name: passages.top_hits(partial(_embed, url)) for name, url in urls.items()}

    hits["BM25"] = passages.top_hits_of_bm25()
    print()
    heading("Question", *(f"Top hit of {name}" for name in hits))
    for number, question in enumerate(passages.QUESTIONS):
        row(f"{number}. {question}", *(each[number] for each in hits.values()))
    row("Right", *map(passages.count_right, hits.values()))


def _post(url, body):
    headers = {"Content-Type": "application/json"}
    with requests.post(url + "/v1/embeddings", body, headers=headers, stream=True) as reply:
        reply.raise_for_status()
        return reply.raw.read()  # in one piece, or reading it would take longer than making it


def _embed(url, texts):
    reply = json.loads(_post(url, json.dumps({"model": MODEL, "input": texts})))
    return [each["embedding"] for each in reply["data"]]
