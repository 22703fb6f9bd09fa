"""The README and the manual: their examples run, and their links lead somewhere."""

import re
import subprocess
import sys

import pytest

from tests.docs.examples import blocks, run_page
from tests.helpers import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "tables/README.md", *sorted(ROOT.glob("docs/*.md"))]
# Each of these has a test of its own. Any other page with examples is run here.
RUN_ELSEWHERE = {"lab.md", "scenarios.md", "transformer.md"}
WITH_EXAMPLES = [
    str(page.relative_to(ROOT))
    for page in PAGES
    if page.name not in RUN_ELSEWHERE
    and any(block.language in ("console", "pycon") for block in blocks(page))
]


def written_in(language, page):
    return [block.text for block in blocks(ROOT / page) if block.language == language]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples_print_what_the_page_says(server, tmp_path, page):
    assert run_page(ROOT / page, server.url, tmp_path) > 0


@pytest.mark.parametrize("page", ["README.md", "docs/testing.md"])
def test_the_example_tests_pass(tmp_path, page):
    sources = [each for each in written_in("python", page) if "def predict" not in each]
    for name, source in zip(["test_app.py", "conftest.py"], sources, strict=False):
        (tmp_path / name).write_text(source)
    result = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_the_example_scenario(start_server, tmp_path):
    (tmp_path / "s.yaml").write_text(written_in("yaml", "docs/scenarios.md")[0])
    server = start_server("--scenario", tmp_path / "s.yaml", "--ttft-ms=0", "--itl-ms=0")
    assert run_page(ROOT / "docs/scenarios.md", server.url, tmp_path) == 2


def test_shannons_commands_show_falling_bits(tmp_path):
    # Our own corpus, three times over, stands in for the book.
    (tmp_path / "book.txt").write_text((ROOT / "tables/assistant.corpus.txt").read_text() * 3)
    script = written_in("sh", "docs/training.md")[0].replace(
        "nextword", f"'{sys.executable}' -m nextword"
    )
    printed = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True)
    bits = [4.75, *map(float, re.findall(r"order-\d +ngram +([\d.]+)", printed))]
    assert len(set(bits)) == 6
    assert bits == sorted(bits, reverse=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)(?:#([^)]+))?\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
