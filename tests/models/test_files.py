import bz2
import gzip
import json
import lzma
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from nextword import files
from nextword.errors import NextwordError
from nextword.json_text import MAX_DEPTH, parse_json
from nextword.models.formats import load_model, save_model
from nextword.models.ngram.training import SMOOTHINGS, train
from nextword.models.table.model import Table
from tests.corpora import SAM, made_up_text
from tests.helpers import TOY, logprobs_of, run_loop

FILES = Path(__file__).parent / "files"
ODD_TABLE = {"<s>": {"b c": 1 / 3, "1984": 2 / 3, "é": 0}, "b c": {"</s>": 1}, "1984": {"b c": 1}}


def through(model, *paths):
    for path in paths:
        save_model(model, path)
        model = load_model(path)
    return model


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_table_loads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    text = json.dumps(ODD_TABLE, indent=2, ensure_ascii=False).replace("\n", newline)
    mark = "\ufeff" * (encoding == "utf-16-be")
    (tmp_path / "t.JSON").write_bytes((mark + text).encode(encoding))
    assert load_model(tmp_path / "t.JSON").rows == ODD_TABLE


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le", "utf-32"])
def test_text_in_another_encoding_is_not_guessed_at(tmp_path, encoding):
    (tmp_path / "c.txt").write_bytes("un\ndéjà".encode(encoding))
    with pytest.raises(NextwordError, match="--encoding"):
        files.read_text(tmp_path / "c.txt")


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
    path = tmp_path / "corpus"
    path.write_bytes(compress(b"a" * 10_000))
    assert files.read_bytes(path) == b"a" * 10_000
    path.write_bytes(compress(b"a" * 10_001))
    with pytest.raises(NextwordError, match="over 10,000 bytes"):
        files.read_bytes(path)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_archive_is_refused(tmp_path, compress):
    (tmp_path / "corpus").write_bytes(compress(made_up_text(999).encode())[:-20])
    with pytest.raises(NextwordError, match="cannot be read"):
        files.read_bytes(tmp_path / "corpus")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{\n  'a': 1}", "line 2, column 3.*Python"),
        ('{"a": True}', "line 1, column 7.*Python"),
        ('{"a": 1,}', "line 1, column .*trailing comma"),
        ("{“a”: 1}", "curly"),
        ("{seed: 0}", "your shell"),
        ('{"a": NaN}', "no NaN"),
        ("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "levels deep"),
        ("[" * 100_000, "Broken JSON"),
    ],
    ids=range(8),
)
def test_broken_json_says_where_and_why(text, message):
    with pytest.raises(NextwordError, match=message):
        parse_json(text)


def test_json_at_the_depth_limit_is_read():
    assert len(parse_json("[" * MAX_DEPTH + "]" * (MAX_DEPTH - 1) + ", []]")) == 2


@pytest.mark.parametrize("document", [TOY, ODD_TABLE, TOY | {"<tokenizer>": "characters"}])
def test_a_table_loses_nothing_through_every_format(tmp_path, document):
    table = Table(document)
    back = through(table, *(tmp_path / f"t.{end}" for end in ("safetensors", "arpa.gz", "json")))
    assert back.tokenizer.name == table.tokenizer.name
    assert [(word, list(row)) for word, row in back.rows.items()] == [
        (word, list(row)) for word, row in table.rows.items()
    ]
    for word, row in table.rows.items():
        assert back.rows[word] == pytest.approx(row, rel=1e-13)


@pytest.mark.parametrize("ending", ["safetensors", "arpa", "lm.gz"])
@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize(
    ("tokenizer", "order"), [("whitespace", 1), ("words", 3), ("characters", 5)]
)
def test_an_ngram_model_survives_saving(tmp_path, ending, smoothing, tokenizer, order):
    model = train([made_up_text(500) + "\t<U+0020>"], tokenizer, order, smoothing)
    back = through(model, tmp_path / f"m.{ending}")
    assert (back.tokenizer.name, back.smoothing) == (model.tokenizer.name, smoothing)
    assert back.vocab.tokens == model.vocab.tokens
    tokens = model.tokenizer.splitter.split(made_up_text(200, seed=1))
    assert logprobs_of(back, tokens) == pytest.approx(logprobs_of(model, tokens), abs=1e-5)
    assert run_loop(back, ignore_eos=True).text == run_loop(model, ignore_eos=True).text


def test_only_unsmoothed_bigrams_become_a_table(tmp_path):
    model = train([SAM], "whitespace", 2, "none")
    table = through(model, tmp_path / "m.json")
    assert all(run_loop(table, seed=s).text == run_loop(model, seed=s).text for s in range(20))
    with pytest.raises(NextwordError, match="only unsmoothed bigrams"):
        save_model(train([SAM]), tmp_path / "lossy.json")
    assert not (tmp_path / "lossy.json").exists()


def test_version_1_files_still_open():
    """Never write these files again: they stand for what users have on disk."""
    model = load_model(FILES / "ngram-v1.safetensors")
    assert (model.order, model.tokenizer.name, model.smoothing) == (3, "words", "kneser-ney")
    assert run_loop(model, seed=1).text == "on ran on ran, too."
    assert logprobs_of(model, ["The", "yak", "sat", ".", "</s>"]).sum() == pytest.approx(-12.507752)
    assert load_model(FILES / "table-v1.safetensors").rows == TOY


def test_a_model_file_cut_anywhere_names_the_file_and_the_place(tmp_path):
    content = (FILES / "ngram-v1.safetensors").read_bytes()
    for length in range(0, len(content), 13):
        (tmp_path / "m.safetensors").write_bytes(content[:length])
        with pytest.raises(
            NextwordError, match=rf"m.safetensors: It is cut off at byte {length:,}"
        ):
            load_model(tmp_path / "m.safetensors")


def test_other_safetensors_files_are_told_apart(tmp_path):
    path, weights = tmp_path / "m.safetensors", {"w": np.zeros(2)}
    for metadata, message in [
        (None, "not a nextword model"),
        ({"nextword": '{"version": 99}'}, "Upgrade"),
    ]:
        safetensors.numpy.save_file(weights, path, metadata)
        with pytest.raises(NextwordError, match=message):
            load_model(path)


def test_an_interrupted_write_leaves_the_earlier_file_whole(tmp_path):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    (tmp_path / "m.arpa").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        files.write_atomically(tmp_path / "m.arpa", interrupted())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.arpa": "earlier"}
