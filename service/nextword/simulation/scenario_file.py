"""Reading a scenario from YAML 1.2, in which `no` is a word and a repeated key is an error."""

from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from nextword.errors import NextwordError
from nextword.files import decode_text, naming_file, read_bytes
from nextword.simulation.scenario import Scenario, read_scenario

MAX_VALUES = 100_000


def load_scenario(path: Path) -> Scenario:
    with naming_file(path):
        try:
            document = YAML(typ="safe", pure=True).load(decode_text(read_bytes(path)))
        except (YAMLError, ValueError, TypeError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
            message = f"Broken YAML{place}: {getattr(error, 'problem', None) or error}."
            raise NextwordError(message, code="invalid_scenario") from None
        _check_size(document)
        return read_scenario({} if document is None else document)


def _check_size(document: object) -> None:
    """Anchors can repeat a value, or hold themselves, so a short file can mean any amount."""
    values = [document]
    for value in values:
        values += (
            value.values() if isinstance(value, dict) else value if type(value) is list else ()
        )
        if len(values) > MAX_VALUES:
            raise NextwordError(f"It holds over {MAX_VALUES:,} values.", code="invalid_scenario")
