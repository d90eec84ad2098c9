"""Finds or makes the thread that added facts belong to, and lets them move its status."""

from uuid import UUID

from accounts.actor import Actor
from foundation.done import Done
from incidents.models import Incident
from incidents.record.actions.numbers import new_incident
from incidents.record.queries import incidents_of, merge_chain
from incidents.record.status import follow_conversation
from memory.facts.filters import thread_called
from memory.facts.queries import check_name_is_free, find_fact, threads_of
from memory.facts.schemas import FactEdit
from memory.facts.services import resolve_service
from memory.facts.topics import COMPLETED, IN_PROGRESS
from memory.models import Kind, Memory, State, Thread
from memory.store.changes import Change, begin_change, snapshot
from memory.store.edit import edit_fact
from memory.text.titles import is_title_of, title_from

FRESH = "NEW"

_OF_AN_INCIDENT = {Kind.SYMPTOM, Kind.RULED_OUT, Kind.ROOT_CAUSE, Kind.FIX, Kind.HYPOTHESIS}


def thread_for(
    change: Change, name: str | None, title: str, facts: list[Memory], service: str | None
) -> Thread | None:
    """None for loose facts. A thread becomes an incident once its facts are an incident's."""
    first, kinds = facts[0], {fact.kind for fact in facts}
    investigates = bool(kinds & _OF_AN_INCIDENT) or IN_PROGRESS in first.topics
    if not name and not title and not (investigates and len(facts) > 1):
        return None
    thread = _existing(change, name) or Thread(conversation_id="" if name == FRESH else name or "")
    before = snapshot(thread)
    if not isinstance(thread, Incident) and (investigates or title):
        thread = new_incident(change, thread)
        thread.title = title or title_from(first.text)
        thread.assignee = change.actor.name
        thread.topics = first.topics
    if not thread.revision:
        thread.environment, thread.occurred_at = first.environment, first.occurred_at
    if thread.service is None and isinstance(thread, Incident):
        words = "\n".join([title, *(fact.text for fact in facts)])
        thread.service = resolve_service(change.actor.project, service, words)
    if thread.state in (State.DELETED, State.ARCHIVED):
        _revive(thread, title or title_from(first.text))
    if isinstance(thread, Incident):
        follow_conversation(change, thread, kinds, first.topics)
    if not thread.revision or snapshot(thread) != before:
        change.save_thread(thread)
    return thread


def edit_entry(actor: Actor, memory_id: UUID, edit: FactEdit) -> Done[Memory]:
    """As `edit_fact`; a status topic that the fact gains moves its incident, as on a new fact."""
    if not {IN_PROGRESS, COMPLETED}.intersection(edit.topics or ()):
        return edit_fact(actor, memory_id, edit)
    with begin_change(actor, "edit", edit.reason) as change:
        had = find_fact(actor, memory_id).topics
        fact = edit_fact(actor, memory_id, edit).value
        gained = [topic for topic in fact.topics if topic not in had]
        if fact.thread_id and (incident := incidents_of(actor).filter(pk=fact.thread_id).first()):
            before = snapshot(incident)
            follow_conversation(change, incident, (), gained)
            if snapshot(incident) != before:
                change.save_thread(incident)
        return change.done(find_fact(actor, memory_id))


def _revive(thread: Thread, title: str) -> None:
    """What is added must be found; what was retired stays so, and leaves the title too."""
    thread.state, thread.state_reason = State.CURRENT, ""
    retired = Memory.objects.filter(thread=thread.pk).values_list("text", flat=True)
    if any(is_title_of(thread.title, text) for text in retired):
        thread.title = title


def _existing(change: Change, name: str | None) -> Thread | None:
    if not name or name == FRESH:
        return None
    if incident := incidents_of(change.actor).filter(thread_called(name)).first():
        return merge_chain(change.actor, incident)[-1]
    check_name_is_free(change.actor, name)
    return threads_of(change.actor).filter(thread_called(name)).first()
