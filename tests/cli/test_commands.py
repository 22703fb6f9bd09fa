import gzip
import json
import os
import pty
import resource
import socket
import subprocess
import sys

import pytest

from nextword import __version__
from nextword.cli.serve import command as serve
from nextword.models.formats import load_model
from tests.corpora import SAM, made_up_text
from tests.helpers import ROOT, SEED_0, nextword


def test_version_and_help():
    assert nextword("--version").stdout == f"nextword {__version__}\n"
    assert "validate" in nextword("--help").stdout


def test_next_draws_a_bar_for_each_token():
    assert nextword("next", "the", "--top=2").stdout.splitlines() == [
        "cat           0.500  " + "█" * 20,
        "dog           0.300  " + "█" * 12,
        "(all others)  0.200  " + "█" * 8,
    ]


@pytest.mark.parametrize("model", ["assistant", "animals"])
def test_next_gives_what_the_stage_route_does(server, model):
    printed = json.loads(nextword("next", "the", "--model", model, "--json").stdout)
    assert printed == server.ok("/stages/distribution", model=model, context=["<s>", "the"], top=10)


def test_the_trace_is_a_table():
    lines = nextword("generate", "--seed", 0, "--trace").stdout.splitlines()
    assert lines[1].split() == [
        "0",
        "<s>",
        "the",
        "0.000-0.600",
        "|",
        "a",
        "0.600-1.000",
        "0.637",
        "a",
        "-0.9163",
    ]
    assert lines[-1] == SEED_0


def test_the_trace_shows_the_slices_that_were_drawn_from():
    line = nextword("generate", "--seed=0", "--trace", "--temperature=0.5").stdout.splitlines()[1]
    assert " ".join(line.split()) == "0 <s> the 0.000-0.692 | a 0.692-1.000 0.637 the -0.5108"


def test_the_penalties_and_min_p_are_the_servers(server):
    body = {"min_p": 0.2, "frequency_penalty": 1, "presence_penalty": 0.5, "repetition_penalty": 2}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in body.items()]
    printed = json.loads(nextword("generate", "--seed=3", "--ignore-eos", "--json", *flags).stdout)
    assert printed == server.ok("/generate", seed=3, ignore_eos=True, **body)
    assert printed != server.ok("/generate", seed=3, ignore_eos=True)


def test_json_is_what_the_server_gives(server):
    printed = nextword(
        "generate", "I", "--model=assistant", "--seed=1", "--top-k=5", "--trace", "--json"
    )
    body = {"prompt": "I", "model": "assistant", "seed": 1, "top_k": 5, "trace": True}
    assert json.loads(printed.stdout) == server.ok("/generate", **body)
    assert json.loads(nextword("score", "the yak", "--json").stdout) == server.ok(
        "/score", text="the yak"
    )


def test_scoring_a_file_pools_its_sentences(server):
    printed = nextword("score", "--file", "-", "--json", input="\ufeffthe cat\r\n\r\na dog").stdout
    pooled = server.ok("/score", texts=["the cat", "a dog"])
    assert json.loads(printed)["perplexity"] == pytest.approx(pooled["perplexity"])


def test_validate_reports_every_file(tmp_path):
    (tmp_path / "bad.json").write_text('{"<s>": {"a": 0.9}}')
    result = nextword(
        "validate", tmp_path / "bad.json", tmp_path / "gone.json", ROOT / "tables/toy.json"
    )
    assert result.returncode == 1
    for expected in ("row_sum", "missing_row", "No such file", "toy.json: valid", "greedy_cycle"):
        assert expected in result.stdout
    assert nextword("validate", ROOT / "tables/toy.json").returncode == 0


def test_control_characters_stay_text(tmp_path):
    (tmp_path / "t.json").write_text(json.dumps({"<s>": {"\x1b[2J": 1}, "\x1b[2J": {"</s>": 1}}))
    assert nextword("generate", "--model", tmp_path / "t.json").stdout == "\\x1b[2J\n"


def test_train_from_files_or_a_pipe_then_convert_and_use(tmp_path):
    first, *rest = SAM.splitlines()
    (tmp_path / "a.txt").write_text(first, encoding="utf-16")
    (tmp_path / "b.gz").write_bytes(gzip.compress("\n".join(rest).encode()))
    options = ["--tokenizer=whitespace", "--order=2", "--smoothing=none"]
    trained = nextword("train", "a.txt", "b.gz", "-o", "files.safetensors", *options, cwd=tmp_path)
    assert "17 tokens in 3 sentences" in trained.stdout
    assert trained.stderr == ""
    nextword("train", "-o", "pipe.safetensors", *options, input=SAM, cwd=tmp_path)
    assert (tmp_path / "pipe.safetensors").read_bytes() == (
        tmp_path / "files.safetensors"
    ).read_bytes()
    nextword("convert", "files.safetensors", "sam.arpa", cwd=tmp_path)
    nextword("convert", "sam.arpa", "sam.json", cwd=tmp_path)
    assert "0.1111" in nextword("score", "I am Sam", "--model", "sam.json", cwd=tmp_path).stdout


def test_a_named_encoding_is_used(tmp_path):
    (tmp_path / "fr.txt").write_bytes("déjà vu".encode("latin-1"))
    refused = nextword("train", "fr.txt", "-o", "fr.json", cwd=tmp_path)
    assert "fr.txt" in refused.stderr
    assert "--encoding" in refused.stderr
    nextword("train", "fr.txt", "-o", "fr.json", "--encoding", "latin-1", cwd=tmp_path)
    assert "déjà" in load_model(tmp_path / "fr.json").rows


def test_progress_shows_on_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "nextword", "train", "-o", tmp_path / "m.arpa"]
    subprocess.run(command, input=SAM.encode(), stderr=theirs, check=True)
    assert b"Reading: " in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("name", ["m.safetensors", "m.arpa.gz"])
def test_a_full_disk_leaves_the_earlier_model_whole(tmp_path, name):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (tmp_path / name).write_text("earlier")
    result = nextword(
        "train", "-o", tmp_path / name, input=made_up_text(5000), preexec_fn=fill_disk
    )
    assert (result.returncode, result.stderr) == (
        1,
        f"Error: Cannot write '{name}': File too large.\n",
    )
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "earlier"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("generate --model toys", "Did you mean 'toy'?"),
        ("generate yak", "'yak'"),
        ("generate --temperature nan", "finite"),
        ("score", "TEXT or --file"),
        ("train -o m.bin", ".safetensors"),
        ("train -o m.json --order 3", "unsmoothed bigrams"),
        ("train -o m.arpa --k 2", "add-k"),
        ("train -o m.arpa --encoding rot13", "not a text encoding"),
        ("train -o nowhere/m.arpa", "no folder"),
        ("train -o m.arpa", "no words"),
        ("convert assistant m.json", "only unsmoothed bigrams"),
        ("serve --port 0 --scenario none.yaml", "none.yaml"),
        ("serve --port 0 --itl-ms 1e9", "itl_ms"),
    ],
)
def test_mistakes_get_a_message(tmp_path, arguments, message):
    result = nextword(*arguments.split(), input="", cwd=tmp_path)
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_taken_port_is_said_and_options_come_from_the_environment():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = nextword("serve", env=os.environ | {"NEXTWORD_PORT": str(port)})
    assert (result.returncode, f"Port {port} is taken" in result.stderr) == (1, True)


@pytest.mark.parametrize("kind", ["gunicorn", "waitress"])
def test_serve_listens_on_loopback_and_its_curl_line_works(start_server, kind):
    server = start_server("--server", kind)
    assert server.url.startswith("http://127.0.0.1:")
    line = server.process.stdout.readline().decode().split("Try:")[1]
    answer = subprocess.run(line, shell=True, capture_output=True, check=True).stdout
    assert json.loads(answer)["text"] == SEED_0


def test_no_file_or_model_is_dropped(tmp_path):
    for name, text in (("a", "the cat"), ("b", "the cat slept")):
        (tmp_path / name).write_text(text)
    printed = nextword("score", "--file=a", "--file=b", "--json", cwd=tmp_path).stdout
    assert [json.loads(line)["token_count"] for line in printed.splitlines()] == [3, 4]
    twice = nextword("score", "the cat", "--model=toy", "--model=paragraph")
    assert (twice.returncode, "nextword compare" in twice.stderr) == (2, True)


def test_advice_names_the_commands_own_flag():
    assert "Add --no-eos" in nextword("score", "the").stdout


def test_the_address_that_kubernetes_puts_in_the_port_variable_is_passed_over(monkeypatch):
    for value, port in (("tcp://nextword:80", 8000), ("8123", 8123)):
        monkeypatch.setenv("NEXTWORD_PORT", value)
        assert serve.make_context("serve", []).params["port"] == port
