"""Downloading a model from the Hugging Face Hub into huggingface_hub's cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import DryRunError, LocalEntryNotFoundError

from nextword.errors import NextwordError, quote
from nextword.models.transformer import checkpoint
from nextword.models.transformer.chat_template import TEMPLATE_FILES

REPO_ID = re.compile(r"[\w.-]+/[\w.-]+")
# Code and pickles are never fetched.
MAIN_FILES = [
    TEMPLATE_FILES["default"],
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    checkpoint.INDEX,
]
# Few models need these two, so a cached model that lacks them still starts without the network.
SMALL_FILES = [*MAIN_FILES, "special_tokens_map.json", TEMPLATE_FILES["tool_use"]]


def snapshot(repo_id: str) -> Path:
    """A whole copy in the cache is used as it is, so only the first start needs the network."""
    with _downloading(repo_id):
        with suppress(LocalEntryNotFoundError, NextwordError):
            folder = _cached(repo_id)
            if all(map(Path.exists, [folder / "config.json", *checkpoint.weight_files(folder)])):
                return folder
        return _download(repo_id)


def tokenizer_snapshot(repo_id: str) -> Path:
    """The same without the weights."""
    with _downloading(repo_id):
        with suppress(LocalEntryNotFoundError):
            return _cached(repo_id)
        return Path(snapshot_download(repo_id, allow_patterns=SMALL_FILES))


def _cached(repo_id: str) -> Path:
    folder = Path(snapshot_download(repo_id, local_files_only=True, allow_patterns=MAIN_FILES))
    if not all((folder / name).exists() for name in ("tokenizer.json", "tokenizer_config.json")):
        raise LocalEntryNotFoundError("The download was not finished.")
    return folder


@contextmanager
def _downloading(repo_id: str) -> Iterator[None]:
    if not REPO_ID.fullmatch(repo_id):
        raise NextwordError(f"{quote('hf:' + repo_id)} should look like hf:OWNER/NAME.")
    try:
        yield
    except (NextwordError, MemoryError):
        raise
    except Exception as error:  # the hub's errors, its HTTP library's, and the disk's
        reason = " ".join(str(error).split()) or type(error).__name__
        message = f"Cannot download {repo_id}: {reason}"
        raise NextwordError(message, code="download_failed") from None


def _download(repo_id: str) -> Path:
    from nextword.models.transformer.model import read_config  # a tokenizer alone needs no numba

    # The small files come first, so that a model that would be refused costs no long wait.
    folder = Path(snapshot_download(repo_id, allow_patterns=SMALL_FILES))
    read_config(folder)
    index = folder / checkpoint.INDEX
    weights = checkpoint.shard_names(index) if index.exists() else ["model.safetensors"]
    with suppress(DryRunError):  # the download itself gives a clearer error
        files = snapshot_download(repo_id, allow_patterns=weights, dry_run=True)
        checkpoint.check_memory(sum(each.file_size or 0 for each in files))
    return Path(snapshot_download(repo_id, allow_patterns=weights))
