"""Check the Compose file, and run its commands, without a Docker engine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from tests.live import Server, wait_until
from tests.server.furnish import TABLE

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """Run `config` on a copy of the file, beside a .env with the given text."""
    for program in (["docker-compose"], ["docker", "compose"]):
        probe = [*program, "version"]
        if shutil.which(program[0]) and not subprocess.run(probe, capture_output=True).returncode:
            break
    else:
        pytest.skip("Docker Compose is not installed")
    folder = tmp_path_factory.mktemp("compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)

    def config(dotenv):
        (folder / ".env").write_text(dotenv)
        env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        command = [*program, "config", "--format", "json"]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def services(compose):
    dotenv = "POSTGRES_PASSWORD='p@ss/word'\nWORKERS=3\nMIXATLAS_MAX_ROWS=100\n"
    return json.loads(compose(dotenv).stdout)["services"]


def test_there_is_no_default_password(compose):
    refused = compose("")
    assert refused.returncode != 0
    assert "POSTGRES_PASSWORD" in refused.stderr


def test_only_the_api_is_published_and_the_data_is_kept(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert services["api"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert services["postgres"]["volumes"][0]["type"] == "volume"
    assert services["worker"]["deploy"]["replicas"] == 3
    assert {name for name in services if "healthcheck" not in services[name]} == {"migrate"}


def test_the_env_file_overrides_every_default(compose):
    chosen = {
        "MIXATLAS_DATABASE_URL": "postgresql://me:secret@elsewhere/maps",
        "MIXATLAS_BROKER_URL": "rediss://elsewhere/3",
        "MIXATLAS_SECRET_KEY": "a-key-for-every-service",
        "FORWARDED_ALLOW_IPS": "10.1.2.3",
    }
    dotenv = "".join(f"{name}={value}\n" for name, value in chosen.items())
    services = json.loads(compose(f"POSTGRES_PASSWORD=x\n{dotenv}").stdout)["services"]
    for name in ("migrate", "api", "worker"):
        assert chosen.items() <= services[name]["environment"].items()


def test_a_proxy_on_the_host_is_believed_about_its_clients(services):
    believed = services["api"]["environment"]["FORWARDED_ALLOW_IPS"]
    trusted = ProxyHeadersMiddleware(None, believed).trusted_hosts
    assert "172.18.0.1" in trusted  # Through a published port, the host appears as the gateway.
    assert "203.0.113.9" not in trusted


def test_the_image_copies_what_exists_and_does_not_run_as_root():
    lines = [line.split() for line in (ROOT / "Dockerfile").read_text().splitlines() if line]
    admitted = (ROOT / ".dockerignore").read_text().split()
    copies = [words for words in lines if words[0] == "COPY" and "--from" not in words[1]]
    for source in [source for words in copies for source in words[1:-1]]:
        assert (ROOT / source).exists()
        assert f"!{source}" in admitted
    assert [words[1] for words in lines if words[0] == "USER"] == ["10001"]


def test_its_commands_run_the_product(services, postgres, redis, tmp_path):
    server = Server(tmp_path)
    here = {
        "postgresql://mixatlas@postgres:5432/mixatlas": postgres.new_database(),
        "redis://redis:6379/0": redis.new_database(),
        "5432": str(postgres.port),
        "6379": str(redis.port),
        "8000": str(server.port),
        "0.0.0.0": "127.0.0.1",
    }

    def localised(words):
        return [here.get(word) or word.replace(":8000/", f":{server.port}/") for word in words]

    def healthy(name):
        check = localised(services[name]["healthcheck"]["test"][1:])
        return not subprocess.run(check, env=server.env, capture_output=True).returncode

    environment = services["api"]["environment"]
    assert environment == services["worker"]["environment"] == services["migrate"]["environment"]
    server.env |= dict(zip(environment, localised(environment.values()), strict=True))
    folders = [Path(sys.executable).parent, postgres.programs, os.environ["PATH"]]
    server.env["PATH"] = os.pathsep.join(map(str, folders))
    try:
        assert healthy("postgres")
        assert healthy("redis")
        assert server.spawn(*services["migrate"]["command"]).wait() == 0
        assert not healthy("api")
        assert not healthy("worker")
        for name in ("api", "worker"):
            server.spawn(*localised(services[name]["command"]))
        wait_until(lambda: healthy("api") and healthy("worker"))
        client = server.new_client(server.run("token"))
        job = client.ok("POST", "/datasets?filename=t.csv", content=TABLE)["job_id"]
        assert "100" in client.wait(job)["error"]  # The limit in .env has reached the worker.
        assert client.upload(b"a,b\n1,x\n2,y\n")
    finally:
        server.stop()
