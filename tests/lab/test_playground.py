"""The playground in Chromium, with the real chat model."""

import pytest
from playwright.sync_api import expect

from tests.helpers import Server
from tests.playground import conftest

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2-135m-instruct"

# The fixtures of the playground's own tests.
browser, _shared_visitor = conftest.browser, conftest._shared_visitor
visitor, page = conftest.visitor, conftest.page


@pytest.fixture(scope="module")
def server():
    with Server("--model", MODEL, "--workers=1") as started:
        yield started


def test_enter_writes_the_whole_reply_that_the_curl_line_gives(visitor, page, server):
    visitor.open(model=NAME)
    page.get_by_label("As a chat message").check()
    page.get_by_label("Prompt").fill("Why is the sky blue?")
    page.get_by_label("Prompt").press("Enter")
    expect(page.locator("#sentence .marker")).to_have_text("<|im_end|>", timeout=600_000)
    visitor.settle()

    reply = server.ok("/generate", **visitor.request)
    assert len(visitor.written) == len(reply["tokens"]) > 20
    assert "".join(visitor.written[:-1]) == reply["text"].replace("\n", "↵")
    cap = page.locator("#write [name=max_tokens]")
    expect(cap).to_have_value(str(visitor.request["max_tokens"]))
    for end in [page.locator("#sentence button").first, page.locator("#sentence button").last]:
        expect(end).to_be_in_viewport()

    visitor.press("Back")
    visitor.press("Finish")
    assert len(visitor.written) == len(reply["tokens"])


def test_the_opening_example_shows_a_prediction_forming(visitor):
    visitor.open(model=NAME)
    assert visitor.written == [" Francisco"]
    guesses = visitor.texts("#lens .layer + .guess bdi")
    assert guesses[0] != guesses[-1] == "␣Francisco"
    assert "␣Gate: 20%" in visitor.texts("#arcs .attended title")
