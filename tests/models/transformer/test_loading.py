"""Folders that load, and those that are refused by name."""

import json
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from nextword.errors import NextwordError
from nextword.models import transformer
from nextword.models.transformer import machine
from tests.helpers import nextword
from tests.tiny_llama import make_tiny_llama


def refusal(folder):
    with pytest.raises(NextwordError) as caught:
        transformer.load(folder)
    return caught.value.message


@pytest.mark.parametrize("dtype", ["f4", "f2", ml_dtypes.bfloat16])
def test_shards_of_any_float_hold_the_same_model(model, make, dtype):
    weights = make(shards=3, dtype=dtype).llama.layers[1].qkv_proj
    assert weights.dtype == np.float32
    assert weights == pytest.approx(model.llama.layers[1].qkv_proj, rel=0.01, abs=1e-6)


def test_the_output_matrix_is_shared_only_if_it_is_tied(model, make):
    assert model.llama.lm_head is model.llama.embed_tokens
    untied = make(tie_word_embeddings=False).llama
    assert not np.array_equal(untied.lm_head, untied.embed_tokens)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model_type": "gpt2"}, "'gpt2'"),
        ({"architectures": ["LlamaForSequenceClassification"]}, "LlamaForSequenceClassification"),
        ({"rope_scaling": {"rope_type": "llama3"}}, 'rope_scaling to {"rope_type":"llama3"}'),
        ({"rope_parameters": {"rope_type": "yarn"}}, "yarn"),
        ({"attention_bias": True}, "attention_bias"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"hidden_size": "wide"}, "hidden_size"),
        ({"num_key_value_heads": 3}, "groups"),
        ({"eos_token_id": [2, 9999]}, "eos_token_id"),
        ({"vocab_size": 10}, "vocab_size"),
        ({"num_hidden_layers": 3}, "model.layers.2"),
        ({"intermediate_size": 64}, "gate_proj.weight has the shape (48, 32)"),
        ({"tie_word_embeddings": False}, "lm_head"),
        ({"intermediate_size": 10**12}, "GB is free"),
    ],
)
def test_a_config_that_is_not_computed(tmp_path, change, named):
    path = make_tiny_llama(tmp_path) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert named in refusal(tmp_path)


@pytest.mark.parametrize(
    "name", ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
)
def test_a_file_that_is_cut_short(tmp_path, name):
    path = make_tiny_llama(tmp_path) / name
    path.write_bytes(path.read_bytes()[:-9])
    assert f"Cannot read {path}" in refusal(tmp_path)


def test_a_pickle_is_not_read(tmp_path):
    (make_tiny_llama(tmp_path) / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    assert "has no model.safetensors" in refusal(tmp_path)


def test_integer_weights(tmp_path):
    assert "stored as I8" in refusal(make_tiny_llama(tmp_path, dtype="i1"))


def test_a_shard_outside_the_folder(tmp_path):
    index = make_tiny_llama(tmp_path, shards=2) / "model.safetensors.index.json"
    index.write_text(index.read_text().replace("model-1", "../model-1"))
    assert "files beside it" in refusal(tmp_path)


def test_damaged_weights_give_a_message(tmp_path):
    path = make_tiny_llama(tmp_path) / "model.safetensors"
    save_file(load_file(path) | {"model.norm.weight": np.full(32, np.nan, "f")}, path)
    model = transformer.load(tmp_path)
    with pytest.raises(NextwordError, match="damaged"):
        model.distribution(model.context(model.tokenizer.from_ids([5])))


def test_a_containers_limits_count(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    (tmp_path / "memory.max").write_text("max\n")
    assert machine.free_memory() > 10**6
    (tmp_path / "memory.max").write_text("1000000\n")
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert (machine.free_memory(), machine.usable_cores()) == (0, 1)


def test_without_the_extra_the_message_gives_the_install_line(folder):
    program = "import sys; sys.modules['tokenizers'] = None; from nextword.cli import main; main()"
    command = [sys.executable, "-c", program, "generate", "--model", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert 'pip install ".[transformer]"' in result.stderr


def test_convert_refuses_a_transformer(folder, tmp_path):
    result = nextword("convert", folder, tmp_path / "out.arpa")
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert result.stderr.startswith("Error: A transformer")


def test_a_model_from_the_hub_is_used_only_if_the_cache_has_all_of_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    repository, commit = tmp_path / "models--Owner--Name", "0" * 40
    for part in ("refs", "snapshots"):
        (repository / part).mkdir(parents=True)
    (repository / "refs/main").write_text(commit)
    snapshot = make_tiny_llama(repository / "snapshots" / commit, shards=2)
    assert (
        json.loads(nextword("generate", "--model=hf:Owner/Name", "--json").stdout)["model"]
        == "name"
    )
    (snapshot / "model-1.safetensors").unlink()
    assert "model-1.safetensors" in nextword("generate", "--model=hf:Owner/Name").stderr
