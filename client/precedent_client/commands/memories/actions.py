"""`create`, `update`, `delete` and `restore`."""

import argparse
from typing import Any

from precedent_client import options
from precedent_client.addresses import fact_path, record_path
from precedent_client.display import facts, layout
from precedent_client.errors import UsageError
from precedent_client.server import Json, connect
from precedent_client.terminal import say

_FIELDS = {
    "kind": "such as fix or gotcha; with it the text is one fact, unsplit",
    "topics": "separated by commas; in-progress and completed set an incident's status",
    "service": "the service that it is about",
    "environment": "such as production",
    "occurred_at": "when it happened (now)",
    "expires_at": "when it stops being true",
}


def add_commands(commands: Any) -> None:
    parser = options.add_command(
        commands,
        "create",
        "Store text; labelled text makes or extends an incident",
        create,
        "compact",
    )
    _add_fields(parser)
    parser.add_argument(
        "--conversation-id",
        default="NEW",
        help="any name, an incident's label, or NEW (the default)",
    )
    parser.add_argument("--supersedes", metavar="ID", help="a fact that this one replaces")

    parser = options.add_command(commands, "update", "Correct a fact", update)
    parser.add_argument("id")
    _add_fields(parser)
    parser.add_argument("--reason", help="kept in its history")
    parser.add_argument("--revision", type=int, help="refuse if it is no longer at this revision")

    parser = options.add_command(
        commands, "delete", "Delete a fact or an incident; it can be restored", delete
    )
    parser.add_argument("id")
    parser.add_argument(
        "--force", "--yes", action="store_true", help="accepted for scripts; nothing is asked"
    )

    parser = options.add_command(
        commands, "restore", "Bring back what was deleted or archived", restore
    )
    parser.add_argument("id")


def _add_fields(parser: argparse.ArgumentParser) -> None:
    options.add_content(parser)
    for name, summary in _FIELDS.items():
        options.add_field(parser, name, summary)


def _fields(args: argparse.Namespace, *more: str) -> Json:
    fields = options.given(args, *_FIELDS, *more)
    if fields.get("topics") == "":
        fields["topics"] = []
    return fields if (text := options.content(args)) is None else fields | {"text": text}


def create(args: argparse.Namespace) -> None:
    fields = _fields(args, "conversation_id", "supersedes")
    if not fields.get("text", "").strip():
        raise UsageError("Give the text, with --content or --content-file.")
    reply = connect().post("/add", fields)
    options.show(args, reply, facts.compact if args.format == "compact" else _display_created)


def _display_created(reply: Json) -> None:
    results = reply["results"]
    if results and results[0]["incident"]:
        layout.incident_heading(results[0]["incident"])
    for fact in results:
        layout.fact_with_id(fact, 200)
    known = sum(fact["folded"] for fact in results)
    repeats = f" ({known} there already)" if known else ""
    thread = layout.joined(reply["conversation_id"])
    say(reply["message"] or f"Saved{repeats}. To add to it: --conversation-id {thread}")


def update(args: argparse.Namespace) -> None:
    reply = connect().call("PATCH", fact_path(args.id), _fields(args, "reason", "revision"))
    options.show(args, reply, facts.fact)


def delete(args: argparse.Namespace) -> None:
    reply = connect().call("DELETE", record_path(args.id))
    options.show(
        args, reply, lambda _: say(f"Deleted. To undo: precedent memories restore {args.id}")
    )


def restore(args: argparse.Namespace) -> None:
    options.show(
        args, connect().post(f"{record_path(args.id)}restore/"), lambda _: say("Restored.")
    )
