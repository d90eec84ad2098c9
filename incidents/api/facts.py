"""Facts over REST. They are served from here because each reply names its incident."""

from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.done import Done
from foundation.pagination import Page
from foundation.schema import AsOf, Input, Reply
from foundation.work.health import degraded_parts
from incidents.record.actions.add import add_facts_from_text
from incidents.record.actions.conversation import edit_entry
from incidents.record.replies import MemoryOut, present_memories, present_memory
from incidents.record.schemas import NewFacts
from memory.facts import queries
from memory.facts.filters import FactFilter
from memory.facts.schemas import FactEdit, Reason
from memory.store import lifecycle, trust
from memory.store.undo import undo_change


class When(Input):
    as_of: AsOf | None = None
    include_deleted: bool = False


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


class EditedMemory(MemoryOut):
    redacted: list[str]
    change_id: UUID


class VerifiedMemory(MemoryOut):
    message: str


class DeletedOut(Reply):
    deleted: int
    change_id: UUID

    @classmethod
    def of(cls, done: Done[int]) -> "DeletedOut":
        return cls(deleted=done.value, change_id=done.change_id)


class UndoneOut(Reply):
    facts: int
    threads: int


@endpoint(Right.WRITE)
def add(actor: Actor, body: NewFacts) -> Remembered:
    """Store text, or the lessons in a conversation, as facts.

    Labelled text becomes typed entries, and makes or extends an incident.
    """
    done = add_facts_from_text(actor, body)
    added, thread = done.value.added, done.value.thread
    shown = present_memories([each.fact for each in added])
    return Remembered(
        results=[
            AddedMemory(**vars(fact), folded=each.folded)
            for fact, each in zip(shown, added, strict=True)
        ],
        conversation_id=thread.conversation_id if thread else None,
        redacted=done.redacted,
        degraded=degraded_parts() if added else [],
        message=done.value.message,
        change_id=done.change_id if added else None,
    )


@endpoint(Right.READ)
def list_facts(actor: Actor, query: queries.FactQuery) -> Page[MemoryOut]:
    """List facts."""
    count, facts = queries.list_facts(actor, query)
    return Page(count=count, results=present_memories(facts, query.as_of))


@endpoint(Right.READ)
def get(actor: Actor, query: When, memory_id: UUID) -> MemoryOut:
    """Read a fact, now or as it stood."""
    return present_memory(queries.get_fact(actor, memory_id, **query.given()), query.as_of)


@endpoint(Right.WRITE)
def edit(actor: Actor, body: FactEdit, memory_id: UUID) -> EditedMemory:
    """Correct a fact. A change of wording clears its verification."""
    done = edit_entry(actor, memory_id, body)
    return EditedMemory(
        **vars(present_memory(done.value)), redacted=done.redacted, change_id=done.change_id
    )


@endpoint(Right.WRITE)
def delete(actor: Actor, memory_id: UUID) -> DeletedOut:
    """Delete a fact; it can be restored."""
    return DeletedOut.of(lifecycle.delete_fact(actor, memory_id))


@endpoint(Right.WRITE)
def delete_matching(actor: Actor, query: FactFilter) -> DeletedOut:
    """Delete the facts that match; undo it by its change id.

    With no filter it deletes everything, and needs the admin right.
    """
    return DeletedOut.of(lifecycle.delete_facts(actor, query))


@endpoint(Right.WRITE)
def archive(actor: Actor, body: Reason, memory_id: UUID) -> MemoryOut:
    """Take a fact out of recall; it stays readable."""
    return present_memory(lifecycle.archive_fact(actor, memory_id, body.reason).value)


@endpoint(Right.WRITE)
def restore(actor: Actor, memory_id: UUID) -> MemoryOut:
    """Make a deleted, archived, superseded or draft fact current."""
    return present_memory(lifecycle.restore_fact(actor, memory_id).value)


@endpoint(Right.WRITE)
def verify(actor: Actor, memory_id: UUID) -> VerifiedMemory:
    """Verify a fact. With an agent's key this is a request, which waits for a lead."""
    fact = present_memory(trust.verify_fact(actor, memory_id).value)
    return VerifiedMemory(**vars(fact), message=trust.verification_notice(actor))


@endpoint(Right.LEAD)
def decline_verification(actor: Actor, memory_id: UUID) -> MemoryOut:
    """Turn down an agent's request to verify a fact."""
    return present_memory(trust.decline_verification(actor, memory_id).value)


@endpoint(Right.WRITE)
def undo(actor: Actor, change_id: UUID) -> UndoneOut:
    """Undo a change whole, links and counts included, unless its records have changed since.

    Merges, review decisions, audit answers, bulk changes and imports have their own undo.
    """
    return UndoneOut.model_validate(undo_change(actor, change_id).value)


urlpatterns = [
    path("memories/", resource(get=list_facts, post=add, delete=delete_matching)),
    path("memories/<uuid:memory_id>/", resource(get=get, patch=edit, delete=delete)),
    path("memories/<uuid:memory_id>/archive/", resource(post=archive)),
    path("memories/<uuid:memory_id>/restore/", resource(post=restore)),
    path("memories/<uuid:memory_id>/verify/", resource(post=verify, delete=decline_verification)),
    path("changes/<uuid:change_id>/undo/", resource(post=undo)),
]
