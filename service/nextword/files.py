"""Reading a file's bytes or text, and writing a file whole or not at all."""

import codecs
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryFile

import webencodings
from xopen import xopen

from nextword.errors import NextwordError, quote

STANDARD_INPUT = Path("-")
READ_SIZE = 2**22
BLOCK_SIZE = 2**18  # characters, few enough that the work on them stays in the processor's cache
NAME_THE_ENCODING = ", or name its encoding with --encoding (cp1252 for the ANSI of Windows)"


def _max_file_bytes() -> int:
    setting = os.environ.get("NEXTWORD_MAX_FILE_BYTES") or str(2**30)
    with suppress(ValueError):
        if int(setting) > 0:
            return int(setting)
    raise NextwordError(
        f"NEXTWORD_MAX_FILE_BYTES is {quote(setting)}. Use a number of bytes, such as 2000000000."
    )


# Counted after unpacking, since a small compressed file can hold any amount.
MAX_FILE_BYTES = _max_file_bytes()


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Put the file's name, but not its folder, in front of any error's message."""
    try:
        yield
    except NextwordError as error:
        error.message = f"{path.name}: {error.message}"
        raise


def read_bytes(path: Path) -> bytes:
    """All of a file or of standard input, unpacked if it is gzip, bzip2, xz or zstd."""
    content = BytesIO()
    try:
        with xopen(sys.stdin.buffer if path == STANDARD_INPUT else path, "rb", threads=0) as file:
            while content.tell() <= MAX_FILE_BYTES and content.write(file.read(READ_SIZE)):
                pass
    except Exception as error:  # each decompressor has its own kinds
        cause = getattr(error, "strerror", None) or error
        raise NextwordError(f"It cannot be read: {cause}.", code="unreadable") from error
    if content.tell() > MAX_FILE_BYTES:
        message = f"It holds over {MAX_FILE_BYTES:,} bytes. NEXTWORD_MAX_FILE_BYTES sets the limit."
        raise NextwordError(message, code="too_large")
    return content.getvalue()


def decode_text(content: bytes, encoding: str = "utf-8", advice: str = "") -> str:
    """Bytes to text: by the byte-order mark if there is one, or else by `encoding`."""
    try:
        text: str = webencodings.decode(content, _encoding_called(encoding), errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"byte 0x{error.object[error.start]:02x} on line {line}"
    else:
        if "\0" not in text:
            return text
        problem = "it has NUL characters, as UTF-16 does"
    message = f"It is not {encoding} text ({problem}). Save it as UTF-8{advice}."
    raise NextwordError(message, code="bad_encoding")


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """Line ends become "\\n", so that a file scores the same wherever it was saved."""
    text = decode_text(read_bytes(path), encoding, NAME_THE_ENCODING)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_blocks(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """As `read_text`, but some whole lines at a time: decoding a huge file stalls other threads."""
    content = read_bytes(path)
    opening, found = webencodings.decode(content[:4], _encoding_called(encoding))
    with suppress(UnicodeDecodeError):
        if "\0" not in opening:
            lines = TextIOWrapper(BytesIO(content), found.codec_info.name)
            yield lines.readline().lstrip("\ufeff") or "\n"
            while block := lines.read(BLOCK_SIZE):
                yield block + lines.readline()
            return
    decode_text(content, encoding, NAME_THE_ENCODING)  # raises an error that names the line


@cache
def _encoding_called(name: str) -> object:
    return webencodings.Encoding(name, codecs.lookup(name))


def check_destination(path: Path) -> os.stat_result | None:
    """Raise unless a file can be written at `path`. Returns its status, if it exists."""
    with _writing(path):
        TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        try:
            status = path.stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise OSError("It is not a plain file")
        return status


def write_atomically(path: Path, blocks: Iterable[bytes]) -> None:
    """Write a draft and then rename it, so that a failed run leaves the earlier file whole."""
    earlier = check_destination(path)
    target = path.resolve()
    # The ending picks the compression. The rest of the name is left out, as it may be too long.
    draft = target.with_name(f".nextword-{os.getpid()}{path.suffix}")
    with _writing(path):
        try:
            with xopen(draft, "wb", threads=0) as file:
                for block in blocks:
                    file.write(block)
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            if earlier:
                draft.chmod(earlier.st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write {quote(path.name)}: {error.strerror or error}."
        raise NextwordError(message, code="unwritable") from error
