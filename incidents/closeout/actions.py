"""A closeout: the new lessons and the verdicts on old ones, stored and undone as one change."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from accounts.actor import Actor
from accounts.gate.pages import page_address
from foundation.done import Done
from foundation.errors import Invalid
from incidents.closeout.schemas import Action, Closeout, Touch
from incidents.closeout.splitting import shortfalls
from incidents.models import Incident
from incidents.record.actions.edit import store_fields
from incidents.record.actions.entries import extend, read_lessons
from incidents.record.actions.file import read_filing, store_filing
from incidents.record.actions.link import relate
from incidents.record.actions.restrict import restrict
from incidents.record.queries import incidents_of, surviving_incident
from incidents.record.replies import Presenter
from incidents.record.schemas import NewIncident
from incidents.record.status import OPEN_STATUSES, on_closeout
from incidents.runbooks.offers import proven_fixes
from memory.facts.queries import find_fact
from memory.facts.schemas import FactEdit
from memory.learning.actions import teach, teach_reuse
from memory.learning.searches import Search, searches_before
from memory.models import Basis, Cue, Kind, Link, Memory, State
from memory.search.ranking.passages import LONGEST_PASSAGE
from memory.store.changes import Change, begin_change
from memory.store.edit import check_revision, edit_fact
from memory.store.lifecycle import archive_fact, set_thread_state
from memory.store.trust import record_reuse, reusable_fix, verification_notice, verify_fact
from memory.text.normalise import normalise


@dataclass(frozen=True)
class Closed:
    incident: Incident
    # What the writer should know, such as that a confirmation waits for a lead.
    notices: list[str]


def incident_to_close(actor: Actor, closeout: Closeout) -> Incident | None:
    name = closeout.conversation_id
    sent_before = name and incidents_of(actor).filter(conversation_id=name).exists()
    name = closeout.incident or (name if sent_before else None)
    return surviving_incident(actor, name) if name else None


def kinds_covered(closeout: Closeout, told: Iterable[str], incident: Incident | None) -> set[str]:
    """The kinds of lesson that the incident will have once this closeout is stored."""
    kinds = set(told)
    if incident:
        presenter = Presenter.of(incidents=[incident])
        kinds |= {f.kind for f in presenter.lessons(incident.pk) if not presenter.is_dismissed(f)}
    if any(touch.action == Action.WORKED_AGAIN for touch in closeout.touched):
        kinds.add(Kind.FIX)
    return kinds


def close_out(actor: Actor, closeout: Closeout, *, rejected: Collection[str] = ()) -> Done[Closed]:
    """`rejected` are the kinds that a model found in the notes, and the writer took out again."""
    filing = None
    if incident := incident_to_close(actor, closeout):
        facts = read_lessons(closeout)
    else:
        filing = read_filing(actor, NewIncident(**closeout.given(*NewIncident.model_fields)))
        facts = filing.facts
    split = facts[len(closeout.typed_entries()) :]
    searches = searches_before(actor, _account(closeout, incident, facts))
    with begin_change(actor, "closeout") as change:
        # Again, since the same closeout may have been sent twice at once.
        incident = incident_to_close(actor, closeout)
        covered = kinds_covered(closeout, [fact.kind for fact in facts], incident)
        has_fix = Kind.FIX in covered
        status = closeout.status or on_closeout(incident, closeout.outcome or "", has_fix=has_fix)
        if incident:
            _extend(change, incident, closeout.model_copy(update={"status": status}), facts)
        else:
            assert filing is not None
            filing.new.status = status
            incident = store_filing(change, filing).incident
        for touch in closeout.touched:
            _apply(change, touch, incident)
        for earlier in closeout.recurrence_of:
            relate(actor, incident.pk, earlier, Link.Type.RECURRENCE_OF)
        if not incident.restricted:  # A cue shows the words that were searched with.
            _learn(change, searches, closeout, incident)
        confirmed = any(touch.action == Action.CONFIRM for touch in closeout.touched)
        notices = [verification_notice(actor)] if confirmed and not actor.is_person else []
        incident.refresh_from_db()  # A correction may have reached its title.
        if denied := set(rejected) - covered:
            incident.denied = incident.denied | dict.fromkeys(denied, change.at.isoformat())
            change.save_thread(incident)
        notices += [
            *shortfalls(closeout.text, split, has_fix=has_fix),
            *_doubts(actor, incident, split),
        ]
        done = change.done(Closed(incident, notices))
    # Track records are counted as the change ends.
    notices += _runbook_offers(actor, closeout)
    return done


def _runbook_offers(actor: Actor, closeout: Closeout) -> list[str]:
    worked = [touch.memory_id for touch in closeout.touched if touch.action == Action.WORKED_AGAIN]
    address = page_address(actor, "runbook-new")
    return [
        f"A fix has worked {fix.worked_count} times. Make it a runbook: {address}?fix_id={fix.pk}"
        for fix in proven_fixes(actor).filter(pk__in=worked)
    ]


def _account(closeout: Closeout, incident: Incident | None, facts: list[Memory]) -> str:
    title = closeout.title or (incident.title if incident else "")
    return "\n".join([title, *(fact.text for fact in facts)]).strip()[:LONGEST_PASSAGE]


def _learn(change: Change, searches: list[Search], closeout: Closeout, incident: Incident) -> None:
    actor = change.actor
    earlier = [surviving_incident(actor, name).pk for name in closeout.recurrence_of]
    worked = [touch.memory_id for touch in closeout.touched if touch.action == Action.WORKED_AGAIN]
    for fix_id in worked:
        teach_reuse(change, searches, reusable_fix(actor, fix_id))
    for search in searches:
        for pk in filter(search.led_to, earlier):
            teach(change, search.query, pk, Cue.Source.RECURRENCE)
        is_new = normalise(search.query) not in normalise(incident.title)
        if search.found_nothing and search.is_about_it and is_new:
            teach(change, search.query, incident.pk, Cue.Source.CLOSEOUT)


def _doubts(actor: Actor, incident: Incident, split: list[Memory]) -> list[str]:
    if not any(fact.kind == Kind.FIX and fact.basis == Basis.INFERRED for fact in split):
        return []
    address = page_address(actor, "incident-source", incident.number)
    return [
        "A model picked the fix from the text. It is not offered as a known fix until a person "
        f"confirms it at {address}"
    ]


def _extend(change: Change, incident: Incident, closeout: Closeout, facts: list[Memory]) -> None:
    check_revision(incident.revision, closeout.revision, "incident")
    if incident.state == State.DRAFT:
        set_thread_state(change, incident, State.CURRENT)
    extend(change, incident, facts, closeout, has_ended=closeout.status not in OPEN_STATUSES)
    store_fields(change, incident, closeout)
    if closeout.restricted:
        restrict(change, incident)


def _apply(change: Change, touch: Touch, incident: Incident) -> None:
    actor = change.actor
    fact = find_fact(actor, touch.memory_id)
    check_revision(fact.revision, touch.revision, "fact")
    reason = touch.reason or (
        "A closeout" if incident.restricted else f"Closeout of {incident.label}"
    )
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
