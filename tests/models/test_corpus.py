import json
import textwrap
from pathlib import Path

import pytest
from safetensors import safe_open

from nextword.errors import NextwordError
from nextword.models.corpus import read_corpus
from nextword.models.formats import load_model, save_model
from nextword.models.ngram.training import fit_ngrams, fit_table, train
from nextword.models.report import report_on
from nextword.models.table.model import Table
from nextword.models.tokenizers import TOKENIZERS
from tests.corpora import SAM, train_table

FILES = Path(__file__).parent / "files"
NAMES = "".join(f"Ann{n} {'F. ' * (n % 2)}Lee{'?' * (n % 50 == 0)}\n" for n in range(4000))
TOKENIZED = 'it is hot .\n" is it ? " she asked .\n" yes . "\nchapter 2\nmr. lee left .\n'
CHAT = """\
[12:01] Ann: are you coming to the thing tonight?
[12:01] bob: yeah
[12:02] Ann: ok
[12:04] bob: is there food there or should i eat before i come
[12:04] Ann: Pizza!
[12:05] bob: nice :)
[12:09] Ann: see you at eight.
"""
VERSE = "The rain came down,\nThe wind blew hard across the empty town,\nAnd we\nWent home.\n" * 9
LONG_SENTENCE = "It was a day when, " + "the rain fell and the wind blew, " * 40 + "all night."


def tokens_of(corpus):
    return " ".join(corpus.vocabulary.tokens[number] for number in corpus.ids)


def version_of(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["nextword"])["version"]


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [
        pytest.param(SAM, "lines", id="Sam"),
        pytest.param(SAM.replace("\n", "\r\n"), "lines", id="CRLF"),
        pytest.param(SAM.replace("\n", "\r"), "lines", id="CR"),
        pytest.param(NAMES, "lines", id="names"),
        pytest.param(TOKENIZED, "whitespace", id="tokenized"),
        pytest.param(CHAT, "lines", id="chat"),
        pytest.param("Is it hot?\nit is.\n" * 9, "lines", id="answers in lower case"),
        pytest.param(VERSE, "words", id="verse"),
        pytest.param("Quoi ?\nRien !\nVraiment ?\nOui.\n", "words", id="French"),
        pytest.param("猫だ。犬だ。鳥だ。魚だ。\n「はい」\n" * 9, "words", id="a paragraph a line"),
        pytest.param(SAM.replace("\n", ".\n"), "words", id="full stops"),
        pytest.param(SAM.replace("\n", "\n\n"), "words", id="paragraphs"),
        pytest.param("two\nlines\n", "words", id="two lines"),
        pytest.param(textwrap.fill(LONG_SENTENCE), "words", id="one wrapped sentence"),
        pytest.param(textwrap.fill("The cat sat on the mat all day. " * 9, 12), "words", id="thin"),
    ],
)
def test_a_list_is_told_from_prose(text, tokenizer):
    assert read_corpus([text]).tokenizer.name == tokenizer
    assert read_corpus([text], "words").tokenizer.name == "words"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [("Tea is hot.\nit is good.\nwe like it.\nso do they.\n", 4), (TOKENIZED * 9, 45), (CHAT, 7)],
)
def test_each_line_of_informal_text_is_a_sentence(text, sentences):
    assert tokens_of(read_corpus([text])).count("</s>") == sentences


@pytest.mark.parametrize("odd", ["Tea", "“ tea", '"tea', "3 teas", "(tea)", "-- tea", "🙂", "I"])
@pytest.mark.parametrize(("stop", "joined"), [(".", 0), (" .", 0), ("?", 8), ("!", 8), ("...", 8)])
def test_one_odd_sentence_does_not_spoil_the_rest(odd, stop, joined):
    text = f"{odd} is hot{stop}\n" + f"it is good{stop}\n" * 99
    assert tokens_of(read_corpus([text], "words")).count("</s>") == 100 - joined


def test_no_text_is_lost_to_the_choice():
    assert tokens_of(read_corpus(iter(["a", NAMES, NAMES, "b"]))).count("</s>") == 8002


def test_a_corpus_file_and_a_table_record_the_choice(tmp_path):
    (tmp_path / "sam.corpus.txt").write_text(SAM)
    assert load_model(tmp_path / "sam.corpus.txt").tokenizer.name == "lines"
    assert train_table([SAM]).to_document()["<tokenizer>"] == "lines"


def test_rare_words_are_counted_after_lowercasing():
    corpus = read_corpus(["Yak saw Mr. Lee. The yak saw mr. Kim."], lowercase=True, min_count=2)
    assert tokens_of(corpus) == "<s> yak saw mr. <unk> . </s> <unk> yak saw mr. <unk> . </s>"
    assert corpus.vocabulary.tokens[3:] == ["yak", "saw", "mr.", "."]
    with pytest.raises(NextwordError, match="at least 9 times"):
        read_corpus([SAM], min_count=9)


def test_a_word_past_the_limit_is_unknown():
    assert tokens_of(read_corpus([f"{'a' * 200} {'b' * 201}"])) == f"<s> {'a' * 200} <unk> </s>"


@pytest.mark.parametrize("ending", ["json", "safetensors", "arpa"])
@pytest.mark.parametrize("fit", [fit_table, lambda corpus: fit_ngrams(corpus, 2, "none")])
def test_every_format_records_the_options(tmp_path, ending, fit):
    save_model(fit(read_corpus([SAM], lowercase=True, min_count=2)), tmp_path / f"m.{ending}")
    name = load_model(tmp_path / f"m.{ending}").tokenizer.name
    assert name == "lines+lowercase+min_count=2"
    assert TOKENIZERS[name].split("I AM\nSam") == ["i", "am", "</s>", "sam"]


@pytest.mark.parametrize("name", ["word", "words+", "words+min_count=0", "+lowercase", 3, []])
def test_a_bad_tokenizer_name_is_a_finding(name):
    with pytest.raises(NextwordError, match="must be one of"):
        Table({"<tokenizer>": name, "<s>": {"</s>": 1}})


@pytest.mark.parametrize("make", [train, train_table])
def test_a_file_gets_the_newest_version(tmp_path, make):
    save_model(make([SAM], "words"), tmp_path / "m.safetensors")
    assert version_of(tmp_path / "m.safetensors") == 2


def test_a_version_2_file_opens():
    """Never write this file again: it stands for what users have on disk."""
    model = load_model(FILES / "lines-v2.safetensors")
    assert model.tokenizer.name == "lines+lowercase+min_count=2"
    assert model.vocab.tokens[3:] == ["i", "am", "sam"]


def test_an_older_model_with_a_long_token_opens_and_saves(tmp_path):
    long, arpa = "z" * 5000, tmp_path / "m.arpa"
    save_model(train([SAM], "words"), arpa)
    arpa.write_text(arpa.read_text().replace("eggs", long))
    save_model(load_model(arpa), tmp_path / "m.safetensors")
    model = load_model(tmp_path / "m.safetensors")
    assert long in model.vocab.tokens
    assert [warning["code"] for warning in report_on(model)["warnings"]] == ["long_token"]


def test_a_table_names_the_word_that_it_cannot_hold():
    with pytest.raises(NextwordError, match="cannot hold the word '<tokenizer>'"):
        train_table(["Use the <tokenizer> tag."])
