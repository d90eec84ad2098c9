"""`/add`: stores what a caller says as facts, in a thread or an incident where it is one."""

from dataclasses import dataclass

from accounts.actor import Actor
from foundation.done import Done
from incidents.extract.conversations import extract_lessons
from incidents.extract.text import Extract, read_remark
from incidents.models import Incident
from incidents.record.actions.conversation import thread_for
from incidents.record.actions.entries import extracted_facts, place_in
from incidents.record.actions.follow_ups import itemise
from incidents.record.reader import model_at_hand
from incidents.record.schemas import NewFacts
from memory.facts.filters import SCOPE_IDS
from memory.facts.queries import find_fact
from memory.facts.services import resolve_service
from memory.models import Kind, Memory, Origin, Thread
from memory.store.add import Added, add_facts
from memory.store.changes import Change, begin_change
from memory.store.lifecycle import supersede_fact
from memory.text.labels import TypedText


@dataclass(frozen=True)
class Stored:
    added: list[Added]
    thread: Thread | None = None
    # What the caller should know, such as that nothing was stored.
    message: str | None = None


@dataclass(frozen=True)
class _Reading:
    new: NewFacts
    facts: list[Memory]
    # A title, if together the facts tell an incident's story.
    story: str


def add_facts_from_text(actor: Actor, new: NewFacts) -> Done[Stored]:
    reading = _read(new, find_fact(actor, new.supersedes).kind if new.supersedes else "")
    with begin_change(actor, "add") as change:
        return change.done(_store(change, reading))


def add_messages(actor: Actor, new: NewFacts, *, verbatim: bool) -> Done[list[Added]]:
    """Keep something of any chat: its lessons or, if it has none, what the user said.

    With `verbatim`, each message is one note, word for word.
    """
    said = [
        message for message in new.messages or () if message.content and message.role != "system"
    ]
    readings = []
    if not verbatim and len(said) > 1:
        if (lessons := _read(new.model_copy(update={"messages": said}))).facts:
            readings, said = [lessons], []
        said = [message for message in said if message.role == "user"]
    for message in said:
        kind = Kind.NOTE if verbatim else None
        one = new.model_copy(update={"messages": None, "text": message.content, "kind": kind})
        one.check_size()
        readings.append(_read(one))
    with begin_change(actor, "add") as change:
        added = [each for reading in readings for each in _store(change, reading).added]
        return change.done(added)


def _read(new: NewFacts, replacing: str = "") -> _Reading:
    if new.messages is not None:
        said = [(message.role, message.content) for message in new.messages]
        extract = Extract(entries=extract_lessons(model_at_hand(), said))
    elif new.kind:
        extract = Extract(entries=[TypedText(new.kind, new.text or "", new.evidence)])
    else:
        # A thread may have its title already, and then no line can be given up to one.
        stands_alone = not (new.title or new.conversation_id)
        extract = read_remark(
            model_at_hand(), new.text or "", may_open_incident=stands_alone, replacing=replacing
        )
    facts = extracted_facts(extract, Origin.WRITTEN)
    for fact in facts:
        fact.kind = new.kind or fact.kind
        fact.environment, fact.topics = new.environment or "", new.topics
        fact.metadata, fact.expires_at = new.metadata or {}, new.expires_at
        fact.references = [reference.model_dump() for reference in new.references]
        if new.occurred_at:
            fact.occurred_at = new.occurred_at
        for name in SCOPE_IDS:
            setattr(fact, name, getattr(new, name) or "")
    return _Reading(new, facts, new.title or extract.title)


def _store(change: Change, reading: _Reading) -> Stored:
    actor, new, facts, story = change.actor, reading.new, reading.facts, reading.story
    if not facts:
        nothing = "Nothing was stored: no statement in these messages carries a lesson."
        return Stored([], message=nothing)
    thread = thread_for(change, _conversation(actor, new, story), story, facts, new.service)
    if new.service or not (thread and thread.service):
        words = "\n".join([story, *(fact.text for fact in facts)])
        service = resolve_service(actor.project, new.service, words)
        for fact in facts:
            fact.service = service
    has_ended = isinstance(thread, Incident) and not thread.is_open
    began = thread.occurred_at if thread else change.at
    items = itemise(facts, [], Origin.WRITTEN, has_ended=has_ended, began=began)
    if thread:
        place_in(thread, items.facts)
    added = add_facts(change, items.facts, replacing=new.supersedes)
    if thread:
        items.track(change, thread)
    if new.supersedes:
        supersede_fact(change, new.supersedes, added[0].fact)
    return Stored(added, thread, _kept_title(thread, new.title))


def _kept_title(thread: Thread | None, asked: str) -> str | None:
    if not thread or not asked or thread.title == asked:
        return None
    return (
        f"The title was not used: {thread.label} has one already. Edit the incident to change it."
    )


def _conversation(actor: Actor, new: NewFacts, story: str) -> str | None:
    """A fact that replaces another takes its place, so that no incident loses its fix."""
    if new.conversation_id or story or not new.supersedes:
        return new.conversation_id
    thread = find_fact(actor, new.supersedes).thread
    return thread.conversation_id if thread else None
