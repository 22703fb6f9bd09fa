"""A user's Python file as a model, through the command line and a real server."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import anthropic
import ollama
import openai
import pytest
import requests

from tests.helpers import HELLO, SEED_0, TOY, Server, eventually, nextword, parse_events

WRAPS_TOY = f"""
table = {TOY!r}
vocabulary = [*table, "</s>"]

def predict(context):
    return table[context[-1]]
"""
# The prompt's last word says how it is to go wrong.
FAULTY = """\
import subprocess, sys, time
import numpy as np
from fractions import Fraction
vocabulary = ["tea", "</s>"]

def predict(context):
    word = context[-1]
    if word == "divide":
        return {"tea": 1 / 0}
    while word == "spin":
        pass
    if word == "sleep":
        time.sleep(600)
    if word == "exit":
        sys.exit(3)
    print("asked about", word * 1000)
    if word == "program":
        return {subprocess.check_output(["printf", "tea"], text=True): 1}
    return {
        "short": {"tea": 0.25, "</s>": 0.65},
        "negative": {"tea": 1.5, "</s>": -0.5},
        "nan": {"tea": float("nan")},
        "text": {"tea": "1"},
        "typo": {"tae": 1},
        "start": {"<s>": 1},
        "none": None,
        "empty": {},
        "unknown": {"<unk>": 1},
        "numbers": {"tea": np.float32(0.5), "</s>": Fraction(1, 2)},
    }.get(word, {"</s>": 1})
"""
SAYS = """
vocabulary = ["{0}", "</s>"]
def predict(context):
    return {{"{0}" if len(context) == 1 else "</s>": 1}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "mine.py").write_text(WRAPS_TOY)
    (folder / "faulty.py").write_text(FAULTY)
    (folder / "unnamed.py").write_text(f"open({str(folder / 'ran')!r}, 'w')\n{WRAPS_TOY}")
    return folder


@pytest.fixture(scope="module", params=["gunicorn", "waitress"])
def served(request, folder):
    models = ["--model", folder / "mine.py", "--model", folder / "faulty.py"]
    with Server(*models, "--tables", folder, "--server", request.param) as server:
        yield server


def test_a_function_round_the_toy_table_gives_seed_0s_sentence(served):
    assert served.ok("/generate", model="mine", seed=0)["text"] == SEED_0


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/generate", {"seed": 3, "trace": True, "top_p": 0.7, "temperature": 0.8}),
        ("/generate", {"seed": 1, "prompt": "The cat", "min_tokens": 30, "max_tokens": 40}),
        ("/generate", {"seed": 2, "presence_penalty": 1, "stop": "dog"}),
        ("/score", {"texts": ["the cat", "a dog ran", "the the", "the yak sat"]}),
        ("/v1/completions", {"prompt": "the cat", "echo": True, "logprobs": 2, "seed": 0, "n": 2}),
        ("/stages/distribution", {"context": ["<s>", "the"]}),
    ],
)
def test_it_answers_as_the_table_does(served, path, body):
    def comparable(value):
        if isinstance(value, dict):
            # A function looks at the whole sentence, and so shows more context.
            differs = ("model", "id", "created", "context", "message")
            return {key: comparable(each) for key, each in value.items() if key not in differs}
        return list(map(comparable, value)) if isinstance(value, list) else value

    ours, tables = (served.ok(path, model=name, **body) for name in ("mine", "toy"))
    assert comparable(ours) == comparable(tables)


def test_every_protocol_serves_it(served):
    url = f"{served.url}/models/mine"
    expected = served.ok("/generate", model="toy", messages=HELLO, seed=0)["text"]
    chat = openai.OpenAI(base_url=f"{url}/v1", api_key="k").chat.completions
    stream = chat.create(model="m", messages=HELLO, seed=0, max_tokens=20, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in stream) == expected
    claude = anthropic.Anthropic(base_url=url, api_key="k").messages
    reply = claude.create(model="m", messages=HELLO, max_tokens=20, extra_body={"seed": 0})
    assert reply.content[0].text == expected
    local = ollama.Client(url)
    assert (
        local.chat("m", HELLO, options={"seed": 0, "num_predict": 20}).message.content == expected
    )
    assert local.show("mine").details.family == "function"
    schema = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
    assert (
        " "
        in json.loads(local.chat("m", HELLO, format=schema, options={"seed": 0}).message.content)[
            "a"
        ]
    )


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("short", "predict(['<s>', 'short']) sums to 0.9, not 1. Add 0.1, or rescale the row."),
        ("negative", "gives 'tea' the probability 1.5. Use a number from 0 to 1."),
        ("nan", "gives 'tea' the probability nan."),
        ("text", "gives 'tea' the text '1'."),
        ("typo", "gives 'tae', which is not in the vocabulary. Did you mean 'tea'?"),
        ("start", "leads to <s>, which only starts a text."),
        ("none", "gave None. It must return a dict"),
        ("empty", "is empty."),
        ("unknown", "gave only <unk>, which is never drawn."),
        (
            "divide",
            'ZeroDivisionError: division by zero, at line 9 of faulty.py: return {"tea": 1 / 0}',
        ),
        ("exit", "raised SystemExit: 3, at line 15 of faulty.py"),
    ],
)
def test_a_fault_is_named_with_its_context(served, folder, word, message):
    error = served.error("/generate", model="faulty", prompt=word)
    assert message in error["message"] and f"['<s>', '{word}']" in error["message"]
    assert str(folder) not in error["message"]


def test_other_kinds_of_number_count_and_printing_blocks_nothing(served):
    scored = served.ok("/score", model="faulty", prompt="numbers", texts=["tea"] * 40)
    assert scored["results"][0]["logprobs"] == [math.log(0.5), 0]


def test_a_function_may_run_a_program(served):
    assert served.ok("/generate", model="faulty", prompt="program")["text"] == " tea"


def test_a_function_that_never_returns_stalls_nobody_and_ends_with_its_caller(served):
    def give_up(word):
        with pytest.raises(requests.Timeout):
            requests.post(
                f"{served.url}/generate", json={"model": "faulty", "prompt": word}, timeout=1
            )

    with ThreadPoolExecutor(6) as pool:
        stuck = [pool.submit(give_up, word) for word in ["sleep", "spin"] * 3]
        eventually(lambda: served.metric("num_requests_waiting", model_name="faulty") == 2)
        assert served.ok("/generate", model="mine", seed=0)["text"] == SEED_0
        assert not any(each.done() for each in stuck)
    eventually(lambda: served.metric("num_requests_running") == 0)
    assert served.ok("/generate", model="faulty")["tokens"] == ["</s>"]
    process = (served.workers or [served.master])[0]
    eventually(lambda: process.cpu_percent(0.2) < 20)


def test_a_stream_has_every_token_that_came_before_an_exception(start_server, tmp_path):
    source = 'vocabulary = ["a", "</s>"]\npredict = lambda context: ([{"a": 1}] * 6)[len(context)]'
    (tmp_path / "five.py").write_text(source)
    server = start_server("--model", tmp_path / "five.py")
    reply = server.post("/generate", {"model": "five", "stream": True})
    *tokens, last = parse_events(reply.content)
    assert [each["token"] for each in tokens] == ["a"] * 5
    assert "raised IndexError" in last["error"]["message"]


def test_only_a_file_that_is_named_is_run(served, folder):
    for name in ("unnamed", "unnamed.py", str(folder / "unnamed.py")):
        assert served.error("/generate", 404, model=name)["code"] == "model_not_found"
    assert not (folder / "ran").exists()


def test_saving_the_file_reloads_it(start_server, tmp_path):
    (path := tmp_path / "mine.py").write_text(SAYS.format("one"))
    server = start_server("--model", path, "--workers", 2)

    def says(text):
        return all(text in server.post("/generate", {"model": "mine"}).text for _ in range(6))

    assert says("one")
    path.write_text("vocabulary = [\ndef predict")
    eventually(lambda: says("SyntaxError") and says("line 1 of mine.py"))
    path.write_text("while True: pass")
    eventually(lambda: "loading" in server.get("/models").text)
    path.write_text(SAYS.format("two"))
    eventually(lambda: says("two"))


def test_every_command_takes_it(folder, tmp_path):
    mine = folder / "mine.py"
    assert nextword("generate", "--model", mine, "--seed", 0).stdout == f"{SEED_0}\n"
    for command in (["next", "the"], ["score", "the cat"]):
        assert nextword(*command, "--model", mine).stdout == nextword(*command).stdout != ""
    (text := tmp_path / "text.txt").write_text("the cat slept\n")
    ours, tables = json.loads(nextword("compare", mine, "toy", "--file", text, "--json").stdout)[
        "results"
    ]
    assert (ours["kind"], ours["bits_per_byte"]) == ("function", tables["bits_per_byte"])
    assert nextword("validate", mine).returncode == 0
    assert "stays in" in nextword("convert", mine, tmp_path / "m.json").stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "It needs vocabulary and predict(context), or tokenizer and logits(ids)."),
        ("def predict(c): pass", "vocabulary must be a list of words"),
        ("vocabulary = ['a']\ndef predict(c): pass", 'vocabulary lacks "</s>"'),
        (f"tokenizer = 'bpe'\n{WRAPS_TOY}", "tokenizer must be one of: words, lines"),
        ("\nimport absent", "No module named 'absent', at line 2 of bad.py: import absent"),
        (
            "vocabulary = ['a', '</s>']\ndef predict(c): return {'a': 1 / len(c)}",
            "'a']) sums to 0.5",
        ),
    ],
)
def test_validate_says_what_is_wrong_with_a_file(tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source)
    result = nextword("validate", tmp_path / "bad.py")
    assert result.returncode == 1 and message in result.stdout


def test_a_file_may_import_its_neighbour_and_come_from_windows(tmp_path):
    (tmp_path / "rows.py").write_text(WRAPS_TOY)
    source = "from rows import *\r\ntokenizer = 'whitespace'  # é\r\n"
    (tmp_path / "mine.py").write_bytes(source.encode("utf-8-sig"))
    assert (
        nextword("generate", "--model", tmp_path / "mine.py", "--seed", 0).stdout == f"{SEED_0}\n"
    )


def test_a_file_may_look_up_a_host_as_it_loads(tmp_path, start_server):
    (tmp_path / "mine.py").write_text(
        "import socket\nsocket.getaddrinfo('localhost', 80)\n"
        "vocabulary = ['</s>']\npredict = lambda context: {'</s>': 1}\n"
    )
    server = start_server("--model", tmp_path / "mine.py")
    assert server.ok("/generate", model="mine")["tokens"] == ["</s>"]


def test_each_model_gets_its_own_helper_and_a_reload_gets_the_new_one(start_server, tmp_path):
    source = "from helper import word\n" + SAYS.replace('"{0}"', "word").format()
    for name in ("tea", "milk"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helper.py").write_text(f"word = {name!r}")
        (tmp_path / name / f"{name}.py").write_text(source)
    server = start_server("--model", tmp_path / "tea/tea.py", "--model", tmp_path / "milk/milk.py")
    for name in ("tea", "milk"):
        assert server.ok("/generate", model=name)["text"] == name
    (tmp_path / "tea/helper.py").write_text("word = 'coffee'")
    (tmp_path / "tea/tea.py").write_text(source + "\n")
    eventually(lambda: server.ok("/generate", model="tea")["text"] == "coffee")


def test_what_a_function_prints_stays_out_of_a_commands_result(tmp_path):
    source = WRAPS_TOY.replace("    return", "    print('asked')\n    return")
    (tmp_path / "mine.py").write_text("print('loading')" + source)
    done = nextword("generate", "--model", tmp_path / "mine.py", "--seed", 0, "--json")
    assert json.loads(done.stdout)["text"] == SEED_0
    assert done.stderr.startswith("loading\nasked\n")


def test_a_word_that_the_tokenizer_cuts_points_to_the_cure(tmp_path):
    (tmp_path / "mine.py").write_text(SAYS.format("hot."))
    printed = nextword("score", "hot.", "--model", tmp_path / "mine.py").stdout
    assert "It knows 'hot.'" in printed and 'tokenizer = "whitespace"' in printed
