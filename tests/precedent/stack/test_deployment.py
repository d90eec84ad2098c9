"""The Compose file's own commands, run natively: two web servers and two workers as one."""

import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import psycopg
import pytest
import yaml

from precedent.stack import postgres, valkey
from precedent.stack.address import Address
from precedent.stack.folder import DataFolder
from precedent.stack.supervisor import Service, Supervisor
from tests.live import PRECEDENT, ROOT, clean_environment, free_port, wait_for
from tests.stack_fixtures import NOT_DURABLE, copy_empty_cluster

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
PUBLIC_URL = "https://precedent.example.com"


@pytest.fixture(scope="module")
def site(tmp_path_factory, run_precedent):
    servers = DataFolder(tmp_path_factory.mktemp("servers"))
    copy_empty_cluster(servers)
    settings = {
        "DATABASE_URL": postgres.database_url(servers),
        "REDIS_URL": valkey.broker_url(servers),
        "PRECEDENT_SECRET_KEY": secrets.token_hex(32),
        "PRECEDENT_PUBLIC_URL": PUBLIC_URL,
        "PRECEDENT_METRICS_TOKEN": secrets.token_hex(16),
        "PRECEDENT_DATA_DIR": str(tmp_path_factory.mktemp("data")),
    }

    def container(name, *flags, **options):
        own_folder = tmp_path_factory.mktemp(name)
        environment = clean_environment(**settings | {"PRECEDENT_DATA_DIR": str(own_folder)})
        command = [*PRECEDENT, *SERVICES[name]["command"][1:], *flags]
        options |= {"log": own_folder / "log", "stop_signal": signal.SIGKILL}
        return Service(name, command, {"env": environment}, **options)

    addresses = [Address("127.0.0.1", free_port()) for _ in range(2)]
    with Supervisor(servers) as supervisor, ExitStack() as clients:
        supervisor.start(postgres.service(servers, NOT_DURABLE), valkey.service(servers))
        postgres.create_database(servers)
        run_precedent(*SERVICES["migrate"]["command"][1:], **settings)
        supervisor.start(
            *(container(name) for name in ("worker", "worker", "scheduler")),
            *(
                container("web", f"--host={at.host}", f"--port={at.port}", is_ready=at.answers)
                for at in addresses
            ),
        )
        key = run_precedent("admin", "create-key", "--org=a", "--project=b", **settings).stdout
        headers = {"Authorization": f"Bearer {key.strip()}", "Host": "precedent.example.com"}
        webs = [
            clients.enter_context(
                httpx.Client(
                    base_url=at.default_url(), headers=headers, timeout=60, trust_env=False
                )
            )
            for at in addresses
        ]
        wait_for(lambda: webs[0].get("/healthz").json()["status"] == "ok", "the workers")
        yield SimpleNamespace(webs=webs, settings=settings, addresses=addresses)


def test_two_web_servers_and_two_workers_behave_as_one(site):
    def add(web, number):
        fact = {"text": f"Invented queue shard{number} stalls under compaction.", "kind": "symptom"}
        reply = web.post("/add", json=fact, headers={"Idempotency-Key": str(number)})
        return reply.raise_for_status().json()["results"][0]["id"], reply.headers

    def best(web, query):
        return web.post("/search", json={"query": query}).json()["results"][0]["id"]

    for number, (here, there) in enumerate([site.webs, site.webs[::-1]] * 2):
        fact_id, _ = add(here, number)
        assert best(there, f"shard{number}") == fact_id
        assert add(there, number)[1]["Idempotent-Replayed"] == "true"

    wait_for(lambda: site.webs[1].get("/healthz").json()["pending"] == 0, "the backlog to drain")
    with psycopg.connect(site.settings["DATABASE_URL"]) as database:
        tables = ("memory_memory", "memory_embedding", "foundation_job")
        counts = [database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables]
    assert counts == [4, 4, 0]


@pytest.mark.parametrize("name", ["web", "worker", "scheduler"])
def test_health_checks_pass(site, name):
    *_, script = SERVICES[name]["healthcheck"]["test"]
    script = script.replace(":8000", f":{site.addresses[0].port}")
    environment = clean_environment(**site.settings, no_proxy="127.0.0.1")
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_deploy_checks_are_clean(site, run_precedent):
    check = ("admin", "manage", "check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in run_precedent(*check, **site.settings).stdout


def test_tls_is_insisted_on(site):
    web = site.webs[0]
    plain = web.get("/accounts/login/", headers={"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{PUBLIC_URL}/accounts/login/")
    secure = web.get("/accounts/login/", headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in secure.headers["Set-Cookie"]
    assert "max-age=" in secure.headers["Strict-Transport-Security"]
    assert web.get("/accounts/login/", headers={"Host": "other.example.com"}).status_code == 400


def test_metrics_count_requests_by_route(site):
    web = site.webs[1]
    web.get("/accounts/login/?next=/private-words")
    token = {"Authorization": f"Bearer {site.settings['PRECEDENT_METRICS_TOKEN']}"}
    text = web.get("/metrics", headers=token).text
    assert 'precedent_requests_total{method="GET",route="/accounts/login/",status="200"}' in text
    assert 'precedent_up{part="worker"} 1.0' in text
    assert "private-words" not in text
