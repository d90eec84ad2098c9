"""Ranks facts and incidents for a query, and loads what is needed to judge and show them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from pydantic import Field, model_validator

from accounts.models import Project
from foundation.pagination import MAX_LIMIT
from foundation.schema import Name, Text, within
from incidents.graph.expansion import Lead, leads_by_error, leads_from
from incidents.models import Attempt, Incident
from incidents.record.queries import load_incidents
from incidents.record.replies import Presenter
from incidents.record.schemas import Code
from memory.facts.filters import FactFilter
from memory.models import Kind, Memory, Origin
from memory.search.engine import rank
from memory.search.results import FactHit, ThreadHit

# Trust may lift a match from below the limit, so a few more are ranked than are shown.
_SPARE = 3
_LEAST_RANKED = 8
_MOST_TRUST_CAN_ADD = 0.04
_HALF_LIFE_DAYS = 365


class RecallRequest(FactFilter):
    query: Annotated[Text, within("MAX_QUERY_BYTES")]
    limit: int = Field(10, ge=1, le=MAX_LIMIT)
    system: Name | None = None
    error_category: Name | None = Field(
        None, description="Not a filter: also lists incidents whose attempts fixed such an error."
    )
    response_code: Code | None = Field(None, description="Narrows error_category.")

    @model_validator(mode="after")
    def _code_has_category(self) -> Self:
        if self.response_code and not self.error_category:
            raise ValueError("response_code needs error_category")
        return self

    def as_filter(self) -> FactFilter:
        if not self.system:
            return self
        incidents = Incident.objects.filter(system__iexact=self.system).values("pk")
        return self.narrowed(Q(thread__in=incidents), on_threads=Q(pk__in=incidents))


@dataclass
class IncidentMatch:
    incident: Incident
    hit: ThreadHit
    source: str = "vector"
    path: list[str] = field(default_factory=list)


@dataclass
class Matches:
    """Best first."""

    facts: list[FactHit]
    incidents: list[IncidentMatch]
    presenter: Presenter
    # The attempt that a fact is part of.
    attempts: dict[UUID, Attempt]
    degraded: list[str]


def find_matches(
    projects: Sequence[Project], request: RecallRequest, *, in_full: bool = True
) -> Matches:
    """With `in_full`, the first `limit` incidents can be shown with all their entries."""
    ranked = max(request.limit + _SPARE, _LEAST_RANKED)
    ranking = rank(projects, request.query, request.as_filter(), ranked)
    leads = _leads(projects, request, ranking.threads)
    threads = {hit.thread_id for hit in ranking.threads} | leads.keys()
    threads |= {hit.fact.thread_id for hit in ranking.facts if hit.fact.thread_id}
    incidents = load_incidents([project.pk for project in projects], threads, request.as_of)
    found = [
        IncidentMatch(incidents[h.thread_id], h)
        for h in ranking.threads
        if h.thread_id in incidents
    ]
    shown = request.limit if in_full else 0
    now = request.as_of or timezone.now()
    # Most incidents have no track record, so their age alone foretells their places.
    foretold = sorted(found, key=lambda m: -_with_trust(m.hit.score, [], m.incident, now))
    briefly = incidents.keys() - {match.incident.pk for match in foretold[:shown]}
    presenter = Presenter.of(
        [hit.fact for hit in ranking.facts],
        list(incidents.values()),
        request.as_of,
        complete=True,
        briefly=briefly,
    )
    for hit in ranking.facts:
        hit.score = _with_trust(hit.score, [hit.fact], hit.fact, now)
    for match in found:
        entries = presenter.in_force(match.incident.pk)
        match.hit.score = _with_trust(match.hit.score, entries, match.incident, now)
    _follow(leads, found, incidents)
    found.sort(key=lambda match: -match.hit.score)
    if risen := [match.incident for match in found[:shown] if match.incident.pk in briefly]:
        in_whole = Presenter.of(incidents=risen, as_of=request.as_of)
        presenter.entries |= in_whole.entries
        presenter.disputes |= in_whole.disputes
    return Matches(
        sorted(ranking.facts, key=lambda hit: -hit.score),
        found,
        presenter,
        _attempts_by_fact(presenter),
        ranking.degraded,
    )


def _leads(
    projects: Sequence[Project], request: RecallRequest, hits: Sequence[ThreadHit]
) -> dict[UUID, Lead]:
    """Where links lead from the best matches, within the filters. Links have no past."""
    if request.as_of:
        return {}
    leads = leads_from(hits)
    if request.error_category:
        leads = leads_by_error(projects, request.error_category, request.response_code) | leads
    matched = {hit.thread_id for hit in hits}
    new = [thread for thread, lead in leads.items() if thread not in matched and lead.score]
    if new and (wanted := request.as_filter().thread_condition()) is not None:
        matched |= set(Incident.objects.filter(wanted, pk__in=new).values_list("pk", flat=True))
    return {thread: lead for thread, lead in leads.items() if thread in matched}


def _follow(
    leads: dict[UUID, Lead], found: list[IncidentMatch], incidents: dict[UUID, Incident]
) -> None:
    """A link confirms a match, or brings in an incident that the words alone did not."""
    matches = {match.incident.pk: match for match in found}
    for thread in leads.keys() & incidents.keys():
        lead, incident, match = leads[thread], incidents[thread], matches.get(thread)
        start = [incidents[lead.seed].label] if lead.seed in incidents else []
        path = [*start, lead.step, incident.label]
        if match and match.hit.score >= min(lead.score or 1, settings.WEAK_MATCH):
            match.source, match.path = "both", path
        elif lead.score:
            why = f"Linked to {start[0]}" if start else f"Shares {lead.step}"
            if match:
                found.remove(match)
            found.append(IncidentMatch(incident, ThreadHit(thread, lead.score, why), "graph", path))


def _with_trust(
    score: float, facts: Sequence[Memory], dated: Memory | Incident, now: datetime
) -> float:
    """Verification, confirmations and youth settle close calls, and no more than that."""
    verified = any(fact.verified_at for fact in facts)
    record = max((f.worked_count - f.failed_count for f in facts if f.kind == Kind.FIX), default=1)
    confirmed = 1 - 1 / record if record > 0 else -0.5
    youth = 0.5 ** (max((now - dated.occurred_at).days, 0) / _HALF_LIFE_DAYS)
    trust = 0.4 * verified + 0.5 * confirmed + 0.1 * youth
    return round(score + 4 * _MOST_TRUST_CAN_ADD * trust * score * (1 - score), 4)


def _attempts_by_fact(presenter: Presenter) -> dict[UUID, Attempt]:
    tried = {
        thread
        for thread, entries in presenter.entries.items()
        if any(fact.origin == Origin.ATTEMPT for fact in entries)
    }
    if not tried:
        return {}
    return {
        fact: attempt
        for attempt in Attempt.objects.filter(symptom__thread__in=tried)
        for fact in (attempt.symptom_id, attempt.diagnosis_id, attempt.fix_id)
        if fact
    }
