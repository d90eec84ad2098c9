"""Pieces that every view uses."""

import shutil
import sys
import textwrap
from datetime import UTC, datetime, time

from precedent_client import phrases
from precedent_client.server import Json
from precedent_client.terminal import one_line, safe, say

_LABEL_WIDTH = 14
_KIND_STYLES = {"fix": "green", "root_cause": "cyan", "ruled_out": "red", "warning_sign": "yellow"}


def local_time(moment: str) -> str:
    """Midnight UTC stands for a bare day, which is the same day everywhere."""
    in_utc = datetime.fromisoformat(moment).astimezone(UTC)
    return f"{in_utc if in_utc.time() == time.min else in_utc.astimezone():%Y-%m-%d %H:%M}"


def joined(*parts: str | None) -> str:
    return " · ".join(one_line(part, 200) for part in parts if part)


def labelled(label: str, text: str, style: str = "dim") -> None:
    """A label with text hanging beside it. Stored text never reaches the margin, where ours is."""
    lines = safe(text).split("\n")
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - _LABEL_WIDTH - 3, 30)
        wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
        lines = [piece for line in lines for piece in wrapper.wrap(line) or [""]]
    for line in lines:
        say((f"  {label:<{_LABEL_WIDTH - 1}} ", style), line)
        label = ""


def style_of(kind: str, basis: str) -> str:
    """Green says "do this", which words that a model picked may not."""
    return "dim" if (kind, basis) == ("fix", "inferred") else _KIND_STYLES.get(kind, "dim")


def fact_lines(fact: Json, preview: int | None = None) -> None:
    text = fact["memory"] if preview is None else one_line(fact["memory"], preview)
    style = "dim" if fact.get("held") else style_of(fact["kind"], fact["basis"])
    labelled(phrases.kind_name(fact["kind"]), text, style)
    if reason := fact.get("caution") or fact["evidence"]:
        labelled("", reason)
    for dispute in fact["disputes"]:
        labelled("disputed by", f"{dispute['memory']} ({dispute['memory_id']})", "red")


def fact_with_id(fact: Json, preview: int | None = None) -> None:
    fact_lines(fact, preview)
    say((" " * (_LABEL_WIDTH + 2) + joined(fact["id"], *phrases.standing(fact)), "dim"))


def incident_heading(incident: Json, *notes: str) -> None:
    say((f"{incident['label']}  {one_line(incident['title'], 200)}", "bold"))
    day = local_time(incident["occurred_at"])[:10]
    say(("  " + joined(day, incident["service"], incident["status"], *notes), "dim"))
