"""What becomes of an incident's entries when it is filed again."""

from incidents.models import Incident
from incidents.record.schemas import NewIncident
from memory.facts.queries import facts_of
from memory.models import Kind, Memory, Origin, State
from memory.store.add import absorb
from memory.store.changes import Change
from memory.store.lifecycle import set_state
from memory.store.undo import UNDONE
from memory.text.normalise import fingerprint
from memory.trace.purge import without

DROPPED = "No longer in the filed text"


def _by_fingerprint(facts: list[Memory]) -> dict[str, Memory]:
    return {fingerprint(fact.kind, fact.text, fact.evidence): fact for fact in facts}


def leave_out_purged(incident: Incident, filing: NewIncident, facts: list[Memory]) -> None:
    """The source still says what an admin purged; the filed original must not say it again."""
    purged = Memory.objects.filter(thread=incident, purged=True)
    marks, told = set(purged.values_list("first_fingerprint", flat=True)), _by_fingerprint(facts)
    if again := [told[mark] for mark in marks & told.keys()]:
        wordings = {text for fact in again for text in (fact.text, fact.evidence)}
        filing.title, filing.text = without(wordings, filing.title or "", filing.text)


def kinds_replaced(filing: NewIncident, facts: list[Memory], whole: bool) -> set[str]:
    """New text replaces the whole earlier filing; typed entries alone, those of their kinds."""
    return set(Kind) if whole or filing.text or filing.prose else {fact.kind for fact in facts}


def reconcile(
    change: Change, incident: Incident, facts: list[Memory], kinds: set[str]
) -> tuple[list[Memory], list[Memory]]:
    """Retire what is no longer said, of these kinds. Returns what is new, and what was retired.

    What people have since added, corrected or retired stays as they left it.
    """
    wanted = _by_fingerprint(facts)
    stored = list(facts_of(change.actor).filter(thread=incident).exclude(origin=Origin.ATTEMPT))
    dropped = [
        fact
        for fact in stored
        if fact.origin != Origin.WRITTEN
        and fact.state == incident.state
        and fact.kind in kinds
        and fact.fingerprint == fact.first_fingerprint
        and fact.fingerprint not in wanted
        and fact.revisions.filter(number=1, thread=incident).exists()
    ]
    set_state(change.because(DROPPED), dropped, State.SUPERSEDED)
    back = [
        fact
        for fact in stored
        if fact.state_reason in (DROPPED, UNDONE) and fact.fingerprint in wanted
    ]
    set_state(change, back, State(incident.state))
    untouched = (fact for fact in stored if fact.state == incident.state and not fact.edited_at)
    change.save(
        *(f for f in untouched if f.fingerprint in wanted and absorb(f, wanted[f.fingerprint]))
    )
    known = {mark for fact in stored for mark in (fact.fingerprint, fact.first_fingerprint)}
    return [fact for mark, fact in wanted.items() if mark not in known], dropped
