"""A student's work outlasts a reload, another model, a visit elsewhere and the Back button."""

import re

from playwright.sync_api import expect

from tests.playground.visitor import AWKWARD_TABLE

LONG_TEXT = " ".join(f"{'word' * 40}{number}" for number in range(320))  # too long for a link


def make_table(visitor, text):
    visitor.enter("Text to train on", text)
    visitor.press("Make a table")
    expect(visitor.page.locator("#notice")).to_contain_text("a new model")
    visitor.settle()
    return visitor.download()


def test_no_table_replaces_another_and_all_outlast_the_page(visitor, page):
    visitor.open(view="table")
    large = make_table(visitor, LONG_TEXT)
    assert "too long" in visitor.text("#link-title")
    visitor.reload()
    assert (visitor.chosen_model, visitor.download()) == ("your table", large)
    expect(page.get_by_label("Text to train on")).to_have_value(LONG_TEXT)

    small = make_table(visitor, "Tea is hot.")
    visitor.choose("toy")
    visitor.enter("Row the, probability 1", "0.4")
    visitor.choose("toy")
    page.goto("about:blank")
    visitor.open(view="table", table=AWKWARD_TABLE)
    visitor.open(view="table", table=AWKWARD_TABLE)
    yours = [label for label in visitor.texts("#model option") if label.startswith("your")]
    assert yours == ["your table", "your table 2", "your table 3", "your table 4"]
    for label, table in [("your table", large), ("your table 2", small)]:
        visitor.choose(label)
        assert visitor.download() == table


def test_two_tabs_keep_each_other_s_edits(visitor, page):
    visitor.open(view="table", table={"<s>": [["</s>", 1]]})
    with page.context.new_page() as other:
        other.goto(page.url)
        other.get_by_label("Row <s>, probability 1").fill("0.5")
        expect(page.get_by_label("Row <s>, probability 1")).to_have_value("0.5")


def test_undo_leaves_another_tab_s_edits_alone(visitor, page):
    visitor.open(view="table")
    visitor.enter("Row the, probability 1", "0.4")
    with page.context.new_page() as other:
        other.goto(visitor.text("#link"))
        other.get_by_label("Row the, probability 2").fill("0.4")
        expect(page.get_by_label("Row the, probability 2")).to_have_value("0.4")
    page.keyboard.press("Control+z")
    visitor.settle()
    assert visitor.download()["the"][:2] == [["cat", 0.4], ["dog", 0.4]]
    expect(page.locator("#undo")).to_be_disabled()


def test_back_does_not_store_a_deleted_table_again(visitor, page):
    visitor.open(table={"<s>": [["</s>", 1]]})
    visitor.press("Table")
    visitor.press("Delete table")
    for view in ["#table", "#write"]:
        page.go_back()
        expect(page.locator(view)).to_be_visible()
        expect(page.locator("#problem")).to_contain_text("deleted")
    assert page.evaluate("localStorage.length") == 0


def test_a_table_that_the_browser_cannot_keep_is_said_to_be_at_risk(visitor, page):
    visitor.open(view="table")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('Full'); }; }")
    visitor.enter("Row the, probability 1", "0.4")
    expect(page.locator("#unsaved")).to_be_visible()
    assert visitor.download()["the"][0] == ["cat", 0.4]
    expect(page).to_have_url(re.compile("table=%7B"))
    page.once("dialog", lambda warning: warning.accept())
    visitor.reload()
    assert visitor.download()["the"][0] == ["cat", 0.4]


def test_another_model_keeps_the_prompt_and_the_text(visitor, page):
    visitor.open(prompt="the", text="the cat")
    visitor.choose("assistant")
    expect(page.get_by_label("Prompt")).to_have_value("the")
    visitor.press("Score")
    visitor.choose("toy")
    assert visitor.texts(".scored bdi") == ["the", "cat", "</s>"]


def test_back_returns_to_the_previous_screen_and_undoes_no_edit(visitor, page):
    visitor.open(table={"<s>": [["a", 1]], "a": [["a", 0.5], ["</s>", 0.5]]})
    visitor.press("Step →")
    visitor.press("Table")
    visitor.enter("Row a, token 1", "b")
    visitor.press("Add it")
    visitor.choose("toy")

    page.go_back()
    expect(page.get_by_label("Row b, token 1")).to_be_visible()
    page.go_back()
    expect(page.locator("#write")).to_be_visible()
    visitor.settle()
    assert visitor.text(".stages [aria-current=step] h2") == "Tokenize"
    assert (visitor.chosen_model, "b" in visitor.texts("#graph .node text")) == ("your table", True)
    page.go_forward()
    expect(page.locator("#rows")).to_be_visible()


def test_the_address_keeps_up_at_the_highest_speed(visitor, page):
    visitor.open(decoding="greedy", max_tokens=500)
    page.get_by_label("Speed").select_option("4")
    visitor.press("Play")
    expect(page).to_have_url(re.compile(r"at=([6-9]|\d\d)$"))
    assert visitor.text("#play") == "Pause"
