"""A Hugging Face folder's config.json and safetensors files, read into a `Llama`.

Only data is read. A folder's code and pickles are never opened, and an option that llama.py does
not compute is refused, since ignoring it would give wrong answers without a sign.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (importing it teaches NumPy bfloat16)
import numpy as np
import orjson
from safetensors import SafetensorError, safe_open

from nextword.errors import NextwordError, quote
from nextword.json_text import Json
from nextword.models.transformer.llama import Array, Config, Layer, Llama
from nextword.models.transformer.machine import free_memory

Parts = dict[str, tuple[int, ...]]  # the names and shapes of the tensors stacked into one array

# Each option may be left out, or have one of these values.
COMPUTED: dict[str, tuple[object, ...]] = {
    "architectures": (["LlamaForCausalLM"], None),
    "attention_bias": (False,),
    "hidden_act": ("silu", "swish"),
    "mlp_bias": (False,),
    "partial_rotary_factor": (1,),
    "quantization_config": (None,),
    "rope_interleaved": (False,),
    "rope_scaling": (None,),
    "rope_type": ("default",),
    "sliding_window": (None,),
}
FLOATS = ("F32", "F16", "BF16")
INDEX = "model.safetensors.index.json"


def invalid_model(message: str, code: str = "invalid_model") -> NextwordError:
    return NextwordError(message, code=code, param="model")


def read_json(path: Path, *, required: bool = True) -> Json:
    if not required and not path.exists():
        return {}
    with reading(path):
        found = orjson.loads(path.read_bytes())
    if not isinstance(found, dict):
        raise invalid_model(f"{path} should hold a JSON object.")
    return found


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        raise invalid_model(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None


def read_config(path: Path) -> Config:
    given = read_json(path)
    if (kind := given.get("model_type")) != "llama":
        message = f"This model's architecture is {quote(str(kind))}, and only 'llama' is computed."
        raise invalid_model(message, "unsupported_model")
    if isinstance(rope := given.get("rope_parameters"), dict):  # as transformers 5 writes them
        given |= rope | {"rope_type": rope.get("rope_type", rope.get("type", "default"))}
    for option, values in COMPUTED.items():
        if given.get(option, values[0]) not in values:
            value = orjson.dumps(given[option]).decode()[:200]
            message = f"config.json sets {option} to {value}, which nextword does not compute."
            raise invalid_model(message, "unsupported_model")

    def positive(name: str, default: float | None = None, kinds: tuple[type, ...] = (int,)) -> Any:
        value = default if given.get(name) is None else given[name]
        if type(value) not in kinds or not value > 0:  # type: ignore[operator]
            raise invalid_model(f"config.json needs a positive number for {name}.")
        return value

    # The defaults are those of transformers' LlamaConfig.
    hidden_size, heads = positive("hidden_size"), positive("num_attention_heads")
    config = Config(
        vocab_size=positive("vocab_size"),
        hidden_size=hidden_size,
        intermediate_size=positive("intermediate_size"),
        num_hidden_layers=positive("num_hidden_layers"),
        num_attention_heads=heads,
        num_key_value_heads=positive("num_key_value_heads", heads),
        head_dim=positive("head_dim", hidden_size // heads),
        max_position_embeddings=positive("max_position_embeddings", 2048),
        rms_norm_eps=positive("rms_norm_eps", 1e-6, (int, float)),
        rope_theta=positive("rope_theta", 10_000, (int, float)),
        tie_word_embeddings=bool(given.get("tie_word_embeddings")),
    )
    if heads % config.num_key_value_heads or config.head_dim % 2:
        raise invalid_model("config.json needs an even head_dim, and heads in groups of one size.")
    return config


def read_token_ids(folder: Path, name: str, config: Config) -> list[int]:
    """The ids under a name such as eos_token_id, which may be one or a list."""
    ids: list[Any] = []
    for file in ("generation_config.json", "config.json"):
        found = read_json(folder / file, required=False).get(name)
        ids += found if isinstance(found, list) else [] if found is None else [found]
    if not all(type(each) is int and 0 <= each < config.vocab_size for each in ids):
        raise invalid_model(f"The model's {name} is not in its vocabulary.")
    return ids


def count_parameters(config: Config) -> int:
    shapes = [shape for parts in _layer_parts(config).values() for shape in parts.values()]
    embeddings = config.vocab_size * config.hidden_size * (1 if config.tie_word_embeddings else 2)
    return embeddings + config.num_hidden_layers * sum(map(math.prod, shapes)) + config.hidden_size


def check_memory(config: Config) -> None:
    needed, free = 4 * count_parameters(config), free_memory()
    if needed > free:
        message = f"This model's weights need {needed / 1e9:,.2f} GB of memory as float32, "
        raise invalid_model(message + f"and {free / 1e9:,.2f} GB is free.", "model_too_large")


def read_llama(folder: Path, config: Config) -> Llama:
    with ExitStack() as open_files:
        tensors = Tensors(folder, open_files)
        table = (config.vocab_size, config.hidden_size)
        embed_tokens = lm_head = tensors.stack("", {"model.embed_tokens": table})
        if not config.tie_word_embeddings:
            lm_head = tensors.stack("", {"lm_head": table})
        parts = _layer_parts(config)
        layers = [
            Layer(**{name: tensors.stack(f"model.layers.{i}.", parts[name]) for name in parts})
            for i in range(config.num_hidden_layers)
        ]
        norm = tensors.stack("", {"model.norm": (config.hidden_size,)})
    return Llama(config, embed_tokens, layers, norm, lm_head)


def _layer_parts(config: Config) -> dict[str, Parts]:
    hidden, intermediate = config.hidden_size, config.intermediate_size
    queries = config.num_attention_heads * config.head_dim
    keys = config.num_key_value_heads * config.head_dim
    return {
        "attention_norm": {"input_layernorm": (hidden,)},
        "qkv_proj": {
            "self_attn.q_proj": (queries, hidden),
            "self_attn.k_proj": (keys, hidden),
            "self_attn.v_proj": (keys, hidden),
        },
        "o_proj": {"self_attn.o_proj": (hidden, queries)},
        "feed_forward_norm": {"post_attention_layernorm": (hidden,)},
        "gate_up_proj": {
            "mlp.gate_proj": (intermediate, hidden),
            "mlp.up_proj": (intermediate, hidden),
        },
        "down_proj": {"mlp.down_proj": (hidden, intermediate)},
    }


class Tensors:
    """The tensors in a folder's one file or in its shards, each read only when it is needed."""

    def __init__(self, folder: Path, open_files: ExitStack) -> None:
        self._files: dict[str, tuple[Path, Any]] = {}
        for path in weight_files(folder):
            with reading(path):
                # A mapped file would count as memory a second time while it is being copied.
                file = open_files.enter_context(safe_open(path, "numpy", backend="pread"))
            self._files |= dict.fromkeys(file.keys(), (path, file))

    def stack(self, prefix: str, parts: Parts) -> Array:
        arrays = [self._read(f"{prefix}{name}.weight", shape) for name, shape in parts.items()]
        stacked: Array = np.concatenate(arrays, dtype=np.float32)
        stacked.flags.writeable = False  # forked workers share what none of them writes
        return stacked

    def _read(self, name: str, shape: tuple[int, ...]) -> Any:
        if name not in self._files:
            raise invalid_model(f"The weights lack the tensor {name}.")
        path, file = self._files[name]
        with reading(path):
            header = file.get_slice(name)
            if (dtype := header.get_dtype()) not in FLOATS:
                message = f"{name} is stored as {dtype}, and only {', '.join(FLOATS)} are read."
                raise invalid_model(message, "unsupported_model")
            if (found := tuple(header.get_shape())) != shape:
                raise invalid_model(
                    f"{name} has the shape {found}, but config.json implies {shape}."
                )
            return file.get_tensor(name)


def weight_files(folder: Path) -> list[Path]:
    if (folder / "model.safetensors").exists():
        return [folder / "model.safetensors"]
    if not (folder / INDEX).exists():
        message = f"{folder} has no model.safetensors. Weights in other formats are not read."
        raise invalid_model(message, "unsupported_model")
    return [folder / name for name in shard_names(folder / INDEX)]


def shard_names(index: Path) -> list[str]:
    shards = read_json(index).get("weight_map")
    names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
    if not names or any(
        Path(name).name != name or not name.endswith(".safetensors") for name in names
    ):
        raise invalid_model(f"The weight_map in {index} should name safetensors files beside it.")
    return names
