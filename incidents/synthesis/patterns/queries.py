"""A project's patterns, as lists of their incidents."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from accounts.actor import Actor
from foundation.errors import NotFound
from foundation.pagination import Paging
from foundation.schema import Name
from foundation.work.queue import pending_jobs
from incidents.models import PatternName, Placement
from incidents.recall.problems import problems_among
from incidents.record.queries import IncidentName, incidents_of, surviving_incident
from memory.facts.filters import service_condition
from memory.models import State


class PatternQuery(Paging):
    service: Name | None = None
    order: Literal["count", "time_lost", "latest"] = "count"


@dataclass(frozen=True)
class Group:
    key: UUID
    # Whether a lead has changed it. Only then does its key last.
    is_kept: bool
    name: str
    # Oldest first.
    members: list[UUID]
    # One key for the members that had one cause.
    causes: dict[UUID, UUID]
    last_seen: datetime
    minutes: list[float]


def list_patterns(actor: Actor, query: PatternQuery) -> list[Group]:
    groups = [group for group in all_groups(actor) if len(group.members) > 1]
    if query.service:
        on_service = incidents_of(actor).filter(service_condition(query.service))
        wanted = set(on_service.values_list("pk", flat=True))
        groups = [group for group in groups if wanted.intersection(group.members)]
    groups.sort(key=lambda group: group.last_seen, reverse=True)
    if query.order != "latest":
        groups.sort(key=lambda group: -sum(group.minutes))
    if query.order == "count":
        groups.sort(key=lambda group: -len(group.members))
    return groups


def is_regrouping(actor: Actor) -> bool:
    """Whether the worker has yet to group some incident, as after an import or an upgrade."""
    placed = Placement.objects.filter(project=actor.project).values("pk")
    unplaced = (
        incidents_of(actor).filter(state=State.CURRENT, restricted=False).exclude(pk__in=placed)
    )
    owed = pending_jobs().filter(kind="regroup", subject=str(actor.project.pk))
    return owed.exists() or unplaced.exists()


def pattern_of(actor: Actor, incident_id: IncidentName) -> Group:
    incident = surviving_incident(actor, incident_id)
    if group := pattern_holding(actor, incident.pk):
        return group
    raise NotFound(f"{incident.label} is not part of a recurring problem.")


def pattern_holding(actor: Actor, incident_id: UUID) -> Group | None:
    holding = (group for group in all_groups(actor) if incident_id in group.members)
    return next((group for group in holding if len(group.members) > 1), None)


def all_groups(actor: Actor) -> list[Group]:
    """Every current incident that is not restricted is in one, if only alone."""
    current = (
        incidents_of(actor)
        .filter(state=State.CURRENT, restricted=False)
        .order_by("occurred_at", "number")
    )
    rows = current.values_list("pk", "occurred_at", "ended_at")
    spans = {pk: (start, end) for pk, start, end in rows}
    problems = problems_among(spans)
    names = dict(PatternName.objects.filter(project=actor.project).values_list("pattern", "name"))
    by_key = defaultdict(list)
    for pk in spans:
        by_key[problems.keys[pk]].append(pk)
    return [
        Group(
            key=key,
            is_kept=key in problems.kept,
            name=names.get(key, ""),
            members=members,
            causes={pk: problems.causes[pk] for pk in members if pk in problems.causes},
            last_seen=spans[members[-1]][0],
            minutes=[
                (end - start).total_seconds() / 60
                for start, end in map(spans.__getitem__, members)
                if end and end > start
            ],
        )
        for key, members in by_key.items()
    ]
