"""`precedent closeout`: from flags or labelled text, or at a terminal in three steps."""

import argparse
import sys

from precedent_client import interview, options, sessions
from precedent_client.display import facts
from precedent_client.errors import UsageError
from precedent_client.server import Json, connect
from precedent_client.terminal import say

# flag: (the field that it fills, its help)
_LESSONS = {
    "--symptom": ("symptoms", "what was seen, with the exact error"),
    "--root-cause": ("root_causes", "what caused it"),
    "--fix": ("fixes", "what ended it"),
    "--warning-sign": ("warning_signs", "what would show it coming"),
    "--gotcha": ("gotchas", "what catches people out"),
    "--follow-up": ("follow_ups", "what is left to do"),
}
_VERDICTS = {
    "worked_again": "an earlier fix that worked here too",
    "failed": "an earlier fix that did not",
    "confirm": "a fact that is still true",
    "retire": "a fact that no longer holds",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "incident", nargs="?", help="the one to close, such as INC-42; else one is filed"
    )
    parser.add_argument("--conversation-id", help="a name for it; sending it again files no second")
    for name in ("title", "service", "environment", "topics"):
        options.add_field(parser, name)
    parser.add_argument("--outcome", help="if not resolved: unresolved, or another word")
    options.add_content(parser)
    lessons = parser.add_argument_group("lessons (each may be repeated)")
    for flag, (field, summary) in _LESSONS.items():
        lessons.add_argument(flag, dest=field, action="append", metavar="TEXT", help=summary)
    lessons.add_argument(
        "--ruled-out", action="append", metavar="TEXT", help="a dead end (its evidence)"
    )
    earlier = parser.add_argument_group("what this incident showed (each may be repeated)")
    for action, summary in _VERDICTS.items():
        earlier.add_argument(
            f"--{action.replace('_', '-')}", action="append", default=[], metavar="ID", help=summary
        )
    earlier.add_argument(
        "--correct",
        action="append",
        default=[],
        nargs=2,
        metavar=("ID", "TEXT"),
        help="a fact to reword",
    )
    earlier.add_argument(
        "--recurrence-of", action="append", metavar="INCIDENT", help="such as INC-7"
    )
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> None:
    server, lessons = connect(), _lessons(args)
    closeout = options.given(
        args,
        "incident",
        "conversation_id",
        "title",
        "service",
        "environment",
        "topics",
        "outcome",
        "recurrence_of",
    )
    if lessons:
        reply = server.post("/api/v1/closeouts/", closeout | lessons)
    elif sys.stdin.isatty() and not sessions.run_by_agent():
        reply = interview.close_out(server, closeout)
    else:
        # An agent's shell may leave standard input open and silent, so it is never waited for.
        text = "" if sessions.run_by_agent() else options.read_input().strip()
        if not (text or args.incident or args.title):
            raise UsageError(
                "Give the lessons with --content, --content-file or flags such as --fix."
            )
        reply = server.post("/api/v1/closeouts/", closeout | {"text": text})
    options.show(args, reply, _display)


def _lessons(args: argparse.Namespace) -> Json:
    # The server parts a dead end from its evidence, as it does in any labelled text.
    lines = [options.content(args), *(f"Ruled out: {each}" for each in args.ruled_out or ())]
    touched = [
        {"memory_id": each, "action": action}
        for action in _VERDICTS
        for each in getattr(args, action)
    ]
    touched += [
        {"memory_id": each, "action": "correct", "text": text} for each, text in args.correct
    ]
    found = {"text": "\n".join(filter(None, lines)), "touched": touched}
    typed = options.given(args, *(field for field, _ in _LESSONS.values()))
    return typed | {name: value for name, value in found.items() if value}


def _display(reply: Json) -> None:
    facts.incident(reply["incident"])
    for notice in reply["notices"]:
        say(notice)
