"""The pytest plugin. Installing nextword registers it; it does nothing until it is asked to."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import pytest

from nextword.testing.providers import OPENAI, PROVIDERS, Provider

if TYPE_CHECKING:
    from nextword.testing.server import NextwordServer

EARLY_SERVER = pytest.StashKey["NextwordServer"]()  # the one that `nextword_env` started
USED_SERVER = pytest.StashKey["NextwordServer | None"]()  # the one that the last test had
STOPPED_CALLS = pytest.StashKey[list[str]]()
HAS_PASSED = pytest.StashKey[bool]()  # on a test whose own body has


def pytest_addoption(parser: pytest.Parser) -> None:
    meaning = "Point every provider's variables at nextword before anything is imported."
    parser.addini("nextword_env", meaning, type="bool", default=False)
    parser.addini("nextword_server_args", "More options for `nextword serve`.", type="args")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """This comes even before conftest.py, which often imports the program under test."""
    config = early_config
    if config.getini("nextword_env") and not config.known_args_namespace.help:
        try:
            server = _start(config.getini("nextword_server_args"))
        except RuntimeError as error:
            raise pytest.UsageError(str(error)) from None
        patch = pytest.MonkeyPatch()
        config.add_cleanup(server.stop)
        config.add_cleanup(patch.undo)
        config.stash[EARLY_SERVER] = _redirect(config, patch, server, *PROVIDERS)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """Clear up after the last test. In its own teardown, it may still have the network mocked."""
    stash = item.config.stash
    stash.setdefault(STOPPED_CALLS, []).clear()
    used, stash[USED_SERVER] = stash.get(USED_SERVER, None), None
    if used and used.process.poll() is None:
        used.reset()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Fail a test for what went wrong at the server, even if the program caught the error."""
    try:
        yield
    except (Exception, pytest.fail.Exception) as failure:
        # The test's own failure is often only the result, so show the cause with it.
        if problems := _verify(_server_of(item)):
            failure.add_note(f"nextword: {problems}")
        raise
    _check(item, _verify(_server_of(item)))
    item.stash[HAS_PASSED] = True


@pytest.fixture(autouse=True)
def _nextword_around_fixtures(request: pytest.FixtureRequest) -> Iterator[None]:
    """Set up before a test's other fixtures and torn down after them, so it covers those too."""
    stash, item = request.config.stash, request.node
    with pytest.MonkeyPatch.context() as patch:  # its own, which the test cannot undo
        if {"nextword_openai", "nextword_providers"}.intersection(request.fixturenames):
            from nextword.testing.guard import Guard, named_so_far

            url = request.getfixturevalue("_nextword_process").url
            Guard(url, named_so_far(), stash[STOPPED_CALLS]).install(patch)
        yield
    has_passed, problems = item.stash.get(HAS_PASSED, False), None
    if server := _server_of(item):
        problems = _verify(server) if has_passed else None
    else:
        # Under `nextword_env` any test may have called it, unless its network is blocked. This
        # is done after a failure too, or the next test would get the blame.
        with suppress(Exception, pytest.fail.Exception):
            problems = _verify(stash.get(EARLY_SERVER, None))
    if has_passed:
        _check(item, problems)


def _check(item: pytest.Item, problems: str | None) -> None:
    __tracebackhide__ = True
    if stopped := item.config.stash[STOPPED_CALLS]:
        pytest.fail(stopped[0], pytrace=False)
    if problems:
        pytest.fail(problems, pytrace=False)


def _server_of(item: pytest.Item) -> "NextwordServer | None":
    """The server, if the test has one of our fixtures."""
    used = item.config.stash.get(USED_SERVER, None)
    return used or (getattr(item, "funcargs", None) or {}).get("nextword_session")


def _verify(server: "NextwordServer | None") -> str | None:
    """How the test's script was not followed. An exception from a reply's function is raised."""
    __tracebackhide__ = True
    if server is None or server.process.poll() is not None:
        return None
    from nextword.testing.server import ScriptNotFollowedError

    try:
        server.verify()
    except ScriptNotFollowedError as error:
        return str(error)
    return None


@pytest.fixture(scope="session")
def nextword_server_args(pytestconfig: pytest.Config) -> list[str]:
    """More options for the server: the setting of this name, unless conftest.py overrides it."""
    return list(pytestconfig.getini("nextword_server_args"))


@pytest.fixture(scope="session")
def _nextword_process(
    pytestconfig: pytest.Config, nextword_server_args: list[str]
) -> Iterator["NextwordServer"]:
    if EARLY_SERVER not in pytestconfig.stash:
        with _start(nextword_server_args) as server:
            yield server
    elif list(nextword_server_args) == pytestconfig.getini("nextword_server_args"):
        yield pytestconfig.stash[EARLY_SERVER]
    else:
        message = "nextword_env starts the server before any fixture exists."
        pytest.fail(f"{message} Move nextword_server_args to pytest's settings.", pytrace=False)


@pytest.fixture
def nextword_server(
    pytestconfig: pytest.Config, _nextword_process: "NextwordServer"
) -> "NextwordServer":
    """A running server with seed 0, and no rules or requests left from other tests."""
    _nextword_process.reset()
    pytestconfig.stash[USED_SERVER] = _nextword_process
    return _nextword_process


@pytest.fixture
def nextword_openai(
    pytestconfig: pytest.Config, monkeypatch: pytest.MonkeyPatch, nextword_server: "NextwordServer"
) -> "NextwordServer":
    """`nextword_server`, with OpenAI's variables set and real providers barred for this test."""
    return _redirect(pytestconfig, monkeypatch, nextword_server, OPENAI)


@pytest.fixture
def nextword_providers(
    pytestconfig: pytest.Config, monkeypatch: pytest.MonkeyPatch, nextword_server: "NextwordServer"
) -> "NextwordServer":
    """`nextword_openai`, with the variables of Azure, Anthropic, Gemini and Ollama too."""
    return _redirect(pytestconfig, monkeypatch, nextword_server, *PROVIDERS)


@pytest.fixture(scope="session")
def nextword_session(
    pytestconfig: pytest.Config, _nextword_process: "NextwordServer"
) -> Iterator["NextwordServer"]:
    """`nextword_providers` until the run ends, for fixtures that outlast a test."""
    with pytest.MonkeyPatch.context() as patch:
        yield _redirect(pytestconfig, patch, _nextword_process, *PROVIDERS)


# These two import late, so that a test run that never asks for a server pays nothing.


def _start(arguments: list[str]) -> "NextwordServer":
    from nextword.testing.server import NextwordServer

    return NextwordServer("--testing", "--seed=0", *arguments)


def _redirect(
    config: pytest.Config, patch: pytest.MonkeyPatch, server: "NextwordServer", *providers: Provider
) -> "NextwordServer":
    from nextword.testing.guard import redirect

    redirect(patch, server, providers, config.stash.setdefault(STOPPED_CALLS, []))
    return server
