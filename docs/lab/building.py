"""The checks for part two, in which you build models. Each sets yours beside the server's."""

import math
from functools import partial
from itertools import pairwise
from pathlib import Path

import mistakes
import numpy as np
from calling import MismatchError, brief, call, is_close, is_number
from comparisons import coin, compare
from mistakes import END, START, UNKNOWN

ANIMALS = Path(__file__).resolve().parents[2] / "tables/animals.txt"
FEW = ["the cat sat", "the dog sat down", "a cat saw the cat"]
CONTEXTS = [[START], [START, "the"], [START, "the", "cat"], [START, "a", "cat", "sat"]]
HELD_OUT = 50  # the last lines of animals.txt
MAX_TRAINING_LINES = 50_000_000  # of your code


def check_perplexity(perplexity, client, toy):
    scores = [client.score(text) for text in ("the cat", "a cat sat on a rug and a dog")]
    for score in [*scores, client.score(tokens=["x"] * 1100, table=coin(0.5))]:
        count = len(score.logprobs)
        case = f"the {count} log-probabilities {brief([round(x, 3) for x in score.logprobs])}"
        mistake = partial(mistakes.in_perplexity, theirs=score.perplexity, count=count)
        yours = call(perplexity, case, score.logprobs, mistake=mistake)
        compare(yours, score.perplexity, case, mistake)


def check_bigram(bigram, client, toy):
    for lines in (FEW, FEW[:0:-1]):  # the second shows any counts that are left from the first
        table, case = train(client, lines), f"the sentences {lines}"
        predict = model_of(bigram, case, sentences_of(lines))
        for context in CONTEXTS:
            theirs = table[context[-1]]
            mistake = partial(mistakes.in_bigram, theirs=theirs, start=table[START])
            compare_rows(predict, f"{case}, after {context}", [context], theirs, mistake)


def check_add_k(add_k, client, toy):
    for k in (1, 0.1):
        model, case = (
            train(client, FEW, smoothing="add-k", k=k),
            f"the sentences {FEW} with k = {k}",
        )
        predict = model_of(add_k, case, sentences_of(FEW), k)
        for context in [*CONTEXTS, [START, "yak"]]:
            drawn = client.distribution(context, table=model)
            theirs = {word: p * (1 - drawn.withheld) for word, p in drawn.items()}
            theirs[UNKNOWN] = drawn.withheld
            mistake = partial(mistakes.in_add_k, theirs=theirs)
            compare_rows(predict, f"{case}, after {context}", [context], theirs, mistake)


def check_interpolate(interpolate, client, toy):
    def flat(context):
        return {"cat": 0.5, END: 0.5}

    case = f"the toy table, a model that always says {flat([])}, and a weight of 0.8"
    predict = model_of(interpolate, case, lambda context: dict(toy[context[-1]]), flat, 0.8)
    for context, theirs in [
        ([START], {"the": 0.48, "a": 0.32, "cat": 0.1, END: 0.1}),
        ([START, "the"], {"cat": 0.5, "dog": 0.24, "mat": 0.08, "rug": 0.08, END: 0.1}),
    ]:
        mistake = partial(mistakes.in_interpolate, theirs=theirs)
        compare_rows(predict, f"{case}, after {context}", [context], theirs, mistake)


def check_softmax(softmax, client, toy):
    small = {"cat": 2.0, "dog": 1.0, "mat": -1.0}
    large, negative = ({word: x + shift for word, x in small.items()} for shift in (1e3, -1e3))
    cases = [(small, 1), (small, 0.5), (small, 1.6), (large, 1), (negative, 1), (large, 0.5)]
    for logits, temperature in [*cases, (negative, 0.5), (small | {"dog": 2000.0}, 1)]:
        case = f"the logits {logits} at temperature {temperature}"
        right = partial(reshaped, client, logits)
        mistake = partial(mistakes.in_softmax, logits=logits, temperature=temperature, right=right)
        yours = compare_rows(softmax, case, [logits, temperature], right(temperature), mistake)
        if list(yours) != list(logits):
            raise MismatchError(f"On {case}, you change the tokens or their order.")


def reshaped(client, logits, temperature):
    return client.decode(logits=logits, u=0, temperature=temperature, trace=True).ruler


def check_top_p(top_p, client, toy):
    row = {"mat": 0.125, "dog": 0.25, "cat": 0.5625, "rug": 0.0625}
    for p in (0.7, 0.9, 0.1, 0.8125, 1):
        theirs, case = (
            client.decode(row, 0, top_p=p, trace=True).ruler,
            f"the row {row} and p = {p}",
        )
        mistake = partial(mistakes.in_top_p, theirs=theirs, row=row, p=p)
        yours = compare_rows(top_p, case, [row, p], theirs, mistake)
        if [word for word in yours if yours[word]] != list(theirs):
            raise MismatchError(f"On {case}, you change the order, which is the ruler's.")


def check_gradient_step(gradient_step, client, toy):
    network = np.random.default_rng(0).normal(size=(2, 4, 3))
    for words, targets in ([[0], [1]], [[0, 2], [1, 3]], [[0, 2, 0], [1, 3, 2]]):
        case, pairs = f"the words {words} and the targets {targets}", np.array([words, targets])
        match call(gradient_step, case, *network, *pairs, 0.5):
            case (loss, np.ndarray(shape=(4, 3)) as vectors, np.ndarray(shape=(4, 3)) as weights):
                theirs = mean_loss(network, *pairs)
                mistake = partial(mistakes.in_loss, theirs=theirs, count=len(words))
                compare(loss, theirs, case, mistake, 1e-6)
            case other:
                wanted = "a loss and two arrays of the shapes that you were given"
                raise MismatchError(f"On {case}, you return {brief(other)}, not {wanted}.")
        yours, theirs = (network - [vectors, weights]) / 0.5, measured_gradient(network, *pairs)
        if not np.allclose(yours, theirs, atol=1e-5):
            raise MismatchError(
                f"On {case}, your step does not follow the slope of the loss.",
                mistakes.in_gradient(yours, theirs, words),
            )


def mean_loss(network, words, targets):
    vectors, weights = network
    logits = vectors[words] @ weights.T
    return float(np.mean(np.logaddexp.reduce(logits, 1) - logits[range(len(words)), targets]))


def measured_gradient(network, words, targets):
    """Nudge each number up and down, and see how the loss changes."""
    nudges = 1e-6 * np.eye(network.size).reshape(-1, *network.shape)
    up, down = ([mean_loss(network + s * n, words, targets) for n in nudges] for s in (1, -1))
    return np.subtract(up, down).reshape(network.shape) / 2e-6


def show_learning(gradient_step, client, toy):
    lines = ANIMALS.read_text().splitlines()
    ids, pairs = {}, []
    for sentence in sentences_of(lines):
        numbers = [ids.setdefault(word, len(ids)) for word in [START, *sentence, END]]
        pairs += pairwise(numbers)
    network = np.random.default_rng(0).normal(0, 0.1, (2, len(ids), 8))
    print("\nYour gradient steps on animals.txt, with 8 numbers for each word:")
    for step in range(401):
        loss, *network = gradient_step(*network, *np.array(pairs).T, 2.0)
        if step in (0, 25, 50, 100, 200, 400):
            print(f"  step {step:3}  loss {loss:.2f}  {'#' * round(10 * loss)}")
    best = client.score("\n".join(lines), table=train(client, lines)).perplexity
    print(f"The counted table has a loss of {math.log(best):.2f} on the same text.")


def check_my_model(my_model, client, toy):
    """Any true model passes. The verdict says whether it has won."""
    lines = ANIMALS.read_text().splitlines()
    seen, held_out = lines[:-HELD_OUT], lines[-HELD_OUT:]
    case = f"the first {len(seen)} lines of animals.txt"
    predict = model_of(my_model, case, sentences_of(seen), max_lines=MAX_TRAINING_LINES)
    logprobs = []
    for sentence in sentences_of(held_out):
        for at, word in enumerate([*sentence, END]):
            context = [START, *sentence[:at]]
            row = row_of(call(predict, f"the context {context}", context), f"the context {context}")
            if not is_close(sum(row.values()), 1, 1e-6) or min(row.values()) < 0:
                raise MismatchError(
                    f"After {context}, your row is not probabilities that sum to 1."
                )
            if not row.get(word):
                raise MismatchError(f"After {context}, you give {word!r} no chance. Smooth more.")
            logprobs.append(math.log(row[word]))
    yours, rival = (
        math.exp(-np.mean(logprobs)),
        train(client, seen, order=5, smoothing="kneser-ney"),
    )
    theirs = client.score("\n".join(held_out), table=rival).perplexity
    result = "beats" if yours < theirs else "loses to"
    return f"perplexity {yours:.2f} {result} Kneser-Ney's {theirs:.2f}"


def train(client, lines, **options):
    return client.train("\n".join(lines), tokenizer="whitespace", **options)


def sentences_of(lines):
    return [line.split() for line in lines]


def model_of(function, case, *arguments, **options):
    predict = call(function, case, *arguments, **options)
    if not callable(predict):
        raise MismatchError(f"On {case}, you return {brief(predict)}, not a function.")
    return predict


def row_of(value, case):
    if not isinstance(value, dict) or not all(map(is_number, value.values())):
        raise MismatchError(f"On {case}, you return {brief(value)}, not a dict of probabilities.")
    return value


def compare_rows(function, case, arguments, theirs, mistake):
    yours = row_of(call(function, case, *arguments, mistake=mistake), case)
    if not mistakes.is_same_row(yours, theirs):
        difference = f"On {case}, you give {rounded(yours)}; it should be {rounded(theirs)}."
        raise MismatchError(difference, mistake(yours))
    return yours


def rounded(row):
    return {token: round(float(probability), 4) for token, probability in row.items()}
