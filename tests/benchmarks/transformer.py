"""SmolLM2 and GPT-2 over HTTP, beside their peers. Each has every core, one after another."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import requests

from nextword.models import transformer
from tests.benchmarks.tools import (
    ALL_CORES,
    NEXTWORD,
    heading,
    on_cores,
    other_server,
    row,
    seconds_for,
    source_of,
)
from tests.helpers import Server, eventually

SMOLLM2, GPT2 = "HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"
PEER = Path(__file__).with_name("transformers_peer.py")
CORPUS = Path(__file__).parents[2] / "tables/assistant.corpus.txt"
SHORT_LINES = sorted({x for x in CORPUS.read_text().splitlines() if 6 <= len(x.split()) <= 12})
WRITTEN, READ, LONG = 64, 512, 3000  # tokens
CALLERS, CLASS, SENTENCES = 16, 30, 200


class Caller:
    """Each method measures one thing. Prompts are random, so that no cache holds them."""

    def __init__(self, url, model):
        self.url, self.model = url, model

    def post(self, path, **body):
        return requests.post(self.url + path, json={"model": self.model} | body, timeout=300)

    def seconds(self, path, repeats, **body):
        return seconds_for(lambda: self.post(path, **body).raise_for_status(), repeats)

    def complete(self, prompt, max_tokens, **settings):
        body = {"prompt": prompt, "max_tokens": max_tokens, "temperature": 0, "ignore_eos": True}
        return self.post("/v1/completions", **body | settings)

    def write(self, prompt, max_tokens=WRITTEN, **settings):
        reply = self.complete(prompt, max_tokens, **settings).json()
        assert reply["usage"]["completion_tokens"] == max_tokens, reply

    def writes(self, repeats=3, **settings):
        return WRITTEN / seconds_for(lambda: self.write(_random_opening(), **settings), repeats)

    def writes_beside_a_busy_core(self):
        busy = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
        with subprocess.Popen([sys.executable, "-c", busy]) as process:
            try:
                return sum(self.writes(1) for _ in range(2)) / 2
            finally:
                process.kill()

    def writes_for_many(self):
        prompts = [_random_opening() for _ in range(CALLERS)]
        with ThreadPoolExecutor(CALLERS) as pool:
            return CALLERS * WRITTEN / seconds_for(lambda: list(pool.map(self.write, prompts)), 1)

    def reads(self):
        return READ / seconds_for(lambda: self.write(_random_ids(READ), 1), 2)

    def scores(self, repeats=1, **options):
        texts = random.Random(0).sample(SHORT_LINES, SENTENCES)
        return SENTENCES / self.seconds("/score", repeats, texts=texts, eos=False, **options)


COLUMNS = {
    "Writes, tokens/s": Caller.writes,
    f"Reads {READ} tokens, tokens/s": Caller.reads,
    "Writes with one core busy": Caller.writes_beside_a_busy_core,
    f"{CALLERS} callers in all": Caller.writes_for_many,
    f"Scores {SENTENCES} sentences, sentences/s": Caller.scores,
}
OF_TRANSFORMERS = {
    "float32": [Caller.writes, Caller.reads, Caller.scores],
    "bfloat16": [Caller.writes, Caller.reads],
}
OF_LLAMA_CPP = [Caller.writes, Caller.reads, Caller.writes_for_many]


def against_transformers_and_llama_cpp(options, folder):
    with on_cores(ALL_CORES):
        for model in (SMOLLM2, GPT2):
            heading(model, *COLUMNS)
            with Server("--model", f"hf:{model}") as server:
                caller = Caller(server.url, model)
                caller.writes(1), caller.reads()
                others = [("Peak memory with one caller", _peak(server.workers[0].pid))]
                ours = {measure: measure(caller) for measure in COLUMNS.values()}
                row("nextword", *(f"{each:.1f}" for each in ours.values()))
                others += _other_work(caller)
            for name, command, measures, env in _peers(options, model, folder):
                with _peer(command, model, env) as peer:
                    theirs = {measure: measure(peer) for measure in measures}
                leads = {at: f"{each:.1f} ({ours[at] / each:.2f}x)" for at, each in theirs.items()}
                row(name, *(leads.get(measure, "") for measure in COLUMNS.values()))
            print("\nnextword's lead is in brackets.\n")
            heading("Work", "nextword")
            for each in others:
                row(*each)
            print()


def _peers(options, model, folder):
    weights = transformer.download(model)
    if options.earlier and model == SMOLLM2:
        command = [*NEXTWORD, "serve", "--model", f"hf:{model}", "--port", "PORT"]
        yield "An earlier nextword", command, COLUMNS.values(), source_of(options.earlier)
    if not options.transformers:
        return
    for dtype, measures in OF_TRANSFORMERS.items():
        command = [options.transformers, PEER, "serve", weights, dtype, "PORT"]
        if model == SMOLLM2 or dtype == "float32":
            yield f"transformers and minicons, {dtype}", command, measures, {}
    if options.llama_server and model == SMOLLM2:
        files = {"float32": folder / "f32.gguf", "8-bit": folder / "q8.gguf"}
        for command in (
            [options.transformers, PEER, "convert", weights, files["float32"]],
            [options.llama_server.with_name("llama-quantize"), *files.values(), "Q8_0"],
        ):
            subprocess.run(command, check=True, capture_output=True)
        settings = ["--threads", len(ALL_CORES), "--parallel", CALLERS, "--ctx-size", CALLERS * 768]
        for name, file in files.items():
            command = [options.llama_server, "--model", file, "--port", "PORT", *settings]
            yield f"llama.cpp, {name}", command, OF_LLAMA_CPP, {}


@contextmanager
def _peer(command, model, env):
    # Each chooses its own threads, whatever this process has set for itself.
    command = ["env", "-u", "OPENBLAS_NUM_THREADS", *command]
    with other_server(command, cores=ALL_CORES, patience=90, **env) as url:
        caller = Caller(url, model)
        eventually(lambda: caller.complete([1000], 1).ok)  # llama.cpp listens before it has loaded
        yield caller


def _other_work(caller):
    sampled = caller.writes(2, temperature=0.8, top_p=0.95)
    yield "Writing with temperature 0.8 and top-p 0.95", f"{sampled:.1f} tokens/s"
    choices = seconds_for(
        lambda: caller.complete(_random_opening(), WRITTEN, n=8, temperature=1), 1
    )
    yield "Writing 8 choices", f"{8 * WRITTEN / choices:.1f} tokens/s"
    with ThreadPoolExecutor(CLASS) as pool:
        replies = pool.map(lambda _: caller.complete(_random_ids(20), 8), range(CLASS))
        yield f"Answered, of {CLASS} requests at once", sum(each.ok for each in replies)

    def echo():
        prompts = [_random_ids(12) for _ in range(32)]
        caller.complete(prompts, 1, echo=True, logprobs=1).raise_for_status()

    yield "Echoing 32 prompts of 12 tokens, as lm-eval does", f"{seconds_for(echo, 2):.2f} s"
    by_token, by_word = caller.scores(2), caller.scores(2, words=True)
    yield "Time to score by word, against by token", f"{by_token / by_word:.2f}x"
    prompt = "The keys to the cabinet are on the"
    plain = caller.seconds("/v1/completions", 5, prompt=prompt, max_tokens=1, logprobs=5)
    inspected = caller.seconds("/inspect", 5, prompt=prompt)
    yield "Time for /inspect, against one distribution", f"{inspected / plain:.2f}x"
    if caller.model == SMOLLM2:
        long = _random_ids(LONG)
        cold, warm = (seconds_for(lambda: caller.write(long, 1), 1) for _ in range(2))
        yield (
            f"First token after {LONG:,}",
            f"{cold:.2f} s cold, {warm:.2f} s cached",
        )
        seconds = seconds_for(lambda: caller.write(long, WRITTEN + 1), 1) - warm
        yield "Writing after them", f"{WRITTEN / seconds:.1f} tokens/s"


def _random_opening():
    """In English, since llama.cpp gives an error if a reply to random ids is not valid UTF-8."""
    return " ".join(random.choice(SHORT_LINES).split()[:4])


def _random_ids(count):
    return random.choices(range(1000, 40_000), k=count)


def _peak(pid):
    """A worker's, which counts the weights that it shares with its parent."""
    status = Path(f"/proc/{pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e9:.2f} GB"
