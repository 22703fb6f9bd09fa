"""The tables folder, through a real server with two workers."""

import json
import os
import threading

import pytest

from nextword.models import catalog, specs
from nextword.models.catalog import Catalog
from nextword.models.formats import save_model
from nextword.models.ngram.training import train
from tests.corpora import SAM
from tests.helpers import SEED_0, eventually, nextword


def saying(word):
    return json.dumps({"<s>": {word: 1}, word: {"</s>": 1}})


def answers(server, model):
    """What a dozen new connections get, so that every worker is likely to be asked."""
    replies = [server.post("/generate", {"model": model, "seed": 0}).json() for _ in range(12)]
    return {reply["text"] if "text" in reply else reply["error"]["code"] for reply in replies}


@pytest.mark.parametrize("how", ["--workers=2", "--server=waitress"])
def test_files_are_followed_without_a_restart(start_server, tmp_path, how):
    server, path = start_server("--tables", tmp_path, how), tmp_path / "mine.json"
    for content, expected in [
        (saying("one"), "one"),
        (saying("two"), "two"),
        ("{", "invalid_model"),
    ]:
        path.write_text(content)
        eventually(lambda expected=expected: answers(server, "mine") == {expected})
        assert answers(server, "toy") == {SEED_0}
    path.unlink()
    eventually(lambda: answers(server, "mine") == {"model_not_found"})


def test_a_revision_changes_with_its_file_alone(tmp_path):
    def revisions():
        return {name: entry.revision for name, entry in Catalog([tmp_path]).entries().items()}

    for name in ("a.json", "b.json"):
        (tmp_path / name).write_text(saying("one"))
    before = revisions()
    (tmp_path / "a.json").write_text(saying("three"))
    assert [name for name, revision in revisions().items() if revision != before[name]] == ["a"]


def test_what_a_folder_serves(start_server, tmp_path):
    for name in ("a.safetensors", "b.arpa", "c.lm.gz", "twice.arpa", "twice.safetensors"):
        save_model(train([SAM]), tmp_path / name)
    for name in ("d.corpus.txt", "notes.txt", ".hidden.json"):
        (tmp_path / name).write_text(SAM)
    (tmp_path / "toy.json").write_text(saying("mine"))
    (tmp_path / "short.json").write_text('{"<s>": {"</s>": 0.9}}')
    server = start_server("--tables", tmp_path)

    listed = {each["name"]: each["status"] for each in server.get("/models").json()["models"]}
    ready = dict.fromkeys(["a", "b", "c", "d", "animals", "assistant", "paragraph", "toy"], "ready")
    assert listed == ready | {"short": "invalid", "twice": "invalid"}
    assert len({server.ok("/generate", model=name, seed=0)["text"] for name in "abcd"}) == 1
    assert server.ok("/generate")["text"] == "mine"
    assert server.error("/generate", model="short")["details"][0]["code"] == "row_sum"
    assert server.ok("/validate", model="short")["errors"][0]["row"] == "<s>"
    message = server.error("/generate", model="twice")["message"]
    assert "twice.arpa and twice.safetensors" in message
    assert str(tmp_path) not in server.get("/models").text


def test_a_stream_outlives_its_file(start_server, tmp_path):
    path = tmp_path / "m.safetensors"
    save_model(train([SAM]), path)
    server = start_server("--tables", tmp_path, "--testing")
    body = {"model": "m", "seed": 0, "ignore_eos": True}
    expected = server.ok("/generate", **body)
    stalled = {"X-Nextword-Fault": "stall:1500:1"}
    stream = server.post("/generate", body | {"stream": True}, headers=stalled, stream=True)
    os.truncate(path, 100)
    eventually(lambda: "cut off at byte 100" in server.post("/generate", body).text)
    path.unlink()
    assert json.loads(stream.text.split("data: ")[-1]) == expected


def test_a_slow_load_holds_up_only_its_own_model(tmp_path, monkeypatch):
    models, may_finish, load = (
        catalog.Catalog([specs.BUNDLED, tmp_path]),
        threading.Event(),
        specs.load,
    )
    monkeypatch.setattr(catalog, "load", lambda path: may_finish.wait(20) and load(path))
    (tmp_path / "slow.json").write_text(saying("late"))
    slow = eventually(lambda: models.entries().get("slow"))
    assert models.find("toy").get().order == 2
    assert not slow.settled.is_set()
    may_finish.set()
    assert "late" in slow.get().rows


def test_a_named_file_is_served_and_followed(start_server, tmp_path):
    (path := tmp_path / "mine.json").write_text(saying("one"))
    server = start_server("--model", path, "--model", "toy")
    assert answers(server, "mine") == {"one"}
    path.write_text(saying("three"))
    eventually(lambda: answers(server, "mine") == {"three"})


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (["absent.json"], "'absent.json' does not exist"),
        (["toy.json"], "The model 'toy' is not valid"),
        (["toy", "toy.json"], "Two --model options give a model called 'toy'"),
        (["hf:no-owner"], "should look like hf:OWNER/NAME"),
    ],
)
def test_a_named_model_that_cannot_be_served_stops_the_start(tmp_path, specs, message):
    (tmp_path / "toy.json").write_text("{}")
    result = nextword("serve", "--port=0", *(f"--model={spec}" for spec in specs), cwd=tmp_path)
    assert result.returncode != 0
    assert message in result.stderr


def test_a_model_from_the_hub_also_answers_to_its_full_id():
    models = Catalog([], [specs.Located("name", specs.BUNDLED / "toy.json", "Owner/Name")])
    assert models.find("Owner/Name").name == "name"
