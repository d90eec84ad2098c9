"""Where an alert points: its runbook, its dashboards, and its page at the sender."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from foundation.schema import Reply
from foundation.scrubbing import scrub

LinkKind = Literal["runbook", "dashboard", "source"]

MOST_OF_A_KIND = 5
_RUNBOOK: tuple[LinkKind, str] = ("runbook", "Runbook")
_DASHBOARD: tuple[LinkKind, str] = ("dashboard", "Dashboard")
# By a field's name, without its case, its separators and a final "url". In the order shown.
_KINDS: dict[str, tuple[LinkKind, str]] = {
    "runbook": _RUNBOOK,
    "playbook": _RUNBOOK,
    "dashboard": _DASHBOARD,
    "grafana": _DASHBOARD,
    "grafanadashboard": _DASHBOARD,
    "panel": ("dashboard", "Panel"),
    "source": ("source", "Source"),
}
_ORDER = [label for _, label in _KINDS.values()]


class AlertLink(Reply):
    kind: LinkKind
    label: str
    url: str
    # The name of the sender's alert that it came with.
    name: str


def web_address(url: str) -> str:
    clean = scrub(url.strip())
    return clean if re.fullmatch(r"https?://\S{1,1900}", clean, re.IGNORECASE) else ""


def links_in(name: str, fields: Iterable[tuple[str, str]]) -> list[AlertLink]:
    """The links among an alert's annotations or labels: `runbook_url`, `dashboardURL` and so on."""
    links = []
    for key, value in fields:
        word = re.sub("(url|uri|link)$", "", re.sub("[^a-z]", "", key.lower()))
        if word in _KINDS and (url := web_address(value)):
            kind, label = _KINDS[word]
            links.append(AlertLink(kind=kind, label=label, url=url, name=name))
    return merge_links(links)


def merge_links(links: Iterable[AlertLink]) -> list[AlertLink]:
    """Each address once, runbooks first. Fifty pods' dashboards must not crowd a runbook out."""
    kept: list[AlertLink] = []
    counts: Counter[str] = Counter()
    for link in sorted(links, key=lambda link: _ORDER.index(link.label)):
        if counts[link.kind] < MOST_OF_A_KIND and not any(_repeats(link, each) for each in kept):
            kept.append(link)
            counts[link.kind] += 1
    return kept


def _repeats(link: AlertLink, other: AlertLink) -> bool:
    # Every event has a page of its own at the sender, and one for each name is enough.
    return link.url == other.url or (
        link.kind == other.kind == "source" and link.name == other.name
    )
