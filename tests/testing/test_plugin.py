"""The plugin, as another project's pytest run sees it."""

import os
import subprocess
import sys

import psutil
import pytest

from tests.helpers import Server, eventually
from tests.testing.stand_in import stand_in

THEIR_TESTS = """
import os, openai, pytest, requests, sys

@pytest.mark.parametrize("word", ["one", "two", "three", "four"])
def test_rules_and_requests_are_this_tests_alone(nextword_openai, word):
    open(f"pid-{nextword_openai.process.pid}", "w").close()
    assert nextword_openai.requests == []
    ask = lambda: openai.OpenAI().responses.create(model="gpt-4o", input=word).output_text
    filler = ask()
    assert filler == ask() and filler.endswith((".", "?", "!"))
    nextword_openai.set_rules([{"reply": word}])
    assert ask() == word
    assert [each.body["input"] for each in nextword_openai.requests] == [word] * 3

def test_patches_of_their_own_do_no_harm(monkeypatch, nextword_openai):
    monkeypatch.delattr(requests.Session, "request")
    monkeypatch.setenv("OPENAI_BASE_URL", nextword_openai.url)

def test_nothing_is_patched(nextword_server):
    assert "OPENAI_BASE_URL" not in os.environ and "gevent" not in sys.modules
    assert requests.post(nextword_server.url + "/generate").json()["seed"] == 0
    with pytest.raises(ValueError, match="rules.0..reply is required"):
        nextword_server.set_rules([{}])
"""
KILLED = """
import os, psutil, signal

def test_dies(nextword_server):
    for child in psutil.Process().children(recursive=True):
        open(f"pid-{child.pid}", "w").close()
    os.kill(os.getpid(), signal.SIGKILL)
"""
MADE_ON_IMPORT = """
import openai, threading
from concurrent.futures import ThreadPoolExecutor

client = openai.OpenAI()
ask = lambda: client.responses.create(model="gpt-4o", input="Hello").output_text

def test_plainly(nextword_openai):
    assert ask()

def test_on_a_thread_whose_error_is_lost(nextword_openai):
    with ThreadPoolExecutor() as pool:
        pool.submit(ask)

def test_the_next_is_not_blamed(nextword_openai):
    nextword_openai.set_rules([{"reply": "Scripted.", "optional": True}])
"""
EARLY_CONFTEST = """
import openai, os
VECTOR = openai.OpenAI().embeddings.create(model="m", input="on import").data[0].embedding
assert openai.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
assert os.environ["ANTHROPIC_API_KEY"] == "sesame"
"""
WITHOUT_A_FIXTURE = """
def test_no_rule_is_left():
    assert ask() != "Scripted."
"""
FOR_THE_SESSION = """
import openai, pytest

@pytest.fixture(scope="module")
def index(nextword_session):
    return openai.OpenAI().embeddings.create(model="m", input="once").data

def test_it_is_the_same_server(index, nextword_openai, nextword_session):
    assert index and nextword_openai is nextword_session and nextword_openai.requests == []
    assert openai.OpenAI().responses.create(model="gpt-4o", input="Hello").output_text
"""
PASSING_BY_ACCIDENT = """
import contextlib, openai, pytest

def ask(text):
    with contextlib.suppress(openai.BadRequestError):
        return openai.responses.create(model="gpt-4o", input=text).output_text

def test_typo(nextword_providers):
    nextword_providers.set_rules([{"match": {"contains": "Frnace"}, "reply": "Paris."}])
    assert ask("The capital of France?")

def test_typo_that_also_fails(nextword_providers):
    nextword_providers.set_rules([{"match": {"contains": "Itlay"}, "reply": "Rome."}])
    assert ask("The capital of Italy?") == "Rome."

def test_caught(nextword_openai):
    nextword_openai.set_rules(unmatched="error")
    ask("Unforeseen")

def test_function_raises(nextword_openai):
    def broken_reply(request):
        return request.body["no such field"]
    nextword_openai.set_rules([{"reply": broken_reply}])
    assert ask("Hi") == "Hello."

def test_function_fails_and_is_caught(nextword_openai):
    nextword_openai.set_rules([{"reply": lambda request: pytest.fail("Not this request")}])
    ask("Hi")

def test_good_optional(nextword_openai):
    nextword_openai.set_rules([{"reply": "Unused.", "optional": True}])

def test_good_skipped(nextword_openai):
    nextword_openai.set_rules([{"reply": "Unused."}])
    pytest.skip()

def test_good_function(nextword_openai):
    nextword_openai.set_rules([{"reply": lambda request: request.body["input"].upper()}])
    assert ask("Hi") == "HI"

def test_for_the_session(nextword_session):
    nextword_session.set_rules([{"reply": "Unused."}])
"""
AROUND_THE_BODY = """
import contextlib, openai, pytest
from concurrent.futures import ThreadPoolExecutor

def ask():
    with contextlib.suppress(openai.BadRequestError):
        openai.OpenAI().responses.create(model="gpt-4o", input="Unforeseen")

@pytest.fixture
def before():
    ask()

@pytest.fixture
def after(nextword_openai):
    yield
    ask()

@pytest.fixture
def last():
    yield
    with ThreadPoolExecutor() as pool:
        pool.submit(ask)

def test_undo(nextword_openai, monkeypatch):
    monkeypatch.undo()
    ask()

def test_before(before, nextword_openai): ...
def test_last(last, nextword_openai): ...

def test_after(after, nextword_openai):
    nextword_openai.set_rules(unmatched="error")
"""
ONLY_THE_SETTING = """
import contextlib, openai, pytest
from unittest import mock

def test_caught():
    with contextlib.suppress(openai.BadRequestError):
        openai.responses.create(model="gpt-4o", input="Unforeseen")

@pytest.mark.xfail
def test_good_xfail():
    openai.responses.create(model="gpt-4o", input="Unforeseen")

def test_good_innocent(): ...

@pytest.fixture
def flushes(nextword_openai):
    def reply(request):
        raise FileNotFoundError
    nextword_openai.set_rules([{"reply": reply, "optional": True}])
    yield
    test_caught()

def test_flush(flushes): ...

@pytest.fixture(scope="module")
def offline():
    with mock.patch("socket.socket.connect", side_effect=AssertionError):
        yield

def test_good_before_it(): ...
def test_good_offline(offline): ...
"""


def run_their_tests(folder, source, *arguments, **variables):
    (folder / "test_theirs.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    env = os.environ | {"NEXTWORD_API_KEY": "a-developers-own"} | variables
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)


def left_running(folder):
    pids = {int(path.name[4:]) for path in folder.glob("pid-*")}
    assert pids
    return [
        p for p in psutil.process_iter(["status"]) if p.pid in pids and p.info["status"] != "zombie"
    ]


@pytest.mark.parametrize("arguments", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_in_another_project(tmp_path, arguments):
    result = run_their_tests(tmp_path, THEIR_TESTS, *arguments)
    assert "6 passed" in result.stdout, result.stdout
    assert not left_running(tmp_path)


def test_a_test_cannot_pass_by_accident(tmp_path):
    printed = run_their_tests(tmp_path, PASSING_BY_ACCIDENT).stdout
    assert "6 failed, 2 passed, 1 skipped" in printed and "::test_good" not in printed, printed
    for expected in (
        "`contains` wants 'Frnace', but found the text 'The capital of France?'",
        "nextword: No request used rules[0] (contains 'Itlay')",
        "No rule matches the user message 'Unforeseen' on /v1/responses",
        '>       return request.body["no such field"]',
        "Failed: Not this request",
    ):
        assert expected in printed, printed


def test_with_a_key_on_waitress_in_a_background_job(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "import pytest, signal\n"
        "signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
        "@pytest.fixture(scope='session')\n"
        "def nextword_server_args(): return ['--api-key', 'k', '--server=waitress']\n"
    )
    result = run_their_tests(tmp_path, THEIR_TESTS, "-k", "two")
    assert result.returncode == 0, result.stdout
    assert not left_running(tmp_path)


def test_no_server_outlives_a_killed_test_run(tmp_path):
    assert run_their_tests(tmp_path, KILLED).returncode == -9
    eventually(lambda: not left_running(tmp_path))


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(RuntimeError, match="one worker"):
        Server("--testing", "--workers=2")


@pytest.fixture
def real():
    """The variables of a developer who has a provider. It must hear nothing."""
    with stand_in() as provider:
        yield {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "real"}
        assert provider.heard == []


def test_a_client_made_on_import_fails_with_the_cure(tmp_path, real):
    printed = run_their_tests(tmp_path, MADE_ON_IMPORT + FOR_THE_SESSION, **real).stdout
    assert "2 failed, 2 passed in" in printed and "nextword_env = true" in printed, printed


def test_the_cure(tmp_path, real):
    settings = "[pytest]\nnextword_env = true\nnextword_server_args = --api-key sesame\n"
    (tmp_path / "pytest.ini").write_text(settings)
    (tmp_path / "conftest.py").write_text(EARLY_CONFTEST)
    printed = run_their_tests(tmp_path, MADE_ON_IMPORT + WITHOUT_A_FIXTURE, **real).stdout
    assert "4 passed in" in printed, printed


def test_other_fixtures_are_guarded_and_verified_too(tmp_path, real):
    printed = run_their_tests(tmp_path, AROUND_THE_BODY, **real).stdout
    for outcome in ("FAILED test_undo", "ERROR test_before", "ERROR test_last", "ERROR test_after"):
        assert outcome.replace(" ", " test_theirs.py::") in printed, printed


def test_under_the_setting_a_test_needs_no_fixture_to_be_verified(tmp_path):
    (tmp_path / "s.yaml").write_text("unmatched: error")
    settings = ["-o", "nextword_env=true", "-o", "nextword_server_args=--scenario s.yaml"]
    printed = run_their_tests(tmp_path, ONLY_THE_SETTING, *settings).stdout
    assert "ERROR test_theirs.py::test_caught" in printed and "test_good" not in printed, printed
    assert "ERROR test_theirs.py::test_flush - FileNotFoundError" in printed, printed
