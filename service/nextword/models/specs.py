"""How the command line names a model: a bundled name, a file, a Hugging Face folder, or hf:ID."""

import os
from pathlib import Path

from nextword.models import transformer
from nextword.models.catalog import BUNDLED, Located, no_such_model, scan
from nextword.models.formats import MODEL_FILE

HUB = "hf:"


def locate(spec: str) -> Located:
    """Only `hf:` downloads anything."""
    if spec.startswith(HUB):
        full_id = spec.removeprefix(HUB)
        return Located(full_id.rpartition("/")[2].lower(), transformer.download(full_id), full_id)
    bundled, path = scan([BUNDLED]), Path(spec)
    if spec in bundled:
        return Located(spec, bundled[spec][0].path)
    if match := MODEL_FILE.fullmatch(path.name):
        return Located(match[1], path)
    if not os.path.exists(spec):  # noqa: PTH110  (Path.exists raises for too long a name)
        error = no_such_model(spec, list(bundled))
        error.message += " For a file of your own, give its path with the ending: my.safetensors."
        raise error
    return Located((path.name or path.resolve().name).lower(), path)
