"""Runbooks: a list of them, one whole, and the sections that a recall found."""

from textwrap import indent

from precedent_client import phrases
from precedent_client.display.layout import joined
from precedent_client.server import Json
from precedent_client.terminal import say


def listing(page: Json) -> None:
    for runbook in page["results"]:
        say((f"{runbook['label']:<7}", "cyan"), runbook["title"], (f"  {_about(runbook)}", "dim"))
    say((f"{len(page['results'])} of {phrases.counted(page['count'], 'runbook')}.", "dim"))


def whole(runbook: Json) -> None:
    say((f"{runbook['label']}  {runbook['title']}", "bold"))
    say((f"  {_about(runbook)}\n", "dim"))
    say(indent(runbook["text"], "  "))


def _about(runbook: Json) -> str:
    state = "" if runbook["state"] == "current" else runbook["state"]
    names = (", ".join(runbook[name]) for name in ("services", "alerts"))
    return joined(state, *names, phrases.reviewed(runbook))


def matches(found: list[Json]) -> None:
    for match in found:
        place = " › ".join(filter(None, [match["title"], match["section"]]))
        say(("\n" + match["label"], "cyan"), (f"  {place}", "bold"))
        say((f"  {joined('runbook', *match['services'][:3], phrases.reviewed(match))}", "dim"))
        if match["text"]:
            say(indent(match["text"], "  "))
        rest = "More" if match["is_cut"] else "All of it"
        say((f"  {rest}: precedent runbooks get {match['label']}", "dim"))
