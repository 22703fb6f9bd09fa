"""Runs the examples on a Markdown page, and compares what they print with what the page says.

    def test_the_page(server, tmp_path):
        run_page(ROOT / "docs/lab.md", server.url, tmp_path)

Two kinds of fenced block are run, in the page's order. A block that opens with a comment
such as `# mine.py` is saved under that name. Others, such as `sh` and `python`, are passed over.

`console`: a line that starts with `$ ` is a command, and the lines up to the next one are its
output, standard error included. A command goes on over further lines after a closing backslash or
pipe, inside quotes, and through a here-document. Each runs in a bash of its own, so files carry
over but `cd` and variables do not. It must succeed, unless the page shows its failure with
`; echo $?` or the like. This environment's programs are first on PATH.

`pycon`: a doctest. Names carry over from block to block. An exception is written
`Traceback (most recent call last):`, then `...`, then its last line.

In both, `...` in the output stands for any text, and all runs of white space are alike. Examples
run in the given folder. `localhost:8000`, `127.0.0.1:8000` and NEXTWORD_URL lead to the given
server, and `localhost:8000` or `127.0.0.1:8000` in the output stands for its address.
"""

import contextlib
import doctest
import os
import re
import subprocess
import sysconfig
import textwrap
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from urllib.parse import urlsplit

FENCE = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+\.py)\n")
USUAL_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1):8000\b")
LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
TIMEOUT_SECONDS = 120


class Block(NamedTuple):
    language: str
    line: int  # of the opening fence, from 1
    text: str


def blocks(page):
    """Every fenced block of a page."""
    text = Path(page).read_text(encoding="utf-8")
    return [
        Block(found[3], text.count("\n", 0, found.start()) + 1, textwrap.dedent(found[4]))
        for found in FENCE.finditer(text)
    ]


def run_page(page, url, folder):
    """Raise AssertionError at the first example that differs. Return how many were run."""
    page, address = Path(page).resolve(), urlsplit(url).netloc
    names, count = {"__name__": "__main__"}, 0
    with mock.patch.dict(os.environ, _environment(url), clear=True), contextlib.chdir(folder):
        for block in blocks(page):
            block = block._replace(text=USUAL_ADDRESS.sub(address, block.text))
            if saved := FILE_NAME.match(block.text):
                Path(saved[1]).write_text(block.text, encoding="utf-8")
            elif block.language == "console":
                count += _run_console(page, block)
            elif block.language == "pycon":
                count += _run_pycon(page, block, names)
    assert count, f"{page.name} has no example to run"
    return count


def _environment(url):
    kept = {key: value for key, value in os.environ.items() if not key.startswith("NEXTWORD_")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return kept | {"PATH": path, "NEXTWORD_URL": url, "no_proxy": urlsplit(url).hostname}


def _run_console(page, block):
    examples = list(_commands(page, block))
    for line, command, expected in examples:
        done = subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        same = doctest.OutputChecker().check_output(expected, done.stdout, LENIENT)
        if done.returncode or not same:
            raise AssertionError(
                f"{page.name}, line {line}:\n$ {command}Expected:\n{expected}"
                f"Got, with exit status {done.returncode}:\n{done.stdout}"
            )
    return len(examples)


def _commands(page, block):
    """Each command's line number, text and expected output."""
    lines, at = block.text.splitlines(keepends=True), 0
    while at < len(lines):
        line = block.line + at + 1
        assert lines[at].startswith("$ "), f"{page.name}, line {line}: expected `$ command`"
        command, expected, at = lines[at][2:], "", at + 1
        while at < len(lines) and _is_unfinished(command):
            command, at = command + lines[at], at + 1
        while at < len(lines) and not lines[at].startswith("$ "):
            expected, at = expected + lines[at], at + 1
        yield line, command, expected


def _is_unfinished(command):
    """Bash knows best: it complains of an open quote, pipe or here-document."""
    parsed = subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True)
    return command.endswith("\\\n") or bool(parsed.stderr)


def _run_pycon(page, block, names):
    test = doctest.DocTestParser().get_doctest(block.text, {}, page.name, str(page), block.line)
    test.globs = names
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LENIENT | doctest.FAIL_FAST)
    failed, attempted = runner.run(test, out=report.append, clear_globs=False)
    if failed:
        raise AssertionError("".join(report))
    return attempted
