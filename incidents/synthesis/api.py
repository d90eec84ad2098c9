from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from incidents.synthesis.digest import Digest, DigestRequest, digest
from incidents.synthesis.recap import Recap, RecapRequest, recap
from incidents.synthesis.stats import Stats, StatsQuery, stats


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
    path("digest/", resource(post=post_digest)),
    path("recap/", resource(get=get_recap)),
    path("stats/", resource(get=get_stats)),
]
