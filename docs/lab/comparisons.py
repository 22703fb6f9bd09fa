"""The checks for part one. The right answers come from the server, so none is written here."""

import math
from functools import partial
from itertools import islice, zip_longest

import mistakes
from calling import MismatchError, brief, call, is_close, is_list_of
from mistakes import END, START

THE = {"cat": 0.5, "dog": 0.3, "mat": 0.1, "rug": 0.1}
SHORT_ROW = THE | {"cat": 0.4}
ENDLESS = {START: {"x": 1}, "x": {"x": 1}}
JUST_BELOW_1 = math.nextafter(1, 0)


def coin(heads):
    """A table that writes "x" with the same probability at every step."""
    row = {"x": heads, END: 1 - heads}
    return {START: row, "x": row}


def check_validate(validate, client, toy):
    tables = {
        "the toy": toy,
        'the toy with row "the" summing to 0.9': toy | {"the": SHORT_ROW},
        'the toy with row "the" summing to 1.1': toy | {"the": THE | {"cat": 0.6}},
        'the toy with row "the" off by 1e-7': toy | {"the": THE | {"cat": 0.5000001}},
        'the toy with row "the" off by 1e-5': toy | {"the": THE | {"cat": 0.50001}},
        'the toy with -0.1 in row "the"': toy | {"the": THE | {"cat": 0.7, "mat": -0.1}},
        'the toy with 1.5 in row "the"': toy | {"the": THE | {"cat": 1.5}},
        'the toy with row "the" empty': toy | {"the": {}},
        'the toy without row "<s>"': {word: toy[word] for word in toy if word != START},
        'the toy without row "dog"': {word: toy[word] for word in toy if word != "dog"},
        'the toy with "fox": 0 in row "the"': toy | {"the": THE | {"fox": 0}},
        "the toy with two faulty rows": toy | {"the": SHORT_ROW, "on": {}},
        'a table in which "x" always follows "x"': ENDLESS,
    }
    for name, table in tables.items():
        theirs = {(error.code, error.row) for error in client.validate(table).errors}
        yours = call(validate, name, table)
        if not is_list_of(yours, (tuple, list)) or not all(is_list_of(f, str) for f in yours):
            raise MismatchError(f"On {name}, you return {brief(yours)}, not a list of (code, row).")
        found = set(map(tuple, yours))
        if found != theirs:
            raise MismatchError(
                f"On {name}, you find {sorted(found) or 'no fault'}; "
                f"the server finds {sorted(theirs) or 'no fault'}.",
                mistakes.in_validate(found, theirs, table),
            )


def check_sample(sample, client, toy):
    cases = [(THE, u) for u in (0.62, 0.1, 0.85, 0.95, 0.0, 0.5)]
    cases += [(row, u) for row in toy.values() for u in (0.05, 0.45, 0.75, JUST_BELOW_1)]
    cases += [({"fox": 0} | THE, 0.0), (toy["sat"] | {"fox": 0}, JUST_BELOW_1)]
    cases += [({"cat": 0.5, "dog": 0.499999}, 0.5000002)]  # rescaling the row would pick "cat"
    for row, u in cases:
        case = f"the row {row} with u = {u}"
        mistake = partial(mistakes.in_sample, row=row, u=u)
        yours, theirs = call(sample, case, row, u, mistake=mistake), client.decode(row, u)
        if not isinstance(yours, str) or yours != theirs:
            raise MismatchError(
                f"On {case}, you pick {brief(yours)}; the server picks {theirs!r}.\n"
                + describe_ruler(row),
                mistake(yours),
            )


def check_generate(generate, client, toy):
    cases = [("the toy", toy, seed, 20) for seed in range(20)]
    cases += [("the toy", toy, 0, cap) for cap in (3, 9, 10, 0)]
    cases += [('the table in which "x" always follows "x"', ENDLESS, 0, 30)]
    for name, table, seed, cap in cases:
        case = f"{name} with seed {seed} and max_tokens {cap}"
        yours = call(generate, case, table, seed, cap, mistake=mistakes.in_loop)
        if not is_list_of(yours, str):
            raise MismatchError(f"On {case}, you return {brief(yours)}, not a list of tokens.")
        theirs = client.generate(table=table, seed=seed, max_tokens=cap, trace=True)
        if list(yours) == theirs.tokens:
            continue
        if any(call(generate, case, table, seed, cap) != yours for _ in range(5)):
            mistake = "your text changes from call to call. Give the seed to default_rng."
        else:
            replay = partial(text_of_draws, client, table, cap)
            mistake = mistakes.in_generate(list(yours), theirs.tokens, seed, replay)
        raise MismatchError(f"On {case}, {describe_parting(yours, theirs)}", mistake)


def text_of_draws(client, table, cap, draws):
    tokens = [START]
    for u in islice(draws, cap):
        if tokens[-1] != END:
            tokens.append(client.decode(table[tokens[-1]], u))
    return tokens[1:]


def describe_parting(yours, theirs):
    steps = enumerate(zip_longest(yours, theirs.trace))
    number, (token, step) = next((n, (t, s)) for n, (t, s) in steps if s is None or t != s.token)
    if step is None:
        why = f"it has drawn {END}" if theirs.finish_reason == "stop" else "of the cap"
        return f"you go on with {token!r} at step {number}; the server has ended, because {why}."
    return (
        f"you part at step {number}, after {step.context[-1]!r}: "
        f"you {'have ended' if token is None else f'have {token!r}'}; "
        f"the server draws u = {step.u:.3f} and picks {step.token!r}.\n"
        + describe_ruler(step.distribution)
    )


def check_score(score, client, toy):
    texts = ["the cat </s>", "a cat sat on a rug and a dog </s>", "the dog sat", "the the"]
    # Scoring every beginning of a text shows which token the trouble starts at.
    texts = [text.split() for text in [*texts, "the fox ran </s>"]]
    cases = [(toy, tokens[: last + 1]) for tokens in texts for last in range(len(tokens))]
    cases += [(toy, []), ({START: {"x": 0, END: 1}}, ["x"]), (coin(0.5), ["x"] * 1100)]
    for table, tokens in cases:
        logprob = client.score(tokens=tokens, table=table).logprob
        theirs = -math.inf if logprob is None else logprob
        case = f"the {len(tokens)}-token list {brief(tokens)}"
        mistake = partial(mistakes.in_score, theirs=theirs)
        compare(call(score, case, table, tokens, mistake=mistake), theirs, case, mistake)


def compare(yours, theirs, case, mistake, tolerance=1e-9):
    if not is_close(yours, theirs, tolerance):
        difference = f"On {case}, you give {brief(yours)}; the server gives {theirs:.10g}."
        raise MismatchError(difference, mistake(yours))


def describe_ruler(row):
    sums = (f"{token} {end!r}" for token, end in mistakes.running_sums(row).items())
    return f"The running sums are: {', '.join(sums)}."
