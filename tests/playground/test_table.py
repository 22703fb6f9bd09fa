"""The Table view: editing, mending, undoing, and files."""

from playwright.sync_api import expect

from tests.helpers import TOY
from tests.playground.visitor import AWKWARD_TABLE

THIRDS = {"<s>": [[word, 1 / 3] for word in "abc"]} | {word: [["</s>", 1]] for word in "abc"}
TOY_PAIRS = {word: [list(pair) for pair in row.items()] for word, row in TOY.items()}


def open_file(visitor, name, content):
    with visitor.page.expect_file_chooser() as asked:
        visitor.press("Open a table…")
    asked.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(visitor.page.locator("#notice")).not_to_be_empty()
    visitor.settle()


def test_a_broken_row_is_explained_beside_it_refused_and_mended(visitor, page):
    visitor.expect_error(400)
    visitor.open(view="table")
    field = page.get_by_label("Row the, probability 1")
    field.fill("0.4")
    expect(page.locator(".row", has=field).locator(".error")).to_contain_text("sums to 0.9")
    expect(field).to_be_focused()

    visitor.press("Write")
    assert "sums to 0.9" in visitor.text("#problem")
    visitor.press("Mend the table")
    visitor.press("Rescale")
    expect(field).to_have_value("0.4444")
    assert visitor.text("#verdict").startswith("Valid")
    visitor.enter("Row the, probability 1", "half")
    assert "the text 'half'" in visitor.text(".row .error")
    visitor.enter("Row the, probability 1", "3")
    assert "nextword" not in visitor.text(".row .error")
    assert "If it is a count, rescaling" in visitor.text(".row .error")


def test_entries_and_rows_can_be_added_and_removed(visitor, page):
    visitor.open(view="table", table={"<s>": [["hi", 1]], "hi": [["</s>", 1]]})
    visitor.press("Add an entry to row <s>")
    for key in ["7", "Tab", "1"]:
        page.keyboard.press(key)
    visitor.press("Remove entry 1 from row <s>")
    assert "'7' is missing" in visitor.text(".row .error")
    visitor.press("Add it")
    visitor.press("Remove row hi")
    visitor.enter("Find or add a row", "spare")
    assert visitor.texts(".row") == []
    visitor.press("Add row")
    assert visitor.text("#verdict") == "Valid, with 1 warning"
    assert visitor.download() == {"<s>": [["7", 1]], "7": [["</s>", 1]], "spare": [["</s>", 1]]}


def test_awkward_tokens_survive_a_download(visitor):
    visitor.open(view="table", table=AWKWARD_TABLE)
    assert visitor.download() == AWKWARD_TABLE


def test_a_pasted_text_becomes_the_model(visitor, page, server):
    text = "We met in May. We met in 1984, we think."
    visitor.open(view="table", model="assistant")
    expect(page.locator("#no-table")).to_be_visible()
    visitor.enter("Text to train on", text)
    visitor.press("Make a table")
    expect(page.get_by_label("Row in, token 2")).to_have_value("1984")
    table = visitor.download()
    assert table["in"] == [["May", 0.5], ["1984", 0.5]]
    visitor.press("Write")
    visitor.press("Finish")
    assert visitor.written == server.ok("/generate", table=table, seed=0)["tokens"]

    visitor.press("Table")
    page.get_by_role("combobox", name="Cut into").select_option("characters")
    visitor.press("Make a table")
    expect(page.get_by_label("Row W, token 1", exact=True)).to_have_value("e")
    assert visitor.download()["<tokenizer>"] == "characters"


def test_every_edit_can_be_undone_and_redone(visitor, page):
    visitor.open(view="table")
    page.get_by_label("Row the, token 1").press("b")
    assert "a copy of toy" in visitor.text("#notice")
    page.keyboard.type("ig")
    typed = visitor.download()
    visitor.press("Remove row dog")
    edited = visitor.download()
    visitor.press("Delete table")
    assert "your table" not in visitor.texts("#model option")

    visitor.press("Undo")
    assert (visitor.chosen_model, visitor.download()) == ("your table", edited)
    page.keyboard.press("Control+z")
    assert visitor.text("#notice") == "Undid removing row dog."
    assert visitor.download() == typed
    visitor.press("Undo")  # the three letters are one edit
    assert (visitor.chosen_model, visitor.download()) == ("toy", TOY_PAIRS)
    visitor.press("Redo")
    assert (visitor.chosen_model, visitor.download()) == ("your table", typed)


def test_a_double_click_removes_one_thing_and_enter_only_finds(visitor, page):
    visitor.open(view="table", table=THIRDS)
    page.get_by_label("Remove entry 1 from row <s>").dblclick()
    page.get_by_label("Remove row a").dblclick()
    assert visitor.texts(".row > .chip") == ["<s>", "b", "c"]
    assert len(visitor.download()["<s>"]) == 2

    visitor.choose("toy")
    search = page.get_by_label("Find or add a row")
    search.fill("sle")
    search.press("Enter")
    expect(page.get_by_label("Row slept, token 1")).to_be_focused()
    assert (visitor.chosen_model, visitor.texts(".row > .chip")) == ("toy", ["slept"])


def test_typing_back_what_a_cell_showed_gives_back_its_value(visitor):
    visitor.open(view="table", table=THIRDS)
    cell = "Row <s>, probability 1"
    visitor.enter(cell, "0.5")
    visitor.reload()
    visitor.enter(cell, "0.3333")
    assert visitor.text("#verdict") == "Valid"
    visitor.enter(cell, "0.333")
    assert "sums to 0.9996667" in visitor.text(".row .error")
    visitor.enter(cell, "1/3")
    assert visitor.download() == THIRDS


def test_a_cell_takes_a_decimal_comma_and_a_percentage(visitor):
    visitor.open(view="table", table=THIRDS)
    for at, text in enumerate(["0,5", "42.9%", "7,1 %"], 1):
        visitor.enter(f"Row <s>, probability {at}", text)
    assert visitor.download()["<s>"] == [["a", 0.5], ["b", 0.429], ["c", 0.071]]


def test_a_downloaded_csv_file_opens_as_it_was_saved(visitor, page):
    visitor.open(view="table", table=THIRDS)
    visitor.press("Add an entry to row a")
    page.keyboard.type("b")
    visitor.press("Undo")
    visitor.enter("Row <s>, probability 3", "")
    open_file(visitor, "saved.csv", visitor.download("CSV").encode())
    assert visitor.chosen_model == "your table 2"
    assert visitor.download() == THIRDS | {"<s>": [["a", 1 / 3], ["b", 1 / 3], ["c", 0]]}

    visitor.enter("Row b, token 1", "")
    visitor.press("Download CSV")
    assert visitor.text("#notice").startswith("Row b has a blank")


def test_every_remedy_does_something(visitor, page):
    visitor.open(view="table", table={"<s>": [["", 1]], "a": [["a", 0], ["</s>", 0]]})
    visitor.press("Type a word")
    page.keyboard.type("a")
    visitor.press("Share equally")
    assert visitor.download() == {"<s>": [["a", 1]], "a": [["a", 0.5], ["</s>", 0.5]]}


def test_a_spreadsheet_of_counts_is_opened_rescaled_and_saved(visitor):
    visitor.expect_error(400)
    visitor.open(view="table")
    counts = "from;to;count\n<s>;thé;3\n<s>;1984;1\nthé;</s>;2\n1984;</s>;5\n"
    open_file(visitor, "counts.csv", counts.encode("cp1252"))
    assert "save it as “CSV UTF-8”" in visitor.text("#notice")
    open_file(visitor, "counts.csv", counts.encode())
    visitor.press("Rescale every row")
    expect(visitor.page.locator("#verdict")).to_have_text("Valid")
    table = visitor.download()
    assert table["<s>"] == [["thé", 0.75], ["1984", 0.25]]

    open_file(visitor, "saved.csv", visitor.download("CSV").encode())
    assert (visitor.chosen_model, visitor.download()) == ("your table 2", table)
    open_file(visitor, "t.json", b'{"<s>": {"b": 0.5, "1": 0.5}}')
    assert visitor.download() == {"<s>": [["b", 0.5], ["1", 0.5]]}
