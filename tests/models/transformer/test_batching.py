"""Batching and the caches change no bit. tests/peers compares the numbers with transformers'."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nextword.background import Task, current_task
from nextword.engine.generation import Generation
from nextword.engine.limits import Limits
from nextword.engine.request import Request
from nextword.errors import HangUpError, NextwordError
from nextword.loop.generate import generate
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models import transformer
from nextword.models.transformer import batching, linear
from tests.tiny_llama import make_tiny_llama

IDS = np.random.default_rng(0).integers(3, 250, 700).tolist()


def logits_after(model, ids):
    return model.distribution(model.context(model.tokenizer.from_ids(ids))).logits()


def run(model, ids, seed=0, max_tokens=20):
    params = SamplingParams(seed, max_tokens, ignore_eos=True)
    return generate(model, model.tokenizer.from_ids(ids), params)


def bits(steps):
    return [(token, dist.values.tobytes()) for dist, _, token, _ in steps]


def count_passes(model):
    """A list that gets the number of tokens in each pass."""
    passes, forward = [], model.network.forward

    def counted(batch):
        passes.append(len(batch.ids))
        return forward(batch)

    model.network.forward = counted
    return passes


@pytest.mark.parametrize(
    "options", [{}, {"model_type": "gpt2"}, {"model_type": "qwen3", "head_dim": 24}]
)
def test_a_seed_gives_the_same_bits_in_any_crowd_with_any_threads(tmp_path, monkeypatch, options):
    folder = make_tiny_llama(tmp_path, **options)
    prompts = [IDS[: 1 + 37 * seed] for seed in range(8)] + [IDS[seed:99] for seed in range(1, 5)]
    monkeypatch.setattr(linear.helpers, "count", 0)
    alone = [bits(run(transformer.load(folder), ids, len(ids))) for ids in prompts]

    monkeypatch.setattr(linear, "WORTH_SHARING", 0)
    model = transformer.load(folder)
    for helpers in (1, 3):  # the cache is cold the first time, and warm the second
        monkeypatch.setattr(linear.helpers, "count", helpers)
        with ThreadPoolExecutor(8) as pool:
            crowd = pool.map(lambda ids: bits(run(model, ids, len(ids))), prompts)
            assert list(crowd) == alone


def test_the_choices_of_a_request_share_passes_and_their_prompt(model):
    passes = count_passes(model)
    params = SamplingParams(0, 50, ignore_eos=True)
    generation = Generation(Request(model, params, [IDS[:97]], n=6), Limits())
    generation.start()
    assert list(generation.events())[-1].usage.completion_tokens == 300
    assert len(passes) < 60
    assert sum(passes) <= 97 + 300


def test_a_long_prompt_does_not_stall_a_run_that_is_writing(model):
    writer, reader = run(model, [5]), model.context(model.tokenizer.from_ids(IDS))
    next(writer)
    model.batcher.add(reader.run)
    passes = count_passes(model)
    for _ in range(3):
        next(writer)
    assert passes == [1 + batching.MAX_PREFILL_BESIDE_DECODE] * 3


def test_prompts_that_arrive_together_read_their_opening_once(model):
    contexts = [model.context(model.tokenizer.from_ids([*IDS[:320], last])) for last in (5, 6, 7)]
    passes = count_passes(model)
    for context in contexts:
        model.batcher.add(context.run)
    for context in contexts:
        model.distribution(context)
    assert sum(passes) == 320 + 3


def test_a_run_that_is_dropped_leaves_the_batch_at_once(model):
    gc.disable()
    try:
        next(run(model, [5]))
        passes = count_passes(model)
        logits_after(model, [6, 7])
    finally:
        gc.enable()
    assert passes == [2]


def test_the_order_of_earlier_tokens_matters(make):
    model = make(num_hidden_layers=1)  # with more, the causal mask alone would give the order away
    assert np.abs(logits_after(model, [5, 6, 7]) - logits_after(model, [6, 5, 7])).max() > 0.01


@pytest.mark.parametrize("options", [{}, {"sentencepiece": True}, {"model_type": "gpt2"}])
@pytest.mark.parametrize("text", ["", "the cat"])
def test_scoring_and_echoing_give_the_bits_of_generating(make, options, text):
    model = make(**options)
    prompt, encode = model.tokenizer.encode(text, 99), model.tokenizer.from_ids
    _, _, ids, logprobs = zip(*run(model, prompt.ids.tolist(), max_tokens=150), strict=True)
    model = make(**options)
    assert tuple(model.logprobs(prompt, [encode(list(ids))])[0]) == logprobs
    echoed = list(make(**options).teacher_force(NO_PROMPT, encode([*prompt.ids.tolist(), *ids])))
    assert tuple(logprob for _, logprob in echoed[-150:]) == logprobs


@pytest.mark.parametrize("prompt_length", [0, 3, 40])
def test_texts_score_in_a_pack_as_they_do_alone(model, monkeypatch, prompt_length):
    monkeypatch.setattr("nextword.models.transformer.model.PACK_TOKENS", 500)
    rng, encode = np.random.default_rng(0), model.tokenizer.from_ids
    prompt = encode(IDS[:prompt_length])
    texts = [encode(rng.integers(5, 7, rng.integers(40)).tolist()) for _ in range(60)]
    alone = [[each for _, each in model.teacher_force(prompt, text)] for text in texts]
    assert [each.tolist() for each in model.logprobs(prompt, texts)] == alone


def test_a_pack_reads_a_shared_opening_once(model):
    passes, encode = count_passes(model), model.tokenizer.from_ids
    model.logprobs(encode([9]), [encode([5, 6, 7, 3]), encode([5, 8, 3]), encode([5, 6, 4, 3])])
    assert passes == [len([9, 5, 6, 4, 7, 8])]  # a text's last token predicts nothing


def test_a_batch_of_echoes_takes_one_pass(folder, model):
    def echo(model, prompts):
        request = Request(model, SamplingParams(0, 1), prompts, logprobs=1, echo=True)
        generation = Generation(request, Limits())
        generation.start()
        deltas = list(generation.events())[:-1]
        return [(a.logprobs, b.logprobs) for a, b in zip(generation.echoes, deltas, strict=True)]

    prompts, passes = [IDS[at : at + 9] for at in range(12)], count_passes(model)
    fresh = transformer.load(folder)
    assert echo(model, prompts) == [echo(fresh, [each])[0] for each in prompts]
    assert len(passes) == 1


@pytest.mark.parametrize("start", [[], [0]])
def test_windows_overlap_by_half_and_keep_a_start_token(make, start):
    model = make(max_position_embeddings=16, sentencepiece=bool(start))
    ids = [*start, *IDS[:40]]
    [logprobs] = model.logprobs(NO_PROMPT, [model.tokenizer.from_ids(ids)])
    assert len(logprobs) == len(ids)
    for at, first in {16: 0, 17: 9, 25: 9, 26: 18, 39: 27}.items():
        window = [*start, *ids[first + len(start) : at]]
        assert logprobs[at] == model.distribution(window).entry(ids[at])[1]


@pytest.mark.parametrize(("earlier", "cached"), [(15, 0), (128, 128), (300, 288), (700, 320)])
def test_a_warm_cache_gives_the_same_bits_as_a_cold_one(folder, model, earlier, cached):
    logits_after(model, IDS[:earlier])
    assert model.cached_tokens(model.tokenizer.from_ids(IDS[:333])) == cached
    cold, passes = logits_after(transformer.load(folder), IDS[:333]), count_passes(model)
    assert logits_after(model, IDS[:333]).tobytes() == cold.tobytes()
    assert sum(passes) == 333 - cached


def test_a_block_is_not_reused_after_another_start(model):
    logits_after(model, IDS[:256])
    assert model.cached_tokens(model.tokenizer.from_ids([3, *IDS[1:256]])) == 0


def test_the_cache_drops_the_ends_of_old_prompts_and_keeps_the_latest_whole(model):
    cache, encode = model.prefix_cache, model.tokenizer.from_ids
    logits_after(model, IDS[:384])
    cache.capacity = cache.size
    logits_after(model, IDS[1:129])
    assert (model.cached_tokens(encode(IDS[:384])), cache.size) == (256, cache.capacity)
    logits_after(model, IDS[2:])
    assert [model.cached_tokens(encode(IDS[start:])) for start in (0, 1, 2)] == [0, 0, 688]
    logits_after(model, [5, 6])
    assert cache.size <= cache.capacity


def test_reading_stops_after_a_pass_once_the_caller_has_left(model, monkeypatch):
    monkeypatch.setattr("nextword.background.CHECK_SECONDS", -1)
    passes, context = count_passes(model), model.context(model.tokenizer.from_ids(IDS))
    token = current_task.set(Task(lambda: bool(passes)))
    try:
        with pytest.raises(HangUpError):
            model.distribution(context)
    finally:
        current_task.reset(token)
    logits_after(model, [5, 6])
    assert passes == [batching.MAX_PREFILL, 2]


def test_no_position_past_the_limit_is_computed(model):
    with pytest.raises(NextwordError, match="at most 1,024 tokens"):
        logits_after(model, [5] * 1025)
