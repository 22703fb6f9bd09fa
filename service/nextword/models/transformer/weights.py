"""Reading an architecture's tensors, by name and shape, from safetensors files."""

import copy
import math
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from nextword.models.transformer.checkpoint import (
    check_memory,
    invalid_model,
    reading,
    weight_files,
)
from nextword.models.transformer.linear import Array, Matrix

FLOATS = ("F32", "F16", "BF16")
# Older files also store masks and rotary frequencies, which are computed and not learned.
NOT_WEIGHTS = re.compile(r"\.(attn\.bias|attn\.masked_bias|rotary_emb\.inv_freq)$")


class Weights:
    """The tensors in a folder's one file or in its shards, each read when it is asked for."""

    def __init__(self, folder: Path, open_files: ExitStack) -> None:
        self._prefix = ""
        self._unread: dict[str, tuple[Path, Any]] = {}
        self._sizes: list[int] = []
        needed = 0
        for path in weight_files(folder):
            with reading(path):
                # A mapped file would count as memory a second time while it is being copied.
                file = open_files.enter_context(safe_open(path, "numpy", backend="pread"))
                needed += path.stat().st_size
            self._unread |= dict.fromkeys(file.keys(), (path, file))
        check_memory(needed)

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

    def _read(self, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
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
            return np.asarray(file.get_tensor(name))
