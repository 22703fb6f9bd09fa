"""From a SPEC to a model: a bundled name, a file, a Hugging Face folder, or hf:OWNER/NAME.

Only here is a Python file run, and only a command line or a Python caller can name one.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import nextword
from nextword.errors import ModelNotFoundError, quote
from nextword.files import naming_file
from nextword.loop.model import Model
from nextword.models import transformer
from nextword.models.formats import MODEL_FILE, load_model
from nextword.models.function import FunctionModel
from nextword.models.user_code import model_error, run_file

HUB = "hf:"

# Inside the package once it is installed; at the top of the repository in a checkout.
_PACKAGE = Path(nextword.__file__).parent
BUNDLED = _PACKAGE / "tables" if (_PACKAGE / "tables").is_dir() else _PACKAGE.parents[1] / "tables"


class Located(NamedTuple):
    name: str  # what it is served as
    path: Path
    full_id: str = ""  # its name on the Hugging Face Hub, to which it also answers


def locate(spec: str) -> Located:
    """Only `hf:` downloads anything."""
    if spec.startswith(HUB):
        full_id = spec.removeprefix(HUB)
        return Located(full_id.rpartition("/")[2].lower(), transformer.download(full_id), full_id)
    matches = {file: MODEL_FILE.fullmatch(file.name) for file in sorted(BUNDLED.iterdir())}
    bundled, path = {match[1]: file for file, match in matches.items() if match}, Path(spec)
    if spec in bundled:
        return Located(spec, bundled[spec])
    if match := MODEL_FILE.fullmatch(path.name):
        return Located(match[1], path)
    if not os.path.exists(spec):  # noqa: PTH110  (Path.exists raises for too long a name)
        error = ModelNotFoundError(spec, list(bundled))
        error.message += " For a file of your own, give its path with the ending: my.safetensors."
        if path.suffix == ".py":
            error.message = f"There is no file {quote(spec)}."
        raise error
    return Located(path.stem if path.suffix == ".py" else path.resolve().name.lower(), path)


def load(path: Path, encoding: str = "utf-8") -> Model:
    if os.path.isdir(path):  # noqa: PTH112
        return transformer.load(path)
    if path.suffix != ".py":
        return load_model(path, encoding)
    with naming_file(path):
        names = run_file(path)
        if "predict" in names and ("vocabulary" in names or "logits" not in names):
            tokenizer = names.get("tokenizer", "words")
            return FunctionModel(names["predict"], names.get("vocabulary"), tokenizer)  # type: ignore[arg-type]
        if "logits" in names:
            return network_model(names["logits"], names.get("tokenizer"), path.parent)
        raise model_error("It needs vocabulary and predict(context), or tokenizer and logits(ids).")


def network_model(logits: Callable[[list[int]], Any], tokenizer: Any, base: Path = Path()) -> Model:
    """A model from a function that gives a logit for each token of a Hugging Face tokenizer."""
    if not callable(logits) or not isinstance(tokenizer, str | Path):
        raise model_error('logits must be a function, and tokenizer "hf:OWNER/NAME" or a folder.')
    transformer.check_libraries()
    from nextword.models.transformer.hub import tokenizer_snapshot
    from nextword.models.transformer.user_network import NetworkModel

    if str(tokenizer).startswith(HUB):
        return NetworkModel(logits, tokenizer_snapshot(str(tokenizer).removeprefix(HUB)))
    return NetworkModel(logits, base / tokenizer)
