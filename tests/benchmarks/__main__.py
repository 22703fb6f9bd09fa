"""`make bench`. Each part prints a Markdown table of figures that were taken side by side."""

import argparse
import os
import tempfile
from pathlib import Path

import nextword.cli  # noqa: F401  (for the collector and BLAS settings that the command runs with)
from tests.benchmarks import (
    embeddings,
    features,
    models,
    neural,
    provider_checks,
    providers,
    scripts,
    serving,
    streams,
    text,
    transformer,
)
from tests.benchmarks.tools import LOAD_CORE

PARTS = {
    "floor": serving.against_the_floor,
    "peers": serving.against_peers,
    "providers": providers.against_openai_chat_and_peers,
    "embeddings": embeddings.against_aimock_and_bm25,
    "checks": provider_checks.checks_and_store,
    "scripts": scripts.cost_of_a_scripted_test,
    "streams": streams.paced_streams,
    "heavy": streams.health_under_heavy_requests,
    "text": text.every_unicode_category,
    "samples": text.how_samples_read,
    "models": models.against_kenlm_and_markovify,
    "neural": neural.against_kneser_ney_and_pytorch,
    "features": features.at_ten_times_the_size,
    "transformer": transformer.against_transformers_and_llama_cpp,
}

parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; all by default")
parser.add_argument("--corpus", type=Path, help="tokenized text, a sentence a line")
parser.add_argument("--prose", type=Path, help="raw prose, for the tokenizers and the neural model")
parser.add_argument("--lmplz", type=Path, help="KenLM's lmplz, with build_binary beside it")
parser.add_argument("--mockllm", type=Path, help="a Python that has mockllm installed")
parser.add_argument("--aimock", type=Path, help="aimock's llmock command")
parser.add_argument("--torch", type=Path, help="a Python that has PyTorch installed")
parser.add_argument("--transformers", type=Path, help="a Python with torch, minicons and gguf")
parser.add_argument("--earlier", type=Path, help="a checkout of an earlier nextword")
parser.add_argument("--llama-server", type=Path, help="llama.cpp's llama-server")
parser.add_argument("--seconds", type=int, default=2, help="of each round of wrk")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"there is no part called {unknown.pop()}")

for name in options.parts or PARTS:
    os.sched_setaffinity(0, {LOAD_CORE})
    with tempfile.TemporaryDirectory() as folder:
        print(f"\n## {name}\n", flush=True)
        PARTS[name](options, Path(folder))
