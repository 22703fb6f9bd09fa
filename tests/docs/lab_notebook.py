"""Makes the lab's notebook from the lab's page, which is the one source of both.

    python -m tests.docs.lab_notebook

Prose becomes Markdown cells. `pycon` and `python` blocks become code cells, and a `curl` command
becomes the same request from Python. Three kinds of comment, which the page hides, steer the rest:

    <!-- page only --> ... <!-- end -->       is left out
    <!-- notebook only ... -->                is put in
    <!-- starter 1 -->                        stands for that part of starter.py
"""

import doctest
import json
import re
from pathlib import Path

from tests.docs.examples import FENCE

DOCS = Path(__file__).parents[2] / "docs"
NOTEBOOK = DOCS / "lab/lab.ipynb"

PAGE_ONLY = re.compile(r"<!-- page only -->\n.*?<!-- end -->\n", re.DOTALL)
NOTEBOOK_ONLY = re.compile(r"<!-- notebook only\n(.*?)-->\n", re.DOTALL)
STARTER = re.compile(r"<!-- starter (\d) -->\n")
CURL = re.compile(r"^\$ curl -s localhost:8000(\S+)[\s\\]+-d '(.*)'$", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!http|#)")


def notebook_text():
    page = (DOCS / "lab.md").read_text("utf-8")
    page = STARTER.sub(_starter, NOTEBOOK_ONLY.sub(r"\1", PAGE_ONLY.sub("", page)))
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(_cells(page))]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
    notebook |= {"nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _starter(found):
    """A block for the predictions, and one for each function."""
    source = (DOCS / "lab/starter.py").read_text("utf-8").split('"""\n', 1)[1]
    part = re.sub(r"  # noqa.*", "", source).split("# Part two")[int(found[1]) - 1]
    return "".join(f"```python\n{piece.strip()}\n```\n" for piece in part.strip().split("\n\n\n"))


def _cells(page):
    done = 0
    for block in FENCE.finditer(page):
        if block[3] in CODE_CELLS:
            yield from _markdown(page[done : block.start()])
            yield from CODE_CELLS[block[3]](block[4])
            done = block.end()
    yield from _markdown(page[done:])


def _markdown(text):
    # The notebook lies one folder below the page.
    for section in re.split(r"\n(?=## )", RELATIVE_LINK.sub("](../", text)):
        if section.strip():
            yield {"cell_type": "markdown", "metadata": {}, "source": _lines(section)}


def _code(source, **metadata):
    cell = {"cell_type": "code", "metadata": metadata, "source": _lines(source)}
    return cell | {"execution_count": None, "outputs": []}


def _lines(text):
    return text.strip().splitlines(keepends=True)


def _from_pycon(block):
    """A cell ends with each example that prints, as a notebook shows only a cell's last value."""
    source = ""
    for example in doctest.DocTestParser().get_examples(block):
        source += example.source.replace('"tables/', '"../../tables/')
        if example.want:
            yield _code(source, tags=["raises-exception"]) if example.exc_msg else _code(source)
            source = ""
    if source:
        yield _code(source)


def _from_console(block):
    requests = CURL.findall(block)
    assert len(requests) == block.count("$ "), f"Mark this as page only:\n{block}"
    return [_code(f'post("{path}", {body})') for path, body in requests]


CODE_CELLS = {"pycon": _from_pycon, "console": _from_console, "python": lambda text: [_code(text)]}

if __name__ == "__main__":
    NOTEBOOK.write_text(notebook_text(), "utf-8")
