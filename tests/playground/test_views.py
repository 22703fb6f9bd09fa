"""The Score and Lengths views."""

import math
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.helpers import SEED_0, TOY

FIGURES = ".figures dd:not(.note)"


def length_figures(visitor):
    rows = visitor.page.locator("#length-figures tr").all()
    cells = [row.locator("th, td").all_text_contents() for row in rows]
    return {name: figures for name, *figures in cells}


def test_score_colours_each_token_by_its_surprise(visitor, page):
    visitor.open(view="score")
    expect(page.get_by_label("Text to score")).to_have_value(SEED_0)
    visitor.enter("Text to score", "the cat")
    assert visitor.texts(".scored .surprise-0 bdi") == ["the", "cat"]
    assert visitor.texts(".scored .surprise-2 bdi") == ["</s>"]
    assert visitor.texts(FIGURES)[:2] == ["0.03", "−3.507"]
    page.get_by_label("Count the stop").uncheck()
    expect(page.locator(FIGURES).first).to_have_text("0.3")


def test_score_explains_an_impossible_step_and_an_underflow(visitor):
    visitor.open(view="score", text="the cat dog")
    assert visitor.texts(".scored .impossible bdi") == ["dog"]
    assert "never follows 'cat' with 'dog'" in visitor.text(".explanation")
    assert visitor.texts(".explanation .choice .chip") == list(TOY["cat"])
    assert visitor.texts(FIGURES)[:2] == ["0", "−∞"]

    visitor.enter("Text to score", "the cat sat on " * 400 + "the mat")
    assert visitor.texts(FIGURES)[0] == "0"
    assert "why we add logs" in visitor.text(".figures")


def test_score_gives_advice_about_the_page_and_a_new_sample_each_time(visitor, page, server):
    visitor.open(view="score", text="the")
    assert "Untick “Count the stop at the end”" in visitor.text(".explanation")
    for seed in range(2):
        visitor.press("Let the model write one")
        text = server.ok("/generate", seed=seed)["text"]
        expect(page.get_by_label("Text to score")).to_have_value(text)


def test_score_colours_by_word(visitor, page, server):
    text = "Hello, how are you?"
    visitor.open(view="score", model="assistant", text=text)
    page.get_by_label("Colour by word").check()
    expect(page.locator(".scored bdi")).to_have_text([*text.split(), "</s>"])
    score = server.ok("/score", **visitor.request)
    logprobs = [*(word["logprob"] for word in score["words"]), score["logprobs"][-1]]
    chances = list(map(math.exp, logprobs))
    assert list(map(float, visitor.texts(".scored small"))) == pytest.approx(chances, rel=0.05)


def test_a_broken_second_model_is_named_beside_the_first_s_score(visitor):
    visitor.expect_error(400)
    visitor.open(view="score", text="the cat", versus_table='{"<s>": {"</s>": 0.9}}')
    assert visitor.texts("#scores h2") == ["Surprise of toy", "No score from your table"]
    assert "sums to 0.9" in visitor.text("#scores .error")


def test_the_opening_sample_is_possible_even_if_the_cap_cut_it_short(visitor, page):
    letters = [chr(0x4E00 + number) for number in range(70)]
    rows = {a: [[b, 1]] for a, b in pairwise(["<s>", *letters, "</s>"])}
    visitor.open(view="score", table={"<tokenizer>": "characters", **rows})
    assert visitor.texts(".scored bdi") == letters[:60]
    assert visitor.texts(FIGURES)[0] == "1"
    expect(page.get_by_label("Count the stop")).not_to_be_checked()


def test_two_models_are_compared_in_bits_per_byte(visitor, server):
    visitor.open(view="score", text="the cat sat on the mat", model="assistant")
    visitor.choose("toy", "#versus")
    toy, assistant = (
        f"{server.ok('/score', model=name, text='the cat sat on the mat')['bits_per_byte']:.2f}"
        for name in ["toy", "assistant"]
    )
    assert visitor.texts("#scores h2") == ["Surprise of assistant", "Surprise of toy"]
    assert visitor.texts(FIGURES)[4::5] == [assistant, toy]
    assert visitor.texts("#comparing b") == ["toy", toy, assistant]

    visitor.enter("Text to score", "the yak")
    assert "toy finds the text impossible" in visitor.text("#comparing")


def test_a_comparison_says_when_the_loser_had_more_to_spell(visitor):
    visitor.open(view="score", text="I think that is a good idea", model="assistant")
    visitor.choose("animals", "#versus")
    assert "Spelling may decide this: animals pays" in visitor.text("#comparing")
    visitor.enter("Text to score", "the")
    assert "Spelling" not in visitor.text("#comparing")


def test_lengths_sets_samples_beside_exact_figures(visitor):
    visitor.open(view="lengths")
    figures = length_figures(visitor)
    assert figures["Mean length"] == ["6.80", "6.74"]
    assert figures["Reach the cap of 20"] == ["4.3%", "3.7%"]
    bars = visitor.texts("#histogram .bar title")
    assert bars[2].endswith("160.0 expected")
    assert sum(int(bar.split(": ")[1].split()[0]) for bar in bars) == 1000
    assert visitor.texts("#comparison .greedy .value")[:2] == ["0% ± 0", "20.0 ± 0.0"]
    assert visitor.texts("#comparison .sample .value")[:2] == ["100% ± 0", "5.3 ± 1.0"]


def test_both_medians_count_the_runs_that_never_stop(visitor):
    start = [["</s>", 0.4], ["a", 0.2], ["x", 0.4]]
    visitor.open(view="lengths", table={"<s>": start, "a": [["</s>", 1]], "x": [["x", 1]]})
    assert length_figures(visitor)["Median"] == ["1", "1"]


def test_lengths_of_a_table_that_never_stops_and_of_an_ngram_model(visitor, page):
    visitor.open(view="lengths", table={"<s>": [["x", 1]], "x": [["x", 1]]})
    figures = length_figures(visitor)
    assert (figures["Mean length"], figures["Stop in the end"]) == (["—", "∞"], ["0%", "0%"])

    visitor.choose("assistant")
    expect(page.locator("#analysis-note")).to_contain_text("n-gram")
    assert page.locator("#comparison .error-bar").count() == 8


@pytest.mark.parametrize("trapped", [1e-5, 1e-12])
def test_lengths_says_why_a_mean_is_infinite(visitor, trapped):
    table = {"<s>": [["x", trapped], ["</s>", 1 - trapped]], "x": [["x", 1]]}
    visitor.open(view="lengths", table=table)
    figures = length_figures(visitor)
    assert (figures["Mean length"][1], figures["Stop in the end"][1]) == ("∞", "> 99.9%")
    assert "Some runs never stop: no path leads to </s> from x." in visitor.text("#analysis-note")
