"""A real inference server around a model small enough to read. Start at `loop/generate.py`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nextword.notebook import FunctionModel, create_app, load, network_model, serve, train

__version__ = "0.3.0"
__all__ = ["FunctionModel", "create_app", "load", "network_model", "serve", "train"]


def __getattr__(name: str) -> object:
    # Imported late, so that the command and the pytest plugin start quickly.
    if name in __all__:
        return getattr(importlib.import_module("nextword.notebook"), name)
    raise AttributeError(f"module 'nextword' has no attribute {name!r}")
