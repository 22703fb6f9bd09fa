"""A right answer to the lab's exercises."""

import math

from numpy.random import default_rng

START, END = "<s>", "</s>"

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


def softmax(logits, temperature):
    largest = max(logits.values())
    weights = {token: math.exp((logits[token] - largest) / temperature) for token in logits}
    return {token: weight / sum(weights.values()) for token, weight in weights.items()}


def cosine(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b))
