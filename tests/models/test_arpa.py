import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from nextword import files
from nextword.errors import NextwordError
from nextword.models.formats import arpa_reader, load_model
from tests.helpers import distribution_after, logprobs_of, run_loop

CLEAN = r"""\data\
ngram 1=5
ngram 2=3
ngram 3=1

\1-grams:
-2.0	<unk>
-99	<s>	-0.5
-0.7	</s>
-0.4	tea	-0.25
-0.6	milk	0.1

\2-grams:
-0.2	<s> tea	-0.3
-0.3	tea milk	-0.15
-0.1	milk </s>

\3-grams:
-0.05	<s> tea milk

\end\
"""
SENTENCES = ["tea", "milk", "</s>", "tea", "tea", "yak", "</s>", "milk", "tea", "</s>"]
BY_THE_RULE = [-0.2, -0.05, -0.25, -0.2, -0.95, -2.25, -0.7, -1.1, -0.3, -0.95]


@pytest.fixture(autouse=True, params=[1, 30, 2**18])
def in_blocks_of(request, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", request.param)


def parse_arpa(text):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model.arpa")).write_bytes(text.encode())
        return arpa_reader.parse_arpa(files.read_blocks(path))


def log10(model, tokens):
    return logprobs_of(model, tokens) / math.log(10)


AS_TOOLKITS_WRITE = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "spaces": CLEAN.replace("\t", "  "),
    "preamble": "Made by a toolkit.\nThe data starts at: \\data\\\nngram 1=nr\n\\1-grams:\n"
    + CLEAN,
    "padded counts": CLEAN.replace("ngram 2=3", "ngram  2=      3"),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "capital unk": CLEAN.replace("<unk>", "<UNK>"),
    "start at zero": CLEAN.replace("-99", "0"),
    "empty order": CLEAN.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\n\\end"),
    "no last newline": CLEAN.rstrip(),
}


@pytest.mark.parametrize("text", AS_TOOLKITS_WRITE.values(), ids=AS_TOOLKITS_WRITE)
def test_scores_follow_the_backoff_rule(text):
    model = parse_arpa(text)
    assert log10(model, SENTENCES) == pytest.approx(BY_THE_RULE, abs=1e-6)
    sampled = run_loop(model, max_tokens=200, ignore_eos=True).tokens
    assert sampled == run_loop(parse_arpa(CLEAN), max_tokens=200, ignore_eos=True).tokens
    assert set(sampled) == {"tea", "milk", "</s>"}


def test_rows_that_do_not_sum_to_one_are_renormalised():
    shares = distribution_after(parse_arpa(CLEAN)).probabilities()
    weights = 10 ** np.array([-np.inf, -np.inf, -1.2, -0.2, -1.1])
    assert shares == pytest.approx(weights / weights.sum())


def test_an_ngram_whose_parts_are_not_listed():
    model = parse_arpa(CLEAN.replace("<s> tea milk", "milk tea tea"))
    tokens = ["milk", "tea", "tea", "tea"]
    assert log10(model, tokens) == pytest.approx([-1.1, -0.3, -0.05, -0.65], abs=1e-6)
    row = distribution_after(model, "milk", "tea")
    assert row.entry(model.vocab.ids["tea"])[1] == pytest.approx(-0.05 * math.log(10))


def test_unigrams_alone_and_no_unk():
    model = parse_arpa("\\data\\\nngram 1=2\n\\1-grams:\n-0.3 a\n-0.3 </s>\n\\end\\\n")
    assert log10(model, ["a", "yak"]) == pytest.approx([-0.3, -100])
    assert run_loop(model, max_tokens=99).finish_reason == "stop"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", r"no \\data\\ line"),
        ("2=3", "2=4", "promises 4 2-grams, and 3"),
        ("-0.3\ttea milk", "x\ttea milk", "Line 15: the log-probability 'x' is not a number"),
        ("-0.3\ttea milk", "nan\ttea milk", "Line 15: the log-probability 'nan'"),
        ("-0.3\ttea milk", "0.3\ttea milk", "Line 15: .* above 0"),
        ("milk </s>", "milk yak", "Line 16: 'yak' is not among"),
        ("milk </s>", "milk", "Line 16: expected"),
        ("milk </s>", "tea milk", "'tea milk' twice"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(NextwordError, match=message):
        parse_arpa(CLEAN.replace(old, new))


def test_a_file_cut_anywhere_is_refused():
    for length in range(len("\\data\\"), len(CLEAN) - 1):
        with pytest.raises(NextwordError, match=r"^Line \d+: "):
            parse_arpa(CLEAN[:length])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1", "utf-16-le"])
def test_a_file_is_read_by_its_mark_or_a_named_encoding(tmp_path, encoding):
    path = tmp_path / "m.arpa"
    path.write_bytes(CLEAN.replace("tea", "thé").replace("\n", "\r\n").encode(encoding))
    if encoding in ("latin-1", "utf-16-le"):
        with pytest.raises(NextwordError, match="--encoding"):
            load_model(path)
        model = load_model(path, encoding)
    else:
        model = load_model(path)
    assert log10(model, ["thé", "milk"]) == pytest.approx(BY_THE_RULE[:2], abs=1e-6)


def test_long_words_and_numbers_and_words_that_share_their_start():
    words = [f"{stem}{n}" for stem in ("", "é" * 7, "x" * 16, "a\x01") for n in range(60)]
    words += [stem + tail for stem in ("a", "x" * 15, "x" * 16) for tail in ("", "\0", "\0\0", "y")]
    bigrams = [f"-0.{n + 1:03}{'0' * 20 * (n % 2)} {word} {word}" for n, word in enumerate(words)]
    sections = "\n".join(["\\1-grams:", *(f"-3 {word}" for word in words), "\\2-grams:", *bigrams])
    model = parse_arpa(f"\\data\\\nngram 1=252\nngram 2=252\n{sections}\n\\end\\\n")
    found = [log10(model, [word, word])[1] for word in words]
    assert found == pytest.approx([-(n + 1) / 1000 for n in range(252)], abs=1e-6)


def test_a_number_is_read_as_python_reads_it():
    rng = np.random.default_rng(0)
    texts = [f"{-10 * rng.random():.{rng.integers(14)}f}" for _ in range(2000)]
    texts += ["0", "-0", "-5.", "-.5", "-99", "-12.5", "0.25", "-1e-05", "-1.5E3", "-inf"]
    numbers = arpa_reader.Fields(" ".join(texts)).numbers(np.arange(len(texts)))
    assert numbers.tolist() == list(map(float, texts))
    for text in ("-", "-.", "-1.2.3", "-1,5", "-1.5x"):
        with pytest.raises(ValueError, match="could not convert"):
            arpa_reader.Fields(text).numbers(np.arange(1))
