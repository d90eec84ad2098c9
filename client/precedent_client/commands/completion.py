"""`precedent completion SHELL`."""

import argparse

import shtab

from precedent_client.commands import COMMANDS
from precedent_client.main import build_parser


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)
    parser.epilog = 'For bash, add this to ~/.bashrc: eval "$(precedent completion bash)"'
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    print(shtab.complete(build_parser(COMMANDS), shell=args.shell))
