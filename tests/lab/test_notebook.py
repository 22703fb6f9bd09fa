"""The whole lab with the real transformer: the page, and the notebook in a Jupyter kernel."""

import shutil

import nbclient
import nbformat
import pytest

from tests.docs.examples import run_page
from tests.docs.lab_notebook import NOTEBOOK
from tests.helpers import ROOT, Server

MODEL = "hf:openai-community/gpt2"
# A later cell must not give the name of a student's function to something else.
NONE_REPLACED = "assert all(map(callable, [validate, sample, generate, score, perplexity, top_p]))"
CHECK_BOTH_PARTS = "assert check(globals(), client) and check(globals(), client, part=2)"


@pytest.fixture(scope="module")
def server():
    with Server("--model", MODEL, "--max-tokens=30", "--max-body-bytes=65536") as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "tables", tmp_path / "tables")
    return shutil.copytree(NOTEBOOK.parent, tmp_path / "docs/lab")


def test_the_page_prints_what_it_says(server, folder):
    assert run_page(ROOT / "docs/lab.md", server.url, folder.parents[1]) > 60


def test_the_notebook_starts_its_own_server_and_runs_from_top_to_bottom(folder):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    solution = (ROOT / "tests/docs/lab_solution.py").read_text()
    notebook.cells += map(nbformat.v4.new_code_cell, [NONE_REPLACED, solution, CHECK_BOTH_PARTS])
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    plain = "".join(data.get("text/plain", "") for data in shown)
    assert [output.ename for output in outputs if "ename" in output] == ["BadRequestError"]
    assert sum("image/png" in data for data in shown) == 4
    assert sum("text/html" in data for data in shown) >= 5
    assert printed.count("not written yet") == 12
    assert "'token': 'dog'" in plain
    assert "'error'" not in plain
    assert "' keys'" in plain
