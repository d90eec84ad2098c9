"""Files an incident; with a known external id, brings the earlier filing up to date."""

from dataclasses import dataclass, replace

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from incidents.extract.text import read_write_up
from incidents.models import Attempt, Incident, Status
from incidents.record import status
from incidents.record.actions.conversation import FRESH
from incidents.record.actions.edit import apply_fields
from incidents.record.actions.entries import extracted_facts, store_entries, typed_facts
from incidents.record.actions.follow_ups import Itemised, itemise
from incidents.record.actions.link import relate
from incidents.record.actions.numbers import new_incident
from incidents.record.actions.refile import (
    brings_new_fix,
    leave_out_purged,
    reconcile,
    values_edited_away,
    without_edited_away,
)
from incidents.record.actions.refile_attempts import add_missing_attempts, refile_attempts
from incidents.record.actions.restrict import restrict
from incidents.record.queries import all_incidents_in, merge_chain
from incidents.record.reader import model_at_hand
from incidents.record.schemas import NewIncident
from memory.facts.filters import thread_called
from memory.facts.queries import check_name_is_free, threads_of
from memory.facts.screen import hidden_from
from memory.facts.services import service_named_in
from memory.models import Kind, Memory, Origin, State
from memory.store.changes import Change, begin_change, snapshot
from memory.store.lifecycle import set_thread_state
from memory.store.titles import release_titles
from memory.text.labels import TypedText
from memory.text.titles import is_title_of, title_from


@dataclass(frozen=True)
class Filed:
    incident: Incident
    created: bool


@dataclass(frozen=True)
class Filing:
    """A redacted filing with its text read, ready to be stored."""

    new: NewIncident
    facts: list[Memory]
    # Whether the caller gave the title, which otherwise comes from the text or the entries.
    is_named: bool
    text_title: str

    @property
    def report(self) -> status.Report:
        new = self.new
        worked = any(attempt.outcome.lower() == Attempt.RESOLVED for attempt in new.attempts[-1:])
        return status.Report(
            outcome=new.outcome or "",
            topics=new.topics or [],
            has_fix=worked or any(fact.kind == Kind.FIX for fact in self.facts),
            occurred_at=new.occurred_at,
            ended_at=new.ended_at,
        )


def file_incident(actor: Actor, new: NewIncident, *, whole: bool = False) -> Done[Filed]:
    """`whole` says that the entries are the entire write-up, as new text always is."""
    filing = read_filing(actor, new)
    with begin_change(actor, "file") as change:
        return change.done(store_filing(change, filing, whole=whole))


def read_filing(actor: Actor, new: NewIncident) -> Filing:
    """Call it before the change begins."""
    title = new.title or _given_title(actor, new)
    stated = [TypedText(kind, body.text) for kind, body in new.typed_entries()]
    model = model_at_hand() if new.text else None
    extract = read_write_up(model, new.text, titled=bool(title), stated=stated)
    facts = [
        *typed_facts(new, Origin.FILED),
        *extracted_facts(extract, Origin.FILED),
        *(Memory(text=piece, origin=Origin.PROSE) for piece in new.prose),
    ]
    titled = new.model_copy(update={"title": title or extract.title})
    return Filing(titled, facts, bool(new.title), extract.title)


def _given_title(actor: Actor, new: NewIncident) -> str:
    """That of an earlier filing, unless it came from the text which is now replaced."""
    earlier = _filed_as(actor, new.external_id)
    return (
        "" if earlier is None or is_title_of(earlier.title, earlier.filed_text) else earlier.title
    )


def _filed_as(actor: Actor, external_id: str | None) -> Incident | None:
    incidents = all_incidents_in(actor.project)
    filed = incidents.filter(external_id=external_id).first() if external_id else None
    if filed and filed.pk in hidden_from(actor):
        # Filed as a new one, a restricted incident would be there for all to read.
        raise Conflict("cannot be filed by you; ask a lead", field="external_id")
    return merge_chain(actor, filed)[-1] if filed else None


def store_filing(change: Change, filing: Filing, *, whole: bool = False) -> Filed:
    new = filing.new
    earlier = _filed_as(change.actor, new.external_id)
    if earlier and earlier.state == State.DELETED:
        set_thread_state(change, earlier, State.DRAFT if new.draft else State.CURRENT)
    items = _itemised(change, filing, earlier)
    filing = replace(filing, facts=items.facts)
    if earlier is None:
        incident = _store_first(change, filing)
    elif earlier.external_id == new.external_id:
        incident = _store_again(change, earlier, filing, whole)
    else:
        incident = _add_to_survivor(change, earlier, filing)
    items.track(change, incident)
    if new.restricted:
        restrict(change, incident)
    for other in new.related:
        relate(change.actor, incident.pk, other)
    return Filed(incident, created=earlier is None)


def _itemised(change: Change, filing: Filing, earlier: Incident | None) -> Itemised:
    new = filing.new
    is_open = (new.status or status.on_filing(filing.report, change.at)) in status.OPEN_STATUSES
    # Reopening it must not put its follow-ups back into one text.
    ends = earlier.revisions.filter(snapshot__is_open=False) if earlier and is_open else None
    has_ended = not is_open or (ends is not None and ends.exists())
    began = new.occurred_at or (earlier.occurred_at if earlier else change.at)
    return itemise(filing.facts, new.follow_ups, Origin.FILED, has_ended=has_ended, began=began)


def _store_first(change: Change, filing: Filing) -> Incident:
    new = filing.new
    texts = [*(fact.text for fact in filing.facts), *(attempt.symptom for attempt in new.attempts)]
    title = new.title or title_from(texts[0] if texts else "")
    if not title:
        raise Invalid("send a title, some text or typed entries", field="title")
    name = None if new.conversation_id == FRESH else new.conversation_id
    if name and threads_of(change.actor).filter(thread_called(name)).exists():
        raise Conflict("is in use; add entries to that thread instead", field="conversation_id")
    if name:
        check_name_is_free(change.actor, name)
    incident = new_incident(change)
    incident.title, incident.filed_text = title, new.text
    incident.conversation_id, incident.external_id = name or "", new.external_id or ""
    incident.state = State.DRAFT if new.draft else State.CURRENT
    # Told only when it ended, it began no later than that.
    incident.occurred_at = min(change.at, new.ended_at or change.at)
    if not new.service:
        incident.service = service_named_in(incident.project, "\n".join([title, *texts]))
    status.set_status(change, incident, new.status or status.on_filing(filing.report, change.at))
    incident.assignee = change.actor.name if incident.status == Status.OPEN else ""
    apply_fields(change, incident, new)
    change.save_thread(incident)
    store_entries(change, incident, filing.facts, incident.occurred_at)
    refile_attempts(change, incident, new.attempts)
    return incident


def _store_again(change: Change, incident: Incident, filing: Filing, whole: bool) -> Incident:
    before, facts = snapshot(incident), filing.facts
    gone = values_edited_away(incident)
    new = without_edited_away(incident, leave_out_purged(incident, filing.new, facts), gone)
    if new.ended_at and not new.occurred_at and incident.occurred_at == incident.recorded_at:
        # Nobody has said when it began, and it was no later than its end.
        new.occurred_at = min(incident.occurred_at, new.ended_at)
    if new.occurred_at and incident.ended_at and incident.ended_at < new.occurred_at:
        incident.ended_at = None  # It was the end of what the earlier filing said.
    apply_fields(change, incident, new)
    incident.filed_text = new.text or incident.filed_text
    was_reopened = incident.is_open and "is_open" in gone
    is_old_news = was_reopened and not (new.ended_at or brings_new_fix(incident, facts))
    ending = status.on_refiling(incident, filing.report, is_old_news=is_old_news)
    if ending and not filing.new.status:
        status.set_status(change, incident, ending)
    if snapshot(incident) != before:
        change.save_thread(incident)
    # New text replaces the whole earlier filing; typed entries alone, those of their kinds.
    kinds = set(Kind.values) if whole or new.text or new.prose else {fact.kind for fact in facts}
    dropped = reconcile(change, incident, facts, kinds)
    refile_attempts(change, incident, new.attempts)
    if not filing.is_named and incident.title != filing.text_title:
        release_titles(change, dropped)
    incident.refresh_from_db()
    return incident


def _add_to_survivor(change: Change, survivor: Incident, filing: Filing) -> Incident:
    """A filing that was merged into another incident adds to it, and replaces nothing there."""
    reconcile(change, survivor, filing.facts, set())
    add_missing_attempts(change, survivor, filing.new.attempts)
    return survivor
