"""Names the usual mistakes by the answers that they give. It never reads your code.

Each function takes your answer, or the exception that it raised, beside the right one.
"""

import math
import random
from itertools import accumulate, islice, repeat

import numpy as np
from calling import is_close, is_number

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
UNDERFLOW = (
    "you multiply the probabilities, and the product underflows to 0. Add their logs instead."
)


def first_that_fits(*suspects):
    return next((mistake for fits, mistake in suspects if fits), None)


def in_validate(yours, theirs, table):
    extra, missed = yours - theirs, theirs - yours
    sums = {word: sum(row.values()) for word, row in table.items()}
    wrongly_summed = [sums.get(row, 0) for code, row in extra if code == "row_sum"]
    faulty_rows = {row for _, row in theirs}
    return first_that_fits(
        (("missing_row", END) in extra, f"you expect a row for {END}, but nothing follows it."),
        (
            any(abs(total - 1) < 1e-6 for total in wrongly_summed),
            "you compare the sum with exactly 1. Allow it to be 1e-6 away.",
        ),
        (
            any(code == "row_sum" and row in faulty_rows for code, row in extra),
            'you add "row_sum" to a row that already has another fault.',
        ),
        (
            any(code == "missing_row" and row not in table for code, row in extra),
            "you ask for the row of a word whose probability is 0, which is never drawn.",
        ),
        (
            any(code == "missing_row" and row in table for code, row in extra),
            "you name the row that leads to the missing word. Name that word itself.",
        ),
        (yours and missed and not extra, "you stop at the first fault. List them all."),
        (
            any(code == "row_sum" and sums[row] > 1.01 for code, row in missed),
            "you look only for sums below 1. Take the absolute difference.",
        ),
    )


def in_sample(yours, row, u):
    sums, sorted_sums = running_sums(row), running_sums(dict(sorted(row.items())))
    past_the_end = u >= max(sums.values())
    if not isinstance(yours, str) or yours not in row:
        return first_that_fits(
            (past_the_end, "rounding leaves the last sum at or below u, and you have no fallback."),
            (is_number(yours), "you return a number. Return the token."),
        )
    rescaled = next((token for token in row if sums[token] > u * max(sums.values())), None)
    return first_that_fits(
        (
            past_the_end and row[yours] == 0,
            "you clamp to the last word, whose probability is 0. Take the last one above 0.",
        ),
        (sums[yours] == u, "you compare with >=. A draw on a border belongs to the next word."),
        (yours == rescaled, "you rescale the row. Use its numbers as they are."),
        (yours == max(row, key=row.get), "you take the likeliest word, wherever u lands."),
        (
            u >= max(row.values()) and yours == list(row)[-1],
            "you compare u with each probability, and not with their running sum.",
        ),
        (
            yours == next((token for token, end in sorted_sums.items() if end > u), None),
            "you sort the row. Its own order is the order of the ruler.",
        ),
    )


def running_sums(row):
    return dict(zip(row, accumulate(row.values()), strict=True))


def in_loop(error):
    return first_that_fits(
        (error.args == (END,), f"you go on after {END}, which has no row. Stop there."),
        (error.args == (None,), "your `sample` gives None. Mend that first."),
    )


def in_generate(yours, theirs, seed, replay):
    """`replay(draws)` is the text that the server makes of those draws."""
    first_draw = np.random.default_rng(seed).random()
    other_draws = {
        "you make a new generator at every step, so every draw is the same. Make it once, "
        "before the loop.": repeat(first_draw),
        "you draw from Python's `random`. Use NumPy's default_rng(seed).": iter(
            random.Random(seed).random, None
        ),
        "you draw from np.random.seed's generator. Use default_rng(seed).": iter(
            np.random.RandomState(seed).random, None
        ),
        "you draw twice at each step. Call random() once for each token.": islice(
            iter(np.random.default_rng(seed).random, None), 1, None, 2
        ),
    }
    return first_that_fits(
        (yours[:1] == [START], f"you return {START} too. It is given, and not drawn."),
        ([*yours, END] == theirs, f"you leave out {END}. It is drawn like any other token."),
        (yours[:-1] == theirs and END not in theirs, "you take one step more than max_tokens."),
        (yours == theirs[:-1], f"you count {START} towards max_tokens."),
    ) or next((mistake for mistake, draws in other_draws.items() if replay(draws) == yours), None)


def in_score(yours, theirs):
    if isinstance(yours, Exception):
        return first_that_fits(
            (isinstance(yours, ValueError) and theirs < -700 and theirs > -math.inf, UNDERFLOW),
            (isinstance(yours, ValueError), "you take the log of 0. Give -math.inf for that."),
            (isinstance(yours, KeyError), "you look up a word that is not there. Its chance is 0."),
        )
    if not is_number(yours):
        return None
    if theirs == -math.inf:
        return "you skip a step of probability 0, or round it up. It makes the whole text -inf."
    return first_that_fits(
        (yours == -math.inf and theirs < -700, UNDERFLOW),
        (is_close(yours, theirs / math.log(2)), "you take logs to base 2. Use math.log."),
        (is_close(yours, theirs / math.log(10)), "you take logs to base 10. Use math.log."),
        (is_close(yours, -theirs), "you flip the sign. The log of a probability is 0 or less."),
        (is_close(yours, math.exp(theirs)), "you return the probability, and not its log."),
        (yours == 0, f"you leave out the first step, from {START}."),
        (is_close(yours, theirs + 1), "you start the sum at 1, as a product would. Start at 0."),
        (yours == -math.inf, f"you add {END}, or look in the wrong row. Score just what is given."),
    )


def in_perplexity(yours, theirs, count):
    loss = math.log(theirs)
    vanishes = loss * count > 700
    if isinstance(yours, Exception) or not is_number(yours) or not 0 < abs(yours) < math.inf:
        return UNDERFLOW if vanishes else None
    return first_that_fits(
        (is_close(yours, 1 / theirs), "you leave out the minus sign."),
        (is_close(yours, 2**loss), "you mix bases. These logs are natural, so use math.exp."),
        (is_close(abs(yours), loss), "you stop at the mean of the logs, and do not undo the log."),
        (
            not vanishes and is_close(yours, theirs**count),
            "you do not divide by the number of tokens.",
        ),
    )


def in_softmax(yours, logits, temperature, right):
    """`right(temperature)` is the server's row at any temperature."""
    if isinstance(yours, Exception) or not np.isfinite(list(yours.values())).all():
        return first_that_fits(
            (
                max(logits.values()) - min(logits.values()) > 700,
                "exp overflows. Take the largest logit from all of them, and not the smallest.",
            ),
            (
                max(map(abs, logits.values())) > 700 and temperature != 1,
                "exp overflows or underflows. Take off the largest logit before you divide.",
            ),
            (
                max(map(abs, logits.values())) > 700,
                "exp overflows or underflows. Take the largest logit from all of them first.",
            ),
        )
    return first_that_fits(
        (not sums_to_1(yours), "you do not divide by the sum of the weights."),
        (
            is_same_row(yours, right(1)),
            "the temperature has no effect. Divide the logits by it, before exp and not after.",
        ),
        (is_same_row(yours, right(1 / temperature)), "you multiply by the temperature."),
    )


def is_same_row(yours, theirs):
    return all(is_close(yours.get(word, 0), theirs.get(word, 0), 1e-6) for word in yours | theirs)


def sums_to_1(row):
    return is_close(sum(row.values()), 1, 1e-6)


def in_bigram(yours, theirs, start):
    if isinstance(yours, Exception) or not yours:
        return f"you do not count {START} before each sentence." if theirs is start else None
    return first_that_fits(
        (sum(yours.values()) > 1.5, "you return the counts. Divide each by the row's total."),
        (not sums_to_1(yours), "you divide by the wrong total. Each row has its own."),
        (END in theirs and END not in yours, f"you do not count {END} after each sentence."),
        (is_same_row(yours, start), "you look at the start of the context. Take its last word."),
    )


def in_add_k(yours, theirs):
    if isinstance(yours, Exception):
        return "you look up a count that is not there. It is 0."
    return first_that_fits(
        (START in yours, f"you give {START} a share, but it never comes next."),
        (set(theirs) - set(yours) == {UNKNOWN}, f"you leave out {UNKNOWN}."),
        (len(yours) < len(theirs), "you list only some words. Every word gets k."),
        (not sums_to_1(yours), "your total is wrong. It grows by k for each word in the row."),
    )


def in_interpolate(yours, theirs):
    if isinstance(yours, Exception) or set(yours) != set(theirs):
        return "a word may be in only one of the two rows. In the other, its probability is 0."
    return "the weight belongs to `a`, and 1 - weight to `b`."


def in_top_p(yours, theirs, row, p):
    if isinstance(yours, Exception):
        return None
    kept = [word for word in yours if yours[word] and word in row]
    return first_that_fits(
        (set(kept) == set(theirs), "you do not rescale the words that you keep."),
        (sum(row[word] for word in kept) < p, "you leave out the word that takes the sum past p."),
        (not set(theirs) <= set(kept) or p < 0.8, "you do not take the likeliest words first."),
        (True, "you keep a word too many. Stop as soon as the sum reaches p."),
    )


def in_loss(yours, theirs, count):
    return first_that_fits(
        (is_close(yours, -theirs, 1e-6), "you leave out the minus sign."),
        (is_close(yours, theirs * count, 1e-6), "you add the losses up. Take their mean."),
    )


def in_gradient(yours, theirs, words):
    """Each is the gradient of the vectors, and then that of the weights."""
    are_weights_right = np.allclose(yours[1], theirs[1], atol=1e-5)
    return first_that_fits(
        (np.allclose(yours, -theirs, atol=1e-5), "you step uphill. Take the gradient away."),
        (np.allclose(yours, theirs * len(words), atol=1e-5), "you do not divide by the count."),
        (not yours[0].any() or not yours[1].any(), "you leave one of the arrays as it was."),
        (
            are_weights_right and len(set(words)) < len(words),
            "a word that comes twice gets only one of its gradients. Use np.add.at, or a loop.",
        ),
        (are_weights_right, "you change the weights before you use them for the vectors."),
    )
