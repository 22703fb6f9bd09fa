"""Reading a Hugging Face folder: its config.json, and which files hold its weights.

Only data is read: a folder's code and pickles are never opened. An option or a tensor that we would
leave unused is an error, since ignoring it would give wrong answers without a sign.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from safetensors import SafetensorError

from nextword.errors import NextwordError
from nextword.json_text import Json
from nextword.models.transformer.machine import free_memory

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


def check_memory(needed: int) -> None:
    """Weights take as many bytes in memory as in their files."""
    if needed > (free := free_memory()):
        message = f"This model's weights need {needed / 1e9:,.2f} GB of memory, "
        raise invalid_model(message + f"and {free / 1e9:,.2f} GB is free.", "model_too_large")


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
