"""What `precedent up` does before it serves. Prints the set-up path, if there is one."""

import sys
from contextlib import redirect_stdout

import django
from django.core.management import call_command

from precedent.stack.console import plain_failures


def prepare(demo: bool) -> None:
    django.setup()
    from accounts.setup import setup_path
    from precedent.maintenance.upgrade import upgrade_database

    with redirect_stdout(sys.stderr):
        upgrade_database()
        call_command("prepare_models")
        if demo:
            call_command("load_demo")
    print(setup_path() or "")


if __name__ == "__main__":
    sys.exit(plain_failures(lambda: prepare(demo="--demo" in sys.argv)))
