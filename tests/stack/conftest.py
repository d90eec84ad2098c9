import subprocess

import pytest

from tests.live import PRECEDENT, clean_environment


@pytest.fixture(scope="session")
def run_precedent():
    """Runs the command in a process of its own, and checks its exit code."""

    def run(*arguments, code=0, **environment):
        done = subprocess.run(
            [*PRECEDENT, *map(str, arguments)],
            env=clean_environment(**environment),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
