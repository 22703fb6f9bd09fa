"""Transformers on the same loop. Start with llama.py or gpt2.py, then attention.py and model.py.

The other files here need the `transformer` extra, so nothing imports them until `load` is called.
"""

import importlib.util
from pathlib import Path

from nextword.errors import NextwordError
from nextword.loop.model import Model

LIBRARIES = (
    "huggingface_hub",
    "jinja2",
    "llguidance",
    "ml_dtypes",
    "numba",
    "psutil",
    "tokenizers",
)


def load(folder: Path) -> Model:
    """Read a Hugging Face folder. This never uses the network."""
    check_libraries()
    from nextword.models.transformer.model import Transformer

    return Transformer(folder)


def download(repo_id: str) -> Path:
    """The folder of a model on the Hugging Face Hub, which is fetched the first time."""
    check_libraries()
    from nextword.models.transformer.hub import snapshot

    return snapshot(repo_id)


def check_libraries() -> None:
    if missing := [name for name in LIBRARIES if importlib.util.find_spec(name) is None]:
        raise NextwordError(
            f"A transformer needs the extra nextword[transformer], and {missing[0]} is missing. "
            'In a clone, run: pip install ".[transformer]". Otherwise, install the same wheel or '
            'git URL again as "nextword[transformer] @ URL".',
            code="missing_extra",
        )
