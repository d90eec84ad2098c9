"""Recurring problems: groups of alike incidents, and what they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import NotFound
from foundation.pagination import Page, Paging, paginate
from foundation.schema import Name
from incidents.graph.clusters import cluster
from incidents.models import Incident
from incidents.recall.briefing import Briefing, brief
from incidents.recall.statements import Statement, Statements, said_in
from incidents.record.queries import incidents_of, load_incidents, surviving_incident
from incidents.record.replies import IncidentBrief, Presenter
from memory.access_log import log_read
from memory.facts.filters import service_condition
from memory.models import Basis, Link, State
from precedent_client.sentences import shorten

LEAST_MEAN_LIKENESS = 0.55


class PatternQuery(Paging):
    service: Name | None = None
    order: Literal["count", "time_lost", "latest"] = "count"


class Pattern(Briefing):
    # The id of its earliest incident.
    id: UUID
    # The title of its most typical incident.
    title: str
    summary: str
    services: list[str]
    first_seen: datetime
    last_seen: datetime
    # Summed over the `timed_incidents` that have both a start and an end.
    minutes_lost: int
    timed_incidents: int
    # Oldest first.
    incidents: list[IncidentBrief]

    @property
    def time_lost(self) -> str:
        hours, minutes = divmod(self.minutes_lost, 60)
        return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@dataclass(frozen=True)
class _Group:
    members: list[UUID]
    typical: UUID
    last_seen: datetime
    minutes: list[float]


def list_patterns(actor: Actor, query: PatternQuery) -> Page[Pattern]:
    groups = _groups(actor)
    if query.service:
        on_service = incidents_of(actor).filter(service_condition(query.service))
        wanted = set(on_service.values_list("pk", flat=True))
        groups = [group for group in groups if wanted.intersection(group.members)]
    groups.sort(key=lambda group: group.last_seen, reverse=True)
    if query.order != "latest":
        groups.sort(key=lambda group: -sum(group.minutes))
    if query.order == "count":
        groups.sort(key=lambda group: -len(group.members))
    return paginate(groups, query, lambda shown: _present(actor, shown))


def pattern_of(actor: Actor, incident_id: UUID | str | int) -> Pattern:
    incident = surviving_incident(actor, incident_id)
    for group in _groups(actor):
        if incident.pk in group.members:
            return _present(actor, [group])[0]
    raise NotFound(f"{incident.label} is not part of a recurring problem.")


def _groups(actor: Actor) -> list[_Group]:
    current = incidents_of(actor).filter(state=State.CURRENT)
    spans = {
        pk: (start, end) for pk, start, end in current.values_list("pk", "occurred_at", "ended_at")
    }
    links = Link.objects.filter(
        project=actor.project, type__in=[Link.Type.SIMILAR_TO, Link.Type.RECURRENCE_OF]
    ).filter(level=Link.Level.THREAD)
    edges = sorted(
        (source, target, score or 0.0)
        for source, target, score in links.values_list("source_id", "target_id", "score")
        if source in spans and target in spans
    )
    ties: Counter[UUID] = Counter()
    for source, target, score in edges:
        ties.update({source: round(score * 100), target: round(score * 100)})
    groups = []
    for members in cluster(edges, LEAST_MEAN_LIKENESS):
        members.sort(key=lambda member: spans[member][0])
        timed = [
            (start, end) for start, end in map(spans.__getitem__, members) if end and end > start
        ]
        minutes = [(end - start).total_seconds() / 60 for start, end in timed]
        typical = max(members, key=ties.__getitem__)
        groups.append(_Group(members, typical, spans[members[-1]][0], minutes))
    return groups


def _present(actor: Actor, groups: Sequence[_Group]) -> list[Pattern]:
    incidents = load_incidents([actor.project.pk], [pk for group in groups for pk in group.members])
    presenter = Presenter.of(incidents=list(incidents.values()))
    said = [said_in({pk: presenter.summary(pk) for pk in g.members}, presenter) for g in groups]
    statements = Statements((each for its_own in said for each in its_own), presenter)
    log_read(actor, "patterns", [], threads=incidents.keys())
    patterns = []
    for group, its_own in zip(groups, said, strict=True):
        members: list[Incident] = [incidents[pk] for pk in group.members]
        briefing = brief(its_own, len(members), statements)
        patterns.append(
            Pattern(
                **vars(briefing),
                id=members[0].pk,
                title=incidents[group.typical].title,
                summary=_summary(briefing),
                services=sorted({each.service.name for each in members if each.service}),
                first_seen=members[0].occurred_at,
                last_seen=group.last_seen,
                minutes_lost=round(sum(group.minutes)),
                timed_incidents=len(group.minutes),
                incidents=[presenter.brief(each) for each in members],
            )
        )
    return patterns


def _summary(briefing: Briefing) -> str:
    """Only what two or more of the incidents share."""
    firsts = [*briefing.likely_causes[:1], *briefing.fixes_that_worked[:1], *briefing.dead_ends[:1]]
    shared = [_sentence(each) for each in firsts if each.count > 1]
    alone = f"{briefing.incident_count} incidents look alike; no cause or fix is recorded twice."
    return " ".join(shared) or alone


def _sentence(statement: Statement) -> str:
    tally = statement.tally.partition(", because")[0].capitalize()
    basis = " (inferred)" if statement.basis == Basis.INFERRED else ""
    return f"{tally}{basis}: {shorten(statement.text, 200).rstrip('.')}."
