"""The neural model on a book: perplexity beside Kneser-Ney's, and speed beside PyTorch's."""

import json
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from nextword.files import read_text
from nextword.loop.scoring import score
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.corpus import read_corpus
from nextword.models.formats import load_model
from nextword.models.neural.model import NeuralModel
from nextword.models.neural.network import examples_of
from nextword.models.neural.training import (
    LEARNING_RATE,
    MAX_HELD_OUT,
    Options,
    plan_for,
    train_network,
)
from nextword.models.specs import BUNDLED
from tests.benchmarks.tools import (
    ALL_CORES,
    NEXTWORD,
    heading,
    on_cores,
    row,
    run_measured,
    seconds_for,
)
from tests.helpers import run_loop

PEER = Path(__file__).with_name("torch_peer.py")
SAMPLED = 3000


def against_kneser_ney_and_pytorch(options, folder):
    book = read_text(options.prose or BUNDLED / "assistant.corpus.txt")
    cut = book.index("\n", len(book) * 9 // 10) + 1
    text, held_out = book[:cut], book[cut:]
    with on_cores(ALL_CORES):
        _quality(text, held_out, folder)
        print()
        heading("Work", "nextword", "PyTorch", "nextword's lead")
        for tokenizer in ("words", "characters"):
            _speed(read_corpus([text], tokenizer, min_count=2), held_out, options.torch, folder)


def _quality(text, held_out, folder):
    (folder / "train.txt").write_text(text, "utf-8", newline="")
    output = folder / "model.safetensors"
    command = [*NEXTWORD, "train", folder / "train.txt", "-o", output, "--min-count", 2]
    heading("Model", "Training", "Held-out perplexity", "Under Kneser-Ney's by", "Bits per byte")
    perplexities = []
    for name, *more in [("Kneser-Ney, order 5", "--order", 5), ("Neural", "--kind", "neural")]:
        seconds, peak = run_measured(*command, *more)
        model = load_model(output)
        encoded = model.tokenizer.encode_document(held_out)
        [scored] = score(model, NO_PROMPT, [encoded])
        perplexities.append(scored["perplexity"])
        bits = scored["bits_per_byte"]
        lead = f"{1 - perplexities[-1] / perplexities[0]:.1%}" if perplexities[1:] else ""
        row(name, f"{seconds:.1f} s, {peak:.0f} MB", f"{perplexities[-1]:.1f}", lead, f"{bits:.3f}")


def _speed(corpus, held_out, python, folder):
    options, ends = Options(epochs=3), []
    network = train_network(corpus, options, lambda _: ends.append(time.perf_counter())).network
    model = NeuralModel(corpus.vocabulary, network, corpus.tokenizer, np.bincount(corpus.ids))
    ids = model.tokenizer.encode_document(held_out).ids

    def sample():
        model._cache.clear()
        run_loop(model, chunk=256, seed=0, max_tokens=SAMPLED, ignore_eos=True)

    ours = {
        "pass": min(end - start for start, end in pairwise(ends)),
        "score": seconds_for(lambda: model.score_ids(ids), 2),
        "sample": seconds_for(sample, 2),
    }
    ours["score64"] = ours["score"]
    theirs = _in_pytorch(python, corpus, network, ids, folder) if python else {}
    kind = corpus.tokenizer.kind
    for job, label, show in [
        ("pass", f"A pass over {len(corpus.ids):,} {kind}", lambda took: f"{took:.2f} s"),
        ("score", f"Scoring {kind}, one core", lambda took: f"{len(ids) / took:,.0f}/s"),
        ("score64", "The same, both in float64", lambda took: f"{len(ids) / took:,.0f}/s"),
        ("sample", f"Sampling {kind}, one core", lambda took: f"{SAMPLED / took:,.0f}/s"),
    ]:
        if theirs:
            row(label, show(ours[job]), show(theirs[job]), f"{theirs[job] / ours[job]:.2f}x")
        else:
            row(label, show(ours[job]), "name its Python with --torch", "")


def _in_pytorch(python, corpus, network, held_out, folder):
    plan, size = plan_for(len(corpus.ids), network), len(corpus.vocabulary)
    np.savez(
        folder / "job.npz",
        examples=examples_of(corpus.ids[1 + MAX_HELD_OUT :], network.context_size),
        held_out=examples_of(held_out, network.context_size),
        sizes=[size, network.dim, len(network.hidden_bias), plan.batch_size, SAMPLED],
        settings=[LEARNING_RATE, plan.weight_decay, plan.dropout],
    )
    return json.loads(subprocess.check_output([python, PEER, folder / "job.npz"]))
