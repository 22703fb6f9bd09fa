"""The main paths, and the ones where browsers differ: downloads, dialogs, history and keys."""

import json

from selenium.webdriver import Keys

from tests.helpers import SEED_0, eventually
from tests.tiny_llama import make_tiny_llama

STAGE = ".stages [aria-current=step] h2"


def test_every_view_gives_the_lesson_s_figures(tab):
    tab.open()
    assert len(tab.texts("#graph .node")) == 13
    tab.click("#finish")
    assert tab.texts("#sentence button") == [*SEED_0.split(), "</s>"]
    tab.click("[data-view=score]")
    assert tab.texts(".figures dd:not(.note)")[1] == "−10.812"
    tab.click("[data-view=lengths]")
    assert tab.texts("#length-figures td")[:2] == ["6.80", "6.74"]


def test_a_transformer_s_picture_follows_a_click_on_a_layer(tab, start_server, tmp_path):
    server = start_server("--model", make_tiny_llama(tmp_path / "llama"))
    tab.follow(f"{server.url}/#model=llama&prompt=the+cat&max_tokens=1")
    tab.click("#lens button")
    assert tab.texts("#layer-number") == ["1 of 2"]
    tokens = server.ok("/inspect", model="llama", prompt="the cat")["tokens"]
    assert tab.texts("#arcs .name") == [token.replace(" ", "␣") for token in tokens]


def test_the_keys_step_after_a_click_on_a_menu_or_a_button(tab):
    tab.open()
    tab.click("#new-seed")
    tab.type(Keys.SPACE, Keys.SPACE)
    assert tab.find("[name=seed]").get_property("value") == "1"
    tab.choose("paragraph")
    tab.type(Keys.RIGHT)
    assert tab.texts(f"#model option:checked, {STAGE}") == ["paragraph", "Tokenize"]


def test_an_edit_outlasts_a_reload_and_is_downloaded_and_opened(tab, downloads):
    tab.open(view="table")
    tab.click("[aria-label='Remove entry 1 from row the']")
    tab.click(".row .error button")
    tab.choose("toy")
    tab.driver.refresh()
    tab.settle()
    tab.choose("your table")

    tab.click("#download-json")
    tab.click("#download-csv")
    as_json, as_csv = downloads / "table.json", downloads / "table.csv"
    eventually(lambda: all(file.exists() and file.stat().st_size for file in (as_json, as_csv)))
    assert json.loads(as_json.read_text())["the"][0] == ["dog", 0.6]
    tab.find("#file").send_keys(str(as_csv))
    eventually(lambda: tab.texts("#model option:checked") == ["your table 2"])
    tab.settle()
    assert tab.find("[aria-label='Row the, probability 1']").get_property("value") == "0.6"


def test_a_long_link_carries_its_table(tab):
    words = [f"wörd{number}" for number in range(2000)]
    table = {"<s>": [[word, 1 / 2000] for word in words]} | {word: [["</s>", 1]] for word in words}
    tab.open(table=table)
    link = tab.driver.current_url
    assert len(link) > 150_000
    tab.driver.execute_script("localStorage.clear()")
    tab.follow(link)
    assert tab.texts("#sentence button") == ["wörd1273"]  # seed 0 draws 0.637


def test_back_returns_from_a_view_a_model_and_the_docs(tab):
    tab.open(prompt="the")
    tab.choose("assistant")
    tab.click("[data-view=score]")
    tab.find("header a").click()
    eventually(lambda: "/docs" in tab.driver.current_url)
    for screen in [["Score", "assistant"], ["Write", "assistant"], ["Write", "toy"]]:
        tab.driver.back()
        tab.settle()
        assert tab.texts("nav [aria-current=true], #model option:checked") == screen
    assert tab.texts("#sentence .chip") == ["<s>", "the", "dog"]


def test_the_key_is_asked_for_again_after_a_wrong_one_or_escape(tab, start_server):
    tab.driver.get(start_server(api_key="sesame").url)
    field = tab.find("#key")
    eventually(field.is_displayed)
    field.send_keys(Keys.ESCAPE)
    eventually(tab.find("#retry").is_displayed)
    tab.find("#retry").click()
    eventually(field.is_displayed)
    field.send_keys("wrong", Keys.ENTER)
    eventually(lambda: "refused" in tab.find("#key-note").text)
    field.send_keys("sesame", Keys.ENTER)
    eventually(lambda: tab.texts("#sentence button") == ["a"])
