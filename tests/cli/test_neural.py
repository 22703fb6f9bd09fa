"""`train --kind neural`, `similar` and `compare`."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from nextword.cli import main, train
from nextword.models.formats import load_model, save_model
from nextword.models.ngram.training import train as train_ngrams
from nextword.models.specs import BUNDLED

CORPUS = BUNDLED / "animals.txt"


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_the_command_beside_animals_makes_it(tmp_path, monkeypatch):
    [options] = re.findall(r"nextword train animals\.txt (.*)", (BUNDLED / "README.md").read_text())
    monkeypatch.chdir(tmp_path)
    assert "training loss  held-out loss" in run("train", CORPUS, *options.split()).stdout
    made, bundled = (load_model(folder / "animals.safetensors") for folder in (tmp_path, BUNDLED))
    assert made.vocab.tokens == bundled.vocab.tokens
    # Another processor rounds its sums differently.
    np.testing.assert_allclose(made.network.embeddings, bundled.network.embeddings, atol=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o m.safetensors --epochs 3", "--epochs goes with --kind neural"),
        ("-o m.safetensors --order 6", "from 1 to 5"),
        ("-o m.safetensors --kind neural --order 1", "from 2 to 33"),
        ("-o m.safetensors --kind neural --smoothing none", "--smoothing goes with --kind ngram"),
        ("-o m.arpa --kind neural", "saved as .safetensors"),
    ],
)
def test_options_of_the_other_kind_are_refused(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = run("train", CORPUS, *options.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_large_vocabulary_is_warned_of_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "MULTIPLICATIONS_A_MINUTE", 10**4)
    text = "".join(f"the word{n} ends\n" for n in range(100))
    options = ["--kind", "neural", "--dim", 1, "--hidden", 2, "--epochs", 1]
    lines = run("train", "-o", tmp_path / "m.safetensors", *options, input=text).output.splitlines()
    assert "102 words and 400 tokens" in lines[0]
    assert "--min-count 2: 2 words" in lines[1]
    assert lines[3].startswith("epoch")


def test_similar_prints_what_the_server_sends(server):
    assert json.loads(run("similar", "park", "--json").stdout) == server.ok("/similar", word="park")


def test_perplexity_is_compared_only_where_vocabularies_agree(tmp_path):
    for name, tokenizer in [("words", "lines"), ("letters", "characters")]:
        save_model(train_ngrams([CORPUS.read_text()], tokenizer), tmp_path / f"{name}.arpa")
    models = [tmp_path / "letters.arpa", "animals", tmp_path / "words.arpa", "toy"]
    text = "the dog slept on the sofa\na yak ran\n"

    def compared(*specs):
        return json.loads(run("compare", *specs, "--file", "-", "--json", input=text).stdout)

    letters, animals, words, toy = compared(*models)["results"]
    assert letters["perplexity"] is toy["perplexity"] is toy["bits_per_byte"] is None
    assert min(animals["perplexity"], words["perplexity"], letters["bits_per_byte"]) > 0
    alone = json.loads(
        run("score", "--file", "-", "--model", "animals", "--json", input=text).stdout
    )
    assert animals.items() <= (alone | {"kind": "neural", "spelling": 8 * 3 / len(text)}).items()
    assert [each["perplexity"] for each in compared(*models[:2])["results"]] == [None, None]
    assert compared("animals")["results"] == [animals]


def test_score_leads_with_bits_per_byte_when_words_are_unknown():
    def first_line(text):
        return run("score", "--file", "-", "--model", "animals", input=text).stdout.splitlines()[0]

    assert first_line("the yak ran").startswith("bits per byte")
    assert first_line("the cat ran").startswith("tokens")
