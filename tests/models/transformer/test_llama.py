"""The forward pass and its caches. tests/peers compares the numbers with transformers'."""

import numpy as np
import pytest

from nextword.background import Task, current_task
from nextword.errors import HangUpError, NextwordError
from nextword.loop.generate import generate
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models import transformer
from nextword.models.transformer.prefix_cache import split

IDS = np.random.default_rng(0).integers(3, 250, 700).tolist()


def logits_after(model, ids):
    return model.distribution(model.context(model.tokenizer.from_ids(ids))).logits()


def test_reading_token_by_token_equals_reading_all_at_once(model):
    llama, caches = model.llama, model.llama.new_caches()
    one_by_one = np.concatenate([llama.forward([each], caches) for each in IDS[:300]])
    assert one_by_one == pytest.approx(llama.forward(IDS[:300], llama.new_caches()), abs=1e-4)


def test_the_order_of_earlier_tokens_matters(make):
    model = make(num_hidden_layers=1)  # with more, the causal mask alone would give the order away
    assert np.abs(logits_after(model, [5, 6, 7]) - logits_after(model, [6, 5, 7])).max() > 0.01


@pytest.mark.parametrize("sentencepiece", [False, True])
@pytest.mark.parametrize("text", ["", "the cat"])
def test_scoring_and_echoing_give_the_numbers_of_generating(make, sentencepiece, text):
    model = make(sentencepiece=sentencepiece)
    prompt = model.tokenizer.encode(text, 99)
    params = SamplingParams(max_tokens=150, ignore_eos=True)
    _, _, ids, logprobs = zip(*generate(model, prompt, params), strict=True)
    assert model.logprobs(prompt, [model.tokenizer.from_ids(ids)])[0] == pytest.approx(
        logprobs, abs=1e-4
    )
    [echoed] = model.logprobs(NO_PROMPT, [model.tokenizer.from_ids([*prompt.ids, *ids])])
    assert echoed[-150:] == pytest.approx(logprobs, abs=1e-4)


@pytest.mark.parametrize(
    ("earlier", "cached"), [(100, 0), (128, 128), (300, 256), (333, 333), (700, 256)]
)
def test_a_warm_cache_gives_the_same_bits_as_a_cold_one(folder, model, earlier, cached):
    logits_after(model, IDS[:earlier])
    assert model.cached_tokens(model.tokenizer.from_ids(IDS[:333])) == cached
    cold = logits_after(transformer.load(folder), IDS[:333])
    assert logits_after(model, IDS[:333]).tobytes() == cold.tobytes()


def test_a_block_is_not_reused_after_another_start(model):
    logits_after(model, IDS[:256])
    assert model.cached_tokens(model.tokenizer.from_ids([3, *IDS[1:256]])) == 0


def test_a_long_enough_block_ends_with_a_message():
    ids = [5] * 9 + [2] + [5] * 69 + [2] + [5] * 200
    assert [span.end for span in split(ids, {2})] == [80, 208, 280]


def test_the_cache_drops_the_ends_of_old_prompts_and_keeps_the_latest_whole(model):
    cache, encode = model.prefix_cache, model.tokenizer.from_ids
    logits_after(model, IDS[:384])
    cache.capacity = cache.size
    logits_after(model, IDS[1:129])
    assert (model.cached_tokens(encode(IDS[:384])), cache.size) == (256, cache.capacity)
    logits_after(model, IDS[2:])
    assert [model.cached_tokens(encode(IDS[start:])) for start in (0, 1, 2)] == [0, 0, 698]
    logits_after(model, [5])
    assert cache.size <= cache.capacity


def test_reading_stops_at_the_next_block_once_the_caller_has_left(model, monkeypatch):
    monkeypatch.setattr("nextword.background.CHECK_SECONDS", -1)
    prompt = model.tokenizer.from_ids(IDS)
    token = current_task.set(Task(lambda: model.cached_tokens(prompt) > 0))
    try:
        with pytest.raises(HangUpError):
            model.distribution(model.context(prompt))
    finally:
        current_task.reset(token)
    assert model.cached_tokens(prompt) == 128


def test_no_position_past_the_limit_is_computed(model):
    with pytest.raises(NextwordError, match="at most 1,024 tokens"):
        logits_after(model, [5] * 1025)
