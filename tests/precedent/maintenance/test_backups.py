"""Backup, restore and upgrades, each on a real data folder with no server running."""

import json
import zipfile
from contextlib import contextmanager

import psycopg
import pytest

from precedent.stack import postgres
from precedent.stack.cli import main
from precedent.stack.folder import DataFolder
from precedent.stack.supervisor import Supervisor
from tests.live import free_port
from tests.stack_fixtures import NOT_DURABLE, copy_empty_cluster

FACT = "Invented: the 日本 mirror lags by four minutes on Sundays."


@contextmanager
def database_of(folder):
    with Supervisor(folder) as supervisor:
        supervisor.start(postgres.service(folder, NOT_DURABLE))
        with psycopg.connect(postgres.database_url(folder), autocommit=True) as connection:
            yield connection


def vectors_of_fact(database):
    return database.execute(
        "SELECT vector::text FROM memory_embedding JOIN memory_passage ON id = passage_id"
        " WHERE text = %s",
        [FACT],
    ).fetchall()


@pytest.fixture(scope="module")
def backup(live, tmp_path_factory, run_precedent):
    """Made while the server runs."""
    live.new_project().api.post("/add", json={"text": FACT, "kind": "note"}).raise_for_status()
    live.settle()
    path = tmp_path_factory.mktemp("backup") / "saved.zip"
    assert run_precedent(
        "admin", "backup", path, "--data-dir", live.folder.path
    ).stdout.strip() == str(path)
    return path


@pytest.fixture(scope="module")
def restored(backup, tmp_path_factory, run_precedent):
    # Too long for a socket address, and under folders that only we can open.
    folder = DataFolder(tmp_path_factory.mktemp("restored") / ("a long name, with ü " * 5) / "data")
    copy_empty_cluster(folder)
    run_precedent("admin", "restore", backup, "--data-dir", folder.path)
    return folder


def test_a_restore_has_the_facts_vectors_and_secret_key(live, backup, restored):
    assert backup.stat().st_mode & 0o077 == 0
    assert restored.secret_key() == live.folder.secret_key()
    with psycopg.connect(postgres.database_url(live.folder)) as original:
        vectors = vectors_of_fact(original)
    with database_of(restored) as database:
        assert vectors and vectors_of_fact(database) == vectors


def test_a_restore_never_overwrites(backup, restored, run_precedent):
    refused = run_precedent("admin", "restore", backup, "--data-dir", restored.path, code=1)
    assert "not empty" in refused.stderr


def test_a_damaged_backup_is_refused_before_anything_is_made(backup, tmp_path, capsys):
    content = bytearray(backup.read_bytes())
    content[len(content) // 2] ^= 0xFF
    damaged = tmp_path / "damaged.zip"
    for variant in (content, content[:-100], b"not a backup"):
        damaged.write_bytes(variant)
        assert main(["admin", "restore", str(damaged), "--data-dir", str(tmp_path / "data")]) == 1
        assert "is damaged" in capsys.readouterr().err
    assert not (tmp_path / "data/postgres").exists()


def test_a_backup_from_a_newer_release_is_refused(backup, restored, tmp_path, run_precedent):
    newer = tmp_path / "newer.zip"
    with zipfile.ZipFile(backup) as original, zipfile.ZipFile(newer, "w") as changed:
        manifest = json.loads(original.read("manifest.json"))
        manifest["migrations"].append(["memory", "9999_future"])
        changed.writestr("manifest.json", json.dumps(manifest))
        for name in ("database.dump", "secret_key"):
            changed.writestr(name, original.read(name))
    refused = run_precedent("admin", "restore", newer, "--data-dir", restored.path, code=1)
    assert "newer release" in refused.stderr


def test_an_upgrade_is_preceded_by_a_backup(restored, run_precedent):
    with database_of(restored) as database:  # As a release without sessions would have left it.
        database.execute("DROP TABLE django_session")
        database.execute("DELETE FROM django_migrations WHERE app = 'sessions'")
    run_precedent("admin", "migrate", "--data-dir", restored.path)

    [saved] = restored.backups.iterdir()
    with zipfile.ZipFile(saved) as archive:
        apps = {app for app, _ in json.loads(archive.read("manifest.json"))["migrations"]}
    assert "memory" in apps and "sessions" not in apps
    with database_of(restored) as database:
        assert database.execute("SELECT count(*) FROM django_session").fetchone() == (0,)


def test_data_from_a_newer_release_is_refused(restored, run_precedent):
    with database_of(restored) as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied)"
            " VALUES ('memory', '9999_future', now())"
        )
    try:
        refused = run_precedent("up", "--data-dir", restored.path, "--port", free_port(), code=1)
    finally:
        with database_of(restored) as database:
            database.execute("DELETE FROM django_migrations WHERE name = '9999_future'")
    assert "newer release" in refused.stderr and "memory.9999_future" in refused.stderr
