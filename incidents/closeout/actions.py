"""A closeout: the new lessons and the verdicts on old ones, stored and undone as one change."""

from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from accounts.actor import Actor
from foundation.errors import Invalid
from foundation.schema import Input, Line, Name, Reply
from foundation.scrubbing import scrub
from incidents.models import Incident, Status
from incidents.record.actions.edit import edit_incident, restore_incident
from incidents.record.actions.entries import add_entries
from incidents.record.actions.file import file_incident
from incidents.record.actions.link import relate
from incidents.record.queries import entries_of, incidents_of, surviving_incident
from incidents.record.replies import IncidentOut, nudges_for, present_incident
from incidents.record.schemas import IncidentEdit, IncidentFields, Lessons, NewIncident
from incidents.record.sections import reused_fixes
from memory.facts.queries import find_fact
from memory.facts.schemas import FactEdit, FactText
from memory.models import Kind, Link, State
from memory.store.changes import begin_change
from memory.store.edit import check_revision, edit_fact
from memory.store.lifecycle import archive_fact
from memory.store.trust import record_reuse, verification_notice, verify_fact
from memory.text.labels import split_notes


class Action(StrEnum):
    CONFIRM = "confirm"
    WORKED_AGAIN = "worked_again"
    FAILED = "failed"
    CORRECT = "correct"
    RETIRE = "retire"


class Touch(Input):
    """What this incident showed about a fact that was already on record."""

    memory_id: UUID
    action: Action
    text: FactText | None = Field(None, description="The corrected wording.")
    reason: Line = ""
    revision: int | None = Field(None, description="The revision read; a stale one is refused.")

    @model_validator(mode="after")
    def _text_goes_with_correct(self) -> Self:
        if (self.action == Action.CORRECT) != (self.text is not None):
            raise ValueError("a correction needs its text, and no other action takes one")
        return self


class Closeout(IncidentFields, Lessons):
    """Without a status it ends as resolved if a fix is known, and otherwise as closed."""

    incident: Name | None = Field(None, description="One to close; without it, one is filed.")
    conversation_id: Name | None = Field(None, description="Sending it again files no second.")
    recurrence_of: list[Name] = Field([], max_length=100, description="Such as INC-7.")
    touched: list[Touch] = Field([], max_length=100)


class ClosedOut(Reply):
    incident: IncidentOut
    nudges: list[str]
    notices: list[str]
    redacted: list[str]
    change_id: UUID


def incident_to_close(actor: Actor, closeout: Closeout) -> Incident | None:
    name = closeout.conversation_id
    sent_before = name and incidents_of(actor).filter(conversation_id=name).exists()
    name = closeout.incident or (name if sent_before else None)
    return surviving_incident(actor, name) if name else None


def kinds_covered(actor: Actor, closeout: Closeout, incident: Incident | None) -> set[str]:
    """The kinds of lesson that the incident will have once this closeout is stored."""
    kinds: set[str] = {kind for kind, _ in closeout.typed_entries()}
    kinds |= {entry.kind for entry in split_notes(closeout.text, titled=True).entries}
    reused = any(touch.action == Action.WORKED_AGAIN for touch in closeout.touched)
    if incident:
        kinds |= {fact.kind for fact in entries_of([incident])[incident.pk]}
        reused = reused or bool(reused_fixes([actor.project], [incident.pk]))
    return kinds | {Kind.FIX} if reused else kinds


def close_out(actor: Actor, closeout: Closeout) -> ClosedOut:
    closeout, redacted = scrub(closeout)
    with begin_change(actor, "closeout") as change:
        incident = incident_to_close(actor, closeout)
        kinds = kinds_covered(actor, closeout, incident)
        closeout.status = closeout.status or _implied_status(closeout, incident, kinds)
        incident = _extend(actor, closeout, incident) if incident else _file(actor, closeout)
        for touch in closeout.touched:
            _apply(actor, touch, incident)
        for earlier in closeout.recurrence_of:
            relate(actor, incident.pk, earlier, Link.Type.RECURRENCE_OF)
    confirmed = any(touch.action == Action.CONFIRM for touch in closeout.touched)
    nudges = nudges_for(kinds)
    return ClosedOut(
        incident=present_incident(incident).model_copy(update={"nudges": nudges}),
        nudges=nudges,
        notices=[verification_notice(actor)] if confirmed and not actor.is_person else [],
        redacted=redacted,
        change_id=change.id,
    )


def _implied_status(closeout: Closeout, incident: Incident | None, kinds: set[str]) -> Status:
    outcome = closeout.outcome or (incident.outcome if incident else "")
    resolved = outcome == Status.RESOLVED if outcome else Kind.FIX in kinds
    return Status.RESOLVED if resolved else Status.CLOSED


def _file(actor: Actor, closeout: Closeout) -> Incident:
    return file_incident(actor, NewIncident(**closeout.given(*NewIncident.model_fields))).incident


def _extend(actor: Actor, closeout: Closeout, incident: Incident) -> Incident:
    if incident.state == State.DRAFT:
        restore_incident(actor, incident.pk)
    if closeout.text or closeout.typed_entries():
        add_entries(actor, incident.pk, Lessons(**closeout.given(*Lessons.model_fields)))
    edit = IncidentEdit(**closeout.given(*IncidentFields.model_fields))
    return edit_incident(actor, incident.pk, edit)[0]


def _apply(actor: Actor, touch: Touch, incident: Incident) -> None:
    fact = find_fact(actor, touch.memory_id)
    check_revision(fact.revision, touch.revision, "fact")
    reason = touch.reason or f"Closeout of {incident.label}"
    if touch.action == Action.CONFIRM:
        verify_fact(actor, fact.pk)
    elif touch.action == Action.CORRECT:
        edit_fact(actor, fact.pk, FactEdit(text=touch.text, reason=reason))
    elif touch.action == Action.RETIRE:
        archive_fact(actor, fact.pk, reason)
    elif fact.kind == Kind.FIX:
        record_reuse(actor, fact.pk, incident.pk, worked=touch.action == Action.WORKED_AGAIN)
    else:
        raise Invalid(f"only a fix can be marked {touch.action}", field="touched")
