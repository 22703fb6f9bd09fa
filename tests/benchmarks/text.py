"""What reading a caller's text costs, and how well a model's samples read."""

import json
import resource
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from threading import Event

import requests

from nextword.files import read_text
from nextword.models.formats import save_model
from nextword.models.ngram.training import train
from nextword.models.tokenizers import TOKENIZERS
from tests.benchmarks.streams import ADDRESS_SPACE_CAP
from tests.benchmarks.tools import heading, pinned_server, row
from tests.helpers import ROOT
from tests.texts import HARD_UNITS, category_units, requests_that_read, save_models
from tests.tiny_llama import make_tiny_llama

SIZE = 1000  # characters; each text is sent at this size and at ten times it
FULL_BODY = 2_000_000  # bytes
SAMPLES = 1000


def every_unicode_category(options, folder):
    save_models(folder)
    units = [*HARD_UNITS, *category_units()]
    subword = {"byte-level": False, "sentencepiece": True}
    transformers = [
        f"--model={make_tiny_llama(folder / name, sentencepiece=is_sentencepiece)}"
        for name, is_sentencepiece in subword.items()
    ]
    with pinned_server("--tables", folder, *transformers) as server, requests.Session() as session:
        worker = server.workers[0]
        worker.rlimit(resource.RLIMIT_AS, (ADDRESS_SPACE_CAP, ADDRESS_SPACE_CAP))

        def send(route, model, unit, size):
            path, body = requests_that_read("a" + unit * (size // len(unit)), model)[route]
            content, began = json.dumps(body), time.perf_counter()
            status = session.post(server.url + path, content, timeout=60).status_code
            assert status in (200, 400), (route, model, unit, status)
            return time.perf_counter() - began

        print(f"{len(units)} kinds of text for each tokenizer. Each time is the slowest kind's.\n")
        sizes = (f"{SIZE:,} characters", f"{SIZE * 10:,}", "That kind", "2 MB of it")
        heading("Route", "Tokenizer", *sizes, "Slowest `/health`")
        for route in requests_that_read("", ""):
            for model in [*TOKENIZERS, *(subword if route != "train" else ())]:
                with _watching_health(server) as waits:
                    small = max(send(route, model, unit, SIZE) for unit in units)
                    large, unit = max((send(route, model, u, SIZE * 10), u) for u in units)
                    repeats = FULL_BODY // len(json.dumps(unit)[1:-1])
                    full = send(route, model, unit, repeats * len(unit))
                row(route, model, _ms(small), _ms(large), f"`{unit!a}`", _ms(full), _ms(max(waits)))
        status = Path(f"/proc/{worker.pid}/status").read_text()
    print(f"\nThe worker's peak was {int(status.split('VmHWM:')[1].split()[0]) / 1000:.0f} MB.")


@contextmanager
def _watching_health(server):
    """Gives a list that gets the time of each /health request, until the block ends."""
    waits, done = [], Event()

    def watch():
        while not waits or not done.wait(0.02):
            began = time.perf_counter()
            server.get("/health").raise_for_status()
            waits.append(time.perf_counter() - began)

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield waits
        finally:
            done.set()
        watching.result()


def _ms(seconds):
    return f"{seconds * 1000:.0f} ms"


def how_samples_read(options, folder):
    """The table in docs/training.md."""
    text = read_text(options.prose or ROOT / "tables/assistant.corpus.txt")
    save_model(train([text], "words"), folder / "smoothed.safetensors")
    save_model(train([text], "words", smoothing="none"), folder / "unsmoothed.safetensors")
    book = TOKENIZERS["words"].split(text)
    pairs, runs = set(pairwise(book)), set(_runs_of_eight(book))
    settings = {
        "The defaults": {},
        "`--smoothing none`": {"model": "unsmoothed"},
        "`--min-p 0.05`": {"min_p": 0.05},
        "`--top-k 20`": {"top_k": 20},
        "`--top-p 0.8`": {"top_p": 0.8},
        "`--temperature 0.7`": {"temperature": 0.7},
    }
    heading("Setting", "Stray punctuation", "A pair not in the book", "Tokens used", "Runs copied")
    with pinned_server("--tables", folder) as server:
        for name, setting in settings.items():
            body = {"model": "smoothed", "max_tokens": 50} | setting
            samples = [server.ok("/generate", seed=n, **body)["tokens"] for n in range(SAMPLES)]
            copied = Counter(run in runs for each in samples for run in _runs_of_eight(each))
            row(
                name,
                sum(any(map(_is_stray, pairwise(each))) for each in samples),
                sum(not pairs.issuperset(pairwise(each)) for each in samples),
                f"{len(set().union(*samples)):,}",
                f"{copied[True] / copied.total():.1%}",
            )


def _is_stray(pair):
    return pair[0] in ("a", "an", "the", *",;:") and pair[1] in tuple(",;:.!?")


def _runs_of_eight(tokens):
    return zip(*(tokens[start:] for start in range(8)), strict=False)
