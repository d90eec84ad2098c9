"""The issues around an incident or an attempt, with their error and fix patterns."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import Field

from accounts.actor import Actor
from foundation.schema import Input, Reply
from incidents.graph.walk import MOST_HOPS, walk
from incidents.models import Attempt
from incidents.record.attempt_replies import AttemptOut, present_attempt
from incidents.record.queries import (
    find_attempt,
    live_attempts,
    load_incidents,
    merge_chain,
    surviving_incident,
)
from incidents.record.replies import IncidentBrief, Presenter
from memory.access_log import log_read
from memory.models import Link, State


class Reach(Input):
    max_hops: int = Field(2, ge=1, le=MOST_HOPS)
    limit: int = Field(20, ge=1, le=100)


class ErrorPattern(Reply):
    error_category: str
    response_code: str


class FixPattern(Reply):
    fix_type: str
    component_type: str


class Patterned(Reply):
    error_patterns: list[ErrorPattern]
    fix_patterns: list[FixPattern]


class RelatedIncident(Patterned, IncidentBrief):
    hops: int
    # The incident that this one was reached from, and the link that led here.
    via: UUID
    link: str
    reason: str
    path: list[str]


class RelatedIncidents(Patterned):
    incident: IncidentBrief
    related: list[RelatedIncident]


class RelatedAttempt(AttemptOut):
    project: str
    incident: str
    system: str
    system_alias: str
    service: str | None
    path: list[str]


class RelatedAttempts(Patterned):
    attempt_id: UUID
    system: str
    related: list[RelatedAttempt]


def _patterns(attempts: Iterable[Attempt]) -> Patterned:
    tried = [present_attempt(attempt) for attempt in attempts]
    errors = {(a.error_category, a.response_code) for a in tried if a.error_category}
    fixes = {
        (a.fix_type, a.component_type)
        for a in tried
        if a.fix_type and a.outcome == Attempt.RESOLVED and (a.fix or not a.fix_id)
    }
    return Patterned(
        error_patterns=[ErrorPattern(error_category=c, response_code=r) for c, r in sorted(errors)],
        fix_patterns=[FixPattern(fix_type=f, component_type=c) for f, c in sorted(fixes)],
    )


def related_to_incident(
    actor: Actor, incident_id: UUID | str | int, reach: Reach
) -> RelatedIncidents:
    start = surviving_incident(actor, incident_id)
    routes = walk(actor.project.pk, Link.Level.THREAD, [start.pk], reach.max_hops)
    incidents = load_incidents([actor.project.pk], [route.end for route in routes])
    routes = [route for route in routes if route.end in incidents][: reach.limit]
    shown = [start, *(incidents[route.end] for route in routes)]
    labels = {incident.pk: incident.label for incident in (start, *incidents.values())}
    presenter = Presenter.of(incidents=shown)
    attempts = list(
        live_attempts([actor.project]).filter(symptom__thread__in=[i.pk for i in shown])
    )
    log_read(actor, "related", [], threads=[incident.pk for incident in shown])

    def patterns(thread: UUID) -> Patterned:
        return _patterns(attempt for attempt in attempts if attempt.symptom.thread_id == thread)

    related = [
        RelatedIncident(
            **vars(presenter.brief(incidents[route.end])),
            **vars(patterns(route.end)),
            hops=route.hops,
            via=route.nodes[-2],
            link=route.types[-1],
            reason=route.reasons[-1],
            path=[
                start.label,
                *(
                    part
                    for step, node in zip(route.steps, route.nodes[1:], strict=True)
                    for part in (step, labels.get(node, "…"))
                ),
            ],
        )
        for route in routes
    ]
    brief = presenter.brief(start)
    return RelatedIncidents(incident=brief, related=related, **vars(patterns(start.pk)))


def related_attempt(attempt: Attempt, path: list[str]) -> RelatedAttempt:
    """The attempt must come from `live_attempts`."""
    thread = attempt.symptom.thread
    assert thread is not None
    return RelatedAttempt(
        **vars(present_attempt(attempt)),
        project=attempt.project.slug,
        incident=thread.label,
        system=thread.incident.system,
        system_alias=thread.incident.details.get("system_alias", ""),
        service=attempt.symptom.service.name if attempt.symptom.service else None,
        path=path,
    )


def related_to_attempt(
    actor: Actor, attempt_id: UUID | str, reach: Reach, *, in_other_systems: bool = False
) -> RelatedAttempts:
    start = find_attempt(actor, attempt_id)
    starts = [start.symptom_id] if start.symptom.state == State.CURRENT else []
    routes = walk(actor.project.pk, Link.Level.FACT, starts, reach.max_hops)
    reached = live_attempts([actor.project]).filter(symptom__in=[route.end for route in routes])
    system = merge_chain(actor, start.incident)[-1].system
    if in_other_systems:
        reached = reached.exclude(symptom__thread__incident__system__iexact=system)
    attempts = {attempt.symptom_id: attempt for attempt in reached}
    routes = [route for route in routes if route.end in attempts][: reach.limit]
    log_read(actor, "related", [fact for route in routes for fact in attempts[route.end].facts])
    return RelatedAttempts(
        attempt_id=start.pk,
        system=system,
        related=[related_attempt(attempts[route.end], route.steps) for route in routes],
        **vars(_patterns([start] if starts else [])),
    )
