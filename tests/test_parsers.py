"""Damage our own good files at random: a parser gives a clear error or a model that works.

NEXTWORD_FUZZ_ROUNDS makes the run longer.
"""

import json
import math
import os
import re
from random import Random

import pytest

from nextword.errors import NextwordError
from nextword.models.formats import load_model, save_model
from nextword.models.ngram.training import train
from nextword.simulation.scenario_file import ScenarioFile
from tests.corpora import SAM
from tests.helpers import ROOT, logprobs_of, run_loop

ROUNDS = int(os.environ.get("NEXTWORD_FUZZ_ROUNDS", 300))
SCRAPS = b'0 -1 1e999 -99 29 nan null true [] {} <s> </s> <unk> \\ " : , &a *a ! ? \xff \n'.split(
    b" "
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def damaged(content, rng):
    if rng.random() < 0.3:
        changed = bytearray(content)
        changed[rng.randrange(len(changed))] = rng.choice([0, 1, 2, 127, 255, rng.randrange(256)])
        return bytes(changed)
    parts = re.split(rb'([\s:,"]+)', content)
    for _ in range(rng.randint(1, 3)):
        parts[rng.randrange(len(parts))] = rng.choice([b"", rng.choice(SCRAPS), rng.choice(parts)])
    return b"".join(parts)


def survivors(path, load):
    """What loads of the damaged copies. Any exception but our own fails the test."""
    content, rng, refused = path.read_bytes(), Random(0), 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, rng))
        try:
            yield load(path)
        except NextwordError as error:
            assert error.message.startswith(path.name)
            refused += 1
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("ending", ["json", "arpa", "safetensors"])
def test_damaged_models(tmp_path, toy, ending):
    path = tmp_path / f"model.{ending}"
    save_model(toy if ending == "json" else train([SAM], "whitespace"), path)
    for model in survivors(path, load_model):
        for filters in ({}, {"temperature": 0.5, "top_k": 3, "top_p": 0.9}):
            try:
                run = run_loop(model, ignore_eos=True, **filters)
            except NextwordError as error:
                assert error.code == "no_row"
            else:
                assert all(map(math.isfinite, run.logprobs))
                assert logprobs_of(model, run.tokens) == pytest.approx(run.logprobs)


def load_scenario(path):
    used = []
    ScenarioFile(path, lambda scenario, _: used.append(scenario))
    return used[0]


def test_damaged_scenarios(tmp_path):
    path = tmp_path / "scenario.yaml"
    text = (ROOT / "docs/scenarios/flaky.yaml").read_text()
    path.write_text(re.sub(r"#.*", "", text))
    for scenario in survivors(path, load_scenario):
        assert scenario.latency.itl_ms >= 0
        for rule in scenario.rules:
            script = rule.answers[0].script(rule.match.groups("what is the weather in Oslo?") or {})
            for part, text in script.parts:
                assert part.kind == "text" or isinstance(json.loads(text), dict)
