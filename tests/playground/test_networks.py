"""The Write view with a neural model and a transformer."""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.helpers import Server
from tests.tiny_llama import make_tiny_llama

CENTRES = "(all) => all.map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value])"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("--model", make_tiny_llama(tmp_path_factory.mktemp("models") / "llama")) as started:
        yield started


def assert_softmax_is_shown(visitor):
    """Two tokens' probabilities are in the ratio of the exponentials of their logits."""
    logits = [float(text.replace("−", "-")) for text in visitor.texts("#bars text.logit")]
    chances = [float(text) for text in visitor.texts("#bars .bar:not(.rest) .value")]
    assert len(logits) == len(chances) >= 3
    for logit, chance in zip(logits, chances, strict=True):
        assert math.exp(logit - logits[0]) == pytest.approx(chance / chances[0], rel=0.06)


def test_a_neural_model_shows_its_logits_and_a_map_of_its_vectors(visitor, page, server):
    visitor.open(model="animals", at=7)
    assert_softmax_is_shown(visitor)
    expect(page.locator("#graph")).to_be_hidden()

    words, vectors = zip(*server.get("/models/animals/vectors").json()["vectors"], strict=True)
    assert visitor.texts("#vectors .word text") == list(words)
    directions = np.array(vectors) / np.linalg.norm(vectors, axis=1, keepdims=True)
    components = np.linalg.svd(directions - directions.mean(axis=0))[0]
    places = np.array(page.eval_on_selector_all("#vectors circle", CENTRES))
    for axis in range(2):
        assert abs(np.corrcoef(places[:, axis], components[:, axis])[0, 1]) > 0.99

    page.locator("#vectors [data-word=cat] rect").click()
    nearest = [word for word, _ in server.ok("/similar", word="cat", top=5)["similar"]]
    expect(page.locator("#neighbours .choice .chip")).to_have_text(nearest)
    assert set(visitor.texts("#vectors .near text")) == set(nearest)
    page.locator("#vectors [data-word=park]").press("Enter")
    expect(page.locator("#neighbours .choice .chip").first).to_have_text("garden")
    expect(page.locator("#vectors [data-word=park]")).to_be_focused()


def test_a_transformer_shows_its_template_its_logits_and_its_reply(visitor, page, server):
    visitor.open(prompt="the cat", max_tokens=6)
    expect(page.get_by_label("As a chat message")).to_be_hidden()
    visitor.choose("llama")
    assert "".join(visitor.texts("#input .chip:not(.written)")) == "the␣cat"
    assert_softmax_is_shown(visitor)

    page.get_by_label("As a chat message").check()
    page.get_by_label("Prompt").press("Enter")
    visitor.settle()
    given = "".join(visitor.texts("#input .chip:not(.written)"))
    assert given == "<|im_start|>user↵the␣cat<|im_end|>↵<|im_start|>assistant↵"
    assert visitor.texts("#input .marker") == ["<|im_start|>", "<|im_end|>", "<|im_start|>"]
    messages = [{"role": "user", "content": "the cat"}]
    reply = server.ok("/generate", model="llama", messages=messages, seed=0, max_tokens=6)
    assert len(visitor.written) == len(reply["tokens"])
    assert visitor.text("#logprob") == f"{reply['logprob']:.3f}".replace("-", "−")

    for view in ["Score", "Table", "Lengths"]:
        visitor.press(view)
        expect(page.locator("#problem")).to_be_hidden()
