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

import nextword
from nextword.background import ThreadPool
from nextword.errors import NextwordError, did_you_mean, quote
from nextword.loop.model import NO_PROMPT, Model
from nextword.models import transformer
from nextword.models.formats import MODEL_FILE, load_model
from nextword.models.report import error_report
from nextword.models.table.validation import InvalidModelError, finding

RESCAN_SECONDS = 0.5
DEFAULT_MODEL = "toy"
DEFAULT_CHAT_MODEL = "assistant"
DEFAULT_NEURAL_MODEL = "animals"

# Inside the package once it is installed; at the top of the repository in a checkout.
_PACKAGE = Path(nextword.__file__).parent
BUNDLED = _PACKAGE / "tables" if (_PACKAGE / "tables").is_dir() else _PACKAGE.parents[1] / "tables"

_loading = ThreadPool(width=4)


class Source(NamedTuple):
    """A file, with the marks that change when it does."""

    path: Path
    modified_ns: int
    marks: tuple[int, ...]


Sources = tuple[Source, ...]  # the files that claim one name


class Located(NamedTuple):
    """A model that was named on the command line."""

    name: str  # what it is served as
    path: Path
    full_id: str = ""  # its name on the Hugging Face Hub, to which it also answers


def load(path: Path, encoding: str = "utf-8") -> Model:
    """A model file, or a Hugging Face folder."""
    return transformer.load(path) if os.path.isdir(path) else load_model(path, encoding)  # noqa: PTH112


class Entry:
    """One version of one model's file: being loaded, loaded, or refused with findings."""

    def __init__(self, name: str, sources: Sources) -> None:
        self.name = name
        self.sources = sources
        self.model: Model | None = None
        # These stand if loading ends in something other than a refusal, such as a lack of memory.
        self.findings = [finding("unreadable", None, "Loading it failed. See the server's log.")]
        self.settled = threading.Event()

    @property
    def is_invalid(self) -> bool:
        return self.settled.is_set() and self.model is None

    @property
    def modified_at(self) -> int:
        return self.sources[0].modified_ns // 10**9

    @property
    def revision(self) -> str:
        return hashlib.blake2b(ascii(self.sources).encode(), digest_size=8).hexdigest()

    def load(self) -> None:
        try:
            self.model = _loading.run(self._read)
        except NextwordError as error:
            self.findings = error_report(error)["errors"]
        except Exception:
            logging.getLogger(__name__).exception("Loading the model %r failed", self.name)
        finally:
            self.settled.set()

    def _read(self) -> Model:
        if len(self.sources) > 1:
            files = " and ".join(source.path.name for source in self.sources)
            message = f"{files} both give a model this name. Rename or remove one."
            raise NextwordError(message, code="ambiguous_name")
        model = load(self.sources[0].path)
        model.context(NO_PROMPT).distribution()  # any laying out is done now, not in a request
        return model

    def get(self) -> Model:
        if self.model is None:
            self.settled.wait()
        if self.model is None:
            subject = f"The model {quote(self.name)}"
            raise InvalidModelError(subject, self.findings, code="invalid_model", param="model")
        return self.model


class Catalog:
    """A later folder wins over an earlier one, and a named model over all the folders.

    Each worker looks for changes by itself.
    """

    def __init__(self, folders: Iterable[Path], named: Iterable[Located] = ()) -> None:
        self.folders = list(folders)
        self.named = list(named)
        self._full_ids = {each.full_id: each.name for each in self.named if each.full_id}
        self.aliases: Mapping[str, str] = {}
        # A transformer's folder is not followed, as each worker would load a copy of its own.
        self._read_once = {name: (_source(path),) for name, path, _ in self.named if path.is_dir()}
        self._scanning = threading.Lock()
        self._entries = {name: Entry(name, files) for name, files in self._scan().items()}
        # Loaded here, before the workers fork, these are shared by all of them.
        for entry in self._entries.values():
            entry.load()
        self._scanned_at = time.monotonic()

    def entries(self) -> dict[str, Entry]:
        if time.monotonic() - self._scanned_at > RESCAN_SECONDS:
            with self._scanning:
                self._rescan()
        return self._entries

    def names(self) -> list[str]:
        return [*self.entries(), *self.aliases]

    def find(self, name: str) -> Entry | None:
        name = self.aliases.get(name, name)
        return self.entries().get(self._full_ids.get(name, name))

    def entry(self, name: str) -> Entry:
        entry = self.find(name)
        if entry is None:
            raise no_such_model(name, self.names())
        return entry

    def set_aliases(self, aliases: Mapping[str, str]) -> None:
        for alias, name in aliases.items():
            if name not in self._entries and name not in self._full_ids:
                why = no_such_model(name, list(self._entries)).message
                raise NextwordError(f"aliases.{alias}: {why}", code="invalid_scenario")
        self.aliases = aliases

    def _scan(self) -> dict[str, Sources]:
        found = scan(self.folders)
        for name, path, _ in self.named:
            with suppress(OSError):
                found[name] = (_source(path),)
        return dict(sorted((found | self._read_once).items()))

    def _rescan(self) -> None:
        entries = {}
        for name, sources in self._scan().items():
            entry = self._entries.get(name)
            if entry is None or entry.sources != sources:
                entry = Entry(name, sources)
                threading.Thread(target=entry.load, daemon=True).start()
            entries[name] = entry
        self._entries, self._scanned_at = entries, time.monotonic()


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


def no_such_model(name: str, known: list[str]) -> NextwordError:
    message = f"There is no model called {quote(name)}.{did_you_mean(name, known)}"
    message += f" The models are: {', '.join(known[:20])}."
    return NextwordError(message, code="model_not_found", param="model", status=404)
