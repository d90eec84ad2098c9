"""Finds the expected fact, and explains the search that came closest to it."""

from uuid import UUID

from accounts.actor import Actor
from foundation.lookup import find
from incidents.recall.misses.nearest import facts_near
from incidents.recall.misses.outcomes import not_yet, outcome_of
from incidents.recall.misses.replay import Replay
from incidents.recall.misses.replies import Diagnosis, Miss, NearFact, in_utc
from incidents.recall.misses.schemas import MissQuestion
from memory.facts.queries import find_fact
from memory.models import Access, Memory
from memory.trace.queries import accesses_of, session_accesses

_MOST_SEARCHES_REPLAYED = 20
_MOST_OFFERED = 5
# Between searches that came equally close, the score decides.
_CLOSENESS = {
    Miss.NOT_YET: 0,
    Miss.NOT_RETURNED: 0,
    Miss.WRITTEN_WRONG: 1,
    Miss.NOT_USED: 2,
    Miss.NO_MISS: 3,
}


def diagnose(actor: Actor, question: MissQuestion, chosen: UUID | str | None = None) -> Diagnosis:
    """`chosen` is the fact that a person picked from those offered for the question."""
    if question.recall_id:
        steps = [find(accesses_of(actor), question.recall_id, "recall")]
    else:
        steps = list(session_accesses(actor, question.session_id or ""))
    searches = [step for step in steps if step.mode == Access.Mode.SEARCH]
    last = (searches or steps)[-1]
    delivered = {pk for each in searches for pk in {*each.memory_ids} - {*each.withheld_ids}}

    candidates = facts_near(actor, question.text, delivered) if question.text else None
    fact, near = (candidates.meant, candidates.near) if candidates else (None, [])
    if named := chosen or question.memory_id:
        fact = find_fact(actor, named, include_deleted=True)
    found = _diagnose(actor, fact, searches, last) if fact else _without_a_fact(near)
    if fact:
        found.memory_id, found.memory = fact.pk, fact.text
        if found.diagnosis == Miss.NOT_YET and not candidates:
            # An older fact may have said as much.
            near = facts_near(actor, fact.text, delivered).near
    found.nearest = [
        NearFact(
            memory_id=other.pk,
            memory=other.text,
            kind=other.kind,
            state=other.state,
            incident=(other.thread.label or None) if other.thread else None,
            existed=other.recorded_at <= last.at,
            returned=other.pk in delivered,
        )
        for other in [each for each in near if each != fact][:_MOST_OFFERED]
    ]
    return found


def _without_a_fact(near: list[Memory]) -> Diagnosis:
    if near:
        explanation = "No fact says this in these words, but one of the nearest may be meant."
        return Diagnosis(diagnosis=Miss.NOT_IDENTIFIED, explanation=explanation)
    explanation = "No fact in this project says this or anything near it, or ever did."
    return Diagnosis(diagnosis=Miss.NEVER_WRITTEN, explanation=explanation)


def _diagnose(actor: Actor, fact: Memory, searches: list[Access], last: Access) -> Diagnosis:
    history = list(fact.revisions.order_by("number"))
    # However long ago, a search that served the fact is examined.
    older, latest = searches[:-_MOST_SEARCHES_REPLAYED], searches[-_MOST_SEARCHES_REPLAYED:]
    serving = [each for each in older if fact.pk in each.memory_ids][-_MOST_SEARCHES_REPLAYED:]
    outcomes = [
        outcome
        for search in reversed([*serving, *latest])
        if (outcome := outcome_of(Replay(actor, search), history))
    ]
    if outcomes:
        return max(outcomes, key=lambda each: (_CLOSENESS[each.diagnosis], each.score or 0))
    if history[0].at > last.at:
        found = not_yet(history[0])
        found.evidence.append(
            f"The last {'search' if searches else 'step'} was at {in_utc(last.at)}."
        )
        return found
    evidence = [f"Searched for: {search.query[:200]}" for search in latest]
    if older:
        evidence.append(f"Only the last {len(latest)} of {len(searches)} searches were replayed.")
    if fact.purged:
        evidence.append("The fact has been purged, so no replay can find it.")
    return Diagnosis(
        diagnosis=Miss.NEVER_SEARCHED,
        explanation="No search was about this fact." if searches else "Nothing was searched for.",
        evidence=evidence,
    )
