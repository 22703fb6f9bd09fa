"""What leaves the page: its link, and its curl and Python lines, which are run for real."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.helpers import SEED_0
from tests.playground.visitor import AWKWARD_TABLE

HOSTILE = "it's \"$(touch owned)\" `touch owned` '; touch owned #\\ \\n $HOME !! é 😀 \u202e %s"
KEY = "a-key-for-this-test"

needs_curl = pytest.mark.skipif(
    not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and a POSIX shell"
)


@pytest.fixture
def run_lines(visitor, tmp_path):
    """Run both snippets on screen, and give curl's reply and what Python printed."""

    def run(**variables):
        env = os.environ | {"no_proxy": "*", "PYTHONUTF8": "1"} | variables
        options = {"cwd": tmp_path, "env": env, "encoding": "utf-8", "timeout": 60}
        reply = subprocess.check_output(["sh"], input=visitor.text("#curl"), **options)
        printed = subprocess.check_output(
            [sys.executable], input=visitor.text("#python"), **options
        )
        assert list(tmp_path.iterdir()) == []
        return json.loads(reply), printed.removesuffix("\n")

    return run


@needs_curl
def test_the_lines_carry_hostile_text_and_a_huge_seed(visitor, server, run_lines):
    asked = {"model": "assistant", "prompt": HOSTILE, "seed": 2**63 + 1, "top_k": 40}
    visitor.open(**asked, at=999)
    reply, printed = run_lines()
    assert reply == server.ok("/generate", **asked, trace=True)
    assert (reply["tokens"], reply["text"]) == (visitor.written, printed)

    asked = {"model": "assistant", "text": f"{HOSTILE}\nEND\n{HOSTILE}"}
    visitor.open(view="score", eos="false", **asked)
    reply, printed = run_lines()
    assert reply == server.ok("/score", **asked, eos=False)
    assert float(printed) == reply["logprob"]


@needs_curl
def test_the_lines_carry_a_large_table(visitor, run_lines):
    words = [f"{HOSTILE}\nEND\n{number}" for number in range(20)]
    table = {"<s>": [[word, 0.05] for word in words]} | {word: [["</s>", 1]] for word in words}
    visitor.open(view="table", table=table)
    assert "<<'END'" in visitor.text("#curl")
    reply, printed = run_lines()
    assert reply["valid"]
    assert "valid=True" in printed

    visitor.press("Lengths")
    reply, printed = run_lines()
    assert reply["expected_length"] == float(printed) == pytest.approx(1)


@needs_curl
def test_the_key_is_asked_for_and_never_shown(visitor, page, start_server, run_lines):
    visitor.url = start_server(api_key=KEY).url
    visitor.expect_error(401)
    page.goto(visitor.url)
    field = page.get_by_role("dialog").get_by_label("API key")
    field.fill("wröng ✓")
    field.press("Enter")
    expect(page.locator("#key-note")).to_contain_text("refused")
    field.fill(KEY)
    field.press("Enter")
    expect(page.locator("#sentence button")).to_have_text(["a"])

    page.reload()
    visitor.settle()
    assert KEY not in page.content() + page.url
    reply, printed = run_lines(NEXTWORD_API_KEY=KEY)
    assert reply["text"] == printed == SEED_0


def test_the_address_restores_the_screen(visitor, page):
    visitor.open(table=AWKWARD_TABLE)
    visitor.enter("Seed", "9007199254740993")
    visitor.enter("Top-k", "2")
    visitor.press("Step →")
    link = visitor.text("#link")
    expect(page).to_have_url(link)
    screen = visitor.texts("#sentence, .stages, #curl")

    visitor.follow(link)
    assert visitor.texts("#sentence, .stages, #curl") == screen
    expect(page.get_by_label("Seed")).to_have_value("9007199254740993")


def test_a_mangled_address_falls_back_to_the_defaults(visitor):
    visitor.open(view="constructor", seed="x", at=-1, temperature="NaN", table={"<s>": [7]})
    assert visitor.written == ["a"]
    assert visitor.text("#link") == f"{visitor.url}/"


def test_copy_puts_the_lines_on_the_clipboard(visitor, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.open()
    visitor.press("Copy the link")
    assert page.evaluate("navigator.clipboard.readText()") == visitor.text("#link")

    visitor.open(view="score", text="the" + " " * 30_000 + "cat")
    assert visitor.text("#link").endswith("(Copy gives all of it.)")
    visitor.press("Copy the link")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
