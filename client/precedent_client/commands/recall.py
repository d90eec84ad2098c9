"""`precedent recall`, and `failing-command 2>&1 | precedent recall`."""

import argparse
import sys

from precedent_client import options
from precedent_client.display import recall
from precedent_client.errors import Exit, UsageError
from precedent_client.excerpt import excerpt
from precedent_client.identity import explain_empty
from precedent_client.server import connect

# At four bytes each, this is within the server's default limit for a query.
_QUERY_CHARACTERS = 16_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="SYMPTOM", help="by default, standard input")
    parser.add_argument("--query", help="the same as SYMPTOM")
    parser.add_argument("--limit", type=int, default=5, help="how many incidents (5)")
    parser.add_argument("--explain", action="store_true", help="say why each matched")
    parser.add_argument(
        "--exit-code", action="store_true", help="exit with 7 if there is no precedent"
    )
    options.add_view(parser)
    options.add_filters(parser)
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> Exit | None:
    query = " ".join(filter(None, [args.query, *args.words]))
    if query == "-" or not (query or sys.stdin.isatty()):
        query = options.read_input()
    if not (query := excerpt(query, _QUERY_CHARACTERS)):
        raise UsageError("Give a symptom, or pipe one in: failing-command 2>&1 | precedent recall")
    server = connect()
    request = {"query": query, "limit": args.limit, "view": options.view(args)}
    reply = server.post("/api/v1/recall/", request | options.filters(args))
    options.show(args, reply, lambda reply: recall.answer(reply, explain=args.explain))
    if not (reply["incidents"] or reply["memories"] or reply.get("runbooks")):
        explain_empty(server)
    return Exit.NO_MATCH if args.exit_code and reply["recommendation"] == "no_match" else None
