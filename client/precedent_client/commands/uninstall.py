"""`precedent uninstall AGENT`."""

import argparse

from precedent_client.installers import arguments, changes
from precedent_client.installers.agents import AGENTS, Setup


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_target_arguments(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    edits = AGENTS[args.agent](Setup(arguments.project_folder(args)))
    arguments.carry_out(changes.uninstalling(edits), dry_run=args.dry_run)
