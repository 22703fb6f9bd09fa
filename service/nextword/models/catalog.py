"""The models that a server offers: named ones and its folders' files, followed as they change."""

import hashlib
import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nextword.background import CHECK_SECONDS, Task, ThreadPool, check_cancelled, current_task
from nextword.errors import HangUpError, NextwordError, quote
from nextword.loop.model import Model
from nextword.models.formats import MODEL_FILE
from nextword.models.report import error_report
from nextword.models.specs import Located, load
from nextword.models.table.validation import InvalidModelError, finding

RESCAN_SECONDS = 0.5
DEFAULT_MODEL = "toy"
DEFAULT_CHAT_MODEL = "assistant"
DEFAULT_NEURAL_MODEL = "animals"

_loading = ThreadPool(width=4)


class Source(NamedTuple):
    """A file, with the numbers that change when it does."""

    path: Path
    modified_ns: int
    stat: tuple[int, ...]


Sources = tuple[Source, ...]  # the files that claim one name


class Entry:
    """One version of one model: loading, ready, or invalid with findings."""

    def __init__(self, name: str, sources: Sources, model: Model | None = None) -> None:
        self.name, self.sources, self.model = name, sources, model
        self.path = sources[0].path if sources else None  # a model made in Python has no file
        self._modified_ns = sources[0].modified_ns if sources else time.time_ns()
        self.modified_at = self._modified_ns // 10**9
        # These stand if loading fails in an unexpected way, such as for lack of memory.
        self.findings = [finding("unreadable", None, "Loading it failed. See the server's log.")]
        self.settled = threading.Event()

    @property
    def is_invalid(self) -> bool:
        return self.settled.is_set() and self.model is None

    @property
    def revision(self) -> str:
        return hashlib.blake2b(
            ascii(self.sources or self._modified_ns).encode(), digest_size=8
        ).hexdigest()

    def load(self, workers: int) -> None:
        try:
            self.model = _loading.run(lambda: self._read(workers))
        except HangUpError:
            self.findings = [finding("replaced", None, "Its file has changed. Try again.")]
        except NextwordError as error:
            self.findings = error_report(error)["errors"]
        except Exception:
            logging.getLogger(__name__).exception("Loading the model %r failed", self.name)
        finally:
            self.settled.set()

    def _read(self, workers: int) -> Model:
        if len(self.sources) > 1:
            files = " and ".join(source.path.name for source in self.sources)
            message = f"{files} both give a model this name. Rename or remove one."
            raise NextwordError(message, code="ambiguous_name")
        model = self.model or load(self.sources[0].path)
        model.warm_up(workers)
        return model

    def get(self) -> Model:
        while self.model is None and not self.settled.wait(CHECK_SECONDS):
            check_cancelled()
        if self.model is None:
            subject = f"The model {quote(self.name)}"
            raise InvalidModelError(subject, self.findings, code="invalid_model", param="model")
        return self.model


class Catalog:
    """A later folder wins over an earlier one, and a named model over all the folders.

    Each worker looks for changes by itself.
    """

    def __init__(
        self,
        folders: Iterable[Path],
        named: Iterable[Located] = (),
        objects: Mapping[str, Model] = {},
        workers: int = 1,
    ) -> None:
        self._objects, self._workers = dict(objects), workers
        self.folders = list(folders)
        self.named = list(named)
        self._full_ids = {each.full_id: each.name for each in self.named if each.full_id}
        # A transformer's folder is not followed, as each worker would load a copy of its own.
        self._read_once = {name: (_source(path),) for name, path, _ in self.named if path.is_dir()}
        self._scanning = threading.Lock()
        self._entries = {
            name: Entry(name, files, objects.get(name)) for name, files in self._scan().items()
        }
        # Loaded here, before the workers fork, these are shared by all of them.
        for entry in self._entries.values():
            entry.load(workers)
        for each in self.named:  # a folder may hold a broken file, but a named model has to load
            if each.name not in self._entries:
                raise NextwordError(f"There is no file {quote(str(each.path))}.")
            self._entries[each.name].get()
        self._scanned_at = time.monotonic()

    def entries(self) -> dict[str, Entry]:
        if time.monotonic() - self._scanned_at > RESCAN_SECONDS:
            with self._scanning:
                self._rescan()
        return self._entries

    def find(self, name: str) -> Entry | None:
        return self.entries().get(self._full_ids.get(name, name))

    def _scan(self) -> dict[str, Sources]:
        found = scan(self.folders)
        for name, path, _ in self.named:
            with suppress(OSError):
                found[name] = (_source(path),)
        return dict(sorted((found | self._read_once | dict.fromkeys(self._objects, ())).items()))

    def _rescan(self) -> None:
        entries, changed = {}, []
        for name, sources in self._scan().items():
            entry = self._entries.get(name)
            if entry is None or entry.sources != sources:
                changed.append(entry := Entry(name, sources))
            entries[name] = entry
        self._entries, self._scanned_at = entries, time.monotonic()
        for entry in changed:
            threading.Thread(target=self._reload, args=[entry], daemon=True).start()

    def _reload(self, entry: Entry) -> None:
        # A Python file may never finish loading, so it is stopped when it is saved again.
        current_task.set(Task(lambda: self._scan().get(entry.name) != entry.sources))
        entry.load(self._workers)


def scan(folders: Iterable[Path]) -> dict[str, Sources]:
    found: dict[str, Sources] = {}
    for folder in folders:
        here: defaultdict[str, Sources] = defaultdict(tuple)
        for file in _list(folder):
            match = MODEL_FILE.fullmatch(file.name)
            with suppress(OSError):  # it may be removed as we look
                if match and file.name[0] != "." and file.name.isprintable() and file.is_file():
                    here[match[1]] += (_source(Path(file.path)),)
        found |= here
    return dict(sorted(found.items()))


def _source(path: Path) -> Source:
    stat = path.stat()
    return Source(path, stat.st_mtime_ns, (stat.st_ino, stat.st_size, stat.st_ctime_ns))


def _list(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda file: file.name)
    except OSError:
        return []
