"""The steps from a query to its matches: retrieve, rescore, cut and load."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Project
from incidents.graph.expansion import Lead, leads_by_error, leads_from
from incidents.models import Attempt, Incident
from incidents.recall.hidden import without_guesses
from incidents.recall.schemas import RecallRequest, Source
from incidents.recall.service_notes import service_notes
from incidents.recall.trust import standing_of, standings_of_incidents, with_trust
from incidents.record.queries import load_incidents
from incidents.record.replies import Presenter
from incidents.runbooks.matching import Shelf
from incidents.runbooks.replies import RunbookMatch
from memory.models import Memory, Origin
from memory.search.engine import rank
from memory.search.results import FactHit, ThreadHit

# Trust may lift a match from below the limit, so a few more are ranked than are shown.
_SPARE = 3
_LEAST_RANKED = 8


@dataclass
class IncidentMatch:
    incident: Incident
    hit: ThreadHit
    source: Source = "vector"
    path: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Candidates:
    """Best first, once they have been rescored."""

    facts: list[FactHit]
    incidents: list[IncidentMatch]
    leads: dict[UUID, Lead]
    # Those that matched, those that leads reach, and those that the facts belong to.
    known_incidents: dict[UUID, Incident]
    degraded: list[str]
    hidden: FactHit | None
    runbooks: list[tuple[Memory, RunbookMatch]]


@dataclass(frozen=True)
class Matches:
    """Best first. Facts past the limit are not shown, but tell what in an incident matched."""

    query: str
    facts: list[FactHit]
    incidents: list[IncidentMatch]
    presenter: Presenter
    # The attempt that a fact is part of.
    attempts: dict[UUID, Attempt]
    degraded: list[str]
    hidden: FactHit | None
    service_notes: list[Memory]
    runbooks: list[tuple[Memory, RunbookMatch]]


def is_weak(score: float) -> bool:
    return score < settings.WEAK_MATCH


def retrieve(actor: Actor, also: Sequence[Project], request: RecallRequest) -> Candidates:
    projects = [actor.project, *also]
    ranked = max(request.limit + _SPARE, _LEAST_RANKED)
    filters, wider = request.as_filter(), without_guesses(request)
    shelf = Shelf.of(projects[0].pk, request.service) if request.is_open_question else Shelf({})
    ranking = rank(
        actor, request.query, filters, ranked, also=also, wider=wider, runbooks=shelf.filter
    )
    leads = _leads(projects, request, ranking.threads)
    threads = {hit.thread_id for hit in ranking.threads} | leads.keys()
    threads |= {hit.fact.thread_id for hit in ranking.facts if hit.fact.thread_id}
    known = load_incidents([project.pk for project in projects], threads, request.as_of)
    found = [IncidentMatch(known[h.thread_id], h) for h in ranking.threads if h.thread_id in known]
    runbooks = shelf.matches(request.query, ranking.runbooks)
    return Candidates(
        ranking.facts, found, leads, known, ranking.degraded, ranking.hidden, runbooks
    )


def rescore(found: Candidates, request: RecallRequest) -> Candidates:
    """By trust, and then by links."""
    now = request.as_of or timezone.now()
    for hit in found.facts:
        hit.score = with_trust(hit.score, standing_of(hit.fact), now - hit.fact.occurred_at)
    standings = standings_of_incidents([match.incident for match in found.incidents], request.as_of)
    for match in found.incidents:
        age = now - match.incident.occurred_at
        match.hit.score = with_trust(match.hit.score, standings[match.incident.pk], age)
    return replace(
        found,
        facts=sorted(found.facts, key=lambda hit: -hit.score),
        incidents=sorted(_with_leads(found), key=lambda match: -match.hit.score),
    )


def cut_to_incidents(found: Candidates, limit: int) -> Candidates:
    return replace(found, incidents=found.incidents[:limit])


def cut_to_facts(found: Candidates, limit: int) -> Candidates:
    """An incident that no fact in the reply belongs to must not decide the recommendation."""
    threads = {hit.fact.thread_id for hit in found.facts[:limit]}
    incidents = [match for match in found.incidents if match.incident.pk in threads]
    return replace(found, facts=found.facts[:limit], incidents=incidents)


def load(actor: Actor, found: Candidates, request: RecallRequest, *, in_full: bool) -> Matches:
    """With `in_full` the matching incidents get all their entries; any other only its lessons."""
    matched = {match.incident.pk for match in found.incidents}
    of_facts = {hit.fact.thread_id for hit in found.facts[: request.limit]} - matched
    notes = service_notes(
        actor,
        request,
        close=[hit.fact for hit in found.facts if not is_weak(hit.score)],
        weak=[hit.fact for hit in found.facts if is_weak(hit.score)],
        told={match.incident.pk for match in found.incidents if not is_weak(match.hit.score)},
    )
    presenter = Presenter.load(
        [*(hit.fact for hit in found.facts), *notes],
        [match.incident for match in found.incidents],
        [incident for pk, incident in found.known_incidents.items() if pk in of_facts],
        request.as_of,
        lessons_only=not in_full,
    )
    attempts = _attempts_by_fact(presenter, matched)
    return Matches(
        request.query,
        found.facts,
        found.incidents,
        presenter,
        attempts,
        found.degraded,
        found.hidden,
        notes,
        found.runbooks,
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
        matched |= set(
            Incident.objects.filter(wanted, pk__in=new, restricted=False).values_list(
                "pk", flat=True
            )
        )
    return {thread: lead for thread, lead in leads.items() if thread in matched}


def _with_leads(found: Candidates) -> list[IncidentMatch]:
    """A link confirms a match, or brings in an incident that the words alone did not."""
    known = found.known_incidents
    matches = {match.incident.pk: match for match in found.incidents}
    for thread in found.leads.keys() & known.keys():
        lead, incident, match = found.leads[thread], known[thread], matches.get(thread)
        start = [known[lead.seed].label] if lead.seed in known else []
        path = [*start, lead.step, incident.label]
        if match and match.hit.score >= min(lead.score or 1, settings.WEAK_MATCH):
            match.source, match.path = "both", path
        elif lead.score:
            why = f"Linked to {start[0]}" if start else f"Shares {lead.step}"
            matches[thread] = IncidentMatch(
                incident, ThreadHit(thread, lead.score, why), "graph", path
            )
    return list(matches.values())


def _attempts_by_fact(presenter: Presenter, incident_ids: set[UUID]) -> dict[UUID, Attempt]:
    tried = [
        pk for pk in incident_ids if any(f.origin == Origin.ATTEMPT for f in presenter.entries[pk])
    ]
    if not tried:
        return {}
    return {
        fact: attempt
        for attempt in Attempt.objects.filter(symptom__thread__in=tried).select_related(
            "fix", "reused_fix"
        )
        for fact in (attempt.symptom_id, attempt.diagnosis_id, attempt.fix_id)
        if fact
    }
