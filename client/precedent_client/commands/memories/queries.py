"""`search`, `list`, `get` and `history`."""

import argparse
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from precedent_client import options, phrases, terminal
from precedent_client.addresses import fact_path, record_path
from precedent_client.display import facts, recall, runbooks
from precedent_client.errors import UsageError
from precedent_client.identity import explain_empty
from precedent_client.server import Json, connect

_WITH_SUPERSEDED = "current,superseded"
_PREVIEW = 200
_MOST_HITS = 1000


def add_commands(commands: Any) -> None:
    parser = options.add_command(commands, "search", "Search facts", search, "compact")
    parser.add_argument("words", nargs="*", metavar="QUERY", help="the same as --query")
    parser.add_argument("--query", help="words, a symptom or an error")
    parser.add_argument("--limit", type=int, help="how many (10)")
    parser.add_argument("--threshold", type=float, help="leave out scores below this, from 0 to 1")
    parser.add_argument(
        "--timeline", action="store_true", help="oldest first, with each one's state"
    )
    parser.add_argument("--brief", action="store_true", help="five short hits, as JSON")
    parser.add_argument("--explain", action="store_true", help="say why each matched")
    options.add_view(parser)
    _add_list_options(parser)

    parser = options.add_command(
        commands, "list", "List facts, newest first", list_facts, "compact"
    )
    parser.add_argument("--limit", "--last", type=int, default=20, help="how many (20)")
    parser.add_argument("--page", type=int, default=0, help="from 0")
    _add_list_options(parser)

    parser = options.add_command(commands, "get", "Show facts or incidents in full", get)
    parser.add_argument(
        "ids", nargs="+", metavar="ID", help="a fact's id, or a label such as INC-42"
    )
    options.add_filters(parser, "as_of")

    parser = options.add_command(
        commands, "history", "Show a fact's revisions, oldest first", history
    )
    parser.add_argument("id")
    parser.add_argument("--limit", type=int, default=20, help="how many of the latest (20)")


def _add_list_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preview",
        type=int,
        default=_PREVIEW,
        help=f"characters of each fact to show ({_PREVIEW})",
    )
    parser.add_argument(
        "--compact", dest="format", action="store_const", const="compact", help="one line each"
    )
    parser.add_argument("--id-only", action="store_true", help="only ids, one on each line")
    parser.add_argument("--content-only", action="store_true", help="whole texts, as a JSON list")
    states = parser.add_mutually_exclusive_group()
    states.add_argument(
        "--state", help="any of current (the default), draft, superseded, archived, deleted"
    )
    states.add_argument(
        "--include-superseded",
        dest="state",
        action="store_const",
        const=_WITH_SUPERSEDED,
        help="replaced facts too",
    )
    options.add_filters(parser)


def search(args: argparse.Namespace) -> None:
    if not (query := " ".join(filter(None, [args.query, *args.words]))):
        raise UsageError("Say what to search for, with --query.")
    needs_full = args.brief or args.content_only
    if needs_full and args.view == "brief":
        raise UsageError("--brief and --content-only have shapes of their own; drop --view brief.")
    limit = args.limit if args.limit is not None else 5 if args.brief else 10
    is_listing = needs_full or args.id_only or args.format in ("json", "yaml", "compact")
    # One more tells whether a timeline is the whole story.
    spare = args.timeline and not is_listing and 0 < limit < _MOST_HITS
    request = {
        "query": query,
        "limit": limit + spare,
        "view": options.view(args, needs_full=needs_full or args.preview > _PREVIEW),
        # A timeline tells how the knowledge changed, so it shows what was replaced.
        **({"state": _WITH_SUPERSEDED} if args.timeline else {}),
        **options.given(args, "state"),
    }
    server = connect()
    reply = server.post("/search", request | options.filters(args))
    hits = reply["results"]
    if args.threshold is not None:
        hits = [hit for hit in hits if hit["score"] >= args.threshold]
    elif args.timeline:
        # In date order a weak hit would look as good as any other.
        hits = [hit for hit in hits if not hit["weak"]] or hits
    is_cut, hits = len(hits) > limit, hits[:limit]
    if args.timeline:
        hits = sorted(hits, key=lambda hit: datetime.fromisoformat(hit["occurred_at"]))
    is_data = args.format in (None, "json", "yaml") and not (args.id_only or args.content_only)
    if args.brief and is_data:
        args.format, hits = args.format or "json", [facts.brief(hit) for hit in hits]
        reply = {
            name: reply[name] for name in ("recall_id", "recommendation", "degraded", "results")
        }
    _show_list(args, reply | {"results": hits}, partial(_display_hits, is_cut=is_cut))
    if not reply["results"]:
        explain_empty(server)


def _display_hits(args: argparse.Namespace, reply: Json, *, is_cut: bool) -> None:
    """The known fix comes before any other."""
    if reply["known_fix"]:
        recall.verdict(reply)
        terminal.say()
    if args.timeline:
        facts.timeline(reply["results"], explain=args.explain)
    else:
        facts.table(reply["results"], args.preview, explain=args.explain)
    if is_cut:
        closest = f"Cut to the {len(reply['results'])} closest"
        terminal.say((f"{closest}, and more match. Raise --limit to see them.", "yellow"))
    if not reply["known_fix"]:
        recall.verdict(reply)
    listed = {hit["id"] for hit in reply["results"]}
    runbooks.matches(reply.get("runbooks", []))
    recall.service_notes([n for n in reply.get("service_notes", ()) if n["id"] not in listed])


def list_facts(args: argparse.Namespace) -> None:
    paging = {"limit": args.limit, "offset": args.page * args.limit}
    _show_list(
        args,
        connect().get("/list", state=args.state, **paging, **options.filters(args)),
        _display_page,
    )


def _display_page(args: argparse.Namespace, page: Json) -> None:
    facts.table(page["results"], args.preview)
    more = f" More: --page {args.page + 1}" if page["next"] else ""
    terminal.say(
        (f"{len(page['results'])} of {phrases.counted(page['count'], 'fact')}.{more}", "dim")
    )


def _show_list(
    args: argparse.Namespace, reply: Json, display: Callable[[argparse.Namespace, Json], None]
) -> None:
    if args.id_only:
        for fact in reply["results"]:
            print(fact["id"])
    elif args.content_only:
        options.show(args, [facts.content(each) for each in reply["results"]], terminal.print_json)
    elif args.format == "compact":
        options.show(args, reply, facts.compact)
    else:
        options.show(args, reply, lambda reply: display(args, reply))


def get(args: argparse.Namespace) -> None:
    server = connect()
    records = [server.get(record_path(name), **options.filters(args)) for name in args.ids]

    def display(_: object) -> None:
        for place, record in enumerate(records):
            if place:
                terminal.say()
            if "alerts" in record:
                runbooks.whole(record)
            else:
                (facts.incident if "entries" in record else facts.fact)(record)

    options.show(args, records if len(records) > 1 else records[0], display)


def history(args: argparse.Namespace) -> None:
    server, path = connect(), f"{fact_path(args.id)}history/"
    page = server.get(path, limit=args.limit)
    if page["next"]:
        page = server.get(path, limit=args.limit, offset=page["count"] - args.limit)
    options.show(args, page, facts.history)
