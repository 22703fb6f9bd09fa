"""The lab's exercises. Copy this file, fill it in from the top, and run the checker on your copy.

A table is a dict of rows, and a row is a dict from each next token to its probability:

    {"<s>": {"hello": 1}, "hello": {"hello": 0.5, "</s>": 0.5}}
"""

import math  # noqa: F401
from collections import Counter, defaultdict  # noqa: F401

import numpy as np  # noqa: F401
from numpy.random import default_rng  # noqa: F401

START, END, UNKNOWN = "<s>", "</s>", "<unk>"

# Predict these first, with paper only. A wrong guess costs nothing.
A_DOG = None  # the probability that the toy's whole text is "a dog"
CAPPED = None  # how many of the toy's 1,000 runs reach the cap of 20 tokens
POWER = None  # what a float makes of 0.9 ** 1100


def validate(table):
    """Return a list of (code, row) for every fault, in any order; [] for a sound table.

    "missing_start"    there is no row "<s>" (give "<s>" as the row)
    "empty_row"        a row has no entries
    "bad_probability"  a row has an entry that is not from 0 to 1
    "row_sum"          a row with neither of those faults is more than 1e-6 away from a sum of 1
    "missing_row"      a word with a probability above 0 has no row (give that word as the row)
    """
    raise NotImplementedError


def sample(row, u):
    """Return the first token whose running sum exceeds u, a number from 0 up to but not 1.

    If no sum does, return the last token whose probability is above 0.
    """
    raise NotImplementedError


def generate(table, seed, max_tokens):
    """Return the tokens drawn after "<s>", up to and including "</s>", and max_tokens at most.

    Make one `default_rng(seed)`, and call its `random()` once for each token.
    """
    raise NotImplementedError


def score(table, tokens):
    """Return the natural log of the probability that these tokens follow "<s>".

    Score just the tokens given: the list has "</s>" if that counts. The log of 0 is -math.inf.
    """
    raise NotImplementedError


# Part two


def perplexity(logprobs):
    """Return the perplexity of a text, given the natural log of each step's probability.

    It is e to the power of the mean surprise, and a step's surprise is minus its log.
    """
    raise NotImplementedError


def bigram(sentences):
    """Count the sentences, each a list of words, and return a function predict(context).

    A context is a list that starts with "<s>". predict gives the row of its last word: each word
    that followed that one, "</s>" too, with count(last, next) / count(last).
    """
    raise NotImplementedError


def add_k(sentences, k):
    """As bigram, but every pair counts as seen k more times than it was.

    Each row has every word of the sentences, "</s>" and "<unk>", even after an unknown word.
    """
    raise NotImplementedError


def interpolate(a, b, weight):
    """Return a predict that mixes two others: `weight` of a's row, and the rest of b's."""
    raise NotImplementedError


def softmax(logits, temperature):
    """Return a row, given a dict from each token to its logit. Keep the tokens' order.

    A token's weight is e to the power of (logit / temperature), and the weights must sum to 1.
    """
    raise NotImplementedError


def top_p(row, p):
    """Keep the fewest words that add up to p or more, in the row's order, rescaled to sum to 1."""
    raise NotImplementedError


def gradient_step(vectors, weights, words, targets, rate):
    """Return the loss, and then `vectors` and `weights` after one step down its gradient.

    Both are arrays with a line for each word. `words` and `targets` are arrays of n word numbers,
    and targets[i] followed words[i]. The network is:

        logits = vectors[words] @ weights.T        one line for each of the n pairs
        P = the softmax of each line
        loss = the mean of -log P[i, targets[i]]

    The gradient for the logits is G = (P, less 1 at each target) / n. That for the weights is
    G.T @ vectors[words], and line i of G @ weights adds to that for the vector of words[i].
    A step takes `rate` times its gradient from each array.
    """
    raise NotImplementedError


def my_model(sentences):
    """Return the best predict that you can make. Hold back some sentences to tune it on."""
    raise NotImplementedError
