import sys


class StackError(Exception):
    """A failure that the operator can act on. Shown as one plain message, without a traceback."""


def say(message: str) -> None:
    """Report progress on stderr, so that stdout carries only a command's result."""
    print(message, file=sys.stderr, flush=True)
