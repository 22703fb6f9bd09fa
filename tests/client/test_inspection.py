"""The client on a transformer: `inspect`, its picture, and vectors for any words."""

import pytest

from nextword_client import Client, Inspection
from tests.helpers import HELLO, Server
from tests.playground.conftest import browser  # noqa: F401
from tests.tiny_llama import make_tiny_llama


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = make_tiny_llama(tmp_path_factory.mktemp("models") / "tiny")
    with Server("--model", folder, "--workers=1") as server, Client(server.url) as connected:
        yield connected


def test_an_inspection_goes_into_dataframes(client):
    seen = client.inspect("The cat sat", model="tiny", top=2)
    weights, lens = seen.to_dataframe(), seen.to_dataframe("layers")
    assert list(weights.query("layer == 1 and head == 2").attention) == seen.attention[1][2]
    assert list(weights.token[:3]) == seen.tokens == ["The", " cat", " sat"]
    likeliest = next(iter(client.distribution(seen.tokens, model="tiny", top=1)))
    assert lens.iloc[-2].tolist()[:3] == [len(seen.layers) - 1, 1, likeliest]
    assert client.inspect(context=seen.tokens, model="tiny", top=2) == seen
    assert client.inspect(messages=HELLO, model="tiny").tokens[0] == "<|im_start|>"


def test_the_picture_has_a_bar_for_each_head_and_keeps_text_as_text(browser):  # noqa: F811
    markup, page = '<img src=x onerror="document.title=1">', browser.new_page()
    tokens, nothing = [markup, *["a"] * 18, "end"], [0.0] * 18
    attention = [[[0.75, *nothing, 0.25], [0.5, *nothing, 0.5]]]
    page.set_content(Inspection("m", tokens, attention, [[(markup, 0.5)]])._repr_html_())
    shown = page.inner_text("body").replace("␣", " ")
    assert (shown.count(markup), page.locator("img").count()) == (2, 0)
    assert "4 more tokens" in shown
    heights = [
        bars.evaluate("bars => bars.getBBox().height") for bars in page.locator("path").all()
    ]
    assert (heights[0], heights[1], heights[-1]) == (0.75, 0, 0.5)


def test_vectors_of_any_words(client):
    words = ["cat", "a&b=c #?", "猫", *(f"{'long' * 20}{n}" for n in range(100))]
    assert list(client.vectors("tiny", words)) == words
    assert client.vectors("animals", "cat") == {"cat": client.vectors("animals")["cat"]}
    assert client.vectors("animals", []) == {}


def test_a_salt_keeps_callers_out_of_each_others_prefix_cache(client):
    def cached(salt):
        asked = {"model": "tiny", "prompt": prompt, "max_tokens": 1, "cache_salt": salt}
        return client._call("/v1/completions", asked)["usage"]["prompt_tokens_details"][
            "cached_tokens"
        ]

    prompt = " the cat" * 100
    client.score(" sat", prompt=prompt, model="tiny", cache_salt="scored")
    client.generate(prompt, model="tiny", max_tokens=1, cache_salt="written")
    assert cached("other") == 0 < cached("scored") == cached("written")
