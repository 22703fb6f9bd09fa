"""`score` by the word and by the line, and what `compare` says of spelling."""

import csv
import io
import json
import math
import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

from nextword.cli import main
from nextword.models.formats.csv_cells import read_word
from nextword.models.ngram.training import train
from nextword.models.table.model import Table
from tests.tiny_llama import make_tiny_llama


def run(*arguments, text=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), text, catch_exceptions=False)
    return result.stdout or result.stderr


def rows(text, *options):
    printed = run("score", "--lines=-", *options, text=text)
    return list(csv.DictReader(io.StringIO(printed.removeprefix("\ufeff"))))


def test_each_line_is_scored_alone_and_keeps_its_number():
    found = rows("\ufeffthe cat\r\n\r\n  a dog \rthe sat")
    assert [(row["line"], row["text"]) for row in found] == [
        ("1", "the cat"),
        ("3", "a dog"),
        ("4", "the sat"),
    ]
    assert [math.exp(float(row["logprob"])) for row in found] == pytest.approx([0.03, 0.016, 0])
    [cat] = rows("cat", "--prompt=the", "--no-eos")
    assert float(cat["perplexity"]) == pytest.approx(2)
    assert "no text to score" in run("score", "--lines=-", text=" \n")


def test_text_stays_text_in_a_spreadsheet():
    lines = ["=1+1", "+a", "-a", "@SUM(A1)", "007", "TRUE", 'a,"b";c', "a\tb", "\x1b[2J", "'tis"]
    cells = [row["text"] for row in rows("\n".join(lines))]
    assert [cell[0] for cell in cells[:6]] == ["'"] * 6
    assert "".join(cells).isprintable()
    assert list(map(read_word, cells)) == lines
    assert rows("She has 2 cats at home.")[0]["text"] == "She has 2 cats at home."
    assert [row["word"] for row in rows("a =1+1", "--words")] == ["a", "'=1+1"]


def test_words_by_the_line_are_the_servers(client):
    found = rows("the cat\nthe yak ran", "--words", "--model=animals")
    assert list(found[0]) == ["line", "word", "start", "end", "logprob", "unknown"]
    served = client.score("the yak ran", model="animals", words=True).words
    assert [list(row.values()) for row in found[2:]] == [
        list(map(str, [2, each.word, each.start, each.end, each.logprob, each.unknown]))
        for each in served
    ]
    assert "yak" in next(
        line for line in run("score", "a yak", "--words").splitlines() if "yes" in line
    )


def test_a_transformer_scores_a_text_a_file_and_a_line_alike(tmp_path):
    for sentencepiece in (False, True):
        folder = make_tiny_llama(tmp_path / str(sentencepiece), sentencepiece=sentencepiece)
        for options in ([], ["--bos"]):
            options = ["--model", folder, "--words", *options]
            text, file, line = (
                json.loads(run("score", source, "--json", *options, text="the cat"))
                for source in ("the cat", "--file=-", "--lines=-")
            )
            assert text["words"] == file["words"] == line["words"]
            assert text["perplexity"] == file["perplexity"]
    corrected = [float(row["logprob_corrected"]) for row in rows("the cat", *options)]
    assert corrected == [word["logprob_corrected"] for word in text["words"]]


def test_many_lines_go_to_the_model_in_one_call(monkeypatch):
    calls, score_ids = [], Table.score_ids
    monkeypatch.setattr(Table, "score_ids", lambda *given: calls.append(1) or score_ids(*given))
    assert len(rows("the cat\n" * 1000)) == 1000
    assert len(calls) == 2


def test_a_terminal_shows_the_progress_and_the_csv_does_not():
    terminal, errors = pty.openpty()
    command = [sys.executable, "-m", "nextword", "score", "--lines=-"]
    printed = subprocess.check_output(command, input=b"the cat\n" * 3, stderr=errors)
    os.close(errors)
    assert b"3/3" in os.read(terminal, 10_000)
    os.close(terminal)
    assert len(printed.splitlines()) == 4


def test_compare_says_when_spelling_decides_the_order(tmp_path):
    """The trigram predicts far better, but has to spell a word that the unigram knows."""
    common, rare = "one two three four five six\n", "extraordinarily\n"
    train([common * 20], "whitespace").save(tmp_path / "better.arpa")
    train([common * 20 + rare], "whitespace", 1).save(tmp_path / "wider.arpa")
    command = ["compare", tmp_path / "better.arpa", tmp_path / "wider.arpa", "--file=-"]
    text = common * 3 + rare
    reply = json.loads(run(*command, "--json", text=text))
    (better, wider), [reversal] = reply["results"], reply["reversals"]
    assert (better["spelling"], wider["spelling"]) == (8 * 15 / len(text), 0)
    cheaper = better["bits_per_byte"] - (8 - reversal["tie_at"]) * 15 / len(text)
    assert cheaper == pytest.approx(wider["bits_per_byte"])
    assert f"under {reversal['tie_at']:.1f} bits, better would beat wider" in run(
        *command, text=text
    )
    assert "decides" not in run(*command, text=common * 30 + rare)


def test_a_spreadsheets_quotes_are_not_scored(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b'the cat\r\n"Yes, a ""dog"""\r\n')
    rows = map(json.loads, run("score", "--lines", path, "--json").splitlines())
    assert [(row["line"], row["text"]) for row in rows] == [(1, "the cat"), (2, 'Yes, a "dog"')]
    for delimiter in ",;":
        path.write_text("id,text\n1,the cat\n".replace(",", delimiter))
        assert "Line 1 has 2 cells" in run("score", "--lines", path)


def test_line_ends_change_no_figure_of_any_kind_of_model(tmp_path):
    printed, compared = set(), ("toy", "assistant", make_tiny_llama(tmp_path / "m"))
    for end in ("\n", "\r\n", "\r"):
        (tmp_path / "a.txt").write_bytes(f"the cat{end}a dog{end}".encode())
        printed.add(run("compare", *compared, "--file", tmp_path / "a.txt", "--json"))
    assert len(printed) == 1 and len(json.loads(printed.pop())["results"]) == 3


def test_no_eos_is_advised_only_for_the_last_token():
    printed = run("score", "the </s> a dog", "--no-eos")
    assert "never stops after 'the'. The text has a break there." in printed
