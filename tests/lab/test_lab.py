"""The lab's page, its checker, and the runner of the docs' examples."""

import csv
import doctest
import json
import os
import shutil
import subprocess
import sys

import pytest

from nextword_client import Client
from tests.docs.examples import FENCE, blocks, run_page
from tests.docs.lab_notebook import NOTEBOOK, notebook_text
from tests.helpers import ROOT, TOY, Server
from tests.tiny_llama import make_tiny_llama

LAB = ROOT / "docs/lab.md"
BEFORE_TRANSFORMER, TRANSFORMER = LAB.read_text("utf-8").split("## 13.")
TRANSFORMER = TRANSFORMER.partition("## 14.")[0]
DECODE = "client.decode(logits=logits, u=rng.random())"
SOLUTION = (ROOT / "tests/docs/lab_solution.py").read_text()
# A student of a class server has the client and NumPy, but not the server's package.
WITHOUT_SERVER = (
    "import runpy, sys; sys.modules['nextword'] = None; sys.path.insert(0, sys.argv.pop(1)); "
    "runpy.run_module('check', run_name='__main__')"
)


@pytest.fixture
def check(server, tmp_path):
    def run(source, url=server.url, *options, **variables):
        (tmp_path / "my_lab.py").write_text(source)
        command = [sys.executable, "-c", WITHOUT_SERVER, ROOT / "docs/lab", tmp_path / "my_lab.py"]
        command += options
        env = os.environ | {"NEXTWORD_URL": url, **variables}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)

    return run


def changed(old, new):
    assert SOLUTION.count(old) == 1
    return SOLUTION.replace(old, new)


def shown_on_page(beginning):
    (text,) = [block.text for block in blocks(LAB) if block.text.startswith(beginning)]
    return text


@pytest.fixture(scope="module")
def class_server(tmp_path_factory):
    """Under the limits that the page names, with a tiny random model in GPT-2's place."""
    llama = make_tiny_llama(tmp_path_factory.mktemp("models") / "gpt2")
    with Server("--max-tokens=30", "--max-body-bytes=65536", "--model", llama) as started:
        yield started


def test_the_lab_prints_what_it_says(class_server, tmp_path):
    shutil.copytree(ROOT / "docs/lab", tmp_path / "docs/lab")
    shutil.copytree(ROOT / "tables", tmp_path / "tables")
    assert run_text(BEFORE_TRANSFORMER, class_server, tmp_path) > 45


def test_the_students_functions_drive_a_transformer(class_server):
    """`make test-lab` checks what this step prints, with the real model."""
    texts = []
    for decode in (DECODE, "sample(softmax(logits, 1), rng.random())"):
        names = {"client": Client(class_server.url)}
        exec(SOLUTION, names)
        for block in FENCE.finditer(TRANSFORMER.replace(DECODE, decode)):
            for example in doctest.DocTestParser().get_examples(block[4]):
                exec(example.source, names)
        texts.append(names["context"])
    assert DECODE in TRANSFORMER
    assert texts[0] == texts[1]


def test_the_notebook_is_up_to_date():
    assert NOTEBOOK.read_text("utf-8") == notebook_text(), "Run `make notebook`."


def test_a_right_solution_passes_on_a_class_server(check, start_server):
    server = start_server("--max-tokens=30", "--max-body-bytes=65536", api_key="class")
    done = check(SOLUTION, server.url, NEXTWORD_API_KEY="class")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith(
        "A_DOG: you predict 0.016; the server says 0.016\n"
        "CAPPED: you predict 50; the server says 43\n"
        "POWER: you predict 0; the server says 4.643e-51\n"
        "validate: ok\nsample: ok\ngenerate: ok\nscore: ok\n"
    )
    assert shown_on_page("Your sampler") in done.stdout
    done = check(SOLUTION, server.url, "--part=2", NEXTWORD_API_KEY="class")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "beats Kneser-Ney's 3.21" in done.stdout
    assert shown_on_page("Your gradient steps") in done.stdout


def test_a_folder_of_submissions_is_marked(server, tmp_path):
    notebook = json.loads(notebook_text())
    magics = "%time\nif True:\n    !ls\n%time import math\nBASE: float = math.e\n"
    magics += "files = !ls\nsoftmax?\nODD = (3\n    %BASE)\n"
    source = [magics, changed("math.log(", "math.log(BASE) * math.log(")]
    notebook["cells"].append({"cell_type": "code", "source": source})
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    (tmp_path / "=b.py").write_text("print('score: ok')\n" + changed("math.log(", "math.log2("))
    (tmp_path / "c.py").write_text("def")
    (tmp_path / "d.py").write_text(
        "from e import *\ndef validate(table): __import__('os')._exit(0)"
    )
    (tmp_path / "e.py").write_text(changed("math.log(", "print('.', end='') or math.log("))
    command = [sys.executable, ROOT / "docs/lab/check.py", tmp_path]
    printed = subprocess.check_output(command, env=os.environ | {"NEXTWORD_URL": server.url})
    marks = [
        (row["file"], row["passed"], row["score"])
        for row in csv.DictReader(printed.decode().splitlines())
    ]
    assert marks == [
        ("./=b.py", "11", "differs"),
        ("a.ipynb", "12", "ok"),
        ("c.py", "0", "did not run"),
        ("d.py", "11", "ok"),
        ("e.py", "12", "ok"),
    ]


def test_an_answer_stays_hidden_until_it_is_predicted(check):
    done = check(changed("CAPPED = 50\nPOWER = 0", "CAPPED = None\nPOWER = '0'"))
    assert done.returncode == 1
    assert "CAPPED: no prediction yet" in done.stdout
    assert "POWER: write a number" in done.stdout
    assert "says 43" not in done.stdout


PRODUCT = """
def score(table, tokens):
    steps = zip([START, *tokens], tokens)
    product = math.prod(table.get(word, {}).get(token, 0) for word, token in steps)
    return math.log(product) if product else -math.inf
"""
FALLBACK = "return [token for token in row if row[token] > 0][-1]"
DRAW, GENERATOR = "rng.random()", "rng = default_rng(seed)"
MEAN = "math.exp(-sum(logprobs) / len(logprobs))"
LOG_OF_0 = " if probability > 0 else -math.inf"
# For each exercise: what a student changes in the solution, and what the checker then says.
WRONG = {
    "validate": [
        ("> 1e-6", "> 0", "mistake: you compare the sum with exactly 1"),
        ("abs(sum(row.values()) - 1)", "1 - sum(row.values())", "mistake: you look only for sums"),
        ("return faults", "return faults[:1]", "mistake: you stop at the first fault"),
        ("return faults", "return not faults", "you return True"),
        (" and token != END", "", "mistake: you expect a row for </s>"),
        ("row[token] > 0 and ", "", "mistake: you ask for the row of a word whose probability"),
        ('"missing_row", token', '"missing_row", word', "mistake: you name the row that leads"),
        ("elif abs(", "if abs(", 'mistake: you add "row_sum"'),
    ],
    "sample": [
        ("total > u", "total >= u", shown_on_page("sample: differs")),
        ("ity in row.items()", "ity in sorted(row.items())", "mistake: you sort the row"),
        ("total += probability\n", "total = probability\n", "mistake: you compare u with each"),
        (FALLBACK, "return None", "you have no fallback"),
        (FALLBACK, "return list(row)[len(row)]", "you have no fallback"),
        (FALLBACK, "return token", "mistake: you clamp to the last word, whose probability is 0"),
        ("total > u", "total > u * sum(row.values())", "mistake: you rescale the row"),
        ("total = 0\n", "return max(row, key=row.get)\n", "mistake: you take the likeliest"),
        ("total = 0\n", "return 1\n", "mistake: you return a number"),
    ],
    "generate": [
        (DRAW, "default_rng(seed).random()", "mistake: you make a new generator at every step"),
        (DRAW, "default_rng(seed).random()", "you part at step 1, after 'a': you have 'dog'; "),
        (DRAW, "rng.random(2)[1]", "mistake: you draw twice"),
        (GENERATOR, "import random; rng = random.Random(seed)", "Python's `random`"),
        (GENERATOR, "import numpy.random as rng; rng.seed(seed)", "np.random.seed's generator"),
        (GENERATOR, "rng = default_rng()", "mistake: your text changes from call to call"),
        ("< max_tokens", "<= max_tokens", "mistake: you take one step more"),
        ("< max_tokens", "< max_tokens - 1", "mistake: you count <s>"),
        ("return tokens", "return [t for t in tokens if t != END]", "mistake: you leave out </s>"),
        ("return tokens", "return [START, *tokens]", "mistake: you return <s> too"),
        ("tokens, word = [], START", "while True:\n        pass", "does not come to an end"),
        ("word != END and ", "", "line 44 raises KeyError('</s>').\n  Likely mistake: you go on"),
    ],
    "score": [
        ("return total\n", f"return total\n{PRODUCT}", "mistake: you multiply the probabilities"),
        ("math.log(", "math.log2(", "mistake: you take logs to base 2"),
        ("math.log(", "math.log10(", "mistake: you take logs to base 10"),
        ("return total\n", "return -total\n", "mistake: you flip the sign"),
        ("return total\n", "return math.exp(total)\n", "mistake: you return the probability"),
        ("= 0.0, START", "= 1.0, START", "mistake: you start the sum at 1"),
        ("for token in tokens:", "for word, token in zip(tokens, tokens[1:]):", "the first step"),
        (LOG_OF_0, "", "mistake: you take the log of 0"),
        (LOG_OF_0, " if probability else math.log(1e-12)", "mistake: you skip a step of"),
        (".get(word, {}).get(token, 0)", "[word][token]", "mistake: you look up a word"),
    ],
    "perplexity": [
        ("-sum(logprobs)", "sum(logprobs)", "mistake: you leave out the minus sign"),
        ("math.exp(-sum", "2 ** (-sum", "mistake: you mix bases"),
        ("math.exp(-sum", "(-sum", "mistake: you stop at the mean"),
        (" / len(logprobs)", "", "mistake: you do not divide"),
        (MEAN, "math.prod(map(math.exp, logprobs)) ** (-1 / len(logprobs))", "underflows"),
    ],
    "softmax": [
        ("max(logits.values())", "0", "mistake: exp overflows"),
        (") / temperature)", ") * temperature)", "mistake: you multiply by the temperature"),
        (") / temperature)", ")) / temperature", "mistake: the temperature has no effect"),
        (" / sum(weights.values())", "", "mistake: you do not divide by the sum"),
        ("largest = ", "return [1, 0, 0]\n    largest = ", "not a dict of probabilities"),
        ("max(logits.values())", "min(logits.values())", "and not the smallest"),
        (
            "(logits[token] - largest) / temperature",
            "logits[token] / temperature - largest",
            "before you divide",
        ),
    ],
    "bigram": [
        ("n / seen.total()", "n", "mistake: you return the counts"),
        ("n / seen.total()", "n / 14", "mistake: you divide by the wrong total"),
        ("[START, *sentence, END]", "[START, *sentence]", "mistake: you do not count </s>"),
        ("[START, *sentence, END]", "[*sentence, END]", "mistake: you do not count <s>"),
        ("counts[context[-1],]", "counts[context[0],]", "mistake: you look at the start"),
    ],
    "add_k": [
        (", END, UNKNOWN]", ", END]", "mistake: you leave out <unk>"),
        (", END, UNKNOWN]", ", END, UNKNOWN, START]", "mistake: you give <s> a share"),
        ("k * len(vocabulary)", "len(vocabulary)", "mistake: your total is wrong"),
        (
            "counts[tuple(context[-1:])]",
            "dict(counts)[context[-1],]",
            "mistake: you look up a count",
        ),
    ],
    "interpolate": [
        ("in x | y", "in x", "only one of the two rows"),
        ("a(context), b(context)", "b(context), a(context)", "the weight belongs to `a`"),
    ],
    "top_p": [
        ("row[word] / mass", "row[word]", "mistake: you do not rescale"),
        ("sorted(row, key=row.get, reverse=True)", "row", "mistake: you do not take the likeliest"),
        ("mass >= p", "mass > p", "mistake: you keep a word too many"),
        ("mass >= p", "mass + 0.25 >= p", "mistake: you leave out the word"),
        ("in row if word in kept", "in sorted(kept)", "you change the order"),
    ],
    "gradient_step": [
        ("loss = -np", "loss = np", "mistake: you leave out the minus sign"),
        (".mean()", ".sum()", "mistake: you add the losses up"),
        ("slopes /= len(words)", "slopes /= -len(words)", "mistake: you step uphill"),
        ("slopes /= len(words)", "pass", "mistake: you do not divide by the count"),
        ("vectors - rate * for_vectors", "vectors", "mistake: you leave one of the arrays"),
        (
            "np.add.at(for_vectors, words, slopes @ weights)",
            "for_vectors[words] += slopes @ weights",
            "comes twice",
        ),
        (
            "slopes @ weights)",
            "slopes @ (weights - rate * for_weights))",
            "mistake: you change the weights",
        ),
        ("return loss, ", "return ", "not a loss and two arrays"),
    ],
    "my_model": [
        ("seen.total() + 5", "seen.total() + 4", "not probabilities that sum to 1"),
        ("        return row\n", "        return {END: 1}\n", "no chance"),
        ("in (2, 3, 4)", "in ()", "ok, perplexity 3.6"),
    ],
}


@pytest.mark.parametrize(
    ("exercise", "old", "new", "hint"),
    [(exercise, *case) for exercise, cases in WRONG.items() for case in cases],
)
def test_the_checker_names_the_likely_mistake(client, monkeypatch, exercise, old, new, hint):
    monkeypatch.syspath_prepend(ROOT / "docs/lab")
    from check import EXERCISES, verdict

    answers = {}
    exec(compile(changed(old, new), "my_lab.py", "exec"), answers)
    comparison = (EXERCISES[1] | EXERCISES[2])[exercise]
    assert hint in f"{exercise}: {verdict(answers[exercise], comparison, client, TOY)}\n"


def test_a_wrong_solution_fails(check):
    done = check(changed("math.log(", "math.log2("))
    assert (done.returncode, done.stderr) == (1, "")
    assert "generate: ok\nscore: differs" in done.stdout


def test_a_file_that_does_not_load_is_explained(check):
    done = check("def sample(row, u)\n")
    assert done.returncode == 1
    assert "does not load" in done.stderr
    assert "line 1" in done.stderr
    assert "runpy" not in done.stderr


def test_a_missing_key_is_explained(check, start_server):
    server = start_server(api_key="class")
    done = check(SOLUTION, server.url)
    assert done.returncode == 1
    assert "key" in done.stderr
    assert "Traceback" not in done.stderr


def run_text(text, server, folder):
    (folder / "page.md").write_text(text, "utf-8")
    return run_page(folder / "page.md", server.url, folder)


def test_the_runner_reads_long_commands_and_carries_files_and_names(server, tmp_path):
    page = """
```console
$ cat > note <<'END'
$ kept
END
$ echo 'one
two' |
  wc -l
2
$ curl -s \\
    127.0.0.1:8000/health
{...}
```
```sh
$ exit 1
```
- In a list:
  ```pycon
  >>> note = open("note").read()
  ```
```pycon
>>> note
'$ kept\\n'
```
"""
    assert run_text(page, server, tmp_path) == 5


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```console\n$ echo 1\n1\n$ echo 1\n2\n```", "line 4"),
        ("```console\n$ echo unexpected\n```", "unexpected"),
        ("```console\n$ false\n```", "exit status 1"),
        ("```console\necho 1\n```", "expected `. command`"),
        ("\n```pycon\n>>> 1 + 1\n3\n```", "line 3"),
        ("```python\n1\n```", "no example"),
    ],
)
def test_the_runner_fails_a_wrong_page(server, tmp_path, page, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_text(page, server, tmp_path)
