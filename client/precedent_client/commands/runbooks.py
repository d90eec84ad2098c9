"""`precedent runbooks`."""

import argparse
from urllib.parse import quote

from precedent_client import options
from precedent_client.display import runbooks
from precedent_client.errors import UsageError
from precedent_client.server import Json, connect
from precedent_client.terminal import say

RUNBOOKS = "/api/v1/runbooks/"


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    listing = options.add_command(commands, "list", "List runbooks", _list)
    listing.add_argument("--service", help="a service's name or alias")
    listing.add_argument("--alert", help="an alert's name")
    listing.add_argument("--contains", metavar="WORDS", help="words in its title or text")
    listing.add_argument("--stale", action="store_const", const="true", help="due a review")
    listing.add_argument("--limit", type=int, help="how many (50)")
    listing.add_argument("--offset", type=int, help="how many to pass over")
    getting = options.add_command(commands, "get", "Print a runbook", _get)
    creating = options.add_command(commands, "create", "Write a runbook", _create)
    updating = options.add_command(commands, "update", "Change what is given", _update)
    for command in (getting, updating):
        command.add_argument("runbook", help="a label such as RB-7, or an id")
    for command in (creating, updating):
        options.add_content(command)
        command.add_argument("--title", help="by default, the heading that the text opens with")
        command.add_argument("--services", help="separated by commas")
        command.add_argument("--alerts", help="their names, separated by commas")


def _address(args: argparse.Namespace) -> str:
    return f"{RUNBOOKS}{quote(args.runbook, safe='')}/"


def _list(args: argparse.Namespace) -> None:
    filters = options.given(args, "service", "alert", "contains", "stale", "limit", "offset")
    options.show(args, connect().get(RUNBOOKS, **filters), runbooks.listing)


def _get(args: argparse.Namespace) -> None:
    options.show(args, connect().get(_address(args)), runbooks.whole)


def _fields(args: argparse.Namespace) -> Json:
    text = options.content(args)
    given = options.given(args, "title", "services", "alerts")
    return given if text is None else given | {"text": text}


def _say_saved(runbook: Json) -> None:
    say(f"Saved as {runbook['label']}: {runbook['url']}")


def _create(args: argparse.Namespace) -> None:
    if "text" not in (fields := _fields(args)):
        raise UsageError("Give its Markdown with --content or --content-file.")
    options.show(args, connect().post(RUNBOOKS, fields), _say_saved)


def _update(args: argparse.Namespace) -> None:
    if not (fields := _fields(args)):
        raise UsageError("Give something to change, such as --content-file or --alerts.")
    options.show(args, connect().call("PATCH", _address(args), fields), _say_saved)
