"""Names the usual mistakes by the answers that they give. It never reads your code.

Each function takes your answer, or the exception that it raised, beside the right one.
"""

import math
import random
from itertools import accumulate, islice, repeat

import numpy as np
from calling import is_close, is_number

START, END = "<s>", "</s>"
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
                max(map(abs, logits.values())) / temperature > 700,
                "exp overflows or underflows. Take the largest logit from all of them first.",
            )
        )

    def matches(row):
        return all(is_close(yours[token], row.get(token, 0), 1e-6) for token in logits)

    return first_that_fits(
        (
            not is_close(sum(yours.values()), 1, 1e-6),
            "you do not divide by the sum of the weights.",
        ),
        (
            matches(right(1)),
            "the temperature has no effect. Divide the logits by it, before exp and not after.",
        ),
        (matches(right(1 / temperature)), "you multiply by the temperature. Divide by it."),
    )


def in_cosine(yours, theirs, a, b):
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return first_that_fits(
        (is_close(yours, theirs * lengths, 1e-3), "you do not divide by the vectors' lengths."),
        (is_close(yours, theirs / lengths, 1e-3), "you leave out the square root in a length."),
        (is_close(yours, 1 - theirs, 1e-3), "you return the distance, which is 1 less the cosine."),
    )
