"""The worked example passes, and its page quotes it as it is."""

import shutil
import subprocess
import sys

from tests.docs.examples import blocks, run_page
from tests.helpers import ROOT


def test_the_agents_tests_pass(tmp_path):
    folder = shutil.copytree(ROOT / "docs/agent", tmp_path / "agent")
    command = [sys.executable, "-m", "pytest", "-q", folder]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "6 passed in" in printed, printed


def test_the_page_quotes_each_test():
    quoted = [each.text for each in blocks(ROOT / "docs/agent.md") if each.language == "python"]
    assert (ROOT / "docs/agent/test_support.py").read_text().endswith("\n\n".join(quoted))
    assert len(quoted) == 6


def test_the_page_on_embeddings(server, tmp_path):
    assert run_page(ROOT / "docs/embeddings.md", server.url, tmp_path) > 0
