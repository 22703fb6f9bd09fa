"""lm-eval's `local-completions`, on small tasks of its three kinds, against the native API."""

import json

import lm_eval
import pytest
from lm_eval.tasks import TaskManager

from nextword_client import Client
from tests.helpers import Server
from tests.tiny_llama import make_tiny_llama

QUESTIONS = [
    {"context": "Thank you for", "endings": ["your question.", "question your."]},
    {"context": "That is fine. I can", "endings": ["help with that.", "zebra quickly"]},
    {"context": "I don't", "endings": ["know. What do you think?", "the the the the the the"]},
]
MULTIPLE_CHOICE = {
    "output_type": "multiple_choice",
    "doc_to_choice": "endings",
    "doc_to_target": 0,
    "metric_list": [{"metric": "acc"}],
}
ROLLING = {
    "output_type": "loglikelihood_rolling",
    "doc_to_target": "context",
    "metric_list": [{"metric": "word_perplexity"}],
}
STOPS = [",", ".", "?", "!", ";"]
GENERATION = {
    "output_type": "generate_until",
    "doc_to_target": "{{endings[0]}}",
    "generation_kwargs": {"until": STOPS, "max_gen_toks": 12},
    "metric_list": [{"metric": "exact_match"}],
}


@pytest.fixture
def native(nextword_server):
    with Client(nextword_server.url) as connected:
        yield connected


@pytest.fixture(params=[1, 4], ids="batches of {}".format)
def evaluate(request, nextword_server, tmp_path):
    data = tmp_path / "questions.jsonl"
    data.write_text("\n".join(map(json.dumps, QUESTIONS)))
    source = {
        "task": "endings",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(data)}},
        "test_split": "test",
        "doc_to_text": "context",
    }

    def samples_of(kind, base_url=nextword_server.openai_base_url):
        results = lm_eval.simple_evaluate(
            model="local-completions",
            model_args={"base_url": base_url + "/completions"},
            tasks=[source | kind],
            task_manager=TaskManager(include_defaults=False),
            batch_size=request.param,
            bootstrap_iters=0,
        )
        samples = results["samples"]["endings"]
        assert len(samples) == len(QUESTIONS)
        return [(sample["doc"], sample["filtered_resps"]) for sample in samples]

    return samples_of


def test_log_likelihoods_equal_scores(evaluate, native):
    for question, answers in evaluate(MULTIPLE_CHOICE):
        for ending, (logprob, _) in zip(question["endings"], answers, strict=True):
            score = native.score(ending, prompt=question["context"], model="assistant", eos=False)
            assert logprob == pytest.approx(score.logprob, abs=1e-9)


def test_rolling_log_likelihoods_equal_scores(evaluate, native):
    for question, (logprob,) in evaluate(ROLLING):
        score = native.score(question["context"], model="assistant", eos=False)
        assert logprob == pytest.approx(score.logprob, abs=1e-9)


def test_generations_equal_greedy_decoding(evaluate, native):
    options = {"model": "assistant", "decoding": "greedy", "stop": STOPS, "max_tokens": 12}
    for question, (text,) in evaluate(GENERATION):
        assert text == native.generate(question["context"], **options).text


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with Server("--model", make_tiny_llama(tmp_path_factory.mktemp("models") / "llama")) as server:
        yield server


def test_a_transformers_log_likelihoods_equal_its_scores(evaluate, llama):
    for question, answers in evaluate(MULTIPLE_CHOICE, f"{llama.url}/models/llama/v1"):
        for ending, (logprob, _) in zip(question["endings"], answers, strict=True):
            asked = {"text": f" {ending}", "prompt": question["context"], "eos": False}
            scored = llama.ok("/score", model="llama", **asked)
            assert logprob == pytest.approx(scored["logprob"], abs=1e-3)


def test_a_transformers_generations_equal_greedy_decoding(evaluate, llama):
    options = {"model": "llama", "decoding": "greedy", "stop": STOPS, "max_tokens": 12}
    for question, (text,) in evaluate(GENERATION, f"{llama.url}/models/llama/v1"):
        assert text == llama.ok("/generate", prompt=question["context"], **options)["text"]
