"""Stop strings, and text that the model did not choose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.engine.request import NO_CAP
from nextword.loop.output import ForcedCompletion
from nextword.loop.sampling import SamplingParams
from nextword.loop.scoring import score
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.tokenizers.word_level import align
from tests.helpers import SEED_0, run_loop


@pytest.mark.parametrize(
    ("stop", "text", "steps"),
    [("sat on", "a cat ", 4), ("t o", "a cat sa", 4), ("ru", "a cat sat on a ", 6), ("a", "", 1)],
)
def test_the_text_is_cut_before_a_stop_string(toy, stop, text, steps):
    run = run_loop(toy, stop=(stop,))
    assert (run.text, len(run.tokens), run.finish_reason) == (text, steps, "stop")


def test_a_possible_beginning_is_held_and_then_released(toy):
    run = run_loop(toy, stop=("cat slept", "dog ran"))
    assert run.texts[:3] == ["a", " ", "cat sat"]
    assert run.texts[-2:] == [" ", "dog"]
    assert run_loop(toy, stop=("cat slept",), max_tokens=2).text == "a cat"


def test_stop_strings_wait_for_min_tokens(toy):
    assert run_loop(toy, stop=(" a ",), min_tokens=6).text == "a cat sat on a rug and"


@given(st.integers(0, len(SEED_0) - 1), st.integers(1, 12), st.integers(1, 5))
def test_any_part_of_the_text_stops_it_at_any_chunk_size(toy, start, length, chunk):
    stop = SEED_0[start : start + length]
    assert run_loop(toy, stop=(stop,), chunk=chunk).text == SEED_0[: SEED_0.index(stop)]


FRAGMENTS = [
    "a",
    "Mr.",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\n\n",
    ".",
    '"',
    "'",
    "e\u0301",
    "猫",
    "\xa0",
    "<s>",
    "</s>",
]


@pytest.mark.parametrize("name", TOKENIZERS)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_aligned_pieces_join_to_the_text(name, text):
    tokens = TOKENIZERS[name].split(text)
    pieces = align(text, tokens)
    assert len(pieces) == len(tokens)
    assert "".join(pieces) == (text if tokens else "")


def test_each_piece_is_its_own_token_as_typed():
    text = '"Cafe\u0301,"  she said. No'
    pieces = align(text, TOKENIZERS["words"].split(text))
    assert pieces == ['"', "Cafe\u0301", ",", '"', "  she", " said", ".", "", " No"]


def test_a_forced_text_has_the_models_real_scores(toy):
    prompt, given = (
        toy.tokenizer.encode("the", NO_CAP),
        toy.tokenizer.encode_reply("cat  flew", NO_CAP),
    )
    run = ForcedCompletion(toy, prompt, SamplingParams(), given, toy.tokenizer.pieces(given))
    run.advance(99)
    assert (run.text, run.tokens, run.finish_reason) == (
        "cat  flew",
        ["cat", "flew", "</s>"],
        "stop",
    )
    assert run.logprobs == score(toy, prompt, [given])[0]["logprobs"]
