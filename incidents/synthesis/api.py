from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from foundation.pagination import Page
from incidents.synthesis.digest import Digest, DigestRequest, digest
from incidents.synthesis.patterns import Pattern, PatternQuery, list_patterns, pattern_of
from incidents.synthesis.recap import Recap, RecapRequest, recap
from incidents.synthesis.stats import Stats, StatsQuery, stats


@endpoint(Right.READ)
def get_patterns(actor: Actor, query: PatternQuery) -> Page[Pattern]:
    """Recurring problems, with what their incidents share."""
    return list_patterns(actor, query)


@endpoint(Right.READ)
def get_pattern(actor: Actor, incident_id: str) -> Pattern:
    """The recurring problem that an incident belongs to."""
    return pattern_of(actor, incident_id)


@endpoint(Right.READ, replayable=False)
def post_digest(actor: Actor, body: DigestRequest) -> Digest:
    """What is known about a service or a subject: causes, fixes, gotchas and decisions."""
    return digest(actor, body)


@endpoint(Right.READ)
def get_recap(actor: Actor, query: RecapRequest) -> Recap:
    """What happened lately, by investigation, open ones first."""
    return recap(actor, query)


@endpoint(Right.READ)
def get_stats(actor: Actor, query: StatsQuery) -> Stats:
    """Counts of sessions, attempts and facts, overall and by system."""
    return stats(actor, query)


urlpatterns = [
    path("patterns/", resource(get=get_patterns)),
    path("patterns/<str:incident_id>/", resource(get=get_pattern)),
    path("digest/", resource(post=post_digest)),
    path("recap/", resource(get=get_recap)),
    path("stats/", resource(get=get_stats)),
]
