"""The page on screens of different sizes and colours, and the API's own page."""

from playwright.sync_api import expect

DEVICE_WIDTH = "width=device-width, initial-scale=1"
OVERFLOWING = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"
SLICED_WORDS = """(sentence) => {
    const edge = sentence.getBoundingClientRect().top;
    const boxes = [...sentence.querySelectorAll(".chip")].map((e) => e.getBoundingClientRect());
    return boxes.filter(({ top, bottom }) => top < edge - 1 && bottom > edge + 1).length;
}"""
OVERLAPPING_NODES = """() => {
    const boxes = [...document.querySelectorAll("#graph .node rect")].map((rect) => rect.getBBox());
    const meet = (a, b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    return boxes.filter((a) => boxes.some((b) => a !== b && meet(a, b))).length;
}"""


def test_the_whole_lesson_is_on_the_first_screen(visitor, page):
    for width, height in [(1280, 720), (1920, 1080), (1024, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        visitor.open(top_k=3, at=7)
        for part in page.locator("#sentence, #graph, .stages > li, #ruler, .inputs").all():
            expect(part).to_be_in_viewport(ratio=0.99)
        assert page.locator("#graph .node").count() == 13
        assert page.evaluate(OVERLAPPING_NODES) == 0


def test_a_table_of_long_chains_is_still_drawn_whole(visitor, page, server):
    text = "I am Sam. Sam I am. I do not like green eggs and ham."
    table = server.ok("/train", text=text)["table"]
    visitor.open(table=table)
    assert set(visitor.texts("#graph .node text")) == {*table, "</s>"}
    assert page.evaluate(OVERLAPPING_NODES) == 0


def test_no_view_is_wider_than_a_phone(visitor, page):
    page.set_viewport_size({"width": 360, "height": 740})
    visitor.open(model="paragraph")
    for view in ["Score", "Table", "Lengths", "Write"]:
        visitor.press(view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    assert page.evaluate(OVERLAPPING_NODES) == 0


def test_the_theme_follows_the_system_until_it_is_switched(visitor, page):
    dark, light = "rgb(20, 23, 28)", "rgb(246, 244, 239)"
    page.emulate_media(color_scheme="dark")
    visitor.open()
    expect(page.locator("body")).to_have_css("background-color", dark)
    visitor.press("Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


def test_swagger_ui_renders_with_no_request_leaving_the_server(visitor, page):
    visitor.open()
    page.get_by_role("link", name="API").click()
    page.locator('[data-path="/generate"]').click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    page.wait_for_load_state("networkidle")
    expect(page.locator("meta[name=viewport]")).to_have_attribute("content", DEVICE_WIDTH)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert visitor.complaints == []


def test_on_a_phone_nothing_is_sliced_or_covered(visitor, page):
    visitor.expect_error(400)
    page.set_viewport_size({"width": 360, "height": 720})
    visitor.open(temperature=1.05, prompt="the cat sat on " * 9, at=7)
    assert page.locator("#sentence").evaluate(SLICED_WORDS) == 0
    page.get_by_label("Min-p").evaluate("(slider) => slider.scrollIntoView({block: 'end'})")
    for part in ["#ruler", ".filters"]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.eval_on_selector_all(".filters label, .filters span", OVERFLOWING) == 0

    visitor.enter("Prompt", "hello" * 10)
    page.mouse.wheel(0, 300)
    problem, play = page.locator("#problem"), page.locator("#play")
    expect(problem).to_be_in_viewport(ratio=0.99)
    problem.click(trial=True)  # which waits until nothing covers it
    box = problem.bounding_box()
    assert box["y"] + box["height"] <= play.bounding_box()["y"]


def test_on_a_projector_no_caption_and_no_chosen_word_is_cut_short(visitor, page):
    word = "internationalisation"
    rows = {"<s>": [["a", 0.6], [word, 0.05], ["b", 0.35]]}
    table = rows | {token: [["</s>", 1]] for token, _ in rows["<s>"]}
    page.set_viewport_size({"width": 1024, "height": 768})
    visitor.open(table=table, temperature=1.05)
    assert visitor.text("#bars .chosen .name") == word
    assert visitor.text(".pointer").endswith(word)
    assert page.eval_on_selector_all(".stages .title, .stages p, .stages .chip", OVERFLOWING) == 0
