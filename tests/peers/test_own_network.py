"""The manual's PyTorch model, served as it is printed there."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.docs.examples import blocks
from tests.helpers import ROOT, Server

REPO, PROMPT = "distilbert/distilgpt2", "So I went to the store and bought"


def test_a_pytorch_model_writes_and_scores_as_in_transformers(tmp_path):
    [source] = [each.text for each in blocks(ROOT / "docs/own-model.md") if "torch" in each.text]
    (tmp_path / "network.py").write_text(source)
    with Server("--model", tmp_path / "network.py", "--workers=2") as server:
        written = server.ok(
            "/generate", model="network", prompt=PROMPT, temperature=0, max_tokens=8
        )
        scored = server.ok("/score", model="network", prompt=PROMPT, tokens=written["tokens"])

    ids = AutoTokenizer.from_pretrained(REPO)(PROMPT).input_ids
    with torch.inference_mode():
        network = AutoModelForCausalLM.from_pretrained(REPO)
        logits = network(torch.tensor([ids + written["token_ids"]])).logits[0, len(ids) - 1 : -1]
    logprobs, best = logits.log_softmax(-1).max(-1)
    assert written["token_ids"] == best.tolist()
    assert written["logprobs"] == scored["logprobs"] == pytest.approx(logprobs.tolist(), abs=1e-3)
