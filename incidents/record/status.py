"""Every rule about an incident's status. Other modules say what they were told; this decides.

A stated status always wins. Typed entries, attempts and edits of other fields never move it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from incidents.models import Incident, Status
from memory.facts.queries import facts_of
from memory.facts.topics import COMPLETED, IN_PROGRESS, combine
from memory.models import Kind, Memory, State, Thread
from memory.store.changes import Change

OPEN_STATUSES = (Status.OPEN, Status.PAUSED)
# A write-up of something that began this long ago is history, not a live investigation.
_HISTORY = timedelta(days=2)
_STILL_LOOKING = {Kind.HYPOTHESIS, Kind.NEXT_STEP}


@dataclass(frozen=True)
class Report:
    """What a filing says of how its incident stands."""

    outcome: str
    topics: Collection[str]
    has_fix: bool
    occurred_at: datetime | None
    ended_at: datetime | None

    @property
    def is_in_progress(self) -> bool:
        return IN_PROGRESS in self.topics and COMPLETED not in self.topics

    @property
    def says_it_ended(self) -> bool:
        return bool(self.outcome or self.has_fix or self.ended_at or COMPLETED in self.topics)


def ending(outcome: str, *, has_fix: bool) -> Status:
    """How an incident ends: as its outcome says or, without one, resolved if a fix is known."""
    resolved = outcome == Status.RESOLVED if outcome else has_fix
    return Status.RESOLVED if resolved else Status.CLOSED


def on_filing(report: Report, now: datetime) -> Status:
    """A filing is a whole account, so a fix ends it even beside next steps."""
    is_history = report.occurred_at is not None and now - report.occurred_at > _HISTORY
    if report.is_in_progress or not (report.says_it_ended or is_history):
        return Status.OPEN
    return ending(report.outcome, has_fix=report.has_fix)


def on_refiling(incident: Incident, report: Report, *, is_old_news: bool) -> Status | None:
    """Filing again may end an incident, or tell how it ended, but never reopens it.

    `is_old_news` says that someone has reopened it, and the filing has no new fix or end.
    """
    if incident.is_open:
        is_news = report.says_it_ended and not is_old_news
    else:
        # Whoever closed it with a fix or an outcome on record, or found no fix, has judged it.
        fixes = Memory.objects.filter(thread=incident, kind=Kind.FIX)
        is_judged = bool(incident.outcome) or Kind.FIX in incident.denied or fixes.exists()
        is_news = bool(report.outcome) or (report.has_fix and not is_judged)
    if report.is_in_progress or not is_news:
        return None
    return ending(report.outcome, has_fix=report.has_fix)


def on_closeout(incident: Incident | None, outcome: str, *, has_fix: bool) -> Status:
    """A closeout always ends the incident, and keeps to an outcome that is on record."""
    return ending(outcome or (incident.outcome if incident else ""), has_fix=has_fix)


def follow_confirmation(change: Change, incident: Incident, *, has_fix: bool) -> None:
    """A person confirmed a fix, or denied the only one. The caller saves.

    An open incident stays open, and one that was closed with an outcome ended some other way.
    """
    if has_fix and incident.status == Status.CLOSED and not incident.outcome:
        set_status(change, incident, Status.RESOLVED)
    elif not has_fix and incident.status == Status.RESOLVED:
        set_status(change, incident, Status.CLOSED)


def follow_conversation(
    change: Change, incident: Incident, kinds: Collection[str], topics: Collection[str]
) -> None:
    """A conversation is told as it goes, so its latest word counts. The caller saves.

    A status topic moves the incident, even back to open. A fix ends it, unless the conversation
    is marked in progress or the same message is still looking.
    """
    brings_fix = Kind.FIX in kinds
    if COMPLETED in topics:
        fixes = Memory.objects.filter(thread=incident.pk, kind=Kind.FIX, state=State.CURRENT)
        incident.topics = combine(incident.topics, [COMPLETED])
        set_status(change, incident, ending("", has_fix=brings_fix or fixes.exists()))
    elif IN_PROGRESS in topics:
        others = [topic for topic in incident.topics if topic != COMPLETED]
        incident.topics = combine(others, [IN_PROGRESS])
        set_status(change, incident, Status.OPEN)
    elif brings_fix and IN_PROGRESS not in incident.topics and _STILL_LOOKING.isdisjoint(kinds):
        set_status(change, incident, Status.RESOLVED)


def set_status(change: Change, incident: Incident, status: str) -> None:
    """Sets the status and what follows from it. The caller saves the incident."""
    was_open = incident.is_open
    incident.status, incident.is_open = status, status in OPEN_STATUSES
    if incident.is_open:
        incident.ended_at, incident.outcome, incident.resolving_attempt = None, "", None
        return
    incident.topics = topics_in_force(incident, incident.topics)
    if Status.RESOLVED in (status, incident.outcome):
        incident.outcome = Status.RESOLVED if status == Status.RESOLVED else ""
    if was_open and incident.revision:
        incident.ended_at = incident.ended_at or max(change.at, incident.occurred_at)
        marked = list(
            facts_of(change.actor).filter(thread=incident, topics__contains=[IN_PROGRESS])
        )
        for fact in marked:
            fact.topics = topics_in_force(incident, fact.topics)
        change.save(*marked)


def topics_in_force(thread: Thread, topics: list[str]) -> list[str]:
    """Nothing in an ended thread is in progress."""
    return [topic for topic in topics if thread.is_open or topic != IN_PROGRESS]
