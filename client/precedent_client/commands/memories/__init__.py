"""`precedent memories …`, with the subcommands and flags of `mx memories`."""

import argparse

from precedent_client.commands import COMMANDS, archive, verify
from precedent_client.commands.memories import actions, queries, summaries


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    queries.add_commands(commands)
    actions.add_commands(commands)
    summaries.add_commands(commands)
    for name, module in (("verify", verify), ("archive", archive)):
        module.configure(commands.add_parser(name, help=COMMANDS[name][1]))
