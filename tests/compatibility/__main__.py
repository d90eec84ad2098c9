"""Renews stored/ from this checkout. Do it at a release, or to accept a break on purpose."""

import json
import os
import tempfile
from pathlib import Path

from precedent.stack import admin
from precedent.stack.folder import DataFolder


def write_stored(folder):
    from accounts.provision import ensure_project
    from precedent.maintenance.backup import write_backup
    from tests.callers import Caller, drain
    from tests.compatibility.interface import current_interface
    from tests.compatibility.test_compatibility import STORED, what_is_known
    from tests.incidents.export.history import make_history
    from tests.incidents.export.test_project_export import export

    lead = Caller.person(ensure_project("Invented", "shop"), "lead")
    make_history(lead)
    drain()
    shapes = current_interface(lead).items()
    files = {
        "interface.jsonl": "\n".join(json.dumps(item, separators=",:") for item in shapes),
        "export.jsonl": export(lead).rstrip(),
        "known.json": "[" + ",\n".join(map(json.dumps, what_is_known(lead))) + "]",
    }
    STORED.mkdir(exist_ok=True)
    for name, text in files.items():
        (STORED / name).write_text(text + "\n", encoding="utf-8")
    (STORED / "backup.zip").unlink(missing_ok=True)
    write_backup(folder, STORED / "backup.zip")


if __name__ == "__main__":
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(PRECEDENT_SECRET_KEY="only for tests", PRECEDENT_ALLOWED_HOSTS="testserver")
    with tempfile.TemporaryDirectory() as path, admin.application(folder := DataFolder(Path(path))):
        write_stored(folder)
