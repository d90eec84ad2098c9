"""How much waits in each part of review."""

from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.actor import Actor
from memory.facts.filters import FactFilter
from memory.facts.queries import matching
from memory.models import KeyChange, Memory
from memory.review.agents.held import held_facts
from memory.review.queries import Cluster


def awaiting_verification(actor: Actor) -> QuerySet[Memory]:
    return matching(actor, FactFilter(awaiting_verification=True)).order_by("-use_count", "pk")


def tab_counts(actor: Actor, clusters: list[Cluster]) -> dict[str, int]:
    deferred = sum(1 for cluster in clusters if cluster.deferred_until)
    return {
        "due_count": len(clusters) - deferred,
        "deferred_count": deferred,
        "request_count": awaiting_verification(actor).count(),
    }


def agents_changes(request: HttpRequest) -> dict[str, Any]:
    """The held changes and large deletions that await a lead. Only pages that show it ask."""

    @cache
    def count() -> int:
        actor = getattr(request, "actor", None)
        if not (actor and actor.can_lead):
            return 0
        deletions = KeyChange.objects.filter(project=actor.project, announced=True).values("key")
        return held_facts(actor).values("held_in").union(deletions).count()

    return {"agents_changes": count}
