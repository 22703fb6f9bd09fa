"""Every feature through every interface that offers it, at one size and at ten times that."""

import json
import subprocess
from functools import cache, partial
from http.client import HTTPConnection
from itertools import cycle, islice
from random import Random
from urllib.parse import urlsplit

from nextword.files import read_text
from nextword.models.formats import save_model
from nextword.models.ngram.training import train
from nextword_client import Client
from tests.benchmarks.serving import CHAT, chat
from tests.benchmarks.tools import NEXTWORD, heading, pinned_server, row, seconds_for
from tests.corpora import made_up_text
from tests.helpers import HELLO, ROOT

# It does no work of its own, so its time is all ours.
OWN_FUNCTION = """
vocabulary = [*"abcdefghi", "</s>"]
row = dict.fromkeys(vocabulary, 0.1)
predict = lambda context: row
"""


def corpus_text(options):
    return read_text(options.corpus) if options.corpus else made_up_text(3_000_000, 60_000)


def large_model(options, folder):
    save_model(train([corpus_text(options)], "whitespace"), folder / "large.safetensors")


@cache
def random_table(words, successors=20):
    rng, names = Random(0), [f"w{n}" for n in range(words)]
    share = 1 / successors
    rows = (
        dict.fromkeys([*rng.sample(names, successors - 1), "</s>"], share) for _ in range(words + 1)
    )
    return dict(zip(["<s>", *names], rows, strict=True))


def slow_to_mix_table(words):
    """One long cycle with rare jumps and a rarer end: the worst shape for the exact analysis."""
    rng, rows = Random(0), {"<s>": {"w0": 1}}
    for n in range(words):
        row = {f"w{jump}": 1e-5 for jump in rng.sample(range(words), 19)} | {
            "</s>": 1e-7 * (n == 3)
        }
        following = f"w{(n + 1) % words}"
        rows[f"w{n}"] = row | {following: 1 - sum(row.values()) + row.get(following, 0)}
    return rows


def _native(prose):
    """For each feature: its route, its smaller size, and its options at a size."""

    def run(**more):
        return lambda n: {"model": "assistant", "max_tokens": n, "ignore_eos": True, **more}

    return {
        "Tokens, toy": ("generate", 3000, run(model="toy")),
        "Tokens, large model": ("generate", 3000, run(model="large")),
        "Tokens, filtered": ("generate", 3000, run(temperature=0.7, top_p=0.9)),
        "Tokens, min-p": ("generate", 3000, run(min_p=0.05)),
        "Tokens, neural model": ("generate", 3000, run(model="animals")),
        "Tokens, own function": ("generate", 1000, run(model="mine")),
        "Tokens, stop strings": ("generate", 3000, run(stop=[" and zebra", "the end!", "a b c"])),
        "Tokens, traced": ("generate", 1000, run(trace=True)),
        "Words of prompt": ("generate", 8000, lambda n: {"model": "assistant", "prompt": prose(n)}),
        "Words of inline table": ("generate", 500, lambda n: {"table": random_table(n)}),
        "Words scored": ("score", 8000, lambda n: {"model": "large", "text": prose(n)}),
        "Texts scored": ("score_many", 800, lambda n: {"model": "large", "texts": [prose(9)] * n}),
        "The same, by the word": (
            "score_many",
            800,
            lambda n: {"model": "large", "texts": [prose(9)] * n, "words": True},
        ),
        "Words scored, own function": (
            "score",
            1000,
            lambda n: {"model": "mine", "text": "a " * n},
        ),
        "Words scored, neural model": (
            "score",
            8000,
            lambda n: {"model": "animals", "text": prose(n)},
        ),
        "Words of table to CSV": ("convert", 500, lambda n: {"table": random_table(n)}),
        "Words validated": ("validate", 500, lambda n: {"table": random_table(n)}),
        "Words analysed": ("analyze", 500, lambda n: {"table": random_table(n)}),
        "The same, slow to mix": ("analyze", 500, lambda n: {"table": slow_to_mix_table(n)}),
        "Words trained on": ("train", 8000, lambda n: {"text": prose(n)}),
    }


def _providers(prose):
    def records(n):
        fields = {"id": {"type": "integer"}, "name": {"type": "string"}, "day": {"format": "date"}}
        items = {"type": "array", "minItems": n, "maxItems": n, "items": {"properties": fields}}
        wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": items}}
        return {"messages": HELLO, "response_format": wanted}

    def echo(n):
        return {"model": "large", "prompt": prose(n), "echo": True, "logprobs": 1, "max_tokens": 0}

    return {
        "Chat tokens": (CHAT, 3000, chat),
        "Chat tokens, 5 top logprobs": (CHAT, 1000, partial(chat, logprobs=True, top_logprobs=5)),
        "Chat tokens, penalties": (
            CHAT,
            1000,
            partial(chat, frequency_penalty=1, repetition_penalty=1.2),
        ),
        "The same, large model": (CHAT, 300, partial(chat, model="large", frequency_penalty=1)),
        "Chat messages": (CHAT, 2000, lambda n: {"messages": HELLO * n}),
        "Records of JSON": (CHAT, 30, records),
        "Responses tokens": (
            "/v1/responses",
            3000,
            lambda n: {"input": "Hi", "max_tokens": n, "ignore_eos": True},
        ),
        "Anthropic tokens": ("/v1/messages", 3000, chat),
        "Ollama tokens": (
            "/api/chat",
            3000,
            lambda n: {
                "model": "assistant",
                "messages": HELLO,
                "stream": False,
                "options": {"num_predict": n, "ignore_eos": True},
            },
        ),
        "Texts embedded": (
            "/v1/embeddings",
            100,
            lambda n: {"input": [prose(50 + at % 9) for at in range(n)]},
        ),
        "Prompts in a batch": ("/v1/completions", 12, lambda n: {"prompt": [prose(20)] * n}),
        "Words echoed, large model": ("/v1/completions", 1000, echo),
        "Words tokenized": ("/tokenize", 8000, lambda n: {"prompt": prose(n)}),
    }


def at_ten_times_the_size(options, folder):
    words = read_text(options.prose or ROOT / "tables/assistant.corpus.txt").split(" ")

    def prose(count):
        return " ".join(islice(cycle(words), count))

    large_model(options, folder)
    (folder / "mine.py").write_text(OWN_FUNCTION)
    models = ["--tables", folder, "--model", folder / "mine.py"]
    with pinned_server(*models) as server, Client(server.url) as client:
        connection = HTTPConnection(urlsplit(server.url).netloc)

        def http(path, body, **more):
            content = json.dumps(body | more).encode()

            def send():
                connection.request("POST", path, content)
                response = connection.getresponse()
                assert (reply := response.read()) and response.status == 200, reply

            return send

        heading("Milliseconds for", "Size", "HTTP", "Stream", "Client", "Client stream")
        for name, (method, size, body) in _native(prose).items():
            path = "/" + method.removesuffix("_many")
            ways = [
                partial(http, path),
                None,
                lambda b, m=method: partial(getattr(client, m), **b),
                None,
            ]
            if method == "generate":
                ways[1] = partial(http, path, stream=True)
                ways[3] = lambda b: lambda: client.stream(**b).result
            _growth(name, size, body, ways)
        for name, (path, size, body) in _providers(prose).items():
            streamed = (
                partial(http, path, stream=True)
                if path not in ("/tokenize", "/v1/embeddings")
                else None
            )
            _growth(name, size, body, [partial(http, path), streamed, None, None])
    print()
    _command_line(prose, folder)


def _command_line(prose, folder):
    def command(arguments):
        return partial(
            subprocess.run,
            [*NEXTWORD, *arguments.split()],
            cwd=folder,
            check=True,
            capture_output=True,
        )

    for count in (100_000, 1_000_000):
        (folder / f"{count}.txt").write_text(prose(count))
        (folder / f"made-up-{count}.txt").write_text(made_up_text(count, 20_000))
        command(f"train made-up-{count}.txt -o {count}.arpa")()
    for count in (1000, 10_000):
        (folder / f"{count}.json").write_text(json.dumps(random_table(count)))
        (folder / f"lines-{count}.txt").write_text(f"{' '.join(prose(9).split())}\n" * count)

    heading("Milliseconds for the command", "N", "Time")
    for arguments in (
        "--version",
        "generate",
        "generate --model assistant",
        "generate --model large.safetensors",
        "next --model assistant",
        "similar cat --model animals",
    ):
        row(f"`{arguments}`", "", f"{seconds_for(command(arguments)) * 1000:.0f}")
    for arguments, size in (
        ("generate --ignore-eos --max-tokens N", 100_000),
        ("generate --ignore-eos --trace --max-tokens N", 3000),
        ("generate --model mine.py --ignore-eos --max-tokens N", 10_000),
        ("score --model large.safetensors --file N.txt", 100_000),
        ("score --model large.safetensors --file N.txt --words", 100_000),
        ("score --model large.safetensors --lines lines-N.txt", 1000),
        ("score --model large.safetensors --lines lines-N.txt --words", 1000),
        ("train N.txt -o m.safetensors --tokenizer words", 100_000),
        ("train N.txt -o m.safetensors --tokenizer whitespace", 100_000),
        ("train N.txt -o m.safetensors --tokenizer characters", 100_000),
        ("train made-up-N.txt -o m.arpa", 100_000),
        ("convert N.arpa m.safetensors", 100_000),
        ("compare assistant large.safetensors --file N.txt", 100_000),
        ("convert N.json m.csv", 1000),
        ("validate N.json", 1000),
        ("graph N.json", 1000),
    ):
        _growth(f"`{arguments}`", size, lambda n, a=arguments: a.replace("N", str(n)), [command])


def _growth(name, size, at_size, ways):
    cells = []
    for way in ways:
        times = [seconds_for(way(at_size(n))) * 1000 for n in (size, 10 * size) if way]
        cells.append(" → ".join(f"{each:.1f}" if each < 10 else f"{each:.0f}" for each in times))
    row(name, f"{size:,}", *cells)
