"""Standard output that cannot be written gives a message, whatever the command."""

import os
import subprocess
import sys

import pytest

from tests.corpora import SAM


def errors_of(arguments, output, folder):
    (folder / "sam.txt").write_text(SAM)
    command = [sys.executable, "-m", "nextword", *arguments.split()]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, cwd=folder, timeout=120)
    assert done.returncode == 1
    return done.stderr.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "arguments", ["compare toy assistant --file sam.txt", "validate toy --json", "--help"]
)
def test_a_full_disk(arguments, tmp_path):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        errors = errors_of(arguments, full, tmp_path)
    assert errors == "Error: Cannot write the output: No space left on device.\n"


@pytest.mark.parametrize("arguments", ["generate", "train sam.txt -o sam.json"])
def test_a_closed_pipe_ends_it_quietly(arguments, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        errors = errors_of(arguments, pipe, tmp_path)
    assert errors == ""
