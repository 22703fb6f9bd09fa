"""A neural model that is large enough to run on a thread is otherwise like a small one."""

import json
import os

import numpy as np
import pytest

from nextword.models.formats import save_model
from nextword.models.neural.model import NeuralModel
from nextword.models.neural.network import Network
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import END_ID, Vocabulary
from tests.helpers import Server, nextword

EXTRA = "psutil tokenizers huggingface_hub llguidance threadpoolctl numba ml_dtypes"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The file of a model with 14,000 words, which gives `</s>` a chance of about a tenth."""
    vocabulary = Vocabulary(f"w{n}" for n in range(14_000))
    size, rng = len(vocabulary), np.random.default_rng(0)
    shapes = (size, 96), (4 * 96, 128), 128, (size, 128), size
    network = Network(*(rng.normal(0, 0.01, shape) for shape in shapes))
    network.output_bias[END_ID] = np.log(size / 9)
    model = NeuralModel(vocabulary, network, TOKENIZERS["words"], np.ones(size, np.int64))
    assert model.runs_in_thread
    path = tmp_path_factory.mktemp("large") / "large.safetensors"
    save_model(model, path)
    return path


@pytest.fixture(scope="module")
def without_extra(tmp_path_factory):
    """An environment in which the `transformer` extra's packages cannot be imported."""
    folder = tmp_path_factory.mktemp("site")
    blocker = f"import sys\nsys.modules.update(dict.fromkeys({EXTRA.split()}))\n"
    (folder / "sitecustomize.py").write_text(blocker)
    paths = filter(None, [str(folder), os.environ.get("PYTHONPATH")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(paths))
        yield


def test_it_is_served_and_fills_a_schema_with_sentences(large, without_extra):
    wanted = {"format": {"type": "json_schema", "name": "x", "schema": {"type": "string"}}}
    with Server("--model", large) as server:
        assert server.ok("/generate", model="large", seed=0)["text"].startswith("w")
        replies = [
            server.ok("/v1/responses", model="large", input="Hi", text=wanted, seed=seed)
            for seed in range(5)
        ]
    texts = [json.loads(reply["output"][0]["content"][0]["text"]) for reply in replies]
    assert max(len(text.split()) for text in texts) > 2


def test_next_lists_its_words_without_quotes(large, without_extra):
    listed = nextword("next", "w1", "--model", large)
    assert listed.returncode == 0, listed.stderr
    assert "</s>" in listed.stdout
    assert '"' not in listed.stdout
