import sys
from collections.abc import Callable
from contextlib import suppress

import psycopg
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import OperationalError

from foundation.errors import Problem


class StackError(Exception):
    """A failure that the operator can act on. Shown as one plain message, without a traceback."""


def say(message: str) -> None:
    """Report progress on stderr, so that stdout carries only a command's result."""
    with suppress(OSError):  # A closed terminal or a full disk must not stop the server.
        print(message, file=sys.stderr, flush=True)


def plain_failures(action: Callable[[], object]) -> int:
    """Run a command's action and return its exit code."""
    try:
        action()
    except (StackError, ImproperlyConfigured, CommandError, Problem, OSError) as error:
        say(f"precedent: {error}")
        return 1
    except (OperationalError, psycopg.OperationalError) as error:
        say(f"precedent: The database is not available: {error}")
        return 1
    return 0
