"""Reading a scenario's file, and again whenever it is saved.

It is YAML 1.2, in which `no` is a word and a repeated key is an error.
"""

import logging
from collections.abc import Callable
from pathlib import Path
from stat import S_ISREG

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from nextword.errors import NextwordError
from nextword.files import decode_text, naming_file, read_bytes
from nextword.shared import SharedFile
from nextword.simulation.scenario import Scenario, read_scenario

MAX_VALUES = 100_000


class ScenarioFile:
    """Passes each good version of the file to `use`, with a name for that version.

    The last good text is shared, so a worker that was idle meanwhile does not miss it.
    """

    def __init__(self, path: Path, use: Callable[[Scenario, str], None]) -> None:
        self._path, self._use = path, use
        self._shared = SharedFile()
        self._seen = self._in_use = self._version()
        with self._shared.as_dict() as shared:
            shared.update(seen=self._seen, good=self._seen, text=self._load(self._seen))

    def reload_if_changed(self) -> None:
        if self._version() == self._seen:
            return
        with self._shared.as_dict() as shared:
            version = self._version()
            if shared["seen"] != version:
                shared["seen"] = version
                try:
                    shared.update(text=self._load(version), good=version)
                except NextwordError as error:
                    logging.getLogger(__name__).error("%s The last good scenario stays.", error)
            if self._in_use != shared["good"]:
                self._use(parse_scenario(shared["text"]), shared["good"])
                self._in_use = shared["good"]
            self._seen = version

    def _load(self, version: str) -> str:
        with naming_file(self._path):
            text = decode_text(read_bytes(self._path))
            if not text and version != self._in_use:  # an editor may empty it before it writes
                raise NextwordError("It is empty. For a scenario with no keys, write {}.")
            self._use(parse_scenario(text), version)
        self._in_use = version
        return text

    def _version(self) -> str:
        try:
            stat = self._path.stat()
        except OSError:
            return "missing"
        if not S_ISREG(stat.st_mode):  # a pipe can be read only once
            return "not a file"
        return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def parse_scenario(text: str) -> Scenario:
    try:
        document = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        message = f"Broken YAML{place}: {getattr(error, 'problem', None) or error}."
        raise NextwordError(message, code="invalid_scenario") from None
    _check_size(document)
    scenario = read_scenario({} if document is None else document)
    if any(answer.function is not None for rule in scenario.rules for answer in rule.answers):
        raise NextwordError("Only a test can give a `function`.", code="invalid_scenario")
    return scenario


def _check_size(document: object) -> None:
    """Anchors can repeat a value, or hold themselves, so a short file can mean any amount."""
    values = [document]
    for value in values:
        values += (
            value.values() if isinstance(value, dict) else value if type(value) is list else ()
        )
        if len(values) > MAX_VALUES:
            raise NextwordError(f"It holds over {MAX_VALUES:,} values.", code="invalid_scenario")
