"""mem0's calls that write. Each is one change: a batch is stored whole or not at all."""

import ast
import json
from typing import Any

from django.db.models import Q

from accounts.actor import Actor, Right
from accounts.gate.endpoint import endpoint
from foundation.errors import Invalid, NotFound
from foundation.schema import parse
from incidents.record.actions.add import NewFacts, Remembered, remember
from memory.facts.filters import SCOPE_IDS, FactFilter
from memory.facts.queries import facts_of
from memory.facts.replies import present_facts
from memory.facts.schemas import FactEdit
from memory.models import Kind, State, Verdict
from memory.store import lifecycle
from memory.store.changes import begin_change
from memory.store.edit import edit_fact
from memory.trace.feedback import NewFeedback, give_feedback
from precedent.gateways.mem0 import replies, schemas
from precedent.gateways.mem0.filters import condition, end_of

_VERDICTS = {
    "POSITIVE": Verdict.HELPFUL,
    "NEGATIVE": Verdict.WRONG,
    "VERY_NEGATIVE": Verdict.WRONG,
    None: Verdict.USED,
}


@endpoint(Right.WRITE)
def add(actor: Actor, body: schemas.NewMemories) -> replies.Mem0Event:
    """mem0: add memories.

    With `infer`, a conversation is reduced to its lessons; if it has none, what the user said is
    kept. Without it, each message is one memory, word for word.
    """
    with begin_change(actor, "add") as change:
        stored = _remember(actor, body)
    results = [
        replies.as_change(fact.id, fact.memory, "UPDATE" if fact.folded else "ADD")
        for each in stored
        for fact in each.results
    ]
    return replies.Mem0Event(
        message="Stored." if results else "Nothing was stored: no message had anything to keep.",
        event_id=change.id,
        results=results,
        redacted=sorted({kind for each in stored for kind in each.redacted}),
    )


def _remember(actor: Actor, new: schemas.NewMemories) -> list[Remembered]:
    about = {
        **_scope(new),
        "metadata": new.metadata,
        "topics": new.categories,
        "occurred_at": new.timestamp,
        "expires_at": new.expiration_date and end_of(new.expiration_date),
    }
    said = [message for message in new.messages if message.content and message.role != "system"]
    if new.infer and len(said) > 1:
        if (lessons := remember(actor, NewFacts(messages=said, **about))).results:
            return [lessons]
        said = [message for message in said if message.role == "user"]
    kind = None if new.infer else Kind.NOTE
    return [remember(actor, NewFacts(text=each.content, kind=kind, **about)) for each in said]


def _scope(new: schemas.NewMemories) -> dict[str, Any]:
    for name in SCOPE_IDS:
        if len({getattr(new, name), getattr(new.filters, name)} - {None}) > 1:
            raise Invalid(f"differs from filters.{name}", field=name)
    return {name: getattr(new, name) or getattr(new.filters, name) for name in SCOPE_IDS}


def _as_edit(update: schemas.Update) -> FactEdit:
    fields = update.given("text", "metadata")
    if update.timestamp:
        fields["occurred_at"] = update.timestamp
    if "expiration_date" in update.model_fields_set:
        fields["expires_at"] = update.expiration_date and end_of(update.expiration_date)
    return FactEdit(**fields)


@endpoint(Right.WRITE)
def update(actor: Actor, body: schemas.Update, memory_id: str) -> replies.Mem0Updated:
    """mem0: update a memory."""
    fact, redacted = edit_fact(actor, memory_id, _as_edit(body))
    return replies.Mem0Updated(
        **dict(replies.as_memory(present_facts([fact])[0])), redacted=redacted
    )


@endpoint(Right.WRITE)
def batch_update(actor: Actor, body: schemas.BatchUpdate) -> replies.Mem0Event:
    """mem0: update several memories."""
    with begin_change(actor, "edit") as change:
        edits = [edit_fact(actor, each.memory_id, _as_edit(each)) for each in body.memories]
    redacted = sorted({kind for _, kinds in edits for kind in kinds})
    return replies.Mem0Event(
        message=f"Updated {len(edits)}.", event_id=change.id, redacted=redacted
    )


@endpoint(Right.WRITE)
def delete(actor: Actor, query: schemas.Linked, memory_id: str) -> replies.Mem0Deleted:
    """mem0: delete a memory; it can be restored."""
    with begin_change(actor, "delete") as change:
        lifecycle.delete_fact(actor, memory_id)
        linked, successors = 0, [memory_id] if query.delete_linked else []
        while replaced := list(facts_of(actor).filter(superseded_by__in=successors)):
            linked += lifecycle.set_state(change, replaced, State.DELETED)
            successors = [str(fact.pk) for fact in replaced]
    return replies.Mem0Deleted(message="Deleted.", cascade_count=linked)


@endpoint(Right.WRITE)
def batch_delete(actor: Actor, body: schemas.BatchDelete) -> replies.Mem0Event:
    """mem0: delete several memories."""
    with begin_change(actor, "delete") as change:
        ids = dict.fromkeys(each.memory_id for each in body.memories)
        count = sum(lifecycle.delete_fact(actor, memory_id).count for memory_id in ids)
    return replies.Mem0Event(message=f"Deleted {count}.", event_id=change.id)


@endpoint(Right.WRITE)
def delete_all(actor: Actor, query: schemas.Deletion) -> replies.Mem0Event:
    """mem0: delete the memories that match. At least one filter is needed."""
    parts = [{name: value} for name, value in query.given(*SCOPE_IDS).items()]
    if query.filters:
        parts.append(_object_in(query.filters, "filters"))
    if query.metadata:
        parts.append({"metadata": _object_in(query.metadata, "metadata")})
    if not parts:
        raise Invalid(
            f"name what to delete, with {', '.join(SCOPE_IDS)} or filters", field="filters"
        )
    return _delete_where(actor, Q(*map(condition, parts)))


@endpoint(Right.WRITE)
def delete_entity(actor: Actor, entity_type: str, name: str) -> replies.Mem0Event:
    """mem0: delete the memories of a user, agent, app or run."""
    if (column := f"{entity_type}_id") not in SCOPE_IDS:
        raise NotFound("No such type of entity.")
    # Under `in`, an entity that is called "*" is no wildcard.
    return _delete_where(actor, condition({column: {"in": [name]}}))


def _delete_where(actor: Actor, matching: Q) -> replies.Mem0Event:
    deleted = lifecycle.delete_facts(actor, FactFilter().narrowed(matching))
    return replies.Mem0Event(message=f"Deleted {deleted.count}.", event_id=deleted.change_id)


def _object_in(text: str, field: str) -> dict[str, Any]:
    """The Python client puts a dict in the query string as Python prints it."""
    for read in (json.loads, ast.literal_eval):
        try:
            as_json = json.loads(json.dumps(read(text)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return getattr(parse(schemas.Selection, {field: as_json}), field) or {}
    raise Invalid("must be a JSON object", field=field)


@endpoint(Right.READ)
def feedback(actor: Actor, body: schemas.Opinion) -> replies.Mem0Feedback:
    """mem0: give feedback. A negative one sends the memory to the audit."""
    new = NewFeedback(
        memory_id=body.memory_id,
        verdict=_VERDICTS[body.feedback],
        reason=body.feedback_reason or "",
    )
    given = give_feedback(actor, new)
    return replies.Mem0Feedback(
        id=given.pk, feedback=body.feedback, feedback_reason=given.reason or None
    )
