"""Training a model of either kind, by the options that the command line and Python share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nextword.errors import NextwordError
from nextword.models.corpus import Corpus
from nextword.models.neural import model as neural
from nextword.models.neural.training import Options, train_network
from nextword.models.ngram.model import NgramModel
from nextword.models.ngram.training import DEFAULT_ORDER, MAX_ORDER, SMOOTHINGS, fit_ngrams

OWN_OPTIONS = {"ngram": ("smoothing", "k"), "neural": ("dim", "hidden", "epochs", "seed")}


def check_options(kind: str, given: Mapping[str, Any], spell: Callable[[str], str] = str) -> None:
    """Raise if the given options conflict. `spell` turns min_count into --min-count, say."""
    for other, names in OWN_OPTIONS.items():
        if other != kind and (name := next(filter(given.__contains__, names), None)):
            raise NextwordError(f"{spell(name)} goes with {spell('kind')} {other}.")
    low, high = (2, neural.MAX_ORDER) if kind == "neural" else (1, MAX_ORDER)
    if not low <= given.get("order", low) <= high:
        message = f"{spell('order')} must be from {low} to {high} for {spell('kind')} {kind}."
        raise NextwordError(message)
    if given.get("smoothing") == "none" and given.get("min_count", 1) > 1:
        raise NextwordError(
            f"With {spell('min_count')} and no smoothing, the model gets stuck wherever only rare "
            "words followed, since it never writes <unk>. Leave out one of the two options."
        )
    if "k" in given and given.get("smoothing") != "add-k":
        raise NextwordError(f"{spell('k')} goes with {spell('smoothing')} add-k.")


def network_options(given: Mapping[str, Any]) -> Options:
    return Options(**{name: given[name] for name in Options._fields if name in given})


def fit_counts(corpus: Corpus, given: Mapping[str, Any]) -> NgramModel:
    order, smoothing = given.get("order", DEFAULT_ORDER), given.get("smoothing", SMOOTHINGS[0])
    return fit_ngrams(corpus, order, smoothing, given.get("k", 1.0))


def fit_network(corpus: Corpus, options: Options, *callbacks: Any) -> neural.NeuralModel:
    counts = np.bincount(corpus.ids[1:], minlength=len(corpus.vocabulary))
    best = train_network(corpus, options, *callbacks)
    return neural.NeuralModel(corpus.vocabulary, best.network, corpus.tokenizer, counts)
