"""`precedent logout`."""

import argparse
from pathlib import Path

from precedent_client import config, terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--default", action="store_true", help="forget the default login instead")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    scope = config.EVERYWHERE if args.default else config.login_scope(Path.cwd())
    forgotten = config.forget_login(scope)
    terminal.say(f"Forgot the login ({scope})." if forgotten else f"No login was saved ({scope}).")
