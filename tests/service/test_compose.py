"""docker-compose.yml, as Compose itself reads it. No container is started."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import unavailable
from tests.support.neo4j_server import VERSION

ROOT = Path(__file__).parents[2]
PASSWORD = "for-the-tests"


@pytest.fixture(scope="module")
def config():
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            break
    else:
        unavailable("Docker Compose is not on PATH")

    def read(*options, **environment):
        files = ["--file", ROOT / "docker-compose.yml", "--env-file", os.devnull]
        arguments = [*command, *files, *options, "config", "--format", "json"]
        return subprocess.run(arguments, env=os.environ | environment, capture_output=True, text=True)

    return read


def test_there_is_no_default_password(config):
    refused = config()
    assert refused.returncode != 0 and "NEO4J_PASSWORD" in refused.stderr


def test_a_password_alone_runs_neo4j_alone(config):
    [(name, neo4j)] = json.loads(config(NEO4J_PASSWORD=PASSWORD).stdout)["services"].items()
    assert (name, neo4j["image"]) == ("neo4j", f"neo4j:{VERSION}-community")
    assert neo4j["environment"]["NEO4J_AUTH"] == f"neo4j/{PASSWORD}"
    assert neo4j["volumes"][0]["target"] == "/data" and neo4j["healthcheck"]["test"]


def test_the_whole_site_is_on_loopback_with_no_default_key(config):
    services = json.loads(config("--profile", "site", NEO4J_PASSWORD=PASSWORD).stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert services["service"]["environment"]["COHITS_API_KEY"] == ""
    for name, command in (("refresh", "refresh"), ("service", "serve")):
        assert services[name]["command"][0] == command
        assert services[name]["environment"]["NEO4J_PASSWORD"] == PASSWORD
        assert services[name]["depends_on"]["neo4j"]["condition"] == "service_healthy"
