"""`/add`: stores what a caller says as facts, in a thread or an incident where it is one."""

from typing import Annotated, Any, Self
from uuid import UUID

from django.conf import settings
from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.schema import Input, Label, Moment, Reply
from foundation.scrubbing import scrub
from foundation.work.health import degraded_parts
from incidents.extract.conversations import extract_lessons
from incidents.record.actions.conversation import tells_a_story, thread_for
from incidents.record.actions.entries import facts_from_notes, facts_from_text, place_in
from incidents.record.replies import MemoryOut, Presenter
from incidents.record.schemas import Document, Title
from memory.facts.filters import SCOPE_IDS
from memory.facts.queries import find_fact
from memory.facts.schemas import Evidence, References, ScopeIds
from memory.facts.services import resolve_service
from memory.facts.topics import Topics
from memory.models import Kind, Memory, Origin, Thread
from memory.store.add import add_facts
from memory.store.changes import begin_change
from memory.store.lifecycle import supersede_fact
from memory.text.labels import Notes, split_notes


def _text_of_parts(content: Any) -> Any:
    """Chat APIs give content as a string, as null, or as a list of typed parts."""
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "\n".join(str(part["text"]) for part in content if "text" in part)
    return "" if content is None else content


class Message(Input):
    role: Label = "user"
    name: Label | None = None
    content: Annotated[Document, BeforeValidator(_text_of_parts)] = ""
    # Chat APIs send these. Like any other words that carry no lesson, they are not kept.
    tool_calls: list[dict[str, Any]] = []
    tool_call_id: Label | None = None


class NewFacts(ScopeIds):
    text: Document | None = Field(None, validation_alias=AliasChoices("text", "content"))
    messages: list[Message] | None = Field(None, description="Only their lessons are kept.")
    kind: Kind | None = Field(None, description="With it the text is one fact, unsplit.")
    evidence: Evidence = ""
    title: Title = Field("", description="Makes the facts an incident with this title.")
    service: Label | None = None
    environment: Label | None = None
    topics: Topics = []
    references: References = []
    conversation_id: Label | None = Field(None, description="Any name, or NEW for a fresh one.")
    occurred_at: Moment | None = None
    expires_at: Moment | None = None
    metadata: dict[str, Any] | None = None
    supersedes: UUID | None = Field(None, description="A fact that this one replaces.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.text) == (self.messages is not None):
            raise ValueError("send either text or messages")
        if self.evidence and not self.kind:
            raise ValueError("evidence needs a kind")
        return self


class AddedMemory(MemoryOut):
    # The same fact was there already, and this is it.
    folded: bool


class Remembered(Reply):
    results: list[AddedMemory]
    conversation_id: str | None
    # The kinds of secret that were taken out before storage.
    redacted: list[str]
    degraded: list[str]
    message: str | None = None
    change_id: UUID | None = None


def remember(actor: Actor, new: NewFacts) -> Remembered:
    _check_size(new)
    new, redacted = scrub(new)
    with begin_change(actor, "add") as change:
        facts, story = _read(new)
        if not facts:
            return Remembered(
                results=[],
                conversation_id=None,
                redacted=redacted,
                degraded=[],
                message="Nothing was stored: no statement in these messages carries a lesson.",
            )
        _describe(facts, new)
        thread = thread_for(change, _conversation(actor, new, story), story, facts, new.service)
        if new.service or not (thread and thread.service):
            words = "\n".join([story, *(fact.text for fact in facts)])
            service = resolve_service(actor.project, new.service, words)
            for fact in facts:
                fact.service = service
        if thread:
            place_in(thread, facts)
        added = add_facts(change, facts)
        if new.supersedes:
            supersede_fact(actor, new.supersedes, added[0].fact)
    presenter = Presenter.of([each.fact for each in added])
    return Remembered(
        results=[AddedMemory(**presenter.memory_fields(a.fact), folded=a.folded) for a in added],
        conversation_id=thread.conversation_id if thread else None,
        redacted=redacted,
        degraded=degraded_parts(),
        message=_kept_title(thread, new.title),
        change_id=change.id,
    )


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


def _check_size(new: NewFacts) -> None:
    limit = settings.MAX_FACT_BYTES
    if new.kind and new.text and (size := len(new.text.encode())) > limit:
        raise Invalid(
            f"is {size:,} bytes; the limit for one fact is {limit:,} (PRECEDENT_MAX_FACT_BYTES). "
            "Leave out kind to have it split.",
            field="text",
        )


def _read(new: NewFacts) -> tuple[list[Memory], str]:
    """The unsaved facts, and a title if together they tell an incident's story."""
    if new.messages is not None:
        lessons = extract_lessons([(message.role, message.content) for message in new.messages])
        facts = facts_from_notes(Notes("", lessons, []), Origin.WRITTEN)
        for fact in facts:
            fact.kind = new.kind or fact.kind
        return facts, new.title
    assert new.text
    if new.kind:
        return [Memory(kind=new.kind, text=new.text, evidence=new.evidence)], new.title
    notes = split_notes(new.text)
    is_story = tells_a_story(notes)
    if new.title or new.conversation_id or not is_story:
        # The thread may have its title already, so no line can be given up to one.
        title = new.title or (notes.title if is_story else "")
        return facts_from_text(new.text, split_notes(new.text, titled=True)), title
    return facts_from_notes(notes, Origin.WRITTEN), notes.title


def _describe(facts: list[Memory], new: NewFacts) -> None:
    for fact in facts:
        fact.environment, fact.topics = new.environment or "", new.topics
        fact.metadata, fact.expires_at = new.metadata or {}, new.expires_at
        fact.references = [reference.model_dump() for reference in new.references]
        if new.occurred_at:
            fact.occurred_at = new.occurred_at
        for name in SCOPE_IDS:
            setattr(fact, name, getattr(new, name) or "")
