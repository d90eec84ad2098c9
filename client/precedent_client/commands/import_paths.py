"""`precedent import PATH…`."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from precedent_client import options, terminal
from precedent_client.errors import ApiError, CommandError, Exit, UsageError
from precedent_client.imports import removed
from precedent_client.imports.parcels import as_form, pack
from precedent_client.imports.paths import Gathered, gather
from precedent_client.server import Json, Server, connect
from precedent_client.transcripts import default_locations

IMPORTS = "/api/v1/imports/"
_PATIENCE = 30 * 60.0
_STYLES = {"created": "green", "updated": "cyan", "failed": "red", "waiting": "yellow"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files, folders, zips or transcripts")
    add(
        "--transcripts",
        action="store_true",
        help="read all that coding agents keep on this machine",
    )
    add("--dry-run", action="store_true", help="report what would happen, and keep nothing")
    add(
        "--preview",
        action="store_true",
        help="leave it to be corrected and confirmed in the browser",
    )
    add("--draft", action="store_true", help="file documents as drafts too")
    add("--service", default="", help="for the incidents that name none")
    add(
        "--source-url", default="", metavar="URL", help="where the file, or the folder, can be read"
    )
    add("--date-order", choices=["day-first", "month-first"], help="how to read 03/04/2024")
    add(
        "--map",
        action="append",
        default=[],
        metavar="COLUMN=FIELD",
        help="correct a column's field",
    )
    add("--fresh", action="store_true", help="forget the choices of earlier imports of these files")
    add("--type", choices=["incident", "runbook"], help="what all the documents are")
    add(
        "--sync",
        action="store_true",
        help="for CI: keep no report if nothing changed, and archive runbooks whose files are gone",
    )
    add("--undo", metavar="ID", help="take a whole import back")
    options.set_up(parser, run)


def run(args: argparse.Namespace) -> int:
    server = connect(_PATIENCE)
    if args.undo:
        undone = _finished(server, server.post(f"{IMPORTS}{quote(args.undo, safe='')}/undo/"))
        count = undone["kept"]
        stay = f"{count} incidents stay" if count > 1 else "1 incident stays"
        kept = f" {stay}, with what was changed since: {undone['url']}" * bool(count)
        options.show(args, undone, lambda _: terminal.say(f"Undone.{kept}"))
        return 0
    if not args.paths and not args.transcripts:
        raise UsageError("Name some files or folders, or give --transcripts.")
    if args.sync and args.preview:
        raise UsageError("--sync files what has changed; to see what that is, add --dry-run.")
    paths = [*args.paths, *(default_locations() if args.transcripts else [])]
    gathered = gather(paths, from_checkout=not args.source_url)
    refused: list[tuple[Path, str]] = []
    report: Json = {
        "id": None,
        "status": "done",
        "counts": {},
        "files": [],
        "items": [],
        "redacted": [],
    }
    if batch := _send(server, gathered, args, refused):
        report = _carry_out(server, batch, args)
    elif not (refused or gathered.transcripts or args.sync):
        raise CommandError("There is no document, table or transcript to import.")
    report["archived"] = removed.without_file(server, paths, args.source_url) if args.sync else []
    for runbook in () if args.dry_run else report["archived"]:
        removed.archive(server, runbook)
    report["refused"] = [{"name": str(name), "message": message} for name, message in refused]
    report |= {"transcripts": gathered.transcripts, "passed_over": gathered.passed_over}
    options.show(args, report, lambda report: _print(report, args))
    if report["counts"].get("waiting") and not args.preview:
        return Exit.INVALID
    return Exit.FAILED if refused or report["counts"].get("failed") else 0


def _send(
    server: Server, gathered: Gathered, args: argparse.Namespace, refused: list[tuple[Path, str]]
) -> Json | None:
    """Everything goes into one preview, so that it is confirmed and undone as one."""
    if not all("=" in pair for pair in args.map):
        raise UsageError("--map takes COLUMN=FIELD, such as --map 'What broke=title'.")
    fields = {
        "service": args.service,
        "type": args.type or "",
        "fresh": "true" * args.fresh,
        "date_order": (args.date_order or "").replace("-", "_"),
        "mapping": json.dumps(dict(pair.rsplit("=", 1) for pair in args.map)),
    }
    batch = None
    for parcel in pack(gathered, args.source_url, refused):
        _progress(f"Sending {parcel.name}…")
        path = f"{IMPORTS}{batch['id']}/files/" if batch else IMPORTS
        first = {} if batch else {"preview": "true", "draft": "true" * args.draft}
        try:
            batch = server.decode(server.send("POST", path, *as_form(parcel, fields | first)))
        except ApiError as error:
            is_the_files_fault = error.status == 413 or error.code == "unreadable"
            if not is_the_files_fault:
                raise
            refused.append((Path(parcel.name), str(error).removeprefix(f"{parcel.name}: ")))
    return batch


def _carry_out(server: Server, batch: Json, args: argparse.Namespace) -> Json:
    path = f"{IMPORTS}{batch['id']}/"
    is_kept = not args.dry_run
    if args.sync:
        batch = _finished(server, batch)
        is_kept &= bool(batch["counts"]["created"] or batch["counts"]["updated"])
    batch = _finished(
        server, server.post(f"{path}confirm/") if is_kept and not args.preview else batch
    )
    for file in batch["files"]:
        if file["question"] and (order := _ask(file)):
            answered = server.call("PATCH", f"{path}files/{file['id']}/", {"date_order": order})
            batch = _finished(server, answered)
    batch["items"] = list(server.every(f"{path}items/"))
    if not is_kept:
        server.call("DELETE", path)
    return batch


def _finished(server: Server, batch: Json) -> Json:
    while batch["status"] in ("checking", "running", "undoing"):
        _progress(
            f"{batch['status'].capitalize()}: {batch['progress']:.0%} (Ctrl-C leaves it going)"
        )
        time.sleep(0.5)
        batch = server.get(f"{IMPORTS}{batch['id']}/")
    _progress("")
    return batch


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        print(
            f"\r\x1b[K{terminal.safe(terminal.one_line(text, 70))}",
            end="",
            file=sys.stderr,
            flush=True,
        )


def _ask(file: Json) -> str | None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    terminal.say(f"{file['name']}: {file['question']} [d/m]")
    return {"d": "day_first", "m": "month_first"}.get(sys.stdin.readline().strip().lower()[:1])


def _print(report: Json, args: argparse.Namespace) -> None:
    def line(outcome: str, place: str, *notes: str) -> None:
        told = "  ".join(terminal.one_line(note, 200) for note in notes if note)
        terminal.say((f"{outcome:<10}", _STYLES.get(outcome, "dim")), place, (f"  {told}", "dim"))

    for transcript in report["transcripts"]:
        found = f"{transcript['episodes']} episode{'s' * (transcript['episodes'] != 1)}"
        line("read", transcript["name"], found, transcript["message"])
    for file in report["refused"]:
        line("failed", file["name"], file["message"])
    for file in report["files"]:
        columns = [f"{c['name']}={c['field']}" for c in file["columns"] if c["field"] != "detail"]
        if file["message"] or columns:
            line(file["status"], file["name"], file["message"], ", ".join(columns))
    for item in report["items"]:
        place = item["file"] + (f":{item['row']}" if item["row"] else "")
        label = f"INC-{item['incident_number']}" if item["incident_number"] else ""
        if item.get("type") == "runbook":
            label = f"RB-{item['runbook_number']}" if item["runbook_number"] else "runbook"
        day = (item["occurred_at"] or "")[:10]
        if not (args.sync and item["outcome"] == "unchanged"):
            line(item["outcome"], place, label, day, item["title"], item["message"])
    for runbook in report["archived"]:
        line("archived", runbook["source_name"], runbook["label"], runbook["title"])
    for sentence in _summary(report, args):
        terminal.say(sentence)


def _summary(report: Json, args: argparse.Namespace) -> Iterator[str]:
    counts = {
        **report["counts"],
        "failed": report["counts"].get("failed", 0) + len(report["refused"]),
        "archived": len(report["archived"]),
    }
    if tally := ", ".join(f"{count} {name}" for name, count in counts.items() if count):
        yield f"\n{'Nothing was filed. It would be: ' * (args.dry_run or args.preview)}{tally}."
    if report["passed_over"]:
        yield f"{report['passed_over']} files of other kinds were not sent."
    if report["redacted"]:
        yield f"Redacted: {', '.join(report['redacted'])}."
    if any(file["question"] for file in report["files"]):
        yield "Some dates are ambiguous: run it again with --date-order day-first or month-first."
    if not report["id"] or args.dry_run:
        return
    if args.preview:
        yield f"Correct and confirm it at {report['url']}"
        return
    if args.draft or any(transcript["episodes"] for transcript in report["transcripts"]):
        yield f"Drafts stay out of recall until they are accepted: {report['url']}"
    if report["counts"]["created"] or report["counts"]["updated"]:
        yield f"To take it back: precedent import --undo {report['id']}"
