"""Compares your answers to the lab's exercises with the server's, and says where they part.

    python check.py my_lab.py
    python check.py my_lab.py --part 2
    python check.py submissions > marks.csv

In a notebook, call `check(globals(), client)`.
NEXTWORD_URL says where the server is, unless it is on this machine at port 8000.
"""

import argparse
import ast
import csv
import json
import multiprocessing
import os
import re
import runpy
import sys
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import building
import comparisons
from calling import MismatchError, brief, call, is_number
from comparisons import SHORT_ROW, coin
from numpy.random import default_rng

from nextword_client import Client, NextwordError

PART_1 = ["validate", "sample", "generate", "score"]
PART_2 = ["perplexity", "bigram", "add_k", "interpolate", "softmax", "top_p", "gradient_step"]
EXERCISES = {
    1: {name: getattr(comparisons, f"check_{name}") for name in PART_1},
    2: {name: getattr(building, f"check_{name}") for name in [*PART_2, "my_model"]},
}
ALL_EXERCISES = EXERCISES[1] | EXERCISES[2]
IPYTHON_LINE = re.compile(r"(\s*)(?:%time +(.+)|(?:\w+ *= *)?[%!?].*|[\w.]+\?+\s*)")
MARKING_SECONDS = 120  # for each exercise of each submission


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
        remark = comparison(function, client, toy)
    except NotImplementedError:
        return "not written yet"
    except MismatchError as mismatch:
        return "differs\n  " + str(mismatch).replace("\n", "\n  ")
    return f"ok, {remark}" if remark else "ok"


def check(answers, client, part=1):
    """Print a verdict on each exercise of one part of the lab. Returns whether all are done."""
    toy = client.model("toy").table
    predicted = part != 1 or show_predictions(answers, client)
    verdicts = {}
    for name, comparison in EXERCISES[part].items():
        verdicts[name] = verdict(answers.get(name), comparison, client, toy)
        print(f"{name}: {verdicts[name]}", flush=True)
    if verdicts.get("sample") == "ok":
        show_short_row(answers["sample"], client, toy)
    if verdicts.get("gradient_step") == "ok":
        building.show_learning(answers["gradient_step"], client, toy)
    return predicted and all(each.startswith("ok") for each in verdicts.values())


def statements(cell):
    """A cell's Python. IPython's own lines are left out, but what `%time` runs is kept."""
    lines = "".join(cell["source"]).split("\n")
    while cell["cell_type"] == "code":
        try:
            return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not (magic := IPYTHON_LINE.fullmatch(lines[at])):
                break
            lines[at] = magic[1] + (magic[2] or "pass")
    return []


def read_notebook(file):
    """Run only what defines something, and nothing that needs the notebook's own server."""
    answers = {}
    for cell in json.loads(file.read_bytes())["cells"]:
        for node in statements(cell):
            if isinstance(node, ast.Assign | ast.AnnAssign):
                is_wanted = not re.search(r"\b(nextword|Client|check)\b", ast.unparse(node))
            else:
                is_wanted = hasattr(node, "name") or hasattr(node, "names")
            with suppress(Exception):
                exec(compile(ast.Module([node] * is_wanted, []), file.name, "exec"), answers)
    return answers


def send_verdicts(file, names, pipe):
    """Runs in a process of its own, so that one submission cannot spoil another."""
    for stream in (1, 2):  # what it prints must stay out of the marks
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with Client() as client:
        answers, toy = read_answers(file), client.model("toy").table
        pipe.send("loaded")
        for name in names:
            pipe.send(verdict(answers.get(name), ALL_EXERCISES[name], client, toy).split("\n")[0])


def marks_of(file, names):
    """An exercise that hangs or crashes costs only its own mark: the rest start afresh."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=send_verdicts, args=(file, names, theirs))
    process.start()
    theirs.close()
    received, failure = [], "took too long"
    try:
        while len(received) <= len(names) and ours.poll(MARKING_SECONDS):
            received.append(ours.recv())
    except (EOFError, OSError):
        failure = "did not run"
    finally:
        process.kill()
    if not received:
        return [failure] * len(names)
    marks = [*received[1:], failure][: len(names)]
    return marks + (marks_of(file, names[len(marks) :]) if names[len(marks) :] else [])


def mark(folder):
    """Print CSV with a line for each submission."""
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["file", "passed", *ALL_EXERCISES])
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if file.suffix not in (".py", ".ipynb") or any(part[0] == "." for part in name.parts):
            continue
        marks = marks_of(file, list(ALL_EXERCISES))
        # A spreadsheet would run a name such as "=1+1.py" as a formula.
        shown = str(name) if str(name)[0].isalnum() else f"./{name}"
        out.writerow([shown, sum(each.startswith("ok") for each in marks), *marks])


def read_answers(file):
    sys.path.append(str(file.parent))  # it may import the files beside it
    try:
        return read_notebook(file) if file.suffix == ".ipynb" else runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = traceback.format_list([frame for frame in frames if frame.filename == str(file)])
        sys.exit(
            "".join([f"{file} does not load:\n", *own, *traceback.format_exception_only(error)])
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="your file or notebook, or a folder of them")
    parser.add_argument("--part", type=int, choices=EXERCISES, default=1, help="of the lab")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        parser.error(f"there is no file {arguments.file}. Copy starter.py to make one.")
    try:
        with Client() as client:
            if arguments.file.is_dir():
                client.models()  # with no server, stop here instead of failing everyone
                mark(arguments.file)
            else:
                sys.exit(0 if check(read_answers(arguments.file), client, arguments.part) else 1)
    except (NextwordError, MismatchError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
