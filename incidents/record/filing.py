"""Files an incident; with a known external id, brings the earlier filing up to date."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import scrub
from incidents.models import Attempt, Incident, Status
from incidents.record.attempts import refile_attempts
from incidents.record.editing import apply_fields
from incidents.record.entries import fact_from_body, facts_from_notes, place_in
from incidents.record.inputs import NewIncident
from incidents.record.opening import new_incident, set_status
from incidents.record.reading import incidents_of, surviving_incident
from incidents.record.relating import relate
from memory.models import Kind, Memory, Origin, State
from memory.store.adding import add_facts
from memory.store.changes import Change, begin_change, snapshot
from memory.store.filters import thread_called
from memory.store.lifecycle import set_state, set_thread_state
from memory.store.reading import facts_of, threads_of
from memory.store.services import service_named_in
from memory.store.topics import COMPLETED, IN_PROGRESS
from memory.store.undo import UNDONE
from memory.text.labels import split_notes
from memory.text.normalise import fingerprint
from memory.text.titles import title_from

DROPPED = "No longer in the filed text"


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
        earlier = _earlier_filing(change, filing)
        notes = split_notes(filing.text, titled=bool(filing.title))
        facts = [
            *(fact_from_body(kind, body, Origin.FILED) for kind, body in filing.typed_entries()),
            *facts_from_notes(notes, Origin.FILED),
            *(Memory(text=piece, origin=Origin.PROSE) for piece in filing.prose),
        ]
        filing.title = filing.title or notes.title
        incident = earlier or _start(change, filing, facts)
        before, saved_before = snapshot(incident), dict(change.facts)
        apply_fields(change, incident, filing)
        incident.filed_text = filing.text or incident.filed_text
        if earlier and earlier.is_open and not filing.status and _has_fix(filing, facts):
            set_status(change, incident, _implied_status(change, filing, facts))
        if not earlier or snapshot(incident) != before:
            change.save_thread(incident)
        place_in(incident, facts, incident.occurred_at)
        add_facts(change, _reconcile(change, incident, filing, facts, whole) if earlier else facts)
        refile_attempts(change, incident, filing.attempts)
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
    filing.title = filing.title or (texts and (title_from(texts[0]) or texts[0][:160])) or ""
    if not filing.title:
        raise Invalid("send a title, some text or typed entries", field="title")
    name = filing.conversation_id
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


def _has_fix(filing: NewIncident, facts: list[Memory]) -> bool:
    worked = any(attempt.outcome.lower() == Attempt.RESOLVED for attempt in filing.attempts[-1:])
    return worked or any(fact.kind == Kind.FIX for fact in facts)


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


def _reconcile(
    change: Change, incident: Incident, filing: NewIncident, facts: list[Memory], whole: bool
) -> list[Memory]:
    """Retire what the new filing no longer says, and return what is new in it.

    What people have since added, corrected or retired stays as they left it. New text replaces
    the whole earlier filing; typed entries alone replace those of their kinds.
    """
    wanted = {fingerprint(fact.kind, fact.text, fact.evidence): fact for fact in facts}
    stored = list(facts_of(change.actor).filter(thread=incident).exclude(origin=Origin.ATTEMPT))
    kinds = (
        set(Kind.values) if whole or filing.text or filing.prose else {fact.kind for fact in facts}
    )
    own = filing.external_id == incident.external_id
    dropped = [
        fact
        for fact in stored
        if own
        and fact.origin != Origin.WRITTEN
        and fact.state == incident.state
        and fact.kind in kinds
        and fact.fingerprint == fact.first_fingerprint
        and fact.fingerprint not in wanted
        and fact.revisions.filter(number=1, thread=incident).exists()
    ]
    set_state(change.because(DROPPED), dropped, State.SUPERSEDED)
    back = [
        fact
        for fact in stored
        if fact.state_reason in (DROPPED, UNDONE) and fact.fingerprint in wanted
    ]
    set_state(change, back, State(incident.state))
    known = {mark for fact in stored for mark in (fact.fingerprint, fact.first_fingerprint)}
    return [fact for mark, fact in wanted.items() if mark not in known]
