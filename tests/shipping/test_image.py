"""The Dockerfile's steps, command and health check, on only the files that it copies."""

import pytest
import requests

from nextword_client import Client
from tests.helpers import ROOT, SEED_0
from tests.shipping.image import Image, is_ignored, meaningful_lines, read_stages
from tests.shipping.programs import (
    attempt,
    by_package,
    files_under,
    free_port,
    installed,
    listening_on,
    run,
    serving,
)

KEY = "image-test-key"


@pytest.fixture(scope="module")
def image(repository, tmp_path_factory):
    default_stage = list(read_stages(repository))[-1]
    return Image(repository, default_stage, tmp_path_factory.mktemp("image"))


@pytest.fixture(scope="module")
def demo(repository, tmp_path_factory):
    return Image(repository, "demo", tmp_path_factory.mktemp("demo"))


@pytest.fixture
def settings(image):
    """As given by `docker run -e`. There is a key because the server listens beyond loopback."""
    return image.env | {"NEXTWORD_PORT": str(free_port()), "NEXTWORD_API_KEY": KEY}


def start(image, settings):
    return serving(*image.command, env=settings, cwd=image.root)


def test_the_command_listens_on_every_address_and_reads_its_variables(image, settings):
    with start(image, settings | {"NEXTWORD_SEED": "0"}) as (process, url):
        assert Client(url, api_key=KEY).generate().text == SEED_0
        assert requests.post(f"{url}/generate", timeout=60).status_code == 401
        assert listening_on(process) == {("0.0.0.0", int(settings["NEXTWORD_PORT"]))}


def test_the_health_check_follows_the_port_and_needs_no_key(image, settings):
    with start(image, settings) as (_, url):
        assert Client(url).health()["status"] == "ok"
        assert attempt(*image.health_check, env=settings).returncode == 0
    afterwards = attempt(*image.health_check, env=settings)
    assert afterwards.returncode == 1
    assert f"No answer on port {settings['NEXTWORD_PORT']}" in afterwards.stderr


def test_sigterm_to_the_first_process_lets_a_stream_finish(image, settings):
    with start(image, settings | {"NEXTWORD_ITL_MS": "200"}) as (process, url):
        stream = Client(url, api_key=KEY).stream(seed=0)
        next(stream)
        process.terminate()
        assert stream.result.text == SEED_0
        assert process.wait(60) == 0


def test_the_server_writes_nothing_into_the_image(image, settings):
    before = files_under(image.root)
    with start(image, settings | {"HOME": str(image.root)}) as (_, url):
        assert Client(url, api_key=KEY).generate(model="assistant", seed=0).text
    assert files_under(image.root) == before


def test_the_chat_image_downloads_its_model_once(repository, tmp_path):
    chat = Image(repository, "chat", tmp_path)
    settings = chat.env | {"NEXTWORD_PORT": str(free_port()), "NEXTWORD_API_KEY": KEY}
    for network in ({}, {"HF_HUB_OFFLINE": "1"}):
        with start(chat, settings | network) as (_, url):
            models = Client(url, api_key=KEY).models()
            assert "smollm2-135m-instruct" in [model.name for model in models]
    assert any(name.endswith("/model.safetensors") for name in files_under(chat.root / "weights"))
    assert unpinned(chat) == {"nextword"}


def test_the_exposed_port_is_the_default_one(image):
    assert image.facts["EXPOSE"] == image.env["NEXTWORD_PORT"]


def test_neither_image_runs_as_root(image, demo):
    assert all(int(each.facts["USER"].split(":")[0]) > 0 for each in (image, demo))


def unpinned(image):
    lines = meaningful_lines(ROOT / "deploy/constraints.txt")
    pins = by_package(line.split("==") for line in lines)
    packages = installed(image.root / "venv/bin/python")
    return {name for name, version in packages.items() if pins.get(name) != version}


def test_the_images_hold_only_pinned_packages(image, demo):
    assert (unpinned(image), unpinned(demo)) == ({"nextword"}, {"nextword-client"})


def test_the_demo_calls_the_server(image, demo, settings):
    with start(image, settings) as (_, url):
        printed = run(*demo.command, env=demo.env | {"NEXTWORD_URL": url, "NEXTWORD_API_KEY": KEY})
        streamed = Client(url, api_key=KEY).generate(seed=1).text
    assert f"Generated: {SEED_0} (log-probability -10.81)" in printed
    assert "Scored:    log-probability -10.81" in printed
    assert printed.endswith(f"Streamed:  {streamed}\n")


def test_the_demo_fails_with_the_servers_message(image, demo, settings):
    with start(image, settings) as (_, url):
        refused = attempt(*demo.command, env=demo.env | {"NEXTWORD_URL": url})
    assert refused.returncode == 1
    assert "API key" in refused.stderr
    assert "Traceback" not in refused.stderr


@pytest.mark.parametrize("path", [".env", ".git/config", ".venv/x", "service/__pycache__/a.pyc"])
def test_private_and_bulky_files_stay_out_of_the_build(path):
    assert is_ignored(path, meaningful_lines(ROOT / ".dockerignore"))
