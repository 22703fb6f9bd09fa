"""What is on screen belongs to the model and the settings that are on screen."""

import json

import pytest
from playwright.sync_api import expect

from tests.helpers import Server, eventually

TEA = {"<s>": [["tea", 1]], "tea": [["</s>", 1]]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("tables")
    (made / "short.json").write_text('{"<s>": {"hi": 0.9}, "hi": {"</s>": 1}, "odd": 7}')
    (made / "broken.json").write_text('{"<s>": ')
    (made / "counts.csv").write_text("from,to,count\n<s>,hi,3\nhi,</s>,2\n")
    (made / "tea.json").write_text(json.dumps(TEA))
    return made


@pytest.fixture(scope="module")
def server(folder):
    with Server("--tables", folder) as started:
        yield started


def test_an_invalid_file_shows_its_own_rows_and_can_be_mended(visitor, page):
    visitor.open(view="table")
    visitor.choose("broken (invalid)")
    assert "line 1" in visitor.text("#other-findings")
    expect(page.locator("#rows")).to_be_hidden()
    expect(page.get_by_role("button", name="Download JSON")).to_be_hidden()

    visitor.choose("short (invalid)")
    assert visitor.text("#verdict").startswith("2 errors")
    assert visitor.download() == {"<s>": [["hi", 0.9]], "hi": [["</s>", 1]], "odd": []}
    visitor.press("Rescale")
    visitor.press("Remove row odd")
    assert (visitor.chosen_model, visitor.text("#verdict")) == ("your table", "Valid")

    visitor.choose("counts (invalid)")
    visitor.press("Rescale every row")
    expect(page.locator("#verdict")).to_have_text("Valid")

    visitor.drop("/validate")
    visitor.enter("Row hi, probability 1", "0.5")
    assert visitor.text("#verdict") == "Not checked"


def test_a_changed_file_and_a_new_one_are_noticed(visitor, page, server, folder):
    visitor.open(view="lengths", model="tea")
    visitor.press("Table")
    (folder / "tea.json").write_text(json.dumps(TEA | {"tea": [["pot", 1]], "pot": [["</s>", 1]]}))
    (folder / "new.json").write_text(json.dumps(TEA))
    eventually(lambda: server.get("/models/new").ok)

    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_label("Row tea, token 1")).to_have_value("pot")
    assert "new" in visitor.texts("#model option")
    visitor.press("Lengths")
    assert visitor.texts("#length-figures td")[:2] == ["2.00", "2.00"]


@pytest.mark.parametrize(
    ("view", "route", "result"),
    [
        ("write", "/generate", "#ruler"),
        ("score", "/score", "#scores"),
        ("table", "/models/paragraph", "#rows"),
        ("lengths", "/analyze", "#analysis"),
    ],
)
def test_a_slow_server_shows_as_loading_and_not_as_the_old_result(
    visitor, page, view, route, result
):
    visitor.open(view=view)
    release = visitor.hold(route)
    page.locator("#model").select_option("paragraph")
    expect(page.locator("#loading")).to_be_visible()
    expect(page.locator(result)).to_be_hidden()
    release()
    expect(page.locator(result)).to_be_visible()
    expect(page.locator("#loading")).to_be_hidden()


def test_a_dropped_connection_stops_the_player(visitor, page):
    visitor.open()
    visitor.press("Play")
    visitor.drop("/generate")
    visitor.press("New seed")
    assert "does not answer" in visitor.text("#problem")
    assert visitor.text("#play") == "Play"
    expect(page.locator("#sentence")).to_be_hidden()

    page.unroute("**/generate")
    visitor.press("Try again")
    expect(page.locator("#sentence")).to_be_visible()
