"""Fixes that worked elsewhere for the same kind of error.

Nothing is stored across projects, so a project that stops sharing disappears at once.
"""

from django.db.models import Q
from pydantic import Field

from accounts.actor import Actor
from accounts.models import Project
from foundation.schema import Input, Name, Reply
from incidents.graph.related import RelatedAttempt, related_attempt
from incidents.graph.walk import MOST_HOPS, walk
from incidents.models import Attempt
from incidents.record.queries import live_attempts
from memory.access_log import log_read
from memory.models import Link, State

_MOST_STARTS = 20


class SharedQuery(Input):
    error_category: Name
    response_code: Name | None = None
    fix_type: Name | None = None
    current_project: Name | None = Field(None, description="The system to leave out.")
    max_hops: int = Field(2, ge=1, le=MOST_HOPS)
    limit: int = Field(5, ge=1, le=100)


class SharedPatterns(Reply):
    # The projects that were looked in.
    projects: list[str]
    matches: list[RelatedAttempt]


def may_read_shared(actor: Actor) -> bool:
    """A key must have been given the right; a signed-in person needs the engineer role."""
    return actor.key.reads_shared if actor.key else actor.can_write


def projects_in_view(actor: Actor) -> list[Project]:
    if not may_read_shared(actor):
        return [actor.project]
    sharing = Project.objects.filter(
        organisation=actor.project.organisation_id, shares_patterns=True
    )
    return [actor.project, *sharing.exclude(pk=actor.project.pk).order_by("name")]


def shared_patterns(actor: Actor, query: SharedQuery) -> SharedPatterns:
    projects = projects_in_view(actor)
    same_error = Q(error_category__iexact=query.error_category)
    if query.response_code:
        same_error &= Q(response_code=query.response_code)
    attempts = live_attempts(projects).order_by("-fix__worked_count", "-created_at")
    wanted = attempts.filter(Q(fix=None) | Q(fix__state=State.CURRENT), outcome=Attempt.RESOLVED)
    if query.fix_type:
        wanted = wanted.filter(fix_type__iexact=query.fix_type)
    if query.current_project:
        wanted = wanted.exclude(
            project=actor.project, symptom__thread__incident__system__iexact=query.current_project
        )
    found = {each: [each.error_pattern] for each in wanted.filter(same_error)[: query.limit]}
    if len(found) < query.limit and query.max_hops > 1:
        starts = attempts.filter(same_error, project=actor.project)[:_MOST_STARTS]
        patterns = {attempt.symptom_id: attempt.error_pattern for attempt in starts}
        routes = {
            route.end: [patterns[route.nodes[0]], *route.steps]
            for route in walk(actor.project.pk, Link.Level.FACT, patterns, query.max_hops - 1)
            if set(route.types) == {Link.Type.SIMILAR_TO}
        }
        for attempt in wanted.filter(symptom__in=routes)[: query.limit - len(found)]:
            found[attempt] = routes[attempt.symptom_id]
    ours = [fact for each in found if each.project_id == actor.project.pk for fact in each.facts]
    log_read(actor, "shared patterns", ours, filters=query.model_dump(exclude_defaults=True))
    return SharedPatterns(
        projects=[project.slug for project in projects],
        matches=[related_attempt(attempt, path) for attempt, path in found.items()],
    )
