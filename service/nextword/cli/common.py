"""Options and helpers that several commands share."""

import codecs
import re
from itertools import repeat
from pathlib import Path

import click
import orjson

from nextword.engine.request import Message, Request
from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams
from nextword.models.catalog import DEFAULT_MODEL
from nextword.models.specs import load, locate
from nextword.models.user_code import prints_to_stderr

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FILE = click.Path(dir_okay=False, path_type=Path)
INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def _check_encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        b"a\0\0\0".decode(name, "replace")
    except (LookupError, ValueError):
        raise click.BadParameter(
            f"{name!r} is not a text encoding. Try utf-8, or cp1252 for ANSI."
        ) from None
    return name


def check_text(ctx: click.Context, param: click.Parameter, text: str | None) -> str | None:
    """Python passes on an argument's undecodable bytes as characters that cannot be written."""
    try:
        codecs.encode(text or "")
    except UnicodeEncodeError:
        raise click.BadParameter("it is not in the terminal's encoding.") from None
    return text


def _only_model(ctx: click.Context, param: click.Parameter, specs: tuple[str, ...]) -> str:
    if len(specs) > 1:
        raise click.BadParameter("give one. `nextword compare` sets several models side by side.")
    return specs[0]


model_option = click.option(
    "--model",
    default=[DEFAULT_MODEL],
    multiple=True,  # otherwise click would silently keep only the last
    callback=_only_model,
    metavar="SPEC",
    help="A bundled name, a file, FILE.py, a Hugging Face folder, or hf:OWNER/NAME.",
)
chat_option = click.option("--chat", is_flag=True, help="Take PROMPT as a user's message.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print what the server would.")
encoding_option = click.option(
    "--encoding",
    default="utf-8",
    metavar="NAME",
    callback=_check_encoding,
    help="Of text files that have no byte-order mark.",
)


def open_model(spec: str, encoding: str = "utf-8") -> tuple[str, Model]:
    """A model and its name. A bundled name is loaded alone, without the others beside it."""
    prints_to_stderr.set(True)  # standard output is for the result, which may be CSV or JSON
    name, path, _ = locate(spec)
    return name, load(path, encoding)


def request_for(model: Model, params: SamplingParams, prompt: str, is_chat: bool) -> Request:
    if is_chat:
        return Request(model, params, messages=[Message("user", prompt)])
    return Request(model, params, [prompt])


def shown(model: Model, token: str) -> str:
    """Subword tokens hold their own spaces and new lines, which quotes make visible."""
    return orjson.dumps(token).decode() if model.tokenizer.is_subword else token


def print_json(payload: object) -> None:
    click.echo(orjson.dumps(payload))


def printable(text: str) -> str:
    """A model's words as text: a control character must not reach the terminal as a command."""
    return text if text.isprintable() else CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_table(rows: list[tuple[str, ...]], align: str) -> None:
    """Columns, each aligned by its `<` or `>` in `align`."""
    columns = []
    for at, side in enumerate(align):
        cells = [printable(row[at]) for row in rows]
        pad = str.ljust if side == "<" else str.rjust
        columns.append(map(pad, cells, repeat(max(map(len, cells)))))
    click.echo("\n".join(["  ".join(line).rstrip() for line in zip(*columns, strict=True)]))
