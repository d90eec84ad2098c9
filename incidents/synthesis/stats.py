"""Counts of sessions (incidents), attempts and facts, overall and by system."""

from collections import Counter, defaultdict

from django.db.models import Count, Q

from accounts.actor import Actor
from foundation.schema import Input, Name, Reply
from incidents.record.queries import attempts_of, incidents_of
from memory.facts.queries import facts_of
from memory.models import Origin, State

IN_PROGRESS = "in_progress"


class StatsQuery(Input):
    system: Name | None = None


class Tally(Reply):
    sessions: int = 0
    # Sessions by outcome; an open one is in_progress.
    outcomes: dict[str, int] = {}
    attempts: int = 0
    attempt_outcomes: dict[str, int] = {}
    verified_attempts: int = 0
    active_attempts: int = 0


class Stats(Tally):
    # The key "" holds the incidents that name no system.
    by_system: dict[str, Tally]
    facts: int
    verified_facts: int
    facts_by_kind: dict[str, int]
    facts_by_state: dict[str, int]


def stats(actor: Actor, query: StatsQuery) -> Stats:
    incidents = incidents_of(actor).filter(state__in=[State.CURRENT, State.ARCHIVED])
    facts = facts_of(actor).exclude(state=State.DELETED).exclude(origin=Origin.RUNBOOK)
    if query.system:
        incidents = incidents.filter(system__iexact=query.system)
        facts = facts.filter(thread__incident__system__iexact=query.system)
    overall = Tally()
    systems: dict[str, Tally] = defaultdict(Tally)

    sessions = incidents.values_list("system", "is_open", "outcome").annotate(n=Count("pk"))
    for system, is_open, outcome, count in sessions:
        for tally in (overall, systems[system]):
            tally.sessions += count
            _add(tally.outcomes, IN_PROGRESS if is_open else outcome or "unknown", count)

    attempts = attempts_of(actor).filter(symptom__thread__in=incidents.values("pk"))
    attempts = attempts.exclude(symptom__state=State.SUPERSEDED, symptom__superseded_by=None)
    checked = Q(fix__verified_at__isnull=False) | Q(fix=None, symptom__verified_at__isnull=False)
    rows = attempts.values_list("symptom__thread__incident__system", "outcome").annotate(
        n=Count("pk"),
        verified=Count("pk", filter=checked),
        active=Count("pk", filter=Q(symptom__state=State.CURRENT)),
    )
    for system, outcome, count, verified, active in rows:
        for tally in (overall, systems[system]):
            tally.attempts += count
            tally.verified_attempts += verified
            tally.active_attempts += active
            _add(tally.attempt_outcomes, outcome, count)

    by_kind: Counter[str] = Counter()
    by_state: Counter[str] = Counter()
    verified_facts = 0
    kinds = facts.values_list("kind", "state").annotate(
        n=Count("pk"), verified=Count("verified_at")
    )
    for kind, state, count, verified in kinds:
        by_state[state] += count
        if state == State.CURRENT:
            by_kind[kind] += count
            verified_facts += verified
    return Stats(
        **vars(overall),
        by_system=dict(sorted(systems.items())),
        facts=by_state[State.CURRENT],
        verified_facts=verified_facts,
        facts_by_kind=by_kind,
        facts_by_state=by_state,
    )


def _add(counts: dict[str, int], name: str, count: int) -> None:
    counts[name] = counts.get(name, 0) + count
