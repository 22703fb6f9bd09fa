"""The Write view: stepping, the graph and the ruler."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.helpers import SEED_0, TOY
from tests.playground.visitor import AWKWARD_TABLE, MARKUP

STAGE = ".stages [aria-current=step] h2"
RULER = "#ruler .final .name"


def caption(visitor, stage):
    return visitor.text(f".stages .title:has(h2:text('{stage}')) p")


def assert_draw_is_on(visitor, token):
    assert visitor.text("#ruler .final .chosen title").startswith(f"{token}: ")
    tip, left, right = visitor.page.evaluate("""() => {
        const slice = document.querySelector("#ruler .final .chosen rect").getBBox();
        const tip = document.querySelector(".pointer path").getPointAtLength(0);
        return [tip.x, slice.x, slice.x + slice.width];
    }""")
    assert left - 0.01 <= tip <= right + 0.01


def test_a_step_goes_through_the_four_stages(visitor):
    visitor.open()
    assert (visitor.written, visitor.text("#logprob")) == (["a"], "−0.916")

    visitor.press("Step →")
    assert (visitor.text(STAGE), visitor.texts("#context .seen")) == ("Tokenize", ["a"])
    visitor.press("Step →")
    assert visitor.text(STAGE) == "Distribution"
    assert visitor.texts("#bars .name") == list(TOY["a"])
    assert visitor.texts("#bars .value") == ["0.4", "0.4", "0.1", "0.1"]
    assert visitor.texts(".pointer, #write .chosen") == []
    visitor.press("Step →")
    assert (visitor.text(STAGE), visitor.text(".pointer")) == ("Decode", "u = 0.270")
    assert_draw_is_on(visitor, "cat")
    assert visitor.written == ["a"]
    visitor.press("Step →")
    assert (visitor.written, visitor.text("#logprob")) == (["a", "cat"], "−1.833")

    visitor.press("Finish")
    assert (visitor.written, visitor.text("#logprob")) == ([*SEED_0.split(), "</s>"], "−10.812")
    visitor.press("sat")
    assert visitor.written == ["a", "cat", "sat"]
    visitor.press("Restart")
    assert visitor.written == []


def test_play_runs_to_the_end_and_stops(visitor, page):
    visitor.open(seed=2, at=10)
    page.get_by_label("Speed").select_option("4")
    visitor.press("Play")
    expect(page.locator("#sentence button")).to_have_text(["the", "cat", "slept", "</s>"])
    expect(page.locator("#play")).to_have_text("Play")


def test_it_works_by_keyboard(visitor, page):
    visitor.open()
    page.keyboard.press("ArrowRight")
    expect(page.locator(STAGE)).to_have_text("Tokenize")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(STAGE)).to_have_text("Append")

    page.get_by_label("Prompt").focus()
    page.keyboard.type("The dog")
    page.keyboard.press("ArrowLeft")  # belongs to the field
    page.keyboard.press("Tab")
    expect(page.locator("#sentence .given")).to_have_text(["<s>", "the", "dog"])
    expect(page.get_by_label("Seed")).to_be_focused()
    page.get_by_role("button", name="Score").focus()
    page.keyboard.press("Space")
    expect(page.locator(".scored")).to_be_visible()


def test_the_graph_holds_the_table_the_path_and_the_cycle(visitor, page):
    visitor.open(at=9)
    edges = page.eval_on_selector_all(
        "#graph .edge",
        "(all) => all.map((g) => [g.textContent, +g.children[1].getAttribute('stroke-width')])",
    )
    widths = dict(edges)
    assert set(widths) == {f"{a} → {b}: {p}" for a, row in TOY.items() for b, p in row.items()}
    assert widths["the → cat: 0.5"] > widths["the → dog: 0.3"] > widths["the → mat: 0.1"]
    assert visitor.texts("#graph .current text") == ["cat"]
    assert visitor.texts("#graph .edge.walked") == ["<s> → a: 0.4", "a → cat: 0.4"]
    assert page.locator("#graph .cycle").count() == 4
    assert visitor.text("#cycle") == "Greedy’s loop: the → cat → sat → on"


def test_the_ruler_shows_what_the_filters_do(visitor, page):
    visitor.open(prompt="the")
    visitor.enter("Top-k", "2")
    assert visitor.texts(RULER) == ["cat", "dog"]
    assert visitor.texts("#ruler .final .value") == ["0.625", "0.375"]
    assert visitor.texts("#ruler .dropped .name") == ["mat", "rug"]
    assert_draw_is_on(visitor, "dog")

    page.get_by_label("Temperature").fill("0.5")
    expect(page.locator("#ruler .final .value")).to_have_text(["0.735", "0.265"])
    assert_draw_is_on(visitor, "cat")
    page.get_by_label("Top-p").fill("0.5")
    expect(page.locator(RULER)).to_have_text(["cat"])

    visitor.open(prompt="the")
    page.get_by_label("Min-p").fill("0.5")
    expect(page.locator(RULER)).to_have_text(["cat", "dog"])


@pytest.mark.parametrize("temperature", [1, 1.5])
def test_the_ruler_shows_a_cut_among_the_tokens_that_it_does_not_name(visitor, server, temperature):
    visitor.open(model="assistant", prompt="I think the", top_p=0.5, temperature=temperature, at=2)
    row = server.ok("/stages/distribution", model="assistant", context=["<s>", "I", "think", "the"])
    chances = sorted((chance for _, chance in row["distribution"]), reverse=True)
    kept = server.ok("/generate", **visitor.request)["trace"][0]["kept"]
    cut = f"{len(chances) - kept} rarer tokens: {sum(chances[:kept]):.3f} to 1.000"
    assert visitor.texts("#ruler .dropped title") == [cut]


@pytest.mark.parametrize("button", ["step", "play"])
def test_the_buttons_start_from_a_new_run_s_start_before_it_has_loaded(visitor, page, button):
    visitor.open(at=20)
    release = visitor.hold("/generate")
    page.locator("#new-seed").click()
    page.locator(f"#{button}").click()
    expect(page).to_have_url(re.compile("seed=1&at=4$"))
    release()


def test_greedy_draws_nothing_and_circles_to_the_cap(visitor, page):
    visitor.open()
    page.get_by_label("Decoding").select_option("greedy")
    visitor.enter("Cap", "8")
    visitor.press("Finish")
    assert visitor.written == ["the", "cat", "sat", "on"] * 2
    assert visitor.texts(".pointer") == []
    assert visitor.text("#sentence .note") == "cut off at the cap"
    expect(page.get_by_label("Top-k")).to_be_disabled()


@pytest.mark.parametrize(
    "settings",
    [{"model": "paragraph"}, {"model": "assistant", "temperature": 1.8, "top_p": 0.9}],
    ids=["paragraph", "assistant"],
)
def test_a_large_model_shows_its_neighbourhood_and_a_true_ruler(visitor, server, settings):
    tokens = server.ok("/generate", seed=0, **settings)["tokens"]
    visitor.open(**settings)
    for step in range(1, 4):
        for _stage in range(4):
            visitor.page.keyboard.press("ArrowRight")
        visitor.settle()
        assert visitor.written == tokens[: step + 1]
        assert visitor.texts("#graph .current title") == [tokens[step - 1]]
        assert len(visitor.texts("#graph .node")) <= 15
        assert_draw_is_on(visitor, tokens[step])


def test_a_row_of_75000_words_is_filtered(visitor, start_server, tmp_path):
    words = [f"a-rather-long-word-{number}" for number in range(75_000)]
    first = dict.fromkeys(words, 0.5 / 74_999) | {words[-1]: 0.5}
    table = {"<s>": first} | {word: {"</s>": 1} for word in words}
    (tmp_path / "wide.json").write_text(json.dumps(table))
    visitor.url = start_server("--tables", tmp_path).url
    visitor.expect_error(400)  # the table is too large to analyze

    visitor.open(model="wide", top_k=3)
    assert "keep 3 of 75,000" in visitor.text(".stages li:nth-child(3) .title")
    assert_draw_is_on(visitor, words[-1])


def test_awkward_tokens_stay_text_and_keep_their_order(visitor, page, server):
    visitor.open(table=AWKWARD_TABLE)
    titles = visitor.texts("#ruler .final title")
    assert [title.split(": ")[0] for title in titles] == ["__proto__", MARKUP, "1984"]
    visitor.press("Finish")
    assert visitor.written == server.ok("/generate", table=AWKWARD_TABLE, seed=0)["tokens"]
    assert visitor.written[0] == MARKUP
    for view in ["Score", "Table", "Lengths"]:
        visitor.press(view)
        expect(page.locator("#problem")).to_be_hidden()
    assert page.locator("img").count() == 0


def test_an_unknown_word_is_an_error_that_offers_known_ones(visitor, page):
    visitor.expect_error(400)
    visitor.open(prompt="the zebra")
    assert "zebra" in page.get_by_role("alert").text_content()
    assert visitor.texts("#problem button") == ["the", "a"]
    visitor.press("the")
    expect(page.get_by_label("Prompt")).to_have_value("the")
    expect(page.locator("#problem")).to_be_hidden()
    assert visitor.written == ["dog"]


def test_the_keys_work_after_a_click_and_tab_still_gives_a_control_its_own(visitor, page):
    visitor.open()
    for control in ["#model", "[name=temperature]", "#new-seed"]:
        page.locator(control).click()
        page.keyboard.press("Escape")  # closes a menu
        visitor.settle()
        before = (visitor.text("#curl"), visitor.text(STAGE))
        page.keyboard.press("ArrowRight")
        visitor.settle()
        assert visitor.text("#curl") == before[0]
        assert visitor.text(STAGE) != before[1]
    visitor.press("Restart")
    page.keyboard.press("Space")
    assert visitor.text("#play") == "Pause"

    page.get_by_label("Top-k").click()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Top-p")).to_have_value("0.95")


def test_a_rare_token_is_not_given_away_before_it_is_drawn(visitor, server):
    asked = {"model": "assistant", "prompt": "Tell me about dogs"}
    step = server.ok("/generate", **asked, seed=0, trace=True)["trace"][0]
    token = step["token"]
    assert step["rank"] > 100
    named = "#bars .name, #graph .node title, #ruler .slice title"
    visitor.open(**asked, at=1)
    assert token not in [text.split(": ")[0] for text in visitor.texts(named)]
    visitor.press("Step →")
    assert [text.split(": ")[0] for text in visitor.texts(named)].count(token) == 3
    assert f"lands on {token}, the {step['rank']}" in caption(visitor, "Decode")
    assert visitor.text(".pointer").endswith(f"→ {token}")


def test_the_captions_explain_a_filtered_tally_a_backoff_and_a_tie(visitor):
    visitor.open(prompt="the", top_k=2)
    assert "the model’s own 0.3, not the filters’ 0.375" in caption(visitor, "Append")
    visitor.open(prompt="a", decoding="greedy")
    assert caption(visitor, "Decode").endswith(
        "tied at 0.4, so greedy takes the first of them, cat"
    )
    visitor.open(model="assistant", prompt="the the")
    assert caption(visitor, "Tokenize").endswith("so it backs off to the last token.")
    visitor.open(model="assistant", prompt="I can")
    assert "looks at the last 2 tokens" in caption(visitor, "Tokenize")


def test_a_value_out_of_range_is_explained(visitor, page):
    visitor.open(temperature=9)
    assert "temperature is left out: it takes a number from 0 to 3" in visitor.text("#notice")
    visitor.enter("Cap", "900")
    assert visitor.text("#notice") == "Cap takes a whole number from 1 to 512, so it stays at 20."
    expect(page.locator("#write [name=max_tokens]")).to_have_value("20")


def test_tokens_are_shown_as_they_come_and_a_cut_stream_is_an_error(visitor, page, scripted):
    visitor.url = scripted.url
    scripted.set_rules([{"reply": [{"fault": "stall:600000:2"}, {"fault": "error:3"}, {}]}])
    page.goto(f"{visitor.url}/#at=999")
    expect(page.locator("#sentence button")).to_have_text(["a", "cat"])
    expect(page.locator("#sentence .blank")).to_be_visible()

    visitor.open()
    assert visitor.written == ["a"]
    visitor.press("Finish")
    expect(page.locator("#problem")).to_be_visible()
    visitor.press("Try again")
    assert visitor.written == [*SEED_0.split(), "</s>"]
