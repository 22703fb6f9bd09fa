"""Texts that are hard to read quickly, and every route that reads a caller's text."""

import sys
import unicodedata
from collections import defaultdict

from nextword.models.formats import save_model
from nextword.models.ngram.training import train
from nextword.models.tokenizers import TOKENIZERS
from tests.corpora import SAM

# Repeats of each of these work one rule of a tokenizer as hard as it can be worked.
HARD_UNITS = ["\u0301\u0316", "e\u0301", ".)", "。」", '!"', "'", "_a", "J. ", "\n ", "</s>"]


def category_units():
    """For each Unicode category: a character, two of its characters, and one after a letter."""
    members = defaultdict(list)
    for character in map(chr, range(1, sys.maxunicode + 1)):
        members[unicodedata.category(character)].append(character)
    for first, *rest in members.values():
        yield first
        yield first + rest[-1] if rest else first + " "
        yield "a" + first


def save_models(folder):
    """A smoothed model for each tokenizer, named after it."""
    for name in TOKENIZERS:
        save_model(train([SAM], name), folder / f"{name}.safetensors")


def requests_that_read(text, model):
    """By a name: a path and a body. Each model is named after its tokenizer."""
    named = {"model": model}
    chat = named | {"messages": [{"role": "user", "content": text}], "max_tokens": 1}
    echo = named | {"prompt": text, "echo": True, "logprobs": 0, "max_tokens": 0}
    gemini = {"contents": [{"parts": [{"text": text}]}], "generationConfig": {"maxOutputTokens": 1}}
    return {
        "generate": ("/generate", named | {"prompt": text, "max_tokens": 1}),
        "score": ("/score", named | {"text": text}),
        "score after it": ("/score", named | {"prompt": text, "texts": ["I am"] * 20}),
        "stages": ("/stages/tokenize", named | {"prompt": text}),
        "train": ("/train", {"text": text, "tokenizer": model}),
        "tokenize": ("/tokenize", named | {"prompt": text}),
        "chat": ("/v1/chat/completions", chat),
        "echo": ("/v1/completions", echo),
        "responses": ("/v1/responses", named | {"input": text, "max_output_tokens": 16}),
        "embeddings": ("/v1/embeddings", named | {"input": text}),
        "Anthropic": ("/v1/messages", chat),
        "Gemini": (f"/v1beta/models/{model}:generateContent", gemini),
        "Ollama": ("/api/generate", named | {"prompt": text, "options": {"num_predict": 1}}),
    }
