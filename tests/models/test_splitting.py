"""Splitting gives the same tokens however the text arrives, and does no more work than it must."""

import re
import unicodedata
from itertools import chain
from unittest import mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nextword.models.tokenizers import TOKENIZERS, blocks
from nextword.models.tokenizers.word_level import align

NAMES = [*TOKENIZERS, "words+lowercase", "characters+lowercase"]
WORDS = ["a", "z", "u", "B", "J", "The", "Lee", "she", "Fig", "Mr", "im", "3", "Mai", "猫", "tis"]
MARKS = [*".....?!,)\"'“”„«»-_", "...", "</s>", "<s>"]
SPACES = [" ", " ", " ", "\n", "\r", "\t", "\xa0"]
RESPELLED = ["e\u0301", "\u0316", "İ", "\u0958", "\u2000", "\u1112\u1161", "’", "‹", "›"]
QUICK = settings(derandomize=True, deadline=None, max_examples=60)

each_tokenizer = pytest.mark.parametrize("tokenizer", [TOKENIZERS[n] for n in NAMES], ids=NAMES)


def texts(fragments):
    return st.lists(st.sampled_from(fragments), max_size=24).map("".join)


PROSE = texts(WORDS + MARKS + SPACES * 2)


def without_ends(tokens):
    return [token for token in tokens if token != "</s>"]


@each_tokenizer
@QUICK
@given(PROSE, PROSE)
@example("A" + " long prompt" * 9 + ", did he ask why?", " she asked")
@example("Oh" + "! a b c" * 7 + "!", "so")
@example("Oh" + "! a b c" * 8 + "!", "so")
@example("Oh!!!!!!!!", "so! what")
@example("at 5 p.m.", "We")
@example("at 5 p.m.)", "We")
@example("see Fig.", "3")
@example("Er kam u. a.", "Lee")
@example("Ask J.", "Lee")
@example("No!)))))", "Lee")
@example("a\n \t", "\nb")
@example("a\r", "\nb")
@example("a</s>", " b")
def test_a_text_splits_after_a_prompt_as_it_does_when_joined(tokenizer, prompt, text):
    is_apart = not prompt or prompt[-1] in " \t\r\n" or text[:1] in " \t\r\n"
    joined = tokenizer.split(prompt + tokenizer.separator * (not is_apart) + text)
    before, after = tokenizer.split(prompt), tokenizer.split_after(prompt)(text, 999)
    if before + after != joined:
        # Only the prompt's own last token may read otherwise once a text follows it: an initial
        # takes its full stop, a quote turns round, or the space before a marker is dropped.
        assert re.search(r"([A-Z]\._?\s*|[\"'“«]_?| )$", prompt)
        if prompt.rstrip().endswith(".") and tokenizer.separator:
            assert joined == [*before[:-2], before[-2] + ".", *after]


@each_tokenizer
@QUICK
@given(st.lists(texts(WORDS + MARKS + SPACES * 3).map(lambda text: text[:12]), max_size=12))
def test_blocks_change_no_token(tokenizer, parts):
    text = " x ".join(parts)
    whole, document = tokenizer.split(text), list(chain(*tokenizer.split_document(text)))
    with mock.patch.object(blocks, "BLOCK", 16):
        assert tokenizer.split(text) == whole
        assert list(chain(*tokenizer.split_document(text))) == document
    assert without_ends(document) == [t for t in without_ends(whole) if t != "<s>"]


@each_tokenizer
@pytest.mark.parametrize("unit", [",", ".)", "。」", '!"', "猫", "a ", "a\n", "<s>", "a</s>"])
def test_reading_stops_soon_after_the_limit(tokenizer, unit, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 64)
    assert 10 < len(tokenizer.split(unit * 100_000, 10)) < 200


@each_tokenizer
@pytest.mark.parametrize("unit", ["a", "a ", ".)", " ", "\n", "A. "])
def test_a_prompt_is_read_once_for_all_of_its_texts(tokenizer, unit):
    split = tokenizer.split_after("So " + unit * 9000)
    with mock.patch.object(tokenizer, "_split_block", wraps=tokenizer._split_block) as spy:
        split("b", 9)
    spy.assert_called_once()
    block, context = spy.call_args.args
    assert len(block) + len(context) < 20


@pytest.mark.parametrize(
    "text",
    ["a" + "\u0301\u0316" * 200_000, ".)" * 100_000, "e\u0301" * 100_000, "\n \u2000" * 50_000],
    ids=["marks", "stops", "accents", "spaces"],
)
@pytest.mark.parametrize("name", ["words", "characters"])
def test_texts_that_would_take_minutes_in_quadratic_time(name, text):
    text = "a" + text
    assert "".join(align(text, TOKENIZERS[name].split(text))) == text


def test_a_long_stretch_without_spaces_is_cut_where_no_token_is_harmed():
    assert TOKENIZERS["words"].split("猫はcat。" * 5000).count("cat") == 5000
    assert TOKENIZERS["whitespace"].split("ab</s>" * 5000) == ["ab", "</s>"] * 5000
    assert list(map(len, TOKENIZERS["words"].split("a" * 20_000))) == [16_384, 3616]


@QUICK
@given(texts(WORDS + RESPELLED))
def test_normalizing_is_nfc(text):
    assert blocks.normalize(text) == unicodedata.normalize("NFC", text)


@each_tokenizer
@QUICK
@given(texts(WORDS + MARKS + SPACES + RESPELLED))
def test_alignment_keeps_its_place_through_any_respelling(tokenizer, text):
    tokens = tokenizer.split(text + " 7 8")
    pieces = align(text + " 7 8", tokens)
    assert len(pieces) == len(tokens)
    assert "".join(pieces) == text + " 7 8"
    assert pieces[-1].strip() == "8"
    assert pieces[tokens.index("7")].endswith("7")


def test_a_piece_is_its_token_as_typed():
    text = "„Cafe\u0301“,  _so_ 'TIS. </s> No"
    pieces = align(text, TOKENIZERS["words+lowercase"].split(text))
    assert pieces == ["„", "Cafe\u0301", "“", ",", "  _so", "_ 'TIS", ".", " </s>", " No"]
