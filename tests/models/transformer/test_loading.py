"""Folders that load, and those whose error names the cause."""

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


def load_error(folder):
    with pytest.raises(NextwordError) as caught:
        transformer.load(folder)
    return caught.value.message


def logits(model):
    return model.distribution([5, 6, 7]).logits()


def change_weights(folder, change):
    path = folder / "model.safetensors"
    save_file(change(load_file(path)), path)
    return transformer.load(folder)


@pytest.mark.parametrize("dtype", ["f4", "f2", ml_dtypes.bfloat16])
def test_shards_of_any_float_hold_the_same_model_and_stay_as_small(model, make, dtype):
    sharded = make(shards=3, dtype=dtype)
    assert sharded.network.layers[1].qkv_proj.panels.dtype == dtype
    assert logits(sharded) == pytest.approx(logits(model), abs=0.2)


@pytest.mark.parametrize("factor", [1, 2])
def test_a_stored_output_matrix_wins_over_a_tie(model, tmp_path, factor):
    loaded = change_weights(
        make_tiny_llama(tmp_path),
        lambda old: old | {"lm_head.weight": factor * old["model.embed_tokens.weight"]},
    )
    assert logits(loaded).tolist() == (factor * logits(model)).tolist()
    assert (loaded.network.lm_head is loaded.network.embed_tokens) == (factor == 1)


def test_gpt2s_own_file_has_short_names_and_stores_its_masks(tmp_path):
    usual = transformer.load(make_tiny_llama(tmp_path, model_type="gpt2"))
    mask = {"h.0.attn.bias": np.tri(8, dtype="f")}
    short = change_weights(
        tmp_path, lambda old: {name.partition(".")[2]: old[name] for name in old} | mask
    )
    assert logits(short).tolist() == logits(usual).tolist()
    assert short.facts() == usual.facts()


@pytest.mark.parametrize(
    "options",
    [
        {"rope_scaling": {"rope_type": "default"}},
        {"rope_theta": None, "rope_parameters": {"rope_theta": 5000}},
        {"sliding_window": 2, "use_sliding_window": False},
    ],
)
def test_other_ways_to_write_the_same_config(model, make, options):
    assert logits(make(**options)).tolist() == logits(model).tolist()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model_type": "mamba"}, "'mamba'"),
        ({"model_type": "mamba"}, "logits(ids)"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "original_max_position_embeddings"),
        ({"rope_scaling": {"type": "linear"}}, "linear"),
        ({"rope_scaling": 2}, "an object for rope_scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "yarn"),
        ({"model_type": "qwen2", "use_sliding_window": True}, "use_sliding_window"),
        ({"model_type": "gpt2", "activation_function": "relu"}, "relu"),
        ({"attention_bias": True}, "q_proj.bias"),
        ({"num_hidden_layers": 1}, "hold model.layers.1."),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"hidden_size": "wide"}, "hidden_size"),
        ({"num_key_value_heads": 3}, "groups"),
        ({"eos_token_id": [2, 9999]}, "eos_token_id"),
        ({"vocab_size": 10}, "implies (10, 32)"),
        ({"num_hidden_layers": 3}, "model.layers.2"),
        ({"intermediate_size": 64}, "gate_proj.weight has the shape (48, 32)"),
        ({"tie_word_embeddings": False}, "lm_head"),
    ],
)
def test_a_config_that_is_not_computed(tmp_path, change, named):
    path = make_tiny_llama(tmp_path) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert named in load_error(tmp_path)


@pytest.mark.parametrize(
    "name", ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
)
def test_a_file_that_is_cut_short(tmp_path, name):
    path = make_tiny_llama(tmp_path) / name
    path.write_bytes(path.read_bytes()[:-9])
    assert f"Cannot read {path}" in load_error(tmp_path)


def test_a_pickle_is_not_read(tmp_path):
    (make_tiny_llama(tmp_path) / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    assert "has no model.safetensors" in load_error(tmp_path)


def test_integer_weights(tmp_path):
    assert "stored as I8" in load_error(make_tiny_llama(tmp_path, dtype="i1"))


def test_a_shard_outside_the_folder(tmp_path):
    index = make_tiny_llama(tmp_path, shards=2) / "model.safetensors.index.json"
    index.write_text(index.read_text().replace("model-1", "../model-1"))
    assert "files beside it" in load_error(tmp_path)


@pytest.mark.parametrize("name", ["norm", "layers.0.self_attn.k_proj", "layers.0.mlp.gate_proj"])
def test_damaged_weights_give_a_message(tmp_path, name):
    name = f"model.{name}.weight"
    model = change_weights(make_tiny_llama(tmp_path), lambda old: old | {name: old[name] * np.nan})
    with pytest.raises(NextwordError, match="damaged"):
        logits(model)


def test_a_containers_limits_count(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    (tmp_path / "memory.max").write_text("max\n")
    assert machine.free_memory() > 10**6
    (tmp_path / "memory.max").write_text("1000000\n")
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert (machine.free_memory(), machine.usable_cores()) == (0, 1)
    assert "GB is free" in load_error(folder)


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
