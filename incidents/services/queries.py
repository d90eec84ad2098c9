"""What is on record for each service."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from accounts.actor import Actor
from foundation.schema import Reply
from incidents.record.dismissed import dismissed_among
from incidents.record.queries import incidents_of
from memory.facts.filters import FactFilter
from memory.facts.queries import facts_of, matching, threads_of
from memory.facts.services import all_services_of
from memory.models import Kind, Memory, Service, State

# What holds for a service whichever incident taught it.
STANDING_KINDS = [Kind.GOTCHA, Kind.CONSTRAINT, Kind.DECISION]


class ServiceSummary(Reply):
    id: UUID
    name: str
    aliases: list[str]
    incidents: int
    open_incidents: int
    facts: int
    last_incident_at: datetime | None


def services_of(actor: Actor) -> QuerySet[Service]:
    return all_services_of(actor).filter(merged_into=None).order_by("name")


def services_in_use(actor: Actor) -> QuerySet[Service]:
    """A service whose records were all deleted or undone is listed again if they come back."""
    threads, facts = (
        rows.filter(service=OuterRef("pk")).exclude(state=State.DELETED)
        for rows in (threads_of(actor), facts_of(actor))
    )
    return services_of(actor).filter(Exists(threads) | Exists(facts))


def summarise(actor: Actor, services: QuerySet[Service]) -> list[ServiceSummary]:
    current = incidents_of(actor).filter(state=State.CURRENT, service__in=services)
    rows = current.values_list("service").annotate(
        Count("pk"), open=Count("pk", Q(is_open=True)), last=Max("occurred_at")
    )
    incidents = {service: counts for service, *counts in rows}
    facts = matching(actor, FactFilter()).filter(service__in=services)
    fact_counts = dict(facts.values_list("service").annotate(Count("pk")))
    summaries = []
    for service in services.prefetch_related("aliases"):
        total, still_open, last = incidents.get(service.pk, (0, 0, None))
        summaries.append(
            ServiceSummary(
                id=service.pk,
                name=service.name,
                aliases=sorted({alias.name for alias in service.aliases.all()} - {service.name}),
                incidents=total,
                open_incidents=still_open,
                facts=fact_counts.get(service.pk, 0),
                last_incident_at=last,
            )
        )
    return summaries


def facts_about(actor: Actor, service: str, kinds: list[Kind], limit: int) -> list[Memory]:
    """The most proven first, then the newest."""
    facts = matching(actor, FactFilter(service=service, kind=kinds))
    if Kind.FIX in kinds or Kind.ROOT_CAUSE in kinds:
        facts = facts.exclude(pk__in=dismissed_among(facts))
    return list(facts.order_by("-worked_count", "-occurred_at", "position")[:limit])


def filter_choices(actor: Actor) -> dict[str, Any]:
    """The options of the filters that pages share."""
    return {
        "services": [
            (name, name) for name in services_in_use(actor).values_list("name", flat=True)
        ],
        "kinds": Kind.choices,
        "states": [state for state in State.values if state != State.CURRENT],
    }
