"""A Hugging Face folder with a tiny Llama of random weights. It writes nonsense, quickly."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\n' + message.content + '<|im_end|>\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)
SPECIAL = ["<s>", "<|im_start|>", "<|im_end|>"]
TEXT = """The cat sat on the mat and the dog sat on a rug. What is the capital of France?
The user asks, and the assistant answers. {"name": "city", "arguments": {"age": 12}} あ い う"""
GPT2_NAMES = {
    "hidden_size": "n_embd",
    "intermediate_size": "n_inner",
    "num_hidden_layers": "n_layer",
    "num_attention_heads": "n_head",
    "max_position_embeddings": "n_positions",
}


def make_tiny_llama(
    folder, *, sentencepiece=False, shards=1, dtype="f4", template=CHATML, **config
):
    """With `sentencepiece`, the tokenizer is of Llama 2's kind, and not of SmolLM2's.

    A `model_type` of "gpt2", "qwen2" or "qwen3" gives that architecture instead.
    """
    folder.mkdir(exist_ok=True)
    tokenizer = _sentencepiece_tokenizer() if sentencepiece else _byte_level_tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "llama",
        "vocab_size": tokenizer.get_vocab_size() + 3,  # real models pad theirs too
        "hidden_size": 32,
        "intermediate_size": 48,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 1024,
        "rms_norm_eps": 1e-5,
        "rope_theta": 5000.0,
        "tie_word_embeddings": True,
        "bos_token_id": 0,
        "eos_token_id": 2,
    } | config
    if config["model_type"] == "gpt2":
        config |= {short: config.pop(name) for name, short in GPT2_NAMES.items()}
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "bos_token": "<s>",
        "eos_token": "<|im_end|>",
        "chat_template": template,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))

    weights = {name: each.astype(dtype) for name, each in _random_weights(config).items()}
    files = {name: f"model-{at % shards}.safetensors" for at, name in enumerate(weights)}
    if shards == 1:
        files = dict.fromkeys(files, "model.safetensors")
    else:
        index = {"metadata": {}, "weight_map": files}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    for file in set(files.values()):
        save_file({name: weights[name] for name in files if files[name] == file}, folder / file)
    return folder


def _random_weights(config):
    shapes, biased = (_gpt2_shapes if config["model_type"] == "gpt2" else _llama_shapes)(config)
    rng = np.random.default_rng(0)
    weights = {
        f"{name}.weight": rng.normal(len(shape) == 1, 1.5 / shape[-1] ** 0.5, shape)
        for name, shape in shapes.items()
    }
    return weights | {f"{name}.bias": rng.normal(0, 0.2, size) for name, size in biased.items()}


def _gpt2_shapes(config):
    hidden, wide = config["n_embd"], config["n_inner"]
    in_each_layer = {
        "ln_1": (hidden,),
        "ln_2": (hidden,),
        "attn.c_attn": (hidden, 3 * hidden),
        "attn.c_proj": (hidden, hidden),
        "mlp.c_fc": (hidden, wide),
        "mlp.c_proj": (wide, hidden),
    }
    shapes = {"transformer.ln_f": (hidden,)}
    for layer in range(config["n_layer"]):
        shapes |= {f"transformer.h.{layer}.{name}": each for name, each in in_each_layer.items()}
    biased = {name: shape[-1] for name, shape in shapes.items()}
    shapes["transformer.wte"] = (config["vocab_size"], hidden)
    shapes["transformer.wpe"] = (config["n_positions"], hidden)
    return shapes, biased


def _llama_shapes(config):
    hidden, wide, heads = config["hidden_size"], config["intermediate_size"], 4
    head_dim = config.get("head_dim", hidden // heads)
    shapes = {"model.embed_tokens": (config["vocab_size"], hidden), "model.norm": (hidden,)}
    if not config["tie_word_embeddings"]:
        shapes["lm_head"] = shapes["model.embed_tokens"]
    in_each_layer = {
        "input_layernorm": (hidden,),
        "post_attention_layernorm": (hidden,),
        "self_attn.q_proj": (heads * head_dim, hidden),
        "self_attn.k_proj": (config["num_key_value_heads"] * head_dim, hidden),
        "self_attn.v_proj": (config["num_key_value_heads"] * head_dim, hidden),
        "self_attn.o_proj": (hidden, heads * head_dim),
        "mlp.gate_proj": (wide, hidden),
        "mlp.up_proj": (wide, hidden),
        "mlp.down_proj": (hidden, wide),
    }
    if config["model_type"] == "qwen3":
        in_each_layer |= {"self_attn.q_norm": (head_dim,), "self_attn.k_norm": (head_dim,)}
    for layer in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{layer}.{name}": each for name, each in in_each_layer.items()}
    kinds = ["q", "k", "v"] * (config["model_type"] == "qwen2")
    kinds += ["q", "k", "v", "o"] * config.get("attention_bias", False)
    kinds += ["gate", "up", "down"] * config.get("mlp_bias", False)
    endings = tuple(f".{kind}_proj" for kind in kinds)
    return shapes, {name: shape[0] for name, shape in shapes.items() if name.endswith(endings)}


def _byte_level_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([TEXT], trainer)
    return tokenizer


def _sentencepiece_tokenizer():
    merges = [
        ("▁", "a"),
        ("▁", "c"),
        ("▁c", "a"),
        ("▁ca", "t"),
        ("t", "h"),
        ("th", "e"),
        ("▁", "the"),
    ]
    names = [
        *SPECIAL,
        *(f"<0x{byte:02X}>" for byte in range(256)),
        *"▁acehst",
        *map("".join, merges),
    ]
    tokenizer = Tokenizer(
        models.BPE({name: at for at, name in enumerate(names)}, merges, byte_fallback=True)
    )
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    steps = [
        decoders.Replace("▁", " "),
        decoders.ByteFallback(),
        decoders.Fuse(),
        decoders.Strip(" ", 1),
    ]
    tokenizer.decoder = decoders.Sequence(steps)
    return tokenizer
