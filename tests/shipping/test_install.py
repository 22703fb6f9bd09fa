"""The server and the client, installed by pip into fresh environments outside the checkout."""

import re
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest
import requests

from nextword_client import Client
from tests.helpers import HELLO, SEED_0
from tests.shipping.programs import files_under, installed, new_venv, run, serving
from tests.tiny_llama import make_tiny_llama

PROJECTS = {"server": ".", "client": "client"}
COMES_WITH_A_VENV = {"pip", "setuptools"}
REQUESTS_AND_ITS_NEEDS = {"requests", "certifi", "charset-normalizer", "idna", "urllib3"}

A_USERS_MODEL = """
vocabulary = ["tea", "</s>"]

def predict(context):
    return {"</s>" if context[-1] == "tea" else "tea": 1}
"""
A_USERS_TEST = """
import requests

def test_a_rule(nextword_server):
    nextword_server.set_rules([{"reply": "scripted"}])
    assert requests.post(nextword_server.url + "/generate").json()["text"] == "scripted"
    assert [each.path for each in nextword_server.requests] == ["/generate"]
"""


@pytest.fixture(scope="module")
def build(repository, tmp_path_factory):
    """Build a project's wheel. Unless given --wheel, `build` makes it from the sdist."""
    tools = new_venv(tmp_path_factory.mktemp("builder"), "build", "hatchling")

    def build_wheel(project, *options):
        dist = tmp_path_factory.mktemp("dist")
        source = repository / PROJECTS[project]
        run(tools / "pyproject-build", "--no-isolation", f"--outdir={dist}", *options, source)
        [wheel] = dist.glob("*.whl")
        return wheel

    return build_wheel


@pytest.fixture(scope="module")
def wheels(build):
    return {project: build(project, "--wheel") for project in PROJECTS}


@pytest.fixture(scope="module", params=["wheel", "git"])
def requirements(request, repository, wheels):
    url = f"git+file://localhost{repository}"  # with no host, an older pip refuses an extra
    from_git = {"server": url, "client": f"{url}#subdirectory=client"}
    return wheels if request.param == "wheel" else from_git


@pytest.fixture(scope="module")
def server_bin(requirements, tmp_path_factory):
    return new_venv(tmp_path_factory.mktemp("server"), requirements["server"])


@pytest.fixture(scope="module")
def client_bin(requirements, tmp_path_factory):
    return new_venv(tmp_path_factory.mktemp("client"), requirements["client"])


@pytest.fixture(scope="module")
def url(server_bin):
    with serving(server_bin / "nextword", "serve", "--port=0", cwd=server_bin) as (_, announced):
        yield announced


def download(url):
    response = requests.get(url, timeout=60)
    assert response.status_code == 200, url
    return response.content


def contents(wheel):
    with ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("project", PROJECTS)
def test_the_sdist_builds_the_same_wheel(project, build, wheels):
    assert contents(build(project)) == contents(wheels[project])


@pytest.mark.parametrize(
    ("project", "source", "packaged"),
    [
        ("server", "service/nextword", "nextword"),
        ("server", "tables", "nextword/tables"),
        ("client", "client/nextword_client", "nextword_client"),
    ],
)
def test_the_wheel_has_every_file(project, source, packaged, repository, wheels):
    expected = {f"{packaged}/{name}" for name in files_under(repository / source)}
    assert expected
    assert expected <= contents(wheels[project]).keys()


def test_the_command_works_with_no_server(server_bin, tmp_path):
    assert SEED_0 in run(server_bin / "nextword", "generate", "--seed=0", cwd=tmp_path)


def test_the_bundled_models_are_served(url, client):
    assert Client(url).generate(seed=0).text == SEED_0
    assert Client(url).models() == client.models()
    chat = {"model": "assistant", "messages": HELLO, "seed": 0}
    reply = requests.post(f"{url}/v1/chat/completions", json=chat, timeout=60).json()
    assert reply["choices"][0]["message"]["content"]


def check_models_of_ones_own(nextword, folder, *more):
    """Serve a function, a network that is large enough to run on a thread, and any others."""
    (folder / "mine.py").write_text(A_USERS_MODEL)
    (folder / "text.txt").write_text("Tea is hot. Tea is good.")
    large = ["--kind=neural", "--dim=256", "--hidden=2048", "--epochs=1"]
    run(nextword, "train", "text.txt", "-o", "large.safetensors", *large, cwd=folder)
    specs = ["mine.py", "large.safetensors", *more]
    options = [f"--model={each}" for each in specs]
    with serving(nextword, "serve", "--port=0", *options, cwd=folder) as (_, url):
        client = Client(url)
        assert client.generate(model="mine").text == "tea"
        for name in (each.partition(".")[0] for each in specs):
            written = client.generate(model=name, seed=0, max_tokens=5, ignore_eos=True)
            scored = client.score(tokens=written.tokens, model=name)
            assert scored.logprob == pytest.approx(written.logprob)


def test_a_function_and_a_large_network_need_no_extra(server_bin, tmp_path):
    assert "numba" not in installed(server_bin / "python")
    check_models_of_ones_own(server_bin / "nextword", tmp_path)


def test_the_extra_adds_the_transformer(requirements, tmp_path):
    source = str(requirements["server"])
    extra = f"nextword[transformer] @ {source}" if "://" in source else f"{source}[transformer]"
    make_tiny_llama(tmp_path / "tiny")
    check_models_of_ones_own(new_venv(tmp_path / "venv", extra) / "nextword", tmp_path, "tiny")


def test_the_playground_is_served(url, repository):
    static = repository / "service/nextword/playground/static"
    assert b"<html" in download(f"{url}/")
    assert files_under(static)
    for name in files_under(static):
        assert download(f"{url}/playground/{name}") == (static / name).read_bytes()


def test_the_api_reference_is_served_with_its_assets(url):
    assets = re.findall(r'(?:src|href)="([^"]+)"', download(f"{url}/docs/").decode())
    assert assets
    for asset in assets:
        address = urljoin(f"{url}/docs/", asset)
        assert address.startswith(f"{url}/")
        assert download(address)
    assert b"/generate:" in download(f"{url}/openapi.yaml")


def test_the_client_brings_only_requests(client_bin):
    packages = installed(client_bin / "python").keys() - COMES_WITH_A_VENV
    assert packages == {"nextword-client", *REQUESTS_AND_ITS_NEEDS}


def test_the_client_calls_the_server(client_bin, url, tmp_path):
    script = f"import nextword_client as n; print(n.Client({url!r}).stream(seed=0).result.text)"
    assert run(client_bin / "python", "-c", script, cwd=tmp_path) == f"{SEED_0}\n"


# Last, so that pytest's own dependencies cannot stand in for one that the server fails to declare.
def test_the_pytest_plugin_registers_itself(server_bin, tmp_path):
    run(server_bin / "pip", "install", "pytest")
    (tmp_path / "test_mine.py").write_text(A_USERS_TEST)
    assert "1 passed" in run(server_bin / "pytest", cwd=tmp_path)
