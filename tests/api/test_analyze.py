"""POST /analyze, and the client's method for it."""

from collections import Counter

import jsonschema
import pytest
from pytest import approx
from ruamel.yaml import YAML

from nextword_client import BadRequestError, Greedy
from tests.helpers import ROOT, TOY

ENDLESS = {"<s>": {"x": 1}, "x": {"x": 1}}


def test_the_toys_figures(client):
    toy = client.analyze()
    assert toy.model == "toy"
    cycle = ["the", "cat", "sat", "on"]
    assert toy.greedy == Greedy(stops=False, cycle=cycle, words=cycle)
    assert (toy.stops, toy.stop_probability) == ("always", 1)
    assert toy.expected_length == toy.expected_length_if_stops == approx(6.7387, abs=5e-5)
    assert toy.cap_probability == approx(0.03713, abs=5e-6)
    assert toy.length_distribution[:4] == approx([0, 0, 0.16, 0.3208])
    assert sum(toy.length_distribution) + toy.longer_probability == approx(1, abs=1e-12)
    assert toy.longer_probability < 1e-6
    sampled = toy.sampled
    assert (sampled.runs, sampled.median, sampled.mean, sampled.max) == (1000, 5, 6.802, 53)
    assert (sampled.capped, sampled.unfinished, sum(sampled.histogram)) == (43, 0, 1000)


@pytest.mark.parametrize("max_tokens", [0, 3, 4])
def test_the_sampled_runs_are_those_of_generate(client, max_tokens):
    sampled = client.analyze(runs=30, max_tokens=max_tokens).sampled
    capped = [client.generate(seed=seed, max_tokens=max_tokens) for seed in range(30)]
    assert sampled.capped == sum(run.finish_reason == "length" for run in capped)
    whole = Counter(len(client.generate(seed=s, max_tokens=500).tokens) - 1 for s in range(30))
    assert sampled.histogram == [whole[length] for length in range(max(whole) + 1)]


@pytest.mark.parametrize("body", [{}, {"table": ENDLESS, "runs": 5}, {"runs": 0, "max_tokens": 0}])
def test_the_reply_is_as_the_spec_describes_it(server, body):
    spec = YAML(typ="safe").load(ROOT / "openapi.yaml")
    jsonschema.validate(
        server.ok("/analyze", **body), spec | {"$ref": "#/components/schemas/AnalyzeReply"}
    )


def test_an_inline_table_gets_the_same_answers(server):
    assert server.ok("/analyze", table=TOY) == server.ok("/analyze") | {"model": "inline"}


def test_a_table_that_never_stops(client):
    found = client.analyze(table=ENDLESS, runs=10)
    assert (found.stops, found.stop_probability, found.cap_probability) == ("never", 0, 1)
    assert found.expected_length is found.expected_length_if_stops is found.sampled.mean is None
    assert (sum(found.length_distribution), found.longer_probability) == (0, 1)
    assert (found.sampled.capped, found.sampled.unfinished, found.sampled.histogram) == (10, 10, [])


def test_the_largest_cap_is_answered(client):
    found = client.analyze(max_tokens=32_768)
    assert (found.cap_probability, found.sampled.capped) == (0, 0)


def test_an_ngram_model_is_refused(client):
    with pytest.raises(BadRequestError, match="'assistant' is another kind of model") as refused:
        client.analyze(model="assistant")
    assert (refused.value.code, refused.value.param) == ("not_a_table", "model")


@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({"runs": -1}, "runs"),
        ({"runs": 10_001}, "runs"),
        ({"runs": 1.5}, "runs"),
        ({"max_tokens": 32_769}, "max_tokens"),
        ({"table": {"<s>": {"</s>": 0.9}}}, "table"),
        ({"table": TOY, "model": "toy"}, "table"),
        ({"table": ENDLESS, "max_tokens": 32_768}, "runs"),
        ({"table": ENDLESS | {f"w{n}": {"x": 1} for n in range(6000)}}, "table"),
    ],
)
def test_a_refusal_names_what_to_change(server, body, param):
    assert server.error("/analyze", **body)["param"] == param
