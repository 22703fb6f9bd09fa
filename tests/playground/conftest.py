"""Real Chromium. Every test fails on a console error, a CSP violation or a request to elsewhere."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.playground.visitor import Visitor, give_up

NAMES = ["chromium", "chromium-browser", "google-chrome"]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

expect.set_options(timeout=20_000)  # only ends a test that would hang


def find_chromium(playwright):
    if chosen := os.environ.get("NEXTWORD_CHROMIUM"):
        return chosen
    found = [*map(shutil.which, NAMES), playwright.chromium.executable_path]
    return next((path for path in found if path and Path(path).exists()), None)


# Playwright keeps an event loop running while it is open, and other files' tests need their own.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = find_chromium(playwright)
        if path is None:
            give_up("No Chromium: put one on PATH, or name it in NEXTWORD_CHROMIUM.")
        with playwright.chromium.launch(executable_path=path, args=QUIET) as launched:
            yield launched


# A new window takes longer than most tests do, so they share one.
@pytest.fixture(scope="module")
def _shared_visitor(browser):
    with browser.new_context() as context:
        yield Visitor(context.new_page())


@pytest.fixture
def visitor(_shared_visitor, server):
    _shared_visitor.arrive(server.url)
    yield _shared_visitor
    assert _shared_visitor.leave() == []


@pytest.fixture
def page(visitor):
    return visitor.page
