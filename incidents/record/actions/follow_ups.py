"""Makes follow-ups of an incident's action items, and changes them."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Q

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import NotFound
from incidents.extract.action_item import ActionItem, due_day, read_item
from incidents.extract.action_lists import read_actions
from incidents.models import FollowUp
from incidents.record.follow_ups import find_follow_up, follow_ups_of, untracked_action_items
from incidents.record.schemas import FollowUpEdit, FollowUpFields, FollowUpsEdit, NewFollowUp
from incidents.record.source_marks import changed_at_source, marks_of
from memory.facts.schemas import FactEdit
from memory.models import Basis, Kind, Memory, Origin, State, Thread
from memory.store.add import add_facts
from memory.store.changes import Change, begin_change
from memory.store.edit import edit_fact
from memory.store.lifecycle import set_state
from memory.text.normalise import fingerprint, normalise

OPERATION = "follow-up"
_BLANK: dict[str, Any] = FollowUpFields().model_dump(mode="json")


@dataclass
class Itemised:
    """Unsaved facts, with one for each action item. Call `track` once they are stored."""

    facts: list[Memory] = field(default_factory=list)
    # By the fingerprint of each item's fact.
    told: dict[str, dict[str, Any]] = field(default_factory=dict)

    def add(self, fact: Memory, values: dict[str, Any]) -> None:
        twin = self.told.get(fingerprint(fact.kind, fact.text, fact.evidence), values)
        # The same task may be given to two people, and would fold into one fact.
        apart = (
            values[n] for n in ("owner", "ticket", "due", "note", "status") if values[n] != twin[n]
        )
        if mark := next(filter(None, apart), ""):
            fact.text += f" ({mark})"
        self.facts.append(fact)
        self.told.setdefault(fingerprint(fact.kind, fact.text, fact.evidence), values)

    def track(self, change: Change, incident: Thread) -> None:
        """A field that the source has changed is taken. Any other stays as people left it."""
        if not self.told:
            return
        steps = Memory.objects.filter(thread=incident.pk, kind=Kind.NEXT_STEP)
        is_told = Q(fingerprint__in=self.told) | Q(first_fingerprint__in=self.told)
        gone = steps.filter(state=State.SUPERSEDED, pk__in=list(change.facts))
        replaced = list(FollowUp.objects.filter(fact__in=gone).select_related("fact"))
        for fact in steps.filter(is_told, state=incident.state):
            told = self.told.get(fact.fingerprint) or self.told[fact.first_fingerprint]
            key = {"fact_id": fact.pk}
            stored = change.read_row(FollowUp, key) or _inherited(change, fact, told, replaced)
            taken = changed_at_source(stored["as_filed"], told)
            change.save_row(FollowUp, key, stored | taken | {"as_filed": marks_of(told)})


def itemise(
    facts: Iterable[Memory],
    listed: Sequence[NewFollowUp],
    origin: Origin,
    *,
    has_ended: bool,
    began: datetime,
) -> Itemised:
    """While an incident is open, a next step is a handover, and only `listed` ones follow up."""
    found = Itemised()
    for fact in facts:
        if has_ended and fact.kind == Kind.NEXT_STEP and fact.basis != Basis.INFERRED:
            _split(found, fact, began.date())
        else:
            found.facts.append(fact)
    for new in listed:
        text, values = new.text, new.model_dump(mode="json", exclude={"text"})
        # A bare line may name its owner and its date in passing.
        if values == _BLANK and "\n" not in text and (item := read_item(text)).text:
            text, values = item.text, _values(item, began.date())
        found.add(Memory(kind=Kind.NEXT_STEP, text=text, origin=origin), values)
    return found


def _split(found: Itemised, fact: Memory, began: date) -> None:
    actions = read_actions(fact.text)
    for item in actions.items:
        found.add(_like(fact, item.text, whole=len(actions.items) == 1), _values(item, began))
    if rest := "\n".join(actions.prose) if actions.items else fact.text:
        note = _like(fact, rest, whole=not actions.items)
        note.kind, note.origin = Kind.NOTE, Origin.PROSE
        found.facts.append(note)


def _like(fact: Memory, text: str, *, whole: bool) -> Memory:
    piece = copy(fact)
    piece.pk, piece.text = uuid4(), text
    piece.references = [r for r in fact.references if whole or r["value"] in text]
    return piece


def _values(item: ActionItem, began: date) -> dict[str, Any]:
    day = due_day(item.due, began)
    notes = [*item.notes, *([f"Due: {item.due}"] if item.due and not day else [])]
    said = {"owner": item.owner, "status": item.status, "ticket": item.ticket}
    said |= {"due": day.isoformat() if day else "", "note": "; ".join(notes)}
    return _BLANK | {name: value for name, value in said.items() if value}


def _inherited(
    change: Change, fact: Memory, told: dict[str, Any], replaced: list[FollowUp]
) -> dict[str, Any]:
    """A reworded item must not be open again after someone has done it."""
    words = set(normalise(fact.text).split())
    for old in replaced:
        theirs = set(normalise(old.fact.text).split())
        # With a word in place of another, as "production" for "staging", it is another task.
        is_alike = words <= theirs or theirs <= words
        if told["ticket"] == old.ticket if told["ticket"] and old.ticket else is_alike:
            replaced.remove(old)
            return change.read_row(FollowUp, {"fact_id": old.pk}) or {}
    return _BLANK | {"as_filed": {}}


def edit_follow_up(actor: Actor, follow_up_id: UUID | str, edit: FollowUpEdit) -> Done[FollowUp]:
    with begin_change(actor, OPERATION) as change:
        follow_up = find_follow_up(actor, follow_up_id)
        if edit.text:
            edit_fact(actor, follow_up.pk, FactEdit(text=edit.text))
        _set(change, follow_up, edit.given(*_BLANK))
        return change.done(find_follow_up(actor, follow_up_id))


def edit_follow_ups(actor: Actor, edit: FollowUpsEdit) -> Done[int]:
    """All of them or none."""
    with begin_change(actor, OPERATION) as change:
        chosen = list(follow_ups_of(actor).filter(pk__in=edit.ids))
        if len(chosen) < len(set(edit.ids)):
            raise NotFound("Some of these are not follow-ups, or no longer. Nothing was changed.")
        for follow_up in chosen:
            _set(change, follow_up, {"status": edit.status})
        return change.done(len(chosen))


def _set(change: Change, follow_up: FollowUp, values: dict[str, Any]) -> None:
    key = {"fact_id": follow_up.pk}
    if change.save_row(FollowUp, key, (change.read_row(FollowUp, key) or {}) | values):
        change.facts.setdefault(follow_up.pk, follow_up.fact.revision)  # For the trace.


def adopt_action_items(actor: Actor) -> Done[int]:
    """Makes follow-ups of those that are stored as plain text. Returns how many."""
    with begin_change(actor, OPERATION, "Made into follow-ups", bulk=True) as change:
        count = 0
        for fact in untracked_action_items(actor):
            assert fact.thread is not None
            fresh = Memory(**{name: getattr(fact, name) for name in _CARRIED})
            found = itemise(
                [fresh], [], Origin.FILED, has_ended=True, began=fact.thread.occurred_at
            )
            added = add_facts(change, found.facts, fact.position)
            if all(each.fact != fact for each in added):
                set_state(change, [fact], State.SUPERSEDED)
            found.track(change, fact.thread)
            count += len(found.told)
        return change.done(count)


_CARRIED = (
    *("thread", "service", "environment", "kind", "text", "topics", "references", "metadata"),
    *("origin", "basis", "author", "occurred_at", "user_id", "agent_id", "app_id", "run_id"),
)
