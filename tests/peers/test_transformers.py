"""Our networks against transformers: tiny random ones of every kind, SmolLM2 and GPT-2."""

import json
import random
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

from nextword.loop.generate import generate
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models import transformer
from tests.tiny_llama import make_tiny_llama

torch.set_num_threads(1)  # with more, it crawls whenever another program takes a core

TINY = {
    "tied": {},
    "untied, sharded, bfloat16": {
        "tie_word_embeddings": False,
        "shards": 3,
        "dtype": ml_dtypes.bfloat16,
    },
    "wide heads, no groups, float16": {"head_dim": 16, "num_key_value_heads": 4, "dtype": "f2"},
    "sentencepiece, rope_parameters": {
        "sentencepiece": True,
        "rope_theta": None,
        "rope_parameters": {"rope_type": "default", "rope_theta": 300.0},
    },
    "Llama 3's rope scaling, biases": {
        "head_dim": 32,
        "attention_bias": True,
        "mlp_bias": True,
        "rope_scaling": {
            "rope_type": "llama3",
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 128,
        },
    },
    "qwen2": {"model_type": "qwen2", "sliding_window": 16},
    "qwen3": {"model_type": "qwen3", "head_dim": 24, "tie_word_embeddings": False},
    "gpt2": {"model_type": "gpt2"},
}
REAL = ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2", "distilbert/distilgpt2"]
PHRASES = [
    "What is the capital of France?",
    "Write a haiku about rain.",
    "I don't think that's right; we'll see.",
    "12345 + 67.890 = ?",
    "In 2024,  3 of  10",
    "def f(x):\n\treturn x**2\n\n",
    '{"a": [1, 2], "b": "<tag>"}',
    "吾輩は猫である。",
    "Où est la bibliothèque ?",
    "e\u0301 and é",
    "Привет, мир",
    "مرحبا",
    "👩‍👩‍👧 🥛",
    "{{ messages }} {% raw %}",
    "<|im_",
    "   ",
    "\r\n",
    "",
]
LIMIT = 8000


class Pair(NamedTuple):
    ours: object
    theirs: object
    tokenizer: object

    def prompt(self, messages, is_open=False):
        if not self.tokenizer.chat_template:
            return self.ours.tokenizer.encode("\n".join(map(str, messages)), LIMIT)
        return self.ours.chat_template.apply(messages, [], is_open, LIMIT)

    def their_logprobs(self, ids):
        with torch.inference_mode():
            return self.theirs(torch.tensor(ids[None])).logits[0].log_softmax(-1).numpy()


@pytest.fixture(scope="module", params=[*TINY, *REAL])
def pair(request, tmp_path_factory):
    if request.param in TINY:
        folder = make_tiny_llama(tmp_path_factory.mktemp("llama"), **TINY[request.param])
    else:
        folder = transformer.download(request.param)
    theirs = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    # This class follows tokenizer.json. For SmolLM2, AutoTokenizer would drop the file's rule that
    # splits digits off, and so cut "  3" in another way than the model was trained on.
    return Pair(transformer.load(folder), theirs, PreTrainedTokenizerFast.from_pretrained(folder))


def conversation(seed):
    rng = random.Random(seed)
    roles = ["system"] * rng.randrange(2) + ["user", "assistant"] * rng.randrange(4) + ["user"]
    return [
        {
            "role": role,
            "content": rng.choice(["", " ", "\n"]).join(rng.sample(PHRASES, rng.randint(1, 3))),
        }
        for role in roles
    ]


@pytest.fixture
def has_template(pair):
    if not pair.tokenizer.chat_template:
        pytest.skip("It is no chat model.")


@pytest.mark.usefixtures("has_template")
def test_conversations_get_the_same_ids(pair):
    for messages in map(conversation, range(200)):
        theirs = pair.tokenizer.apply_chat_template(messages, add_generation_prompt=True)
        assert pair.prompt(messages).ids.tolist() == theirs["input_ids"], messages


@pytest.mark.usefixtures("has_template")
def test_a_begun_reply_gets_the_same_ids(pair):
    messages = [*conversation(0), {"role": "assistant", "content": "The capital is"}]
    theirs = pair.tokenizer.apply_chat_template(messages, continue_final_message=True)
    assert pair.prompt(messages, is_open=True).ids.tolist() == theirs["input_ids"]


def test_raw_prompts_get_the_same_ids(pair):
    for text in [*PHRASES, "a<|im_end|> the cat<|im_start|>the"]:
        assert pair.ours.tokenizer.encode(text, LIMIT).ids.tolist() == pair.tokenizer.encode(text)


def test_every_log_probability_of_a_long_prompt_agrees(pair):
    prompt = pair.prompt([message for seed in range(6) for message in conversation(seed)])
    ids = prompt.ids[:600]
    assert len(ids) > 256  # several blocks
    _, *steps = pair.ours.teacher_force(NO_PROMPT, pair.ours.tokenizer.from_ids(ids.tolist()))
    for (dist, _), theirs in zip(steps, pair.their_logprobs(ids[:-1]), strict=True):
        assert np.abs(np.log(dist.probabilities()) - theirs).max() < 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_greedy_text_is_the_same(pair, seed):
    prompt = pair.prompt(conversation(seed))
    steps = list(generate(pair.ours, prompt, SamplingParams(max_tokens=24, temperature=0)))
    theirs = pair.theirs.generate(
        torch.tensor(prompt.ids[None]),
        attention_mask=torch.ones(1, len(prompt.ids)),
        max_new_tokens=24,
        do_sample=False,
        output_logits=True,
        return_dict_in_generate=True,
    )
    ids = [token for _, _, token, _ in steps]
    assert ids == theirs.sequences[0, len(prompt.ids) :].tolist()
    expected = [logits[0].log_softmax(-1).max().item() for logits in theirs.logits]
    assert [logprob for *_, logprob in steps] == pytest.approx(expected, abs=1e-3)


def test_attention_and_the_logit_lens_agree(pair):
    ids, attention, lens = pair.ours.inspect(pair.prompt(conversation(1)))
    network = pair.theirs.base_model
    norm = network.ln_f if hasattr(network, "ln_f") else network.norm
    with torch.inference_mode():
        seen = pair.theirs(torch.tensor([ids]), output_attentions=True, output_hidden_states=True)
        _, *hidden, last = (each[0, -1] for each in seen.hidden_states)  # the last has had its norm
        logits = pair.theirs.lm_head(torch.stack([*map(norm, hidden), last]))
    assert np.abs(attention - torch.cat(seen.attentions)[:, :, -1].numpy()).max() < 1e-4
    ours = np.array([dist.logits() - dist.log_total for dist in lens])
    assert np.abs(ours - logits.log_softmax(-1).numpy()).max() < 1e-3


def test_a_stored_output_matrix_wins_over_a_tie(tmp_path):
    path = make_tiny_llama(tmp_path, tie_word_embeddings=False) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tie_word_embeddings": True}))
    theirs = AutoModelForCausalLM.from_pretrained(tmp_path)(torch.tensor([[5, 6]])).logits[0, -1]
    ours = transformer.load(tmp_path).distribution([5, 6]).logits()
    assert ours == pytest.approx(theirs.tolist(), abs=1e-4)


def test_gpt2s_known_values():
    model = transformer.load(transformer.download("openai-community/gpt2"))
    after = model(model.tokenizer.tokenize("So I went to the store and bought a gallon of", LIMIT))
    assert [round(after[each], 4) for each in (" water", " milk", " beer")] == [
        0.2423,
        0.0874,
        0.036,
    ]
    _, attention, _ = model.inspect(model.tokenizer.encode("The keys to the cabinet", LIMIT))
    assert attention[4, 3] == pytest.approx([0.6218, 0.1332, 0.0497, 0.1330, 0.0623], abs=1e-4)
