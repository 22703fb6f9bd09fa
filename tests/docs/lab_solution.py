"""A right answer to the lab's exercises."""

import math
from collections import Counter, defaultdict

import numpy as np
from numpy.random import default_rng

START, END, UNKNOWN = "<s>", "</s>", "<unk>"

A_DOG = 0.4 * 0.4 * 0.1
CAPPED = 50
POWER = 0


def validate(table):
    faults = [] if START in table else [("missing_start", START)]
    for word, row in table.items():
        if not row:
            faults.append(("empty_row", word))
        elif not all(0 <= probability <= 1 for probability in row.values()):
            faults.append(("bad_probability", word))
        elif abs(sum(row.values()) - 1) > 1e-6:
            faults.append(("row_sum", word))
        for token in row:
            if row[token] > 0 and token != END and token not in table:
                faults.append(("missing_row", token))
    return faults


def sample(row, u):
    total = 0
    for token, probability in row.items():
        total += probability
        if total > u:
            return token
    return [token for token in row if row[token] > 0][-1]


def generate(table, seed, max_tokens):
    rng = default_rng(seed)
    tokens, word = [], START
    while word != END and len(tokens) < max_tokens:
        word = sample(table[word], rng.random())
        tokens.append(word)
    return tokens


def score(table, tokens):
    total, word = 0.0, START
    for token in tokens:
        probability = table.get(word, {}).get(token, 0)
        total += math.log(probability) if probability > 0 else -math.inf
        word = token
    return total


def perplexity(logprobs):
    return math.exp(-sum(logprobs) / len(logprobs))


def count(sentences, size=1):
    """What followed each run of `size` words."""
    counts = defaultdict(Counter)
    for sentence in sentences:
        words = [START, *sentence, END]
        for at in range(1, len(words)):
            counts[tuple(words[max(at - size, 0) : at])][words[at]] += 1
    return counts


def bigram(sentences):
    counts = count(sentences)

    def predict(context):
        seen = counts[context[-1],]
        return {word: n / seen.total() for word, n in seen.items()}

    return predict


def add_k(sentences, k):
    counts = count(sentences)
    vocabulary = [*dict.fromkeys(word for each in sentences for word in each), END, UNKNOWN]

    def predict(context):
        seen = counts[tuple(context[-1:])]
        return {
            word: (seen[word] + k) / (seen.total() + k * len(vocabulary)) for word in vocabulary
        }

    return predict


def interpolate(a, b, weight):
    def predict(context):
        x, y = a(context), b(context)
        return {word: weight * x.get(word, 0) + (1 - weight) * y.get(word, 0) for word in x | y}

    return predict


def softmax(logits, temperature):
    largest = max(logits.values())
    weights = {token: math.exp((logits[token] - largest) / temperature) for token in logits}
    return {token: weight / sum(weights.values()) for token, weight in weights.items()}


def top_p(row, p):
    kept, mass = set(), 0
    for word in sorted(row, key=row.get, reverse=True):
        kept.add(word)
        mass += row[word]
        if mass >= p:
            break
    return {word: row[word] / mass for word in row if word in kept}


def gradient_step(vectors, weights, words, targets, rate):
    pairs = np.arange(len(words))
    slopes = np.exp(vectors[words] @ weights.T)
    slopes /= slopes.sum(axis=1, keepdims=True)
    loss = -np.log(slopes[pairs, targets]).mean()
    slopes[pairs, targets] -= 1
    slopes /= len(words)
    for_vectors, for_weights = np.zeros_like(vectors), slopes.T @ vectors[words]
    np.add.at(for_vectors, words, slopes @ weights)
    return loss, vectors - rate * for_vectors, weights - rate * for_weights


def my_model(sentences):
    """Each longer context is trusted more, the more often it was seen."""
    shortest, longer = add_k(sentences, 0.01), {size: count(sentences, size) for size in (2, 3, 4)}

    def predict(context):
        row = shortest(context)
        for size, counts in longer.items():
            seen = counts[tuple(context[-size:])]
            row = {word: (seen[word] + 5 * p) / (seen.total() + 5) for word, p in row.items()}
        return row

    return predict
