from uuid import UUID

from accounts.actor import Actor
from foundation.errors import Conflict, Invalid
from foundation.scrubbing import scrub
from memory.facts.queries import find_fact, survivor_of
from memory.facts.schemas import FactEdit
from memory.facts.services import ensure_service
from memory.models import Kind, Memory, Origin, State
from memory.store.add import merge_references, references_in
from memory.store.changes import Change, begin_change
from memory.store.titles import follow_with_title

_NOT_CHANGES = {"revision", "reason"}
_WORDING = ("text", "evidence", "kind")


def check_revision(current: int, read: int | None, noun: str) -> None:
    if read is not None and read != current:
        raise Conflict(
            f"This {noun} was changed after you read it: it is at revision {current}, not {read}. "
            "Read it again and repeat your edit.",
            code="stale_revision",
        )


def edit_fact(actor: Actor, memory_id: UUID | str, edit: FactEdit) -> tuple[Memory, list[str]]:
    """The edited fact, and the kinds of secret that were redacted."""
    edit, redacted = scrub(edit)
    with begin_change(actor, "edit", edit.reason) as change:
        fact = find_fact(actor, memory_id)
        if not edit.model_fields_set - _NOT_CHANGES:
            raise Invalid("Send at least one field to change, such as text.")
        check_revision(fact.revision, edit.revision, "fact")
        if fact.state == State.SUPERSEDED and (survivor := survivor_of(fact)) != fact:
            raise Conflict(f"This fact was replaced by {survivor.pk}.", code="superseded")
        if fact.origin == Origin.ATTEMPT and edit.kind not in (None, fact.kind):
            raise Invalid("an attempt's outcome decides it; record another attempt", field="kind")
        _apply(change, fact, edit)
        return fact, redacted


def _apply(change: Change, fact: Memory, edit: FactEdit) -> None:
    wanted = {name: value for name, value in edit.given().items() if value is not None}
    values = {name: wanted[name] for name in wanted.keys() - _NOT_CHANGES} | edit.given(
        "expires_at"
    )
    if "service" in edit.model_fields_set:
        values["service"] = ensure_service(fact.project, edit.service) if edit.service else None
    if edit.references is not None:
        values["references"] = [reference.model_dump() for reference in edit.references]
    values = {name: value for name, value in values.items() if getattr(fact, name) != value}
    if not values:
        return
    old_text, old_references = fact.text, references_in(fact)
    for name, value in values.items():
        setattr(fact, name, value)
    if values.keys() & _WORDING:
        kept = [r for r in fact.references if "references" in values or r not in old_references]
        fact.references = merge_references(kept, references_in(fact))
        fact.verified_at, fact.verified_by, fact.verification_asked_by = None, "", ""
        fact.lapsed = fact.kind == Kind.HYPOTHESIS and bool(fact.thread and not fact.thread.is_open)
    fact.edited_at = change.at
    change.save(fact)
    follow_with_title(change, fact, old_text)
