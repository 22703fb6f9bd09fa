"""nextword.load, train and serve, as a notebook uses them."""

import math
import socket

import numpy as np
import pytest
import requests

import nextword
from nextword.errors import NextwordError
from nextword.models import user_code
from nextword_client import Client
from nextword_client import NextwordError as ClientError
from tests.helpers import HELLO, SEED_0, TOY
from tests.helpers import nextword as command
from tests.tiny_llama import make_tiny_llama

TEXT = "Tea is hot. Tea is good. The cat is good."


def test_a_table_is_called_as_the_lessons_function():
    toy = nextword.load("toy")
    assert list(toy(["<s>", "the"]).items()) == list(TOY["the"].items())
    assert set(toy.vocabulary) == {*TOY, "</s>"} - {"<s>"}
    with pytest.raises(NextwordError, match="does not know 'yak'"):
        toy(["<s>", "yak"])
    with pytest.raises(NextwordError, match="a list of tokens"):
        toy("the cat")


@pytest.mark.parametrize(
    ("name", "text"), [("assistant", "I can zzz you"), ("animals", "the zzz cat")]
)
def test_a_function_round_a_model_writes_and_scores_as_that_model(name, text):
    model = nextword.load(name)
    assert sum(model(["<s>", "zzz"]).values()) == pytest.approx(1)
    wrapped = nextword.FunctionModel(model, model.vocabulary)
    with nextword.serve({"wrapped": wrapped}, port=0) as server, Client(server.url) as client:
        for seed in range(5):
            assert (
                client.generate(model="wrapped", seed=seed).text
                == client.generate(model=name, seed=seed).text
            )
        ours, its = (client.score(text, model=each) for each in ("wrapped", name))
    assert ours.unknown == ["zzz"]
    known = [at for at, token in enumerate(its.tokens) if token != "zzz" or name == "assistant"]
    assert np.take(ours.logprobs, known) == pytest.approx(np.take(its.logprobs, known), abs=1e-5)


def test_serve_takes_every_kind_of_model(tmp_path):
    folder = make_tiny_llama(tmp_path / "llama")
    llama = nextword.load(folder)
    size = len(llama.tokenizer.tokens)
    assert sum(llama(["<s>"]).values()) == pytest.approx(1)
    models = {
        "counted": nextword.train(TEXT, order=2),
        "learned": nextword.train(TEXT, kind="neural", epochs=1, dim=4, hidden=4),
        "llama": llama,
        "flat": nextword.network_model(lambda ids: np.zeros(size), folder),
        "short": nextword.network_model(lambda ids: [0, 1], folder),
        "renamed": "toy",
    }
    with nextword.serve(models, port=0) as server, Client(server.url) as client:
        for name in ("counted", "learned", "llama", "flat"):
            assert client.generate(model=name, seed=0, max_tokens=3, min_tokens=3).tokens
        assert client.generate(model="renamed", seed=0).text == SEED_0
        assert client.score("the cat", model="flat").logprobs[-1] == pytest.approx(-math.log(size))
        chat = requests.post(
            f"{server.url}/v1/chat/completions",
            json={"model": "flat", "messages": HELLO, "max_tokens": 2},
        )
        assert chat.json()["usage"]["prompt_tokens"] > 2
        assert len(requests.get(f"{server.url}/api/tags").json()["models"]) == len(models) + 4
        with pytest.raises(ClientError, match=rf"shape \(2,\). It must give {size} numbers"):
            client.generate(model="short")
    with pytest.raises(requests.ConnectionError):
        requests.get(server.url)


def test_running_the_cell_again_replaces_the_server(capsys):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        with pytest.raises(NextwordError, match=f"Port {port} is taken.*port={port + 1}"):
            nextword.serve(port=port)
    client = Client(f"http://127.0.0.1:{port}")
    for word in ("one", "two"):
        model = nextword.FunctionModel(lambda _, word=word: {word: 1}, [word, "</s>"])
        server = nextword.serve({"mine": model}, port=port)
        assert client.generate(model="mine", max_tokens=1).text == word
    server.close()
    assert f"Playground: {server.url}/#model=mine" in capsys.readouterr().out


def test_a_call_that_takes_too_long_is_stopped_at_its_line(monkeypatch):
    def predict(context):
        while True:  # for ever
            pass

    monkeypatch.setattr(user_code, "MAX_CALL_SECONDS", 0.2)
    stuck = nextword.FunctionModel(predict, ["</s>"])
    with nextword.serve({"stuck": stuck}, port=0) as server, pytest.raises(ClientError) as raised:
        Client(server.url).generate(model="stuck")
    assert "predict(['<s>']) was stopped after 0.2 seconds, at line" in str(raised.value)
    assert "of test_from_python.py" in str(raised.value)


@pytest.mark.parametrize(
    "options", [{"smoothing": "add-k", "k": 0.5}, {"kind": "neural", "epochs": 2}]
)
def test_train_and_save_write_what_the_command_does(tmp_path, options):
    (tmp_path / "a.txt").write_text(TEXT)
    nextword.train(tmp_path / "a.txt", **options).save(tmp_path / "a.safetensors")
    flags = [f"--{name}={value}" for name, value in options.items()]
    command("train", tmp_path / "a.txt", "-o", tmp_path / "b.safetensors", *flags)
    assert (tmp_path / "a.safetensors").read_bytes() == (tmp_path / "b.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"epochs": 3}, "epochs goes with kind neural"),
        ({"order": 9}, "order must be from 1 to 5"),
        ({"kind": "neural", "dim": 0}, "dim must be a whole number from 1"),
    ],
)
def test_a_bad_training_option_is_named(options, message):
    with pytest.raises(NextwordError, match=message):
        nextword.train(TEXT, **options)


def test_train_reads_a_file_alike_however_it_is_given(tmp_path):
    wrapped = "Tea is\r\nhot. The café is\r\ngood."
    (path := tmp_path / "a.txt").write_bytes(wrapped.encode("utf-8-sig"))
    (ansi := tmp_path / "b.txt").write_bytes(wrapped.encode("cp1252"))
    with path.open(encoding="utf-8") as file:
        models = [nextword.train(each) for each in (path, [path], file, path.read_text("utf-8"))]
    expected = nextword.train("Tea is hot. The café is good.")(["<s>", "Tea", "is"])
    for model in [*models, nextword.train(ansi, encoding="cp1252")]:
        assert model(["<s>", "Tea", "is"]) == expected
    with pytest.raises(NextwordError, match="names a file"):
        nextword.train(str(path))
    with pytest.raises(NextwordError, match="Join a list of words"):
        nextword.train([["Tea", "is"], ["hot"]])


def test_loading_again_renews_only_the_models_own_helpers(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "callers_own.py").write_text("")
    (tmp_path / "wave.py").write_text(
        "import wave\nfrom lib import words\nassert wave.Error\n"
        "vocabulary = [words.word, '</s>']\npredict = lambda context: {'</s>': 1}\n"
    )
    imported = []
    for word in ("tea", "coffee"):
        (tmp_path / "lib/words.py").write_text(f"word = {word!r}")
        assert nextword.load(tmp_path / "wave.py").vocabulary == [word, "</s>"]
        imported.append(__import__("callers_own"))
    assert imported[0] is imported[1]
