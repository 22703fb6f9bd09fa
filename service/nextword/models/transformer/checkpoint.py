"""Reading a Hugging Face folder's config.json and safetensors files.

Only data is read: a folder's code and pickles are never opened. An option or a tensor that we would
leave unused is an error, since ignoring it would give wrong answers without a sign.
"""

import copy
import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from nextword.errors import NextwordError
from nextword.json_text import Json
from nextword.models.transformer.linear import Array, Matrix
from nextword.models.transformer.machine import free_memory

FLOATS = ("F32", "F16", "BF16")
INDEX = "model.safetensors.index.json"
# Older files also store masks and rotary frequencies, which are computed and not learned.
NOT_WEIGHTS = re.compile(r"\.(attn\.bias|attn\.masked_bias|rotary_emb\.inv_freq)$")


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


class Config:
    """The options in config.json. One that is null counts as left out."""

    def __init__(self, options: Json) -> None:
        self._options = {name: value for name, value in options.items() if value is not None}

    def get(self, name: str, default: object = None) -> Any:
        return self._options.get(name, default)

    def size(self, name: str, default: int | None = None) -> int:
        value = self.get(name, default)
        if type(value) is not int or value <= 0:
            raise invalid_model(f"config.json needs a positive whole number for {name}.")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        value = self.get(name, default)
        if type(value) not in (int, float) or value <= 0:
            raise invalid_model(f"config.json needs a positive number for {name}.")
        return float(value)

    def expect(self, name: str, *computed: object) -> object:
        """An option of which we compute only some values. The first is its default."""
        value: object = self.get(name, computed[0])
        if value not in computed:
            shown = orjson.dumps(value).decode()[:200]
            message = f"config.json sets {name} to {shown}, which nextword does not compute."
            raise invalid_model(message, "unsupported_model")
        return value

    def merged(self, name: str) -> "Config":
        """The options inside the object `name`, on top of those outside it."""
        if not isinstance(inner := self.get(name, {}), dict):
            raise invalid_model(f"config.json needs an object for {name}.")
        return Config(self._options | inner)


class Weights:
    """The tensors in a folder's one file or in its shards, each read when it is asked for."""

    def __init__(self, folder: Path, open_files: ExitStack) -> None:
        self._prefix = ""
        self._unread: dict[str, tuple[Path, Any]] = {}
        self._sizes: list[int] = []
        needed, free = 0, free_memory()
        for path in weight_files(folder):
            with reading(path):
                # A mapped file would count as memory a second time while it is being copied.
                file = open_files.enter_context(safe_open(path, "numpy", backend="pread"))
                needed += path.stat().st_size
            self._unread |= dict.fromkeys(file.keys(), (path, file))
        if needed > free:
            message = f"This model's weights need {needed / 1e9:,.2f} GB of memory, "
            raise invalid_model(message + f"and {free / 1e9:,.2f} GB is free.", "model_too_large")

    def under(self, name: str) -> "Weights":
        """The same tensors, by the rest of their names after `name.`"""
        inner = copy.copy(self)
        inner._prefix += f"{name}."
        return inner

    def tensor(self, name: str, *shape: int) -> Array:
        return self.stored(name, *shape).astype(np.float32)

    def matrix(self, inputs: int, bias: bool = False, **outputs: int) -> Matrix:
        """The named matrices, one on top of another, given how many outputs each has."""
        parts = [self.stored(f"{name}.weight", size, inputs) for name, size in outputs.items()]
        if len({each.dtype for each in parts}) > 1:
            parts = [each.astype(np.float32) for each in parts]
        biases = [self.tensor(f"{name}.bias", size) for name, size in outputs.items() if bias]
        stacked = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return Matrix(stacked, np.concatenate(biases) if bias else None)

    def lm_head(self, embeddings: Matrix, is_tied: bool) -> Matrix:
        """The output matrix. As in transformers, one that is stored wins over a tie."""
        if is_tied and "lm_head.weight" not in self._unread:
            return embeddings
        stored = Matrix(self._read("lm_head.weight", (embeddings.outputs, embeddings.inputs)))
        if np.array_equal(stored.panels, embeddings.panels):
            self._sizes.pop()
            return embeddings
        return stored

    def stored(self, name: str, *shape: int) -> NDArray[Any]:
        """A tensor in the file's own kind of float."""
        name = self._prefix + name
        short = name.partition(".")[2]  # GPT-2's own file has no "transformer." in front
        return self._read(short if short in self._unread else name, shape)

    def finish(self) -> int:
        """Check that every tensor has been used. Gives the number of parameters."""
        if unused := sorted(name for name in self._unread if not NOT_WEIGHTS.search(name)):
            raise invalid_model(f"The weights hold {unused[0]}, and config.json has no use for it.")
        return sum(self._sizes)

    def _read(self, name: str, shape: tuple[int, ...]) -> Any:
        if name not in self._unread:
            raise invalid_model(f"The weights lack the tensor {name}.")
        path, file = self._unread.pop(name)
        with reading(path):
            header = file.get_slice(name)
            if (dtype := header.get_dtype()) not in FLOATS:
                message = f"{name} is stored as {dtype}, and only {', '.join(FLOATS)} are read."
                raise invalid_model(message, "unsupported_model")
            if (found := tuple(header.get_shape())) != shape:
                raise invalid_model(
                    f"{name} has the shape {found}, but config.json implies {shape}."
                )
            self._sizes.append(math.prod(shape))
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
