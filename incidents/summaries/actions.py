"""A person confirms an incident's symptom, cause and fix, or says that it has none."""

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.edits import STALE
from foundation.errors import Conflict, Forbidden, Invalid
from incidents.models import Incident
from incidents.record.actions.entries import store_entries
from incidents.record.places import Texts, one_line
from incidents.record.queries import IncidentName, surviving_incident
from incidents.record.status import follow_confirmation
from incidents.record.summary import PART_KINDS
from incidents.summaries.queries import CONFIRMABLE, Sourced, is_held, with_source
from incidents.summaries.schemas import Confirmation
from memory.models import Basis, Kind, Memory, Origin, State
from memory.store.changes import Change, begin_change, snapshot
from memory.store.titles import follow_with_title
from memory.store.trust import ANSWER_THE_HOLD


def confirm_summary(actor: Actor, incident_id: IncidentName, said: Confirmation) -> Done[Incident]:
    """Nothing is redacted here: only words that are stored already are accepted."""
    actor.require(Right.WRITE)
    if not actor.is_person:
        raise Forbidden("Only a person, or their own key, can confirm a summary.")
    with begin_change(actor, "confirm") as change:
        incident = surviving_incident(actor, incident_id)
        shown = with_source(incident)
        _check(shown, said)
        before = snapshot(incident)
        chosen = {part: _confirm(change, shown, part, text) for part, text in said.quotes.items()}
        for part in said.none:
            _deny(change, shown, part)
        if "fix" in chosen or ("fix" in said.none and _was_the_only_fix(shown)):
            follow_confirmation(change, incident, has_fix="fix" in chosen)
        if snapshot(incident) != before:
            change.save_thread(incident)
        _displace(change, shown, chosen | dict.fromkeys(said.none))
        incident.refresh_from_db()  # Its title may have followed the symptom.
        return change.done(incident)


def _check(shown: Sourced, said: Confirmation) -> None:
    incident = shown.incident
    if incident.state not in CONFIRMABLE:
        raise Conflict(f"{incident.label} is {incident.state}. Restore it before confirming.")
    if said.version not in (None, shown.version):
        raise Conflict(
            f"{incident.label} was changed after you read it, so nothing was confirmed. "
            "Read it again, and confirm if your choice still holds.",
            code=STALE,
        )
    for part in (*said.quotes, *said.none):
        own = [fact for fact in shown.entries if fact.kind == PART_KINDS[part]]
        is_whole = one_line(said.quotes.get(part, "")) in {one_line(fact.text) for fact in own}
        if not is_whole and any(fact.held_in for fact in own):
            raise Conflict(ANSWER_THE_HOLD, field=part, code="held")
    texts = Texts([fact.text for fact in shown.entries])
    for part, words in said.quotes.items():
        quote = shown.own_quote(part)
        if not (quote and one_line(quote.text) == one_line(words)) and not texts.say(words):
            raise Invalid(f"these words are not in {incident.label}; quote it exactly", field=part)


def _confirm(change: Change, shown: Sourced, part: str, words: str) -> Memory:
    incident, kind = shown.incident, PART_KINDS[part]
    incident.denied = {other: at for other, at in incident.denied.items() if other != kind}
    same = [f for f in shown.entries if f.kind == kind and one_line(f.text) == one_line(words)]
    if same:
        fact = max(same, key=lambda each: each.basis == Basis.CONFIRMED)
    else:
        new = Memory(kind=kind, text=one_line(words), basis=Basis.CONFIRMED, origin=Origin.WRITTEN)
        fact = store_entries(change, incident, [new], incident.occurred_at)[0].fact
    if fact.basis != Basis.CONFIRMED:
        fact = Memory.objects.get(pk=fact.pk)
        fact.basis = Basis.CONFIRMED
        change.save(fact)
    return fact


def _deny(change: Change, shown: Sourced, part: str) -> None:
    incident, kind = shown.incident, PART_KINDS[part]
    if kind not in incident.denied or shown.own_quote(part):
        incident.denied = incident.denied | {kind.value: change.at.isoformat()}


def _was_the_only_fix(shown: Sourced) -> bool:
    """Not where an attempt or a reuse worked, nor where it was resolved without any fix shown."""
    incident = shown.incident
    has_worked = any(f.kind == Kind.FIX and f.origin == Origin.ATTEMPT for f in shown.entries)
    reused = Memory.objects.filter(project=incident.project_id, worked_in__contains=[incident.pk])
    return bool(shown.own_quote("fix")) and not has_worked and not reused.exists()


def _displace(change: Change, shown: Sourced, chosen: dict[str, Memory | None]) -> None:
    """Earlier picks of these parts give way. What a person stated, or others reused, stays."""
    own = Memory.objects.filter(pk__in=[fact.pk for fact in shown.entries], thread=shown.incident)
    retired = []
    for part, successor in chosen.items():
        picks = own.filter(kind=PART_KINDS[part]).exclude(basis=Basis.STATED)
        for fact in (each for each in picks if each != successor):
            if fact.revisions.filter(basis=Basis.STATED).exists() or _was_reworded(fact):
                _set_basis(change, fact, Basis.STATED)
            elif fact.worked_in:
                _set_basis(change, fact, Basis.INFERRED)
            else:
                _retire(change, fact, part, successor)
                retired.append(fact)
    staying = [fact for fact in shown.entries if fact not in retired]
    staying += filter(None, chosen.values())
    # A short text is stored as its quotes alone, and a wrong pick must not take the words with it.
    lost = [Memory(text=fact.text) for fact in retired if not is_held(fact.text, staying)]
    if lost:
        store_entries(change, shown.incident, lost, shown.incident.occurred_at)


def _was_reworded(fact: Memory) -> bool:
    return fact.fingerprint != fact.first_fingerprint


def _set_basis(change: Change, fact: Memory, basis: Basis) -> None:
    if fact.basis != basis:
        fact.basis = basis
        change.save(fact)


def _retire(change: Change, fact: Memory, part: str, successor: Memory | None) -> None:
    reason = f"A person chose another {part}" if successor else f"A person found no {part}"
    fact.state, fact.state_reason = State.ARCHIVED, reason
    change.because(reason).save(fact)
    if successor:
        follow_with_title(change, successor, fact.text)
