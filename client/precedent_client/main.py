"""The `precedent` command. Start-up time matters, so only the chosen subcommand is imported."""

import argparse
import io
import os
import sys
from collections.abc import Container
from importlib import import_module

from precedent_client import __version__, terminal
from precedent_client.commands import COMMANDS, SERVER_COMMANDS
from precedent_client.errors import CommandError, Exit


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        return _dispatch(argv)
    except CommandError as error:
        terminal.warn(f"precedent: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # The reader (`| head`) has had enough. Keep the flush at exit from complaining too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def build_parser(loaded: Container[str]) -> argparse.ArgumentParser:
    """List every command, with the arguments of those named in `loaded`."""
    parser = argparse.ArgumentParser(
        prog="precedent", description="Has this happened before, and what did we learn?"
    )
    parser.add_argument("--version", action="version", version=f"precedent {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in loaded:
            import_module(f"precedent_client.commands.{module}").configure(command)
    for name, summary in SERVER_COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _dispatch(argv: list[str]) -> int:
    if argv[:1] == ["hook"]:
        # Ahead of argparse, whose exit code 2 would tell the agent to block its action.
        import_module("precedent_client.hooks.run").main(argv[1:])
    if argv and argv[0] in SERVER_COMMANDS:
        return _run_server_command(argv)
    parser = build_parser(argv[:1])
    args = parser.parse_args(argv)
    if "run" not in args:
        parser.print_help()
        return Exit.INVALID
    exit_code = args.run(args) or 0
    sys.stdout.flush()
    return exit_code


def _run_server_command(argv: list[str]) -> int:
    try:
        stack = import_module("precedent.stack.cli")
    except ModuleNotFoundError as error:
        if error.name not in ("precedent", "precedent.stack"):
            raise
        raise CommandError(
            f"`{argv[0]}` needs the server, and only the client is installed here. "
            "Run `pip install .` at the root of Precedent's repository."
        ) from None
    return int(stack.main(argv))
