"""Arguments that several commands share, and how their replies are printed."""

import argparse
import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from precedent_client import marker, sessions, terminal
from precedent_client.encoding import as_text
from precedent_client.errors import UsageError
from precedent_client.server import Json

Run = Callable[[argparse.Namespace], int | None]
FORMATS = ("table", "json", "yaml", "llm")

_FILTERS = {
    "service": "a service's name or alias",
    "environment": "such as production",
    "kind": "any of these kinds, such as fix,gotcha",
    "topics": "any of these topics, separated by commas",
    "exclude_topics": "none of these topics",
    "conversation_id": "one conversation, or an incident such as INC-42",
    "recent": "within a duration such as 30m, 24h, 7d or '2 weeks'",
    "after": "at or after a date or time (UTC unless it has a zone)",
    "before": "before a date or time",
    "as_of": "the memory as it stood at this time, or at the end of this day",
}

_LISTS = ("topics", "exclude_topics", "kind")


class _Joined(argparse.Action):
    """`--topics a --topics b` means `--topics a,b`, and not `b` alone."""

    def __call__(
        self, parser: object, namespace: object, values: Any, option_string: object = None
    ) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, values if earlier is None else f"{earlier},{values}")


def add_field(parser: Any, name: str, summary: str | None = None) -> None:
    flags = [f"--{name.replace('_', '-')}", *(["--topic"] if name == "topics" else [])]
    parser.add_argument(*flags, action=_Joined if name in _LISTS else "store", help=summary)


def add_command(
    commands: Any, name: str, summary: str, run: Run, *formats: str
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    set_up(parser, run, *formats)
    return parser


def set_up(parser: argparse.ArgumentParser, run: Run, *formats: str) -> None:
    """`formats` are those that this command has beyond the common ones."""
    parser.add_argument("--format", choices=(*FORMATS, *formats), help="table; for an agent, llm")
    parser.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="json",
        help="the same as --format json",
    )
    parser.set_defaults(run=run)


def add_filters(parser: argparse.ArgumentParser, *names: str) -> None:
    group = parser.add_argument_group("filters")
    for name in names or _FILTERS:
        add_field(group, name, _FILTERS[name])


def add_view(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--view",
        choices=("brief", "full"),
        help="brief: summaries (the default for reading); full: every field (that for data)",
    )


def view(args: argparse.Namespace, *, needs_full: bool = False) -> str:
    """Programs that read JSON or YAML get every field, unless they ask for less."""
    return args.view or ("full" if needs_full or args.format in ("json", "yaml") else "brief")


def given(args: argparse.Namespace, *names: str) -> Json:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def filters(args: argparse.Namespace) -> Json:
    chosen = given(args, *_FILTERS)
    # `--service "$UNSET"` must not quietly mean every service.
    if blank := [name for name, value in chosen.items() if not value.strip()]:
        raise UsageError(f"--{blank[0].replace('_', '-')} is empty.")
    return chosen


def add_content(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--content", help="the text")
    source.add_argument(
        "--content-file", metavar="FILE", help="a file that holds it; - is standard input"
    )


def content(args: argparse.Namespace) -> str | None:
    if args.content_file is None:
        return args.content
    try:
        text = (
            read_input()
            if args.content_file == "-"
            else as_text(Path(args.content_file).read_bytes())
        )
    except OSError as error:
        raise UsageError(f"Cannot read {args.content_file}: {error.strerror}.") from None
    if "\0" in text:
        raise UsageError(f"{args.content_file} is not a text file. Try `precedent import`.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_input() -> str:
    return as_text(sys.stdin.buffer.read())


def show(args: argparse.Namespace, reply: Any, display: Callable[[Any], None]) -> None:
    """Print a reply in the chosen format. Notices go to standard error, whichever it is."""
    chosen = args.format or ("llm" if sessions.run_by_agent() else "table")
    if chosen == "json":
        terminal.print_json(reply)
    elif chosen == "yaml":
        terminal.print_yaml(reply)
    elif chosen == "llm":
        with redirect_stdout(io.StringIO()) as page:
            display(reply)
        print(marker.wrap(f"{marker.QUOTED_DATA}\n{page.getvalue().rstrip()}"))
    else:
        display(reply)
    if isinstance(reply, dict):
        if reply.get("redacted"):
            terminal.warn(f"Redacted before storage: {', '.join(reply['redacted'])}.")
        for notice in reply.get("degraded", ()):
            terminal.warn(notice)
