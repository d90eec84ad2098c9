"""A throwaway PostgreSQL and Valkey for pytest-django, started when a test first needs them."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from psycopg.conninfo import conninfo_to_dict

from precedent.stack import postgres, valkey
from precedent.stack.folder import DataFolder
from precedent.stack.programs import program
from precedent.stack.supervisor import Supervisor

NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}
# Tests roll back, so autovacuum would find every table empty and lead to absurd query plans.
UNANALYSED = NOT_DURABLE | {"autovacuum": "off"}


def copy_empty_cluster(folder):
    """Spare the folder its initdb, which takes seconds, by copying a cluster made once."""
    template = program("postgres").parents[1] / "empty-cluster"
    with FileLock(template.with_suffix(".lock")):
        if not template.exists():
            postgres.create_cluster(template)
    shutil.copytree(template, folder.postgres)


@pytest.fixture(scope="session")
def stack():
    """The data folder of the running test database and broker."""
    # Not under tmp_path: pytest prunes those folders while other runs may still use them.
    with tempfile.TemporaryDirectory(prefix="precedent-test-") as path:
        folder = DataFolder(Path(path))
        copy_empty_cluster(folder)
        with Supervisor(folder) as supervisor:
            supervisor.start(postgres.service(folder, UNANALYSED), valkey.service(folder))
            yield folder


@pytest.fixture(scope="session")
def django_db_modify_db_settings(stack):
    """pytest-django's hook, run before it creates the test database."""
    from django.conf import settings

    database = conninfo_to_dict(postgres.database_url(stack))
    settings.DATABASES["default"].update(
        NAME=database["dbname"],
        USER=database["user"],
        PASSWORD="",
        HOST=database["host"],
        PORT=database["port"],
    )
    settings.REDIS_URL = valkey.broker_url(stack)
    settings.CELERY_BROKER_URL = settings.REDIS_URL.replace("unix://", "redis+socket://")
    # Celery may have read its settings already; it looks at this variable each time.
    os.environ["CELERY_BROKER_URL"] = settings.CELERY_BROKER_URL
