"""A neural model, a transformer, and a user's own functions."""

import json
import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.helpers import Server
from tests.tiny_llama import make_tiny_llama

CENTRES = "(all) => all.map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value])"
TEA = """vocabulary = ["tea", "is", "hot", "</s>"]

def predict(context):
    return {"<s>": {"tea": 1}, "tea": {"is": 1}}[context[-1]]
"""
NETWORK = """tokenizer = {folder!r}

def logits(ids):
    return [float(each == 70) * 20 for each in range({size})]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def server(folder):
    llama = make_tiny_llama(folder / "llama", num_hidden_layers=9, max_position_embeddings=72)
    base = make_tiny_llama(folder / "base", template=None)
    size = json.loads((base / "config.json").read_text())["vocab_size"]
    (folder / "tea.py").write_text(TEA)
    (folder / "network.py").write_text(NETWORK.format(folder=str(base), size=size))
    models = [llama, folder / "tea.py", folder / "network.py"]
    with Server(*(f"--model={each}" for each in models)) as started:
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
    assert "".join(visitor.texts("#input .chip")) == "the␣cat"
    assert_softmax_is_shown(visitor)

    page.get_by_label("As a chat message").check()
    page.get_by_label("Prompt").press("Enter")
    visitor.settle()
    given = "".join(visitor.texts("#input .chip"))
    assert given.startswith("<|im_start|>user↵the␣cat<|im_end|>↵<|im_start|>assistant↵")
    assert visitor.texts("#input .marker") == ["<|im_start|>", "<|im_end|>", "<|im_start|>"]
    messages = [{"role": "user", "content": "the cat"}]
    reply = server.ok("/generate", model="llama", messages=messages, seed=0, max_tokens=6)
    assert len(visitor.written) == len(reply["tokens"])
    assert visitor.text("#logprob") == f"{reply['logprob']:.3f}".replace("-", "−")

    for view in ["Score", "Table", "Lengths"]:
        visitor.press(view)
        expect(page.locator("#problem")).to_be_hidden()


def test_score_counts_a_transformer_s_stop_only_if_the_box_is_ticked(visitor, page):
    visitor.open(view="score", model="llama", text="the cat")
    assert "<|im_end|>" not in visitor.texts(".scored bdi")
    page.get_by_label("Count the stop").check()
    expect(page.locator(".scored bdi").last).to_have_text("<|im_end|>")


def test_a_click_on_the_map_counts_while_it_plays(visitor, page):
    visitor.open(model="animals")
    page.get_by_label("Speed").select_option("4")
    page.locator("#vectors [data-word=cat] rect").hover()
    page.keyboard.press("Space")
    page.mouse.down()
    page.wait_for_timeout(400)  # longer than a stage
    page.mouse.up()
    expect(page.locator("#neighbours .choice .chip").first).to_have_text("dog")
    expect(page).to_have_url(re.compile(r"at=([6-9]|\d\d)&"))


def test_a_chat_reply_runs_past_a_prompt_s_cap_and_the_cap_shown_is_sent(visitor, page, server):
    cap = page.locator("#write [name=max_tokens]")
    visitor.open(model="llama")
    expect(cap).to_have_value("20")
    page.get_by_label("As a chat message").check()
    expect(cap).to_have_value("512")
    page.get_by_label("Prompt").press("Enter")
    visitor.settle()
    reply = server.ok("/generate", **visitor.request)
    assert visitor.request["max_tokens"] == 512
    assert len(visitor.written) == len(reply["tokens"]) > 20
    assert visitor.text("#sentence .note") == "cut off at the model’s limit"


def assert_picture_is_of(visitor, found, layer, head):
    weights = np.array(found["attention"][layer - 1])
    weights = weights[head - 1] if head else weights.mean(axis=0)
    titles = visitor.page.eval_on_selector_all("#input .chip", "(all) => all.map((e) => e.title)")
    shown = [int(title.rsplit(" ", 1)[1].strip("%").replace("<1", "0")) for title in titles]
    assert shown == pytest.approx(100 * weights, abs=0.51)
    arcs = visitor.texts("#arcs .attended title")
    assert titles[weights.argmax()] in arcs
    assert arcs[-1] == titles[-1]
    assert visitor.text("#lens [aria-pressed=true] .layer") == f"Layer {layer}"
    guesses = visitor.texts("#lens [aria-pressed=true] small")
    chances = [100 * chance for _, chance in found["layers"][layer - 1][:3]]
    assert [int(each.strip("%").replace("<1", "0")) for each in guesses] == pytest.approx(
        chances, abs=0.51
    )


def test_a_transformer_s_picture_follows_the_layer_the_head_and_the_step(visitor, page, server):
    prompt = "The cat sat on the mat and the dog sat on a rug. " * 3 + "あ"
    visitor.open(model="llama", prompt=prompt, max_tokens=3)
    found = server.ok("/inspect", model="llama", prompt=prompt)
    assert_picture_is_of(visitor, found, layer=7, head=0)
    visitor.enter("Layer", "2")
    visitor.press("3")
    assert_picture_is_of(visitor, found, layer=2, head=3)
    page.locator("#lens button").last.click()
    visitor.press("Finish")
    context = found["tokens"] + server.ok("/generate", **visitor.request)["tokens"][:2]
    found = server.ok("/inspect", model="llama", context=context)
    assert_picture_is_of(visitor, found, layer=9, head=3)
    for part in ["#arcs", "#input", "#lens"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    visitor.drop("/inspect")
    visitor.press("Restart")
    assert "does not answer" in visitor.text("#attention-note")
    expect(page.locator("#lens")).to_be_hidden()
    expect(page.locator("#ruler")).to_be_visible()


def test_a_transformer_opens_on_an_example_and_explains_a_poor_prompt(visitor, page):
    prompt = page.get_by_label("Prompt")
    visitor.open(model="llama", max_tokens=1)
    assert prompt.input_value() == visitor.request["prompt"] != ""
    visitor.choose("toy")
    expect(prompt).to_have_value("")
    visitor.choose("llama")
    visitor.enter("Prompt", "")
    visitor.press("Try an example")
    expect(prompt).not_to_have_value("")

    visitor.enter("Prompt", "你好 the ")
    assert "".join(visitor.texts("#sentence .given")) == "你好 the "
    assert "a token by itself" in visitor.text("#hint")
    visitor.press("Remove the space")
    assert visitor.request["prompt"] == "你好 the"
    expect(page.locator("#hint")).to_be_hidden()


def test_a_network_of_the_user_s_has_a_picture_and_without_a_template_no_chat(visitor, page):
    visitor.expect_error(400)  # the page asks whether it can read messages
    visitor.open(model="network", prompt="the cat", chat="true", max_tokens=2)
    expect(page.get_by_label("As a chat message")).to_be_hidden()
    assert visitor.request["prompt"] == "the cat"
    assert visitor.text("#call").startswith("logits(ids)")
    assert len(visitor.texts("#graph .node")) == 2
    assert_softmax_is_shown(visitor)


def test_a_function_shows_its_calls_and_its_errors_and_follows_its_file(visitor, page, folder):
    visitor.expect_error(400)
    visitor.open(model="tea", at=7, max_tokens=2)
    assert visitor.text("#call") == 'predict(["<s>", "tea"])'
    assert visitor.texts("#context .seen") == ["<s>", "tea"]
    assert visitor.texts("#graph .node text") == ["<s>", "tea", "is"]

    visitor.enter("Cap", "9")
    visitor.press("Finish")
    assert "predict(['<s>', 'tea', 'is']) raised KeyError: 'is'." in visitor.text("#problem")
    assert visitor.text("#problem pre") == "tea.py, line 4" + TEA.splitlines()[3].strip()

    (folder / "tea.py").write_text(TEA.replace("(context):", "(context)"))
    expect(page.locator("#problem pre b")).to_have_text("tea.py, line 3")
    (folder / "tea.py").write_text(
        TEA.replace("}}[context[-1]]", '}}.get(context[-1], {"</s>": 1})')
    )
    expect(page.locator("#problem")).to_be_hidden()
    assert visitor.written == ["tea", "is", "</s>"]
