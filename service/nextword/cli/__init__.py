"""The `nextword` command.

Each command's file is imported only when that command runs. That keeps start-up short, and it
lets `serve` set up gevent before anything that makes a lock has been imported.
"""

import errno
import gc
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from nextword import __version__
from nextword.errors import NextwordError

# NumPy's own threads would fight the server's workers for cores, and take time to start.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# We make many short-lived lists and few cycles, so the garbage collector can run less often.
gc.set_threshold(20_000)

COMMANDS = {
    "serve": "Start the server.",
    "generate": "Continue a prompt.",
    "next": "List the likeliest next tokens.",
    "score": "Say how likely a model finds a text.",
    "compare": "Compare models on one text, in bits per byte.",
    "similar": "List the words that a neural model finds alike.",
    "validate": "Report every fault in model files.",
    "train": "Train a model on text files.",
    "convert": "Save a model in another format.",
    "graph": "Write a table as a Graphviz graph.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_as_messages():  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_as_messages():
            return super().invoke(ctx)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        yield
    except NextwordError as error:
        others = [each["message"] for each in error.details[1:] if isinstance(each, dict)]
        raise click.ClickException("\n  ".join([error.message, *others])) from None
    except MemoryError:
        raise click.ClickException("Out of memory. Use less text or a lower order.") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise  # click ends quietly if a pipe was closed, as by `| head`
        # Python flushes standard output as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        raise click.ClickException(f"Cannot write the output: {error.strerror}.") from None


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__, prog_name="nextword", message="%(prog)s %(version)s")
def main() -> None:
    """A real inference server around a model small enough to read."""
    # Piped output on Windows would otherwise use a code page that lacks most characters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
