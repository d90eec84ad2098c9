"""Files an incident; with a known external id, brings the earlier filing up to date."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import scrub
from incidents.models import Attempt, Incident, Status
from incidents.record.actions.attempt import add_missing_attempts, refile_attempts
from incidents.record.actions.conversation import FRESH
from incidents.record.actions.edit import apply_fields
from incidents.record.actions.entries import fact_from_body, facts_from_notes, place_in
from incidents.record.actions.link import relate
from incidents.record.actions.refile import kinds_replaced, leave_out_purged, reconcile
from incidents.record.queries import incidents_of, surviving_incident
from incidents.record.schemas import NewIncident
from incidents.record.status import new_incident, set_status
from memory.facts.filters import thread_called
from memory.facts.queries import threads_of
from memory.facts.services import service_named_in
from memory.facts.topics import COMPLETED, IN_PROGRESS
from memory.models import Kind, Memory, Origin, State
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change, snapshot
from memory.store.lifecycle import set_thread_state
from memory.store.titles import release_titles
from memory.text.labels import split_notes
from memory.text.titles import is_title_of, title_from


@dataclass(frozen=True)
class Filed:
    incident: Incident
    created: bool
    # False when the same thing was filed again.
    changed: bool
    redacted: list[str]
    change_id: UUID


def file_incident(actor: Actor, filing: NewIncident, *, whole: bool = False) -> Filed:
    """`whole` says that the entries are the entire write-up, as new text always is."""
    filing, redacted = scrub(filing)
    with begin_change(actor, "file") as change:
        earlier, is_named = _earlier_filing(change, filing), bool(filing.title)
        if earlier and not is_named and not is_title_of(earlier.title, earlier.filed_text):
            filing.title = earlier.title
        notes = split_notes(filing.text, titled=bool(filing.title))
        facts = [
            *(fact_from_body(kind, body, Origin.FILED) for kind, body in filing.typed_entries()),
            *facts_from_notes(notes, Origin.FILED),
            *(Memory(text=piece, origin=Origin.PROSE) for piece in filing.prose),
        ]
        filing.title = filing.title or notes.title
        incident = earlier or _start(change, filing, facts)
        before, saved_before = snapshot(incident), dict(change.facts)
        if not earlier:
            _store_first(change, incident, filing, facts)
        elif earlier.external_id != filing.external_id:
            _add_to_survivor(change, incident, filing, facts)
        else:
            dropped = _store_again(change, incident, filing, facts, whole)
            if dropped and not is_named and not is_title_of(incident.title, filing.text):
                release_titles(change, dropped)
                incident.refresh_from_db()
        for other in filing.related:
            relate(actor, incident.pk, other)
        changed = not earlier or before != snapshot(incident) or saved_before != change.facts
        return Filed(incident, not earlier, changed, redacted, change.id)


def _earlier_filing(change: Change, filing: NewIncident) -> Incident | None:
    if not filing.external_id:
        return None
    incident = incidents_of(change.actor).filter(external_id=filing.external_id).first()
    if incident and incident.state == State.DELETED:
        set_thread_state(change, incident, State.DRAFT if filing.draft else State.CURRENT)
    return surviving_incident(change.actor, incident.pk) if incident else None


def _start(change: Change, filing: NewIncident, facts: list[Memory]) -> Incident:
    texts = [*(fact.text for fact in facts), *(attempt.symptom for attempt in filing.attempts)]
    filing.title = filing.title or title_from(texts[0] if texts else "")
    if not filing.title:
        raise Invalid("send a title, some text or typed entries", field="title")
    name = None if filing.conversation_id == FRESH else filing.conversation_id
    if name and threads_of(change.actor).filter(thread_called(name)).exists():
        raise Conflict("is in use; add entries to that thread instead", field="conversation_id")
    incident = new_incident(change)
    incident.conversation_id, incident.external_id = name or "", filing.external_id or ""
    incident.state = State.DRAFT if filing.draft else State.CURRENT
    if not filing.service:
        incident.service = service_named_in(incident.project, "\n".join([filing.title, *texts]))
    set_status(change, incident, filing.status or _implied_status(change, filing, facts))
    incident.assignee = change.actor.name if incident.status == Status.OPEN else ""
    return incident


def _add(change: Change, incident: Incident, facts: list[Memory]) -> None:
    place_in(incident, facts, incident.occurred_at)
    add_facts(change, facts)


def _store_first(
    change: Change, incident: Incident, filing: NewIncident, facts: list[Memory]
) -> None:
    apply_fields(change, incident, filing)
    incident.filed_text = filing.text
    change.save_thread(incident)
    _add(change, incident, facts)
    refile_attempts(change, incident, filing.attempts)


def _store_again(
    change: Change, incident: Incident, filing: NewIncident, facts: list[Memory], whole: bool
) -> list[Memory]:
    """Returns the entries that the new filing dropped."""
    before = snapshot(incident)
    leave_out_purged(incident, filing, facts)
    apply_fields(change, incident, filing)
    incident.filed_text = filing.text or incident.filed_text
    if not filing.status:
        _advance_status(change, incident, filing, facts)
    if snapshot(incident) != before:
        change.save_thread(incident)
    new, dropped = reconcile(change, incident, facts, kinds_replaced(filing, facts, whole))
    _add(change, incident, new)
    refile_attempts(change, incident, filing.attempts)
    return dropped


def _add_to_survivor(
    change: Change, survivor: Incident, filing: NewIncident, facts: list[Memory]
) -> None:
    """A filing that was merged into another incident adds to it, and replaces nothing there."""
    new, _ = reconcile(change, survivor, facts, set())
    _add(change, survivor, new)
    add_missing_attempts(change, survivor, filing.attempts)


def _has_fix(filing: NewIncident, facts: list[Memory]) -> bool:
    worked = any(attempt.outcome.lower() == Attempt.RESOLVED for attempt in filing.attempts[-1:])
    return worked or any(fact.kind == Kind.FIX for fact in facts)


def _advance_status(
    change: Change, incident: Incident, filing: NewIncident, facts: list[Memory]
) -> None:
    """A new filing may end an incident or tell how it ended, but never reopens it."""
    if incident.is_open:
        is_news = _has_fix(filing, facts) or filing.ended_at or COMPLETED in (filing.topics or [])
    else:
        fixes = Memory.objects.filter(thread=incident, kind=Kind.FIX)
        is_news = _has_fix(filing, facts) and not incident.outcome and not fixes.exists()
    status = _implied_status(change, filing, facts)
    if (is_news or filing.outcome) and status != Status.OPEN:
        set_status(change, incident, status)


def _implied_status(change: Change, filing: NewIncident, facts: list[Memory]) -> Status:
    topics = filing.topics or []
    if IN_PROGRESS in topics and COMPLETED not in topics:
        return Status.OPEN
    if filing.outcome:
        return Status.RESOLVED if filing.outcome == Status.RESOLVED else Status.CLOSED
    if _has_fix(filing, facts):
        return Status.RESOLVED
    # A write-up of something long past is history, not a live investigation.
    is_old = filing.occurred_at and change.at - filing.occurred_at > timedelta(days=2)
    return Status.CLOSED if is_old or filing.ended_at or COMPLETED in topics else Status.OPEN
