"""Made-up text with the statistics of language: a few common words and a long tail of rare ones."""

import numpy as np

from nextword.models.corpus import read_corpus
from nextword.models.ngram.training import fit_table

SAM = "I am Sam\nSam I am\nI do not like green eggs and ham\n"


def made_up_text(tokens, vocabulary=300, seed=0):
    """A sentence a line. Half of the words depend on the word before, so n-grams recur."""
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, vocabulary + 1) ** 1.15
    ranks = rng.choice(vocabulary, tokens, p=weights / weights.sum())
    words = np.where(
        rng.random(tokens) < 0.5, ranks, (np.roll(ranks, 1) * 7 + ranks % 5) % vocabulary
    )
    spelled = np.array([f"w{n}" for n in range(vocabulary)], object)[words]
    gaps = np.where(rng.random(tokens) < 1 / 12, "\n", " ").astype(object)
    return "".join((spelled + gaps).tolist()).rstrip() + "\n"


def train_table(texts, tokenizer=None):
    return fit_table(read_corpus(texts, tokenizer))
