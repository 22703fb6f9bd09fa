import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.engine.generation import Generation
from nextword.engine.limits import NO_LIMITS
from nextword.engine.request import NO_CAP, Request
from nextword.errors import NextwordError
from nextword.loop.generate import generate
from nextword.loop.sampling import SamplingParams, draws
from nextword.loop.scoring import score
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.function import FunctionModel
from nextword.models.table.model import Table
from tests.helpers import SEED_0, TOY, run_loop


def test_seed_0_is_the_lessons_sentence(toy):
    run = run_loop(toy, seed=0)
    assert (run.text, run.finish_reason, run.tokens[-1]) == (SEED_0, "stop", "</s>")
    assert sum(run.logprobs) == pytest.approx(-10.8118, abs=5e-5)
    drawn = [round(u, 3) for _, u, _, _ in generate(toy, NO_PROMPT, SamplingParams(seed=0))]
    assert (drawn[0], drawn[1], drawn[-1]) == (0.637, 0.270, 0.935)


def test_seed_2(toy):
    assert run_loop(toy, seed=2).text == "the cat slept"


def test_greedy_cycles_to_the_cap(toy):
    run = run_loop(toy, temperature=0)
    assert (run.tokens, run.finish_reason) == (["the", "cat", "sat", "on"] * 5, "length")


def test_over_twenty_seeds_sampling_always_stops_and_greedy_never(toy):
    assert {run_loop(toy, seed=s).finish_reason for s in range(20)} == {"stop"}
    assert {run_loop(toy, seed=s, temperature=0).finish_reason for s in range(20)} == {"length"}


def test_lengths_over_a_thousand_seeds(toy):
    lengths = [len(run_loop(toy, seed=s, max_tokens=9999).tokens) - 1 for s in range(1000)]
    assert (np.median(lengths), np.mean(lengths), max(lengths)) == (5, 6.802, 53)
    assert sum(run_loop(toy, seed=s).finish_reason == "length" for s in range(1000)) == 43


def test_draws_in_blocks_are_the_draws_one_by_one():
    rng = np.random.default_rng(7)
    assert list(draws(7, 3000)) == [rng.random() for _ in range(3000)]
    assert list(draws(-1, 5)) == list(draws(2**64 - 1, 5))


def test_a_table_that_never_stops_ends_at_the_cap():
    run = run_loop(Table({"<s>": {"x": 1}, "x": {"x": 1}}), max_tokens=3)
    assert (run.text, run.finish_reason) == ("x x x", "length")


def test_no_tokens_is_meant(toy):
    run = run_loop(toy, max_tokens=0)
    assert (run.text, run.tokens, run.finish_reason) == ("", [], "length")


def test_an_end_on_the_last_step_is_a_stop(toy):
    assert run_loop(toy, seed=2, max_tokens=4).finish_reason == "stop"
    assert run_loop(toy, seed=2, max_tokens=4, ignore_eos=True).finish_reason == "length"


def test_ignore_eos_starts_a_new_sentence(toy):
    run = run_loop(toy, seed=2, max_tokens=6, ignore_eos=True)
    assert run.tokens == ["the", "cat", "slept", "</s>", "a", "dog"]
    assert run.text == "the cat slept a dog"


def test_min_tokens_are_out_before_the_end_that_counts(toy):
    assert len(run_loop(toy, seed=2, min_tokens=3).tokens) == 4
    assert len(run_loop(toy, seed=2, min_tokens=4).tokens) > 4


@pytest.mark.parametrize(
    ("prompt", "text"), [("the", " cat"), ("the ", "cat"), ("Zebra THE", " cat")]
)
def test_the_text_joins_on_to_the_prompt(toy, prompt, text):
    assert run_loop(toy, prompt, seed=8, max_tokens=1).text == text


@pytest.mark.parametrize("prompt", ["<s>", "<s> <s>", "a dog </s>", "a dog\n", "</s>", "a <s>"])
def test_typed_markers_start_a_sentence(toy, prompt):
    assert run_loop(toy, prompt, seed=2).tokens == run_loop(toy, seed=2).tokens


def test_a_word_without_a_row_is_named(toy):
    with pytest.raises(NextwordError, match="'zebra'"):
        run_loop(toy, "the zebra")


def test_needs_word_keeps_the_end_off_until_a_word_is_out():
    table = Table(
        {"<s>": {"</s>": 0.9, ",": 0.1}, ",": {"</s>": 0.9, "hi": 0.1}, "hi": {"</s>": 1}}
    )
    assert {run_loop(table, seed=s, needs_word=True).text for s in range(20)} == {", hi"}
    assert run_loop(Table({"<s>": {"</s>": 1}}), needs_word=True).tokens == ["</s>"]


WORDS = [
    "I",
    "i",
    "can",
    "CAN",
    "That",
    "is",
    "the",
    "The",
    "cat",
    ".",
    "?",
    "\n",
    "\n\n",
    "zxqv",
    "</s>",
    "<s>",
]
PARAMS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 2**64 - 1),
        "temperature": st.floats(0, 3),
        "top_k": st.integers(0, 4),
        "top_p": st.floats(0, 1),
        "min_p": st.floats(0, 1),
        "repetition_penalty": st.sampled_from([1, 1.5]),
    }
)


@pytest.mark.parametrize(("name", "ending"), [("toy", " THE"), ("toy", "\n"), ("assistant", "")])
@given(st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join), PARAMS)
def test_scoring_a_reply_gives_the_numbers_that_generating_it_gave(
    bundled, name, ending, text, params
):
    model = bundled(name)
    run = run_loop(model, text + ending, ignore_eos=True, **params)
    prompt = model.tokenizer.encode(text + ending, NO_CAP)
    (scored,) = score(model, prompt, [model.tokenizer.from_tokens(run.tokens)])
    assert scored["logprobs"] == run.logprobs
    assert all(map(math.isfinite, run.logprobs))


@pytest.mark.parametrize(
    ("params", "steps"), [({"stop": ("a",)}, 1), ({"max_tokens": 3}, 3), ({"max_tokens": 99}, 10)]
)
def test_a_model_on_a_thread_takes_no_step_past_the_last_token(params, steps):
    asked = []
    model = FunctionModel(lambda words: asked.append(words) or TOY[words[-1]], [*TOY, "</s>"])
    generation = Generation(Request(model, SamplingParams(**params), [""]), NO_LIMITS)
    generation.start()
    *_, finish = generation.events()
    assert finish.usage.completion_tokens == len(asked) == steps
