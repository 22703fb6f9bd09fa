"""Compares your answers to the lab's exercises with the server's, and says where they part.

    python check.py my_lab.py
    python check.py my_lab.py --part 2

In a notebook, call `check(globals(), client)`.
NEXTWORD_URL says where the server is, unless it is on this machine at port 8000.
"""

import argparse
import runpy
import sys
import traceback
from collections import Counter
from pathlib import Path

from calling import MismatchError, brief, call, is_number
from comparisons import EXERCISES, SHORT_ROW, coin
from numpy.random import default_rng

from nextword_client import Client, NextwordError


def show_predictions(answers, client):
    """Give away each answer only once there is a guess. Returns whether all three are guessed."""
    truths = {
        "A_DOG": client.score("a dog").probability,
        "CAPPED": client.analyze(runs=1000, max_tokens=20).sampled.capped,
        "POWER": client.score(tokens=["x"] * 1100, table=coin(0.9)).probability,
    }
    for name, truth in truths.items():
        if is_number(guess := answers.get(name)):
            print(f"{name}: you predict {guess:.4g}; the server says {truth:.4g}")
        elif guess is None:
            print(f"{name}: no prediction yet")
        else:
            print(f"{name}: write a number, with no quotes around it, in place of {brief(guess)}")
    return all(is_number(answers.get(name)) for name in truths)


def show_short_row(sample, client, toy):
    draws = default_rng(1).random(10_000).tolist()
    print("\nYour sampler, 10,000 times on a row that sums to 0.9:")
    counts = Counter(call(sample, f"{SHORT_ROW} with u = {u}", SHORT_ROW, u) for u in draws)
    for token in dict.fromkeys([*SHORT_ROW, *counts]):
        print(f"  {token}  written {SHORT_ROW.get(token, 0)}  drawn {counts[token] / 10_000:.2f}")
    (refusal,) = client.validate(toy | {"the": SHORT_ROW}).errors
    print(f"It raised no error. The server validates first: {refusal.message}")


def verdict(function, comparison, client, toy):
    if not callable(function):
        return "your file has no function of this name"
    try:
        comparison(function, client, toy)
    except NotImplementedError:
        return "not written yet"
    except MismatchError as mismatch:
        return "differs\n  " + str(mismatch).replace("\n", "\n  ")
    return "ok"


def check(answers, client, part=1):
    """Print a verdict on each exercise of one part of the lab. Returns whether all are done."""
    toy = client.model("toy").table
    predicted = part != 1 or show_predictions(answers, client)
    verdicts = {}
    for name, comparison in EXERCISES[part].items():
        verdicts[name] = verdict(answers.get(name), comparison, client, toy)
        print(f"{name}: {verdicts[name]}")
    if verdicts.get("sample") == "ok":
        show_short_row(answers["sample"], client, toy)
    return predicted and set(verdicts.values()) == {"ok"}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="your copy of starter.py")
    parser.add_argument("--part", type=int, choices=EXERCISES, default=1, help="of the lab")
    arguments = parser.parse_args()
    file = arguments.file
    if not file.is_file():
        parser.error(f"there is no file {file}. Copy starter.py to make one.")
    try:
        answers = runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = traceback.format_list([frame for frame in frames if frame.filename == str(file)])
        sys.exit(
            "".join([f"{file} does not load:\n", *own, *traceback.format_exception_only(error)])
        )
    try:
        with Client() as client:
            sys.exit(0 if check(answers, client, arguments.part) else 1)
    except (NextwordError, MismatchError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
