"""A real inference server around a model small enough to read. Start at `loop/generate.py`."""

__version__ = "0.2.0"
