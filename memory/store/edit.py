from collections.abc import Sequence
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Conflict, Invalid
from memory.facts.queries import find_fact, survivor_of
from memory.facts.schemas import FactEdit
from memory.facts.services import ensure_service
from memory.models import Basis, Kind, Memory, Origin
from memory.store.add import merge_references, references_in
from memory.store.changes import Change, begin_change
from memory.store.copies import copies_of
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


def edit_fact(actor: Actor, memory_id: UUID | str, edit: FactEdit) -> Done[Memory]:
    with begin_change(actor, "edit", edit.reason) as change:
        fact = find_fact(actor, memory_id)
        if not edit.model_fields_set - _NOT_CHANGES:
            raise Invalid("Send at least one field to change, such as text.")
        check_revision(fact.revision, edit.revision, "fact")
        refuse_if_replaced(fact)
        if fact.origin == Origin.RUNBOOK:
            _check_stays_a_runbook(fact, edit)
        if edit.kind and not _may_become(fact, edit.kind):
            raise Invalid("an attempt's outcome decides it; record another attempt", field="kind")
        _apply(change, fact, edit)
        return change.done(fact)


def edit_facts(actor: Actor, edits: Sequence[tuple[UUID | str, FactEdit]]) -> Done[list[Memory]]:
    """All of them or none."""
    with begin_change(actor, "edit") as change:
        each = [edit_fact(actor, memory_id, edit) for memory_id, edit in edits]
        return change.done([done.value for done in each])


def refuse_if_replaced(fact: Memory) -> None:
    if (survivor := survivor_of(fact)) != fact:
        raise Conflict(f"This fact was replaced by {survivor.pk}.", code="superseded")


def _check_stays_a_runbook(fact: Memory, edit: FactEdit) -> None:
    """Recall shows one section, and a correction of that must not replace all the others."""
    if edit.kind not in (None, fact.kind):
        raise Invalid("a runbook stays a runbook", field="kind")
    if edit.text and not edit.text.startswith("# "):
        raise Invalid("send the whole runbook, from the line “# ” of its title", field="text")


def _may_become(fact: Memory, kind: Kind) -> bool:
    """An attempt's outcome gives its facts their kinds, but leaves a hypothesis to be settled."""
    settles = fact.kind == Kind.HYPOTHESIS and kind in (Kind.RULED_OUT, Kind.ROOT_CAUSE)
    return fact.origin != Origin.ATTEMPT or kind == fact.kind or settles


def _apply(change: Change, fact: Memory, edit: FactEdit) -> None:
    wanted = {name: value for name, value in edit.given().items() if value is not None}
    values = {name: wanted[name] for name in wanted.keys() - _NOT_CHANGES}
    values |= edit.given("expires_at")
    if "service" in edit.model_fields_set:
        values["service"] = ensure_service(fact.project, edit.service) if edit.service else None
    if edit.references is not None:
        values["references"] = [reference.model_dump() for reference in edit.references]
    if values := {name: value for name, value in values.items() if getattr(fact, name) != value}:
        fact.edited_at = change.at
        if values.keys() & {"text", "kind"}:
            fact.basis = Basis.STATED
        revise(change, fact, values)


def revise(change: Change, fact: Memory, values: dict[str, Any]) -> None:
    """Save a fact with these values. New wording needs verifying again, and reaches its echoes."""
    old_text, old_references = fact.text, references_in(fact)
    for name, value in values.items():
        setattr(fact, name, value)
    if values.keys() & _WORDING:
        kept = [r for r in fact.references if "references" in values or r not in old_references]
        fact.references = merge_references(kept, references_in(fact))
        fact.verified_at, fact.verified_by, fact.verification_asked_by = None, "", ""
    change.save(fact)
    spread_wording(change, fact, old_text)


def spread_wording(change: Change, fact: Memory, old_text: str) -> None:
    """Reword the title that was taken from a fact, and the copies of a reused fix."""
    if fact.text != old_text:
        follow_with_title(change, fact, old_text)
        spread_to_copies(change, fact, old_text)


def spread_to_copies(change: Change, fact: Memory, old_text: str) -> None:
    change = change.because("The fix that it reused was corrected")
    for copy in copies_of(change, {fact: old_text}):
        # A copy may have copies of its own, which its turn has reached already.
        if change.facts.get(copy.pk, 0) <= copy.revision and copy.text != fact.text:
            revise(
                change, copy, {"text": fact.text, "edited_at": change.at, "held_in": fact.held_in}
            )
