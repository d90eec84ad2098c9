"""mem0's calls that write. Each is one change: a batch is stored whole or not at all."""

import ast
import json
from typing import Any

from django.db.models import Q

from accounts.actor import Actor, Right
from accounts.gate.endpoint import endpoint
from foundation.errors import Invalid, NotFound
from foundation.schema import parse
from incidents.record.actions import add_messages
from incidents.record.schemas import NewFacts
from memory.facts.filters import SCOPE_IDS, FactFilter
from memory.facts.mem0_filters import condition, end_of
from memory.facts.replies import present_facts
from memory.facts.schemas import FactEdit
from memory.models import Verdict
from memory.store import lifecycle
from memory.store.edit import edit_fact, edit_facts
from memory.trace.feedback import NewFeedback, give_feedback
from precedent.gateways.mem0 import replies, schemas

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
    new = NewFacts(
        **_scope(body),
        messages=body.messages,
        metadata=body.metadata,
        topics=body.categories,
        occurred_at=body.timestamp,
        expires_at=end_of(body.expiration_date) if body.expiration_date else None,
    )
    done = add_messages(actor, new, verbatim=not body.infer)
    results = [
        replies.as_change(each.fact.pk, each.fact.text, "UPDATE" if each.folded else "ADD")
        for each in done.value
    ]
    return replies.Mem0Event(
        message="Stored." if results else "Nothing was stored: no message had anything to keep.",
        event_id=done.change_id,
        results=results,
        redacted=sorted(done.redacted),
    )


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
    done = edit_fact(actor, memory_id, _as_edit(body))
    return replies.Mem0Updated(
        **vars(replies.as_memory(present_facts([done.value])[0])), redacted=done.redacted
    )


@endpoint(Right.WRITE)
def batch_update(actor: Actor, body: schemas.BatchUpdate) -> replies.Mem0Event:
    """mem0: update several memories."""
    done = edit_facts(actor, [(each.memory_id, _as_edit(each)) for each in body.memories])
    return replies.Mem0Event(
        message=f"Updated {len(done.value)}.", event_id=done.change_id, redacted=done.redacted
    )


@endpoint(Right.WRITE)
def delete(actor: Actor, query: schemas.Linked, memory_id: str) -> replies.Mem0Deleted:
    """mem0: delete a memory; it can be restored."""
    done = lifecycle.delete_fact(actor, memory_id, with_replaced=query.delete_linked)
    return replies.Mem0Deleted(message="Deleted.", cascade_count=done.value - 1)


@endpoint(Right.WRITE)
def batch_delete(actor: Actor, body: schemas.BatchDelete) -> replies.Mem0Event:
    """mem0: delete several memories."""
    done = lifecycle.delete_listed_facts(actor, [each.memory_id for each in body.memories])
    return replies.Mem0Event(message=f"Deleted {done.value}.", event_id=done.change_id)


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
    return replies.Mem0Event(message=f"Deleted {deleted.value}.", event_id=deleted.change_id)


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
    given = give_feedback(actor, new).feedback
    return replies.Mem0Feedback(
        id=given.pk, feedback=body.feedback, feedback_reason=given.reason or None
    )
