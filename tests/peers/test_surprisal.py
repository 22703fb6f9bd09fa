"""Scores of real models against minicons by the token, and wordsprobability by the word."""

from functools import cache

import pytest
import torch
from minicons.scorer import IncrementalLMScorer
from transformers import AutoModelForCausalLM
from wordsprobability import get_surprisal_per_word
from wordsprobability.models import EnglishGpt2Small

from nextword.models import transformer
from nextword_client import Client
from tests.helpers import Server, nextword

torch.set_num_threads(1)

GPT2, SMOL = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
KEYS = "The keys to the cabinet are on the table."
SENTENCES = [  # model-written
    KEYS,
    "The keys to the cabinet is on the table.",
    "Mr. Darcy danced unwillingly.",
    "The horse raced past the barn fell.",
    '"Well," she said, "it isn\'t 1,000 miles (or so) to Zürich!"',
    "Tea",
    "猫 and 🥛 are not words",
]


@pytest.fixture(scope="module")
def served():
    with Server("--model", f"hf:{GPT2}", "--model", f"hf:{SMOL}", "--workers=1") as server:
        yield Client(server.url, timeout=300)


@cache
def minicons(name):
    folder = transformer.download(name)
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return IncrementalLMScorer(network, "cpu", tokenizer=str(folder))


@pytest.mark.parametrize("bos", [False, True])
@pytest.mark.parametrize("name", [GPT2, SMOL])
def test_every_token_agrees_with_minicons(served, name, bos):
    ours = served.score_many(SENTENCES, model=name, bos=bos).results
    for scored, theirs in zip(
        ours, minicons(name).token_score(SENTENCES, bos_token=bos), strict=True
    ):
        # minicons lists a 0 for whatever comes first: the start token, or else the first token.
        expected = [logprob for _, logprob in theirs[1:]]
        assert scored.logprobs[not bos :] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("bos", [False, True])
@pytest.mark.parametrize("name", [GPT2, SMOL])
def test_a_text_after_a_prompt_agrees_with_minicons(served, name, bos):
    prompt, texts = "The keys to the cabinet", ["are here.", "is unwillingly there."]
    theirs = minicons(name).conditional_score(
        [prompt] * 2, texts, bos_token=bos, reduction=lambda x: x.sum().item()
    )
    ours = served.score_many(texts, prompt=prompt + " ", model=name, bos=bos).results
    assert [each.logprob for each in ours] == pytest.approx(theirs, abs=1e-3)


def test_every_word_agrees_with_wordsprobability(served, monkeypatch):
    monkeypatch.setattr(EnglishGpt2Small, "model_name", str(transformer.download(GPT2)))
    theirs = get_surprisal_per_word("\n".join(SENTENCES), "gpt2-small", True)
    ours = served.score_many(SENTENCES, model=GPT2, bos=True, words=True).to_dataframe()
    assert list(-ours.logprob) == pytest.approx(list(theirs.surprisal_buggy), abs=5e-4)
    # For a text's first word the package counts the stop token twice, and the paper once.
    stop = served.score(tokens=["<|endoftext|>"], model=GPT2, bos=True).probability
    surprisal = -ours.logprob_corrected + (ours.start == 0) * stop
    assert list(surprisal) == pytest.approx(list(theirs.surprisal), abs=5e-4)


def test_known_values(served):
    keys = served.score(KEYS, model=GPT2, bos=True)
    assert (keys.logprob, keys.perplexity) == pytest.approx((-37.827, 43.935), abs=2e-3)
    darcy = served.score("Mr. Darcy danced unwillingly.", model=GPT2, bos=True, words=True).words[1]
    assert (darcy.word, darcy.logprob) == ("Darcy", pytest.approx(-8.768, abs=1e-3))
    milk = served.score("milk", prompt="I bought a gallon of ", model=SMOL)
    assert milk.logprob == pytest.approx(-0.90, abs=5e-3)


@pytest.mark.parametrize(("bos", "perplexity"), [(False, 101.0), (True, 163.6)])
def test_a_text_and_a_file_have_one_perplexity(served, bos, perplexity):
    as_text = served.score(KEYS, model=SMOL, bos=bos).perplexity
    assert as_text == pytest.approx(perplexity, abs=0.05)
    as_file = nextword("score", "--model", f"hf:{SMOL}", "--file=-", *["--bos"] * bos, input=KEYS)
    assert f"{as_text:.4f}" in as_file.stdout
