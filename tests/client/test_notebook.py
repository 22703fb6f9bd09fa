"""The client in a notebook: rows as dicts, short reprs, DataFrames and HTML views."""

import copy
import io
import math
import sys
from dataclasses import asdict

import pandas as pd
import pytest

from nextword_client import BadRequestError, Table
from tests.helpers import SEED_0, TOY
from tests.playground.conftest import browser  # noqa: F401

ORWELL = "He wrote it in 1948. He called it 1984. It sold."
MARKUP = ['<img src=x onerror="document.title=1">', '" onmouseover="x', "</table>&amp;", "$x$"]
LONG = {"min_tokens": 3000, "max_tokens": 3000, "seed": 0}


def test_rows_are_dicts_even_with_a_number_for_a_word(client):
    table = client.train(ORWELL)
    assert list(table["it"].items()) == [("in", 0.5), ("1984", 0.5)]
    assert list(client.distribution(["it"], table=table).items()) == list(table["it"].items())
    assert client.decode(table["it"], 0.1) == "in"
    assert client.generate(seed=0, trace=True).trace[0].distribution == TOY["<s>"]


def test_results_can_still_be_copied_and_taken_apart(client):
    run, model = client.generate(seed=0, trace=True), client.model("toy")
    assert (copy.deepcopy(run), copy.deepcopy(model)) == (run, model)
    assert asdict(run)["trace"][0]["distribution"] == TOY["<s>"]
    assert asdict(model)["table"] == TOY


def test_decode_gives_the_reshaped_row_on_request(client):
    decoded = client.decode(TOY["<s>"], 0.65, temperature=0.5, trace=True)
    assert decoded.ruler == pytest.approx({"the": 0.36 / 0.52, "a": 0.16 / 0.52})
    assert (decoded.token, decoded.logprob) == ("the", pytest.approx(math.log(0.6)))
    assert client.decode(pd.Series(TOY["<s>"]), 0.65) == "a"


def test_reprs_stay_short(client):
    run = client.generate(model="assistant", trace=True, **LONG)
    results = [
        run,
        run.trace,
        client.score(run.text, model="assistant"),
        client.score_many(["the cat"] * 500),
        client.distribution(["<s>"], model="assistant"),
        client.append(run.tokens, "the"),
        client.model("paragraph"),
        client.model("paragraph").table,
        client.analyze(),
        client.vectors("animals"),
    ]
    assert [type(each) for each in results if len(repr(each)) > 1500] == []
    assert repr(client.generate(seed=0)) == (
        f"Generation(model='toy', text='{SEED_0}', logprob=-10.812, finish_reason='stop', seed=0)"
    )
    assert repr(client.model("toy").table) == repr(TOY)


def test_results_go_into_dataframes(client):
    run = client.generate(seed=0, trace=True)
    for result in (run, run.trace, client.generate(seed=0), client.score(run.text)):
        frame = result.to_dataframe()
        assert list(frame.token) == run.tokens
        assert frame.logprob.sum() == pytest.approx(run.logprob)
        assert list(frame.probability) == pytest.approx(list(2**-frame.bits))
    assert run.to_dataframe().u[0] == pytest.approx(0.637, abs=1e-3)
    row = client.distribution(["the"]).to_dataframe()
    assert dict(zip(row.token, row.probability, strict=True)) == TOY["the"]
    lengths = client.analyze().to_dataframe().set_index("length")
    assert (lengths.probability[2], lengths.runs.sum()) == (pytest.approx(0.16), 1000)
    vectors = client.vectors("animals")
    assert vectors.to_dataframe().set_index("word").loc["cat"].tolist() == vectors["cat"]
    assert "toy" in list(pd.DataFrame(client.models()).name)
    findings = client.validate(TOY | {"on": {}}).to_dataframe()
    assert findings.loc[0, ["level", "code", "row"]].tolist() == ["error", "empty_row", "on"]


def test_scores_give_a_line_for_each_text_token_or_word(client):
    texts = pd.Series(["the cat", "", "a yak"])
    scores = client.score_many(texts, model="animals", words=True, bos=True, cache_salt="a")
    assert list(scores.to_dataframe("text").text) == list(texts)
    tokens, words = scores.to_dataframe(by="token"), scores.to_dataframe()
    assert list(tokens.text_id) == [0, 0, 0, 1, 2, 2, 2]
    assert tokens.logprob.sum() == pytest.approx(scores.logprob)
    assert words.loc[3, ["text_id", "text", "word", "start", "end", "unknown"]].tolist() == [
        2,
        "a yak",
        "yak",
        2,
        5,
        True,
    ]
    assert "logprob_corrected" not in words
    other = client.score_many(texts, model="assistant", words=True).to_dataframe()
    assert len(words.merge(other, on=["text_id", "start", "word"])) == 4
    assert client.score_many([]).to_dataframe("token").empty
    with pytest.raises(ValueError, match="words=True"):
        client.score_many(texts).to_dataframe("word")


def test_an_impossible_step_is_not_left_out_of_a_sum(client):
    assert client.score("the sat").to_dataframe().logprob.sum() == -math.inf
    texts = client.score_many(["the cat", "the sat"]).to_dataframe()
    assert (texts.logprob.sum(), texts.perplexity.mean()) == (-math.inf, math.inf)
    with_empty = client.score_many(["the cat", ""], eos=False).to_dataframe()
    assert with_empty.perplexity.mean() == with_empty.perplexity[0]


def test_only_dataframes_need_pandas(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    score = client.score("the cat")
    assert score.to_columns()["token"] == ["the", "cat", "</s>"]
    with pytest.raises(ImportError, match="pip install pandas"):
        score.to_dataframe()


MATRIX = pd.DataFrame.from_dict(TOY, orient="index")
ENTRIES = Table(TOY).to_dataframe()
WORDS = [*TOY, "</s>"]
FRAMES = {
    "matrix": MATRIX,
    "zeros": MATRIX.fillna(0),
    "square": MATRIX.reindex(index=WORDS, columns=WORDS, fill_value=0),
    "a column for each row": pd.DataFrame(TOY),
    "square, a column for each row": pd.DataFrame(TOY).reindex(index=WORDS, columns=WORDS),
    "words in the first column": pd.read_csv(io.StringIO(MATRIX.to_csv())),
    "nullable": MATRIX.convert_dtypes(),
    "entries": ENTRIES,
    "entries in another order": ENTRIES[["probability", "to", "from"]],
    "entries by other names": ENTRIES.set_axis(["word", "next", "p"], axis="columns"),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_dataframe_is_a_table(client, frame):
    assert client.distribution(["cat"], table=frame) == TOY["cat"]
    assert client.score(SEED_0, table=frame).logprob == pytest.approx(-10.8118, abs=1e-4)


@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_a_table_keeps_its_texts_through_a_dataframe(client, tokenizer):
    table = client.train(ORWELL, tokenizer=tokenizer)
    for seed in range(3):
        again = client.generate(table=table.to_dataframe(), seed=seed)
        assert again == client.generate(table=table, seed=seed)


def test_a_faulty_dataframe_is_explained(client):
    with pytest.raises(BadRequestError, match="lists 'the' twice"):
        client.generate(table=pd.concat([ENTRIES, ENTRIES[:1]]))
    with pytest.raises(BadRequestError, match="gives 'the' something that is not a number"):
        client.generate(table=ENTRIES.replace(0.6, math.nan))
    with pytest.raises(ValueError, match="keep_default_na"):
        client.generate(table=pd.read_csv(io.StringIO("from,to,probability\n<s>,null,1")))


@pytest.fixture(scope="module")
def page(browser):  # noqa: F811
    return browser.new_page()


def test_words_stay_text_in_every_view(client, page):
    for word in MARKUP:
        table = Table({"<s>": {word: 1}, word: {"</s>": 1}})
        run = client.generate(table=table, trace=True)
        results = [
            table,
            run,
            run.trace,
            run.trace[0],
            client.generate(table=table),
            client.score(tokens=[word, word], table=table),
            client.distribution(["<s>"], table=table),
            client.decode(table["<s>"], 0.5, trace=True),
            client.validate({"<s>": {word: 1}}),
        ]
        for result in results:
            page.set_content(result._repr_html_())
            assert word in page.inner_text("body").replace("␣", " "), type(result)
            assert page.locator("img, [onmouseover]").count() == 0


def test_a_score_is_darker_where_it_is_more_surprising(client, page):
    page.set_content(client.score_many(["the cat sat the"])._repr_html_())
    chips = page.locator("span").all()
    colours = [chip.evaluate("chip => getComputedStyle(chip).backgroundColor") for chip in chips]
    the, cat, sat, impossible, _ = (float(each.split(",")[-1].strip(" )")) for each in colours)
    assert the < cat == sat < impossible
    assert chips[1].get_attribute("title") == "probability 0.5, 1.00 bits"


def test_bars_are_as_long_as_their_probabilities(client, page):
    page.set_content(client.distribution(["the"])._repr_html_())
    widths = [bar.bounding_box()["width"] for bar in page.locator("td > div").all()]
    assert [width / sum(widths) for width in widths] == pytest.approx(list(TOY["the"].values()))


def test_views_of_long_results_are_cut_and_say_so(client):
    run = client.generate(model="assistant", trace=True, **LONG)
    score = client.score(tokens=run.tokens, model="assistant")
    row = client.distribution(["<s>"], model="assistant")
    assert "expected length is 6.739" in client.analyze()._repr_html_()
    assert "2,970 more steps" in run._repr_html_()
    assert "2,500 more tokens" in score._repr_html_()
    assert f"{len(row) - 30} more tokens" in row._repr_html_()
    assert max(len(each._repr_html_()) for each in (run, score, row)) < 250_000
