"""`python -m tests.compatibility NAME` stores this checkout's fixtures in stored/NAME."""

import json
import os
import sys
import tempfile
from pathlib import Path

from precedent.stack import admin
from precedent.stack.folder import DataFolder


def write_stored(folder, name):
    from accounts.provision import ensure_project
    from precedent.maintenance.backup import write_backup
    from tests.callers import Caller, drain
    from tests.compatibility.interface import current_interface
    from tests.compatibility.test_compatibility import STORED, what_is_known
    from tests.incidents.export.history import make_history
    from tests.incidents.export.test_project_export import export

    target = STORED / name
    target.mkdir()  # A release's fixtures are never replaced.
    lead = Caller.person(ensure_project("Invented", "shop"), "lead")
    make_history(lead)
    drain()
    shapes = current_interface(lead).items()
    files = {
        "interface.jsonl": "\n".join(json.dumps(item, separators=",:") for item in shapes),
        "export.jsonl": export(lead).rstrip(),
        "known.json": "[" + ",\n".join(map(json.dumps, what_is_known(lead))) + "]",
    }
    for file, text in files.items():
        (target / file).write_text(text + "\n", encoding="utf-8")
    write_backup(folder, target / "backup.zip")


if __name__ == "__main__":
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(PRECEDENT_SECRET_KEY="only for tests", PRECEDENT_ALLOWED_HOSTS="testserver")
    with tempfile.TemporaryDirectory() as path, admin.application(folder := DataFolder(Path(path))):
        write_stored(folder, sys.argv[1])
