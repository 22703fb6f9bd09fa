"""The worked example passes."""

import shutil
import subprocess
import sys

from tests.helpers import ROOT


def test_the_agents_tests_pass(tmp_path):
    folder = shutil.copytree(ROOT / "docs/agent", tmp_path / "agent")
    command = [sys.executable, "-m", "pytest", "-q", folder]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "6 passed in" in printed, printed
