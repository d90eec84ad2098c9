"""`precedent trace [ID]`."""

import argparse
from urllib.parse import quote

from precedent_client import options
from precedent_client.addresses import is_id
from precedent_client.display import trace
from precedent_client.errors import ApiError, UsageError
from precedent_client.server import Json, Server, connect


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="a session or a recall id; without one, the sessions")
    parser.add_argument(
        "--missed", metavar="FACT", help="say why it missed this fact, given by id or in words"
    )
    parser.add_argument("--limit", type=int, default=20, help="how many sessions or steps (20)")
    parser.add_argument("--page", type=int, default=0, help="from 0")
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> None:
    if args.missed is not None and not args.id:
        raise UsageError("Name the session or recall that missed it. `precedent trace` lists them.")
    server, paging = connect(), {"limit": args.limit, "offset": args.page * args.limit}
    if not args.id:
        page = server.get("/api/v1/sessions/", **paging)
        options.show(args, page, lambda page: trace.sessions(page, args.page))
        return
    step = _step(server, args.id)
    if args.missed is not None:
        question = {
            "recall_id" if step else "session_id": args.id,
            "memory_id" if is_id(args.missed) else "text": args.missed,
        }
        options.show(args, server.post("/api/v1/misses/", question), trace.diagnosis)
    elif step:
        options.show(args, step, trace.step)
    else:
        page = server.get(f"/api/v1/sessions/{quote(args.id, safe='')}/", **paging)
        options.show(args, page, lambda page: trace.session(page, args.page))


def _step(server: Server, name: str) -> Json | None:
    """Sessions are often named by UUIDs too, so the log decides which this is."""
    try:
        return server.get(f"/api/v1/accesses/{name.lower()}/") if is_id(name) else None
    except ApiError as refusal:
        if refusal.status != 404:
            raise
        return None
