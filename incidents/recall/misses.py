"""Why did it miss? Replays what a session or one recall saw, for the fact that was expected."""

from datetime import datetime
from enum import StrEnum
from typing import Self
from uuid import UUID

from django.conf import settings
from django.db.models import Q
from pydantic import Field, model_validator

from accounts.actor import Actor
from foundation.lookup import find
from foundation.schema import Input, Name, Reply
from foundation.scrubbing import scrub
from incidents.recall.matches import is_weak
from incidents.recall.schemas import RecallRequest
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of, find_fact
from memory.facts.schemas import FactText
from memory.models import Access, Feedback, Memory, Revision, State, Verdict
from memory.search.engine import rank
from memory.trace.queries import accesses_of, placing, session_accesses

# How far down a replayed search looks for the fact.
_REPLAY_DEPTH = 200
_MOST_SEARCHES_REPLAYED = 20


class Miss(StrEnum):
    NEVER_WRITTEN = "never_written"
    WRITTEN_WRONG = "written_wrong"
    NEVER_SEARCHED = "never_searched"
    NOT_RETURNED = "not_returned"
    NOT_USED = "returned_not_used"
    NO_MISS = "used"


class MissQuestion(Input):
    session_id: Name | None = None
    recall_id: UUID | None = None
    memory_id: UUID | None = None
    text: FactText | None = Field(None, description="The expected fact, if its id is not known.")

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.session_id) == bool(self.recall_id):
            raise ValueError("send either session_id or recall_id")
        if bool(self.memory_id) == bool(self.text):
            raise ValueError("send either memory_id or text")
        return self


class Diagnosis(Reply):
    diagnosis: Miss
    explanation: str
    memory_id: UUID | None = None
    # The search that came closest.
    recall_id: UUID | None = None
    hidden_by: str | None = Field(None, description="rank, filter, state, cut or token_budget.")
    rank: int | None = None
    score: float | None = None
    evidence: list[str] = []


def diagnose(actor: Actor, question: MissQuestion) -> Diagnosis:
    question, _ = scrub(question)
    if question.recall_id:
        steps = [find(accesses_of(actor), question.recall_id, "recall")]
    else:
        steps = list(session_accesses(actor, question.session_id or ""))
    searches = [step for step in steps if step.mode == Access.Mode.SEARCH]
    if question.memory_id:
        fact: Memory | None = find_fact(actor, question.memory_id, include_deleted=True)
    else:
        fact = _fact_saying(actor, question.text or "")
    if fact is None:
        return Diagnosis(
            diagnosis=Miss.NEVER_WRITTEN,
            explanation="No fact in this project says this, or ever did.",
        )
    found = _diagnose(actor, fact, searches, (searches or steps)[-1].at)
    found.memory_id = fact.pk
    return found


def _fact_saying(actor: Actor, text: str) -> Memory | None:
    facts = facts_of(actor)
    said = Revision.objects.filter(project=actor.project, text__icontains=text.rstrip("."))
    if (
        quoted := facts.filter(pk__in=said.values("memory"))
        .order_by("state", "recorded_at")
        .first()
    ):
        return quoted
    anything = FactFilter(state=list(State), include_expired=True)
    hits = rank([actor.project], text, anything, 1).facts
    return hits[0].fact if hits and hits[0].score >= settings.STRONG_MATCH else None


def _diagnose(actor: Actor, fact: Memory, searches: list[Access], until: datetime) -> Diagnosis:
    history = list(fact.revisions.order_by("number"))
    then = _revision_at(history, until)
    if then is None:
        return Diagnosis(
            diagnosis=Miss.NEVER_WRITTEN,
            explanation="The fact did not exist yet.",
            evidence=[f"{fact.author} wrote it at {_time(history[0].at)}, after {_time(until)}."],
        )
    if (then.text, then.evidence) != (fact.text, fact.evidence):
        edit = next(later for later in history[then.number :] if later.text == fact.text)
        return Diagnosis(
            diagnosis=Miss.WRITTEN_WRONG,
            explanation="The fact said something else then, and has been changed since.",
            evidence=[
                f"Revision {then.number} said: {then.text}",
                f"{edit.actor_name} changed it at {_time(edit.at)} to: {fact.text}",
            ],
        )
    outcomes = [
        outcome
        for search in reversed(searches[-_MOST_SEARCHES_REPLAYED:])
        if (revision := _revision_at(history, search.at))
        if (outcome := _outcome(actor, search, revision))
    ]
    if outcomes:
        closeness = list(Miss)
        return max(outcomes, key=lambda each: (closeness.index(each.diagnosis), each.score or 0))
    return Diagnosis(
        diagnosis=Miss.NEVER_SEARCHED,
        explanation="No search was about this fact." if searches else "Nothing was searched for.",
        evidence=[f"Searched for: {search.query[:200]}" for search in searches],
    )


def _revision_at(history: list[Revision], moment: datetime) -> Revision | None:
    return next((revision for revision in reversed(history) if revision.at <= moment), None)


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"


def _outcome(actor: Actor, search: Access, then: Revision) -> Diagnosis | None:
    """What one search did with the fact; None if it was about something else."""
    placed = [placing(search, "facts", then.memory_id), placing(search, "threads", then.thread_id)]
    outcome: Diagnosis | None
    place: int | None
    if then.memory_id in search.memory_ids:
        place, score = max(filter(None, placed), key=lambda pair: pair[1], default=(1, 1.0))
        outcome = _when_served(search, then, score)
    else:
        outcome, place, score = _when_not_served(actor, search, then)
    # Every search lists its nearest facts, so a very low score means that it sought another thing.
    if outcome is None or (outcome.diagnosis != Miss.NO_MISS and score < settings.WEAK_MATCH / 2):
        return None
    outcome.recall_id, outcome.rank, outcome.score = search.pk, place, score
    outcome.evidence.insert(0, f"Searched at {_time(search.at)} for: {search.query[:200]}")
    return outcome


def _hidden(by: str, explanation: str) -> Diagnosis:
    return Diagnosis(diagnosis=Miss.NOT_RETURNED, hidden_by=by, explanation=explanation)


def _when_served(search: Access, then: Revision, score: float) -> Diagnosis:
    about_it = Q(recall_id=search.pk)
    if search.session_id:
        about_it |= Q(session_id=search.session_id, at__gte=search.at)
    reports = list(Feedback.objects.filter(about_it, memory=then.memory_id))
    evidence = [f"{report.actor_name} reported it as {report.verdict}." for report in reports]
    if any(report.verdict != Verdict.WRONG for report in reports):
        explanation = "The fact was returned and reported as used."
        return Diagnosis(diagnosis=Miss.NO_MISS, explanation=explanation, evidence=evidence)
    if is_weak(score):
        cut = settings.WEAK_MATCH
        return _hidden(
            "cut", f"It scored {score:.2f}, under the cut of {cut:.2f}, so it was marked weak."
        )
    if then.memory_id in search.withheld_ids:
        return _hidden("token_budget", "It was found, but did not fit the reply's token budget.")
    explanation = "The fact was returned, but nobody reported using it."
    return Diagnosis(diagnosis=Miss.NOT_USED, explanation=explanation, evidence=evidence)


def _when_not_served(
    actor: Actor, search: Access, then: Revision
) -> tuple[Diagnosis | None, int | None, float]:
    request = RecallRequest.model_validate({"as_of": search.at, **search.filters, "query": "-"})
    filters, row = request.as_filter(), Revision.objects.filter(pk=then.pk)
    conditions = filters.conditions(recall=True)
    failed = [name for name, condition in conditions.items() if not row.filter(condition).exists()]
    if failed:
        widest = FactFilter(state=list(State), include_expired=True, as_of=request.as_of)
        filters = widest.model_copy(update={"kind": [then.kind]}) if then.lapsed else widest
    hits = rank([actor.project], search.query, filters, _REPLAY_DEPTH).facts
    ids = [hit.fact.pk for hit in hits]
    if then.memory_id not in ids:
        return None, None, 0.0
    place = ids.index(then.memory_id) + 1
    return _what_hid(failed, request, then, place), place, hits[place - 1].score


def _what_hid(failed: list[str], request: RecallRequest, then: Revision, place: int) -> Diagnosis:
    states = {"state": then.state, "expiry": "expired", "lapsed": "a closed incident's hypothesis"}
    if state := next((states[name] for name in failed if name in states), None):
        return _hidden("state", f"The fact was {state} at the time.")
    if failed:
        chosen = request.chosen() | {"system": request.system}
        names = ["system" if name == "other" else name for name in failed]
        shown = ", ".join(f"{name}={chosen.get(name)}" for name in names)
        return _hidden("filter", f"The search's filter left it out: {shown}.")
    if place > request.limit:
        return _hidden("rank", f"It ranked {place}, and the search asked for {request.limit}.")
    return _hidden(
        "rank",
        f"It ranks {place} when the search is replayed. At the time it may have been waiting for "
        "its embedding, or outside a mem0 filter, which the log does not keep.",
    )
