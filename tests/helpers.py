"""What tests in several folders need."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests
from prometheus_client.parser import text_string_to_metric_families

from nextword.engine.request import NO_CAP
from nextword.loop.generate import decode
from nextword.loop.output import Completion
from nextword.loop.sampling import Sampler, SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.testing.server import NextwordServer

ROOT = Path(__file__).parent.parent
TOY = json.loads((ROOT / "tables/toy.json").read_text())
SEED_0 = "a cat sat on a rug and a dog"
HELLO = [{"role": "user", "content": "Hello"}]


class Server(NextwordServer):
    def __init__(self, *arguments, **options):
        super().__init__(*map(str, arguments), **options)

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=60, **options)

    def post(self, path, body=None, **options):
        return requests.post(self.url + path, json=body, timeout=60, **options)

    def ok(self, path, **body):
        response = self.post(path, body)
        assert response.status_code == 200, response.text
        return response.json()

    def error(self, path, status=400, **body):
        response = self.post(path, body)
        assert response.status_code == status, response.text
        return response.json()["error"]

    def events(self, path, **body):
        response = self.post(path, body | {"stream": True})
        assert response.status_code == 200, response.text
        return parse_events(response.content)

    def connect(self):
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=30)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = [each for family in families for each in family.samples]
        named = [each for each in samples if each.name == f"vllm:{name}"]
        assert named, f"no metric called {name}"
        return sum(each.value for each in named if labels.items() <= each.labels.items())

    @property
    def master(self):
        return psutil.Process(self.process.pid).children()[0]

    @property
    def workers(self):
        return self.master.children()


def parse_events(content):
    lines = [line[6:] for line in content.split(b"\n") if line.startswith(b"data: ")]
    return [json.loads(line) for line in lines if line != b"[DONE]"]


def raw_request(path, body, length=None):
    content = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {length or len(content)}\r\n\r\n"
    return head.encode() + content


def eventually(condition, patience=20):
    """Wait for something that should come true; the patience only ends a test that would hang."""
    give_up = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never came true"
        time.sleep(0.02)
    return result


def run_loop(model, prompt="", chunk=7, **params):
    completion = Completion(model, model.tokenizer.encode(prompt, NO_CAP), SamplingParams(**params))
    while not completion.finish_reason:
        completion.advance(chunk)
    return completion


def logprobs_of(model, tokens):
    return model.logprobs(NO_PROMPT, [model.tokenizer.from_tokens(tokens)])[0]


def distribution_after(model, *tokens):
    return model.distribution(model.context(model.tokenizer.from_tokens(list(tokens))))


def draw(dist, u):
    return decode(dist, u, Sampler(SamplingParams()))


def nextword(*arguments, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "nextword", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
