"""`precedent verify ID`."""

import argparse

from precedent_client import options, terminal
from precedent_client.addresses import fact_path
from precedent_client.server import connect


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", help="a fact's id")
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> None:
    reply = connect().post(f"{fact_path(args.id)}verify/")
    options.show(args, reply, lambda reply: terminal.say(reply["message"]))
