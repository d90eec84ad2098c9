"""`precedent login`."""

import argparse
import getpass
import os
import sys
from pathlib import Path

from precedent_client import config, terminal
from precedent_client.identity import describe_project
from precedent_client.server import Server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "address", nargs="?", metavar="URL", help=f"the server ({config.DEFAULT_URL})"
    )
    parser.add_argument("--url", help="the same as URL")
    parser.add_argument(
        "--key", help="better typed at the prompt or piped in, to keep it out of shell history"
    )
    parser.add_argument(
        "--default", action="store_true", help="for wherever no repository has a login"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    url = config.clean_url(
        args.url or args.address or os.environ.get("PRECEDENT_URL") or config.DEFAULT_URL
    )
    key = config.clean_key(args.key or _ask_for_key(url))
    project = Server(config.Credentials(url, key, "login")).get("/api/v1/project/")
    scope = config.EVERYWHERE if args.default else config.login_scope(Path.cwd())
    config.save_login(scope, url, key)
    where = "as the default" if scope == config.EVERYWHERE else f"for {scope}"
    terminal.say(f"Logged in to {describe_project(project)} at {url}, {where}.")
    if os.environ.get("PRECEDENT_API_KEY", key).strip() not in (key, ""):
        terminal.warn("PRECEDENT_API_KEY is set to another key, which is used instead while it is.")


def _ask_for_key(url: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip() or os.environ.get("PRECEDENT_API_KEY", "")
    try:
        return getpass.getpass(f"API key for {url}: ")
    except EOFError:
        return ""
