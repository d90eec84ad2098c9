"""`precedent archive ID`."""

import argparse

from precedent_client import options, terminal
from precedent_client.addresses import record_path
from precedent_client.server import connect


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", help="a fact's id, or a label such as INC-7 or RB-3")
    parser.add_argument("--reason", default="", help="why it no longer holds")
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> None:
    reply = connect().post(f"{record_path(args.id)}archive/", {"reason": args.reason})
    options.show(
        args,
        reply,
        lambda _: terminal.say(f"Archived. To undo: precedent memories restore {args.id}"),
    )
