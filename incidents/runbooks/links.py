"""The runbook that an alert's `runbook_url` leads to, if it is one that the project holds."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from accounts.actor import Actor
from incidents.models import Runbook
from incidents.runbooks.queries import runbooks_in_force
from incidents.runbooks.replies import RunbookMatch, address_of, present_match
from memory.text.runbooks import anchor_of, outline_of

# What a documentation site leaves off a file's path, or adds to it.
_ENDING = re.compile(r"(?:/(?:index|readme))?(?:\.(?:md|markdown|mdx|rst|txt|html?))?/*$")
_BRANCH = re.compile(r"/(?:-/)?(?:blob|tree)/[^/]+/")


def linked_runbooks(actor: Actor, urls: Iterable[str]) -> list[RunbookMatch]:
    """By its page here, its source, or its file's path at the end of a published copy's address."""
    found, rows = {}, runbooks_in_force().filter(project=actor.project).defer("fact__text")
    for url in urls:
        known = [row for row in rows if _is_at(row, _place(url))]
        if len(known) == 1:
            found[known[0].pk] = _match(known[0], unquote(url.partition("#")[2]))
    return list(found.values())


def _place(address: str) -> str:
    place = _BRANCH.sub("/", unquote(re.split("[?#]", address)[0]).lower(), count=1)
    return _ENDING.sub("", place, count=1)


def _is_at(runbook: Runbook, place: str) -> bool:
    own = (address_of(runbook, runbook.fact.project), runbook.source_url)
    path = _place(runbook.source_name)
    # A bare file name, such as latency.md, could be any team's.
    return place in map(_place, own) or ("/" in path and place.endswith(f"/{path}"))


def _match(runbook: Runbook, fragment: str) -> RunbookMatch:
    anchors = (fragment, anchor_of(fragment))
    sections = outline_of(runbook.fact.text).sections
    path = next((each.path for each in sections if each.anchor in anchors), ())
    return present_match(runbook, runbook.fact, path, 1.0, "The alert links to it.")
