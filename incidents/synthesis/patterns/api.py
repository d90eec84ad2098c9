from functools import partial
from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.done import Done
from foundation.pagination import Page, paginate
from incidents.synthesis.patterns import actions
from incidents.synthesis.patterns.queries import (
    PatternQuery,
    list_patterns,
    pattern_holding,
    pattern_of,
)
from incidents.synthesis.patterns.replies import Pattern, PatternChanged, present_patterns


@endpoint(Right.READ)
def get_patterns(actor: Actor, query: PatternQuery) -> Page[Pattern]:
    """Recurring problems, with what their incidents share."""
    return paginate(list_patterns(actor, query), query, partial(present_patterns, actor))


@endpoint(Right.READ)
def get_pattern(actor: Actor, incident_id: str) -> Pattern:
    """The recurring problem that an incident belongs to."""
    return present_patterns(actor, [pattern_of(actor, incident_id)])[0]


@endpoint(Right.LEAD)
def name_pattern(actor: Actor, body: actions.PatternNaming, incident_id: str) -> PatternChanged:
    """Name the pattern that an incident belongs to."""
    return _changed(actor, actions.name_pattern(actor, incident_id, body))


@endpoint(Right.LEAD)
def add_to_pattern(actor: Actor, body: actions.PatternMember, incident_id: str) -> PatternChanged:
    """Put another incident in this incident's pattern, or make a pattern of the two."""
    return _changed(actor, actions.add_to_pattern(actor, incident_id, body.incident))


@endpoint(Right.LEAD)
def remove_from_pattern(actor: Actor, incident_id: str, other_id: str) -> PatternChanged:
    """Take an incident out of this incident's pattern, for good."""
    return _changed(actor, actions.remove_from_pattern(actor, incident_id, other_id))


def _changed(actor: Actor, done: Done[UUID]) -> PatternChanged:
    group = pattern_holding(actor, done.value)
    pattern = present_patterns(actor, [group])[0] if group else None
    return PatternChanged(change_id=done.change_id, pattern=pattern, redacted=done.redacted)


urlpatterns = [
    path("patterns/", resource(get=get_patterns)),
    path("patterns/<str:incident_id>/", resource(get=get_pattern, patch=name_pattern)),
    path("patterns/<str:incident_id>/incidents/", resource(post=add_to_pattern)),
    path(
        "patterns/<str:incident_id>/incidents/<str:other_id>/", resource(delete=remove_from_pattern)
    ),
]
