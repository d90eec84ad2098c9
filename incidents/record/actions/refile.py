"""What becomes of an incident when it is filed again. What people did to it meanwhile stays."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from django.db.models import Q
from pydantic_core import to_jsonable_python

from incidents.models import Incident
from incidents.record.actions.entries import store_entries
from incidents.record.places import Texts
from incidents.record.schemas import NewIncident
from memory.facts.queries import facts_of
from memory.facts.services import find_service
from memory.models import Basis, Kind, Memory, Origin, State
from memory.store.add import absorb
from memory.store.changes import Change
from memory.store.edit import revise
from memory.store.lifecycle import set_state
from memory.store.undo import UNDONE
from memory.text.eraser import PURGED
from memory.text.normalise import exact_form, fingerprint
from memory.trace.own_copies import is_taken_from, without, wordings_of

DROPPED = "No longer in the filed text"
FILED_AGAIN = "Filed again"
# The operations that store what a source says; any other is someone's own doing.
_FILINGS = ("file", "import")
_EDITABLE = (
    *("title", "service", "environment", "system", "severity", "status", "topics", "source_url"),
    *("occurred_at", "ended_at"),
)


def _fingerprint(fact: Memory) -> str:
    return fingerprint(fact.kind, fact.text, fact.evidence)


def leave_out_purged(incident: Incident, new: NewIncident, facts: list[Memory]) -> NewIncident:
    """The source still says what an admin purged; the filed original must not say it again."""
    purged = Memory.objects.filter(thread=incident, purged=True)
    marks = set(purged.values_list("first_fingerprint", flat=True))
    again = [fact for fact in facts if _fingerprint(fact) in marks]
    if not again:
        return new
    wordings = wordings_of(again)
    title = PURGED if is_taken_from(new.title or "", wordings) else new.title or ""
    # A pick shares its place with the prose that it is from.
    sources = [Origin.PROSE] * any(fact.basis != Basis.STATED for fact in again)
    others = wordings_of(f for f in facts if f not in again and f.origin not in sources)
    text = without(wordings, others | {title}, new.text)
    return new.model_copy(update={"title": title, "text": text})


def values_edited_away(incident: Incident) -> dict[str, list[Any]]:
    """For each column that someone edited last, rather than a filing, the values that it had."""
    held: dict[str, list[Any]] = defaultdict(list)
    edited = set()
    for operation, snapshot in incident.revisions.order_by("number").values_list(
        "operation", "snapshot"
    ):
        for column, value in snapshot.items():
            if held[column][-1:] != [value]:
                is_edit = bool(held[column]) and not operation.startswith((*_FILINGS, "undo"))
                edited.add(column) if is_edit else edited.discard(column)
                held[column].append(value)
    return {column: held[column][:-1] for column in edited}


def without_edited_away(
    incident: Incident, new: NewIncident, gone: dict[str, list[Any]]
) -> NewIncident:
    """A filing never puts back a value that someone has replaced. A value that is new is taken."""
    stale = []
    for name, value in new.given(*_EDITABLE).items():
        if name == "service" and value:
            value = getattr(find_service(incident.project, value), "pk", value)
        if to_jsonable_python(value) in gone.get("service_id" if name == "service" else name, ()):
            stale.append(name)
    return new.model_copy(update=dict.fromkeys(stale))


def brings_new_fix(incident: Incident, facts: list[Memory]) -> bool:
    known = Memory.objects.filter(thread=incident).values_list("fingerprint", "first_fingerprint")
    marks = {mark for pair in known for mark in pair}
    return any(fact.kind == Kind.FIX and _fingerprint(fact) not in marks for fact in facts)


def reconcile(
    change: Change, incident: Incident, facts: list[Memory], kinds: set[str]
) -> list[Memory]:
    """Add what is new. Retire what is no longer said, of these kinds, and return that."""
    stored = list(facts_of(change.actor).filter(thread=incident).exclude(origin=Origin.ATTEMPT))
    pairs, unknown = _pair_up(stored, facts, incident)
    unknown = _without_overruled(incident, stored, facts, unknown)
    dropped = [
        fact
        for fact in stored
        if fact not in pairs
        and fact.origin != Origin.WRITTEN
        and fact.basis != Basis.CONFIRMED
        and fact.state == incident.state
        and fact.kind in kinds
        and not is_reworded(fact)
        and _is_the_filings_to_drop(fact, incident)
    ]
    back = [fact for fact in pairs if fact.state_reason in (DROPPED, UNDONE)]
    for fact in back:
        fact.basis = pairs[fact].basis  # It may have been made by a confirmation that was undone.
    set_state(change, back, State(incident.state))
    for fact, told in pairs.items():
        if fact.state == incident.state:
            if not fact.edited_at and absorb(fact, told):
                change.save(fact)
            if fact.origin != Origin.WRITTEN:
                respell(change, fact, told)
    added = [each.fact for each in store_entries(change, incident, unknown, incident.occurred_at)]
    drop(change.because(DROPPED), dropped, [*back, *added])
    return dropped


def _without_overruled(
    incident: Incident, stored: list[Memory], told: list[Memory], unknown: list[Memory]
) -> list[Memory]:
    """A model gets no second pick among words from which a person has chosen. New words count."""
    standing = [fact for fact in stored if fact.state == incident.state]
    settled = {*incident.denied, *(f.kind for f in standing if f.basis == Basis.CONFIRMED)}
    seen, kept = Texts([fact.text for fact in standing]), []
    for fact in unknown:
        if not (
            fact.basis == Basis.INFERRED and fact.kind in settled and seen.places_of(fact.text)
        ):
            kept.append(fact)
        elif not Texts([other.text for other in told if other is not fact]).places_of(fact.text):
            kept.append(Memory(text=fact.text, origin=Origin.PROSE))
    return kept


def _is_the_filings_to_drop(fact: Memory, incident: Incident) -> bool:
    """Not if it came with a merge, or if someone brought it back after it had been dropped."""
    history = list(
        fact.revisions.order_by("number").values_list("thread", "state_reason", "operation")
    )
    was_wanted = any((was[1], now[2]) == (DROPPED, "restore") for was, now in pairwise(history))
    return history[0][0] == incident.pk and not was_wanted


def _pair_up(
    stored: list[Memory], told: list[Memory], incident: Incident
) -> tuple[dict[Memory, Memory], list[Memory]]:
    """Each stored fact that the filing still says, with how it says it; and what is new in it."""
    by_mark: dict[str, list[Memory]] = {}
    for fact in sorted(stored, key=lambda fact: fact.state != incident.state):
        for mark in {fact.fingerprint, fact.first_fingerprint}:
            by_mark.setdefault(mark, []).append(fact)
    waiting = list({(_fingerprint(new), exact_form(new.text)): new for new in told}.values())
    pairs: dict[Memory, Memory] = {}
    # The same spelling first, since a filing may hold both `-p` and `-P`.
    for is_exact in (True, False):
        unpaired = []
        for new in waiting:
            free = (fact for fact in by_mark.get(_fingerprint(new), ()) if fact not in pairs)
            if is_exact:
                same = [fact for fact in free if exact_form(fact.text) == exact_form(new.text)]
            else:
                same = list(free)[:1]
            pairs |= dict.fromkeys(same[:1], new)
            unpaired += [] if same else [new]
        waiting = unpaired
    return pairs, waiting


def drop(change: Change, dropped: list[Memory], new: list[Memory]) -> None:
    """Where one fix goes and one comes, it is replaced, also wherever it was reused."""
    going, coming = ([fact for fact in each if fact.kind == Kind.FIX] for each in (dropped, new))
    if len(going) == len(coming) == 1:
        set_state(change, going, State.SUPERSEDED, coming[0])
    set_state(change, dropped, State.SUPERSEDED)


def is_reworded(fact: Memory) -> bool:
    """Whether it no longer says what it was last filed with."""
    if fact.fingerprint != fact.first_fingerprint:
        return True
    if not fact.edited_at:
        return False
    filed = fact.revisions.filter(Q(number=1) | Q(reason=FILED_AGAIN)).order_by("number")
    return filed.values_list("text", "evidence").last() != (fact.text, fact.evidence)


def respell(change: Change, fact: Memory, told: Memory) -> None:
    """Take a filing's new case or spacing, since either may be the correction."""
    wording = {"text": told.text, "evidence": told.evidence}
    if (fact.text, fact.evidence) != (told.text, told.evidence) and not is_reworded(fact):
        revise(change.because(FILED_AGAIN), fact, wording)
