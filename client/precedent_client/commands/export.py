"""`precedent export`."""

import argparse
import sys
from pathlib import Path
from urllib.parse import quote, urlencode

from precedent_client import options, terminal
from precedent_client.errors import CommandError, UsageError
from precedent_client.files import replace_file
from precedent_client.server import connect

_ROUTES = {
    "project": "export/",
    "markdown": "export/incidents.zip",
    "runbooks": "export/runbooks.zip",
    "incidents": "export/incidents.csv",
    "facts": "export/facts.csv",
}
_PATIENCE = 30 * 60.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="?",
        default="project",
        help="project (JSON Lines with all history; the default), markdown or runbooks (zips), "
        "incidents or facts (CSV), or one incident such as INC-42 (Markdown)",
    )
    parser.add_argument("-o", "--output", type=Path, help="by default, standard output")
    options.add_filters(parser, "service", "environment", "topics", "after", "before")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.what in ("markdown", "runbooks") and not args.output and sys.stdout.isatty():
        raise UsageError("This is a zip: name a file for it with --output.")
    route = _ROUTES.get(args.what) or f"incidents/{quote(args.what, safe='')}/markdown/"
    server = connect(_PATIENCE)
    reply = server.send("GET", f"/api/v1/{route}?{urlencode(options.filters(args))}")
    if reply.status != 200:
        server.decode(reply)  # raises, with the server's reason
    if args.output:
        try:
            replace_file(args.output, reply.body)
        except OSError as error:
            raise CommandError(f"{args.output} cannot be written: {error.strerror}.") from None
        terminal.warn(f"Wrote {len(reply.body):,} bytes to {args.output}.")
    elif sys.stdout.isatty():
        terminal.say(reply.body.decode("utf-8-sig"))
    else:
        sys.stdout.buffer.write(reply.body)
