"""`digest`, `recap` and `stats`."""

import argparse
from typing import Any

from precedent_client import options, phrases
from precedent_client.display.layout import joined, labelled
from precedent_client.errors import UsageError
from precedent_client.server import Json, connect
from precedent_client.terminal import say

_DIGEST_FORMATS = ("structured", "narrative", "timeline", "status-report")
_FILTERS = ("service", "recent", "topics", "exclude_topics")


def add_commands(commands: Any) -> None:
    parser = _add_digest(commands, "digest", "What is known about a service or subject")
    parser.add_argument("--digest-format", choices=_DIGEST_FORMATS, help="structured by default")
    parser = _add_digest(commands, "status", "The digest as a status report")
    parser.set_defaults(digest_format="status-report")

    parser = options.add_command(
        commands, "recap", "The last 24 hours by investigation, open ones first", recap
    )
    parser.add_argument("--query", help="only what is about this subject")
    parser.add_argument("--open", action="store_true", help="every open investigation, however old")
    parser.add_argument("--limit", type=int, help="the most facts to list (200)")
    options.add_filters(parser, *_FILTERS)

    parser = options.add_command(commands, "stats", "Count incidents, attempts and facts", stats)
    parser.add_argument("--system", help="only this system")


def _add_digest(commands: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser = options.add_command(commands, name, summary, digest)
    parser.add_argument("--query", help="the subject, unless --service names it")
    parser.add_argument(
        "--max-sources", "--limit", type=int, help="the most facts to draw on (100)"
    )
    options.add_filters(parser, *_FILTERS)
    return parser


def digest(args: argparse.Namespace) -> None:
    request = options.given(args, "query", "digest_format", "max_sources") | options.filters(args)
    if not (args.query or args.service):
        raise UsageError("Name a subject with --query, or a service with --service.")
    options.show(args, connect().post("/api/v1/digest/", request), _display_digest)


def _display_digest(reply: Json) -> None:
    say(reply["text"])
    beyond = f"; {reply['left_out']} more are beyond --max-sources" if reply["left_out"] else ""
    say((f"\nFrom {phrases.counted(reply['source_count'], 'fact')}{beyond}.", "dim"))


def recap(args: argparse.Namespace) -> None:
    request = options.given(args, "query", "limit") | options.filters(args)
    reply = connect().get("/api/v1/recap/", open_only=args.open, **request)
    options.show(args, reply, _display_recap)


def _display_recap(reply: Json) -> None:
    say(reply["text"])
    if reply["truncated"]:
        say(("\nThere is more. Raise --limit, or shorten --recent.", "yellow"))
    if quiet := reply["quiet_open_count"]:
        say((f"\nAlso open, but quiet: {quiet}. See them with --open.", "dim"))


def stats(args: argparse.Namespace) -> None:
    options.show(args, connect().get("/api/v1/stats/", system=args.system), _display_stats)


def _display_stats(reply: Json) -> None:
    def line(label: str, total: int, parts: Json) -> None:
        shares = (f"{count:,} {phrases.kind_name(name)}" for name, count in parts.items() if count)
        labelled(label, joined(f"{total:,}", *shares))

    line("incidents", reply["sessions"], reply["outcomes"])
    checked = {"verified": reply["verified_attempts"], "active": reply["active_attempts"]}
    line("attempts", reply["attempts"], reply["attempt_outcomes"] | checked)
    line(
        "current facts",
        reply["facts"],
        {"verified": reply["verified_facts"], **reply["facts_by_kind"]},
    )
    line("all facts", sum(reply["facts_by_state"].values()), reply["facts_by_state"])
    for system, tally in reply["by_system"].items():
        if system:
            counts = (
                phrases.counted(tally["sessions"], "incident"),
                phrases.counted(tally["attempts"], "attempt"),
            )
            labelled("system", joined(system, *counts))
