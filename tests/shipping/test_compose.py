"""compose.yaml as Compose itself reads it, and its agreement with the files that it names."""

import json
import re
import shutil
from pathlib import Path

import pytest

from nextword.cli.serve import command as serve
from tests.helpers import ROOT
from tests.shipping.image import read_stages
from tests.shipping.programs import absent, attempt, environment, run

OPTIONS = {option.envvar: option for option in serve.params}
SERVERS = {"server", "replica-1", "replica-2"}
REPLICAS_PROFILE = ("--profile", "replicas")


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    if shutil.which("docker") and attempt("docker", "compose", "version").returncode == 0:
        compose = ["docker", "compose"]
    else:
        compose = [shutil.which("docker-compose") or absent("Docker Compose")]
    no_settings = tmp_path_factory.mktemp("compose") / "empty.env"  # in place of a developer's .env
    no_settings.touch()

    def read(*arguments, **variables):
        command = [*compose, f"--env-file={no_settings}", f"--file={ROOT / 'compose.yaml'}"]
        printed = run(*command, *arguments, "config", "--format=json", env=environment(**variables))
        return json.loads(printed)

    return read


@pytest.fixture(scope="module")
def services(config):
    return config(*REPLICAS_PROFILE)["services"]


@pytest.fixture(scope="module")
def server_port():
    return dict(read_stages(ROOT)["server"])["EXPOSE"]


def test_by_default_the_demo_waits_for_the_server_and_calls_it(config, server_port):
    services = config()["services"]
    assert services.keys() == {"server", "demo"}
    assert services["demo"]["depends_on"]["server"]["condition"] == "service_healthy"
    assert services["demo"]["environment"]["NEXTWORD_URL"] == f"http://server:{server_port}"


def test_the_profile_adds_replicas_nginx_and_prometheus(services):
    assert services.keys() == {*SERVERS, "demo", "nginx", "prometheus"}


def test_the_chat_profile_keeps_the_weights_in_a_volume(config, server_port):
    services = config("--profile", "chat")["services"]
    assert services.keys() == {"server", "demo", "chat"}
    [mount], [port] = services["chat"]["volumes"], services["chat"]["ports"]
    assert mount["type"] == "volume"
    stage = read_stages(ROOT)[services["chat"]["build"]["target"]]
    assert ("ENV", f"HF_HOME={mount['target']}") in stage
    assert (port["host_ip"], port["target"]) == ("127.0.0.1", int(server_port))


def test_ports_are_published_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_ports_lead_to_where_the_programs_listen(config, server_port):
    services = config(*REPLICAS_PROFILE, NEXTWORD_PORT="8123")["services"]
    [server], [nginx] = services["server"]["ports"], services["nginx"]["ports"]
    assert (server["published"], server["target"]) == ("8123", int(server_port))
    assert "NEXTWORD_PORT" not in services["server"]["environment"]
    assert f"listen {nginx['target']};" in (ROOT / "deploy/nginx.conf").read_text()


def test_every_stage_and_mounted_file_exists(services):
    targets = {service["build"]["target"] for service in services.values() if "build" in service}
    mounts = [mount for service in services.values() for mount in service.get("volumes", ())]
    assert targets <= read_stages(ROOT).keys()
    assert mounts
    assert all(Path(mount["source"]).is_file() for mount in mounts)


@pytest.mark.parametrize("name", sorted({*SERVERS, "nginx"}))
def test_docker_waits_out_the_graceful_timeout(name, services):
    seconds = int(services[name]["stop_grace_period"].removesuffix("s"))
    assert seconds > OPTIONS["NEXTWORD_GRACEFUL_TIMEOUT"].default


def test_the_variables_passed_on_are_real_options(services):
    assert all(services[name]["environment"].keys() <= OPTIONS.keys() for name in SERVERS)


@pytest.mark.parametrize("file", ["nginx.conf", "prometheus.yml"])
def test_the_configuration_names_every_replica(file, services, server_port):
    named = set(re.findall(r"replica-\d+:\d+", (ROOT / "deploy" / file).read_text()))
    assert named == {f"{name}:{server_port}" for name in services if name.startswith("replica-")}


def test_one_key_reaches_the_servers_the_demo_and_prometheus(config):
    project = config(*REPLICAS_PROFILE, NEXTWORD_API_KEY="shared")
    for name in [*SERVERS, "demo"]:
        assert project["services"][name]["environment"]["NEXTWORD_API_KEY"] == "shared"
    [key_file] = project["services"]["prometheus"]["configs"]
    assert project["configs"][key_file["source"]]["content"] == "shared"
    assert f"credentials_file: {key_file['target']}" in (ROOT / "deploy/prometheus.yml").read_text()


def test_the_documented_override_reaches_every_server(config, tmp_path):
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    (tmp_path / "override.yaml").write_text(example)
    services = config(f"--file={tmp_path / 'override.yaml'}", *REPLICAS_PROFILE)["services"]
    for name in SERVERS:
        variables = services[name]["environment"]
        mounted = {mount["target"] for mount in services[name]["volumes"]}
        assert mounted == {variables["NEXTWORD_TABLES"], variables["NEXTWORD_SCENARIO"]}
        assert "NEXTWORD_API_KEY" in variables
