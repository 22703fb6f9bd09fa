"""What SmolLM2 really answers, through a server. The first run downloads it."""

from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.docs.examples import run_page
from tests.helpers import ROOT, Server

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def served():
    with Server("--model", f"hf:{REPO}", "--workers=2") as server:
        yield server


@pytest.fixture
def ask(served):
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key="any") as client:
        yield lambda question, **options: client.chat.completions.create(
            model=REPO, messages=[{"role": "user", "content": question}], temperature=0, **options
        )


def test_the_manual_prints_what_it_says(served, tmp_path):
    assert run_page(ROOT / "docs/transformer.md", served.url, tmp_path) > 10


def test_the_capital_of_france(ask):
    reply = ask("What is the capital of France?", logprobs=True)
    [choice] = reply.choices
    assert choice.message.content == "The capital of France is Paris."
    assert (reply.usage.prompt_tokens, reply.usage.completion_tokens) == (37, 8)
    assert sum(each.logprob for each in choice.logprobs.content) == pytest.approx(-1.4909, abs=1e-3)


def test_a_stream_breaks_no_character(ask):
    question = "Repeat this: 吾輩は猫である 🐱🥛"
    pieces = [
        each.choices[0].delta.content or "" for each in ask(question, max_tokens=30, stream=True)
    ]
    whole = ask(question, max_tokens=30).choices[0].message.content
    assert "".join(pieces) == whole
    assert not whole.isascii()
    assert "\ufffd" not in whole


def test_the_same_bits_cold_or_warm_and_idle_or_busy_with_any_threads(served, start_server):
    def logprobs(server, seed):
        prompt = "The cat sat on the mat. " * (19 + seed)
        return server.ok("/generate", model=REPO, prompt=prompt, seed=seed, max_tokens=4)[
            "logprobs"
        ]

    idle, busy = served, start_server("--model", f"hf:{REPO}")  # one worker has all the cores
    in_turn = [logprobs(idle, seed) for seed in (2, 1, 0)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda seed: logprobs(busy, seed), range(3))) == in_turn[::-1]


def test_the_workers_share_the_weights(served, ask):
    ask("Hello", max_tokens=2)
    for memory in (worker.memory_full_info() for worker in served.workers):
        assert memory.rss - memory.uss > 270e6
