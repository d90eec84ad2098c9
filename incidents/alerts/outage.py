"""Which outage an alert is part of. When in doubt it stands apart: a person can merge two
incidents, but a symptom in the wrong one makes recall offer the wrong fix."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from foundation.errors import Conflict, NotFound
from incidents.alerts.payloads import Signal
from incidents.models import Alert, Incident
from incidents.record.queries import incidents_of, surviving_incident
from memory.facts.filters import service_condition
from memory.models import Revision, State, ThreadRevision

# An investigation on the same service that was worked on this close to an alert is about it,
_SAME_OUTAGE = timedelta(hours=2)
# unless it began this long before the alert did, and nobody has just taken it up.
_LONGEST_OUTAGE = timedelta(days=7)
# Imports, retags, merges and corrections change an incident too, but are no sign of an outage.
_WORK = ("file", "add", "attempt", "pause", "resume", "investigate")


def investigation_of(actor: Actor, alert: Alert) -> Incident | None:
    try:
        incident = surviving_incident(actor, alert.incident_id) if alert.incident_id else None
    except (NotFound, Conflict):
        return None
    return incident if incident and incident.state == State.CURRENT else None


def is_concluded(actor: Actor, alert: Alert) -> bool:
    """Whether a person has ended its investigation, by closing, archiving or deleting it."""
    incident = investigation_of(actor, alert)
    return bool(alert.incident_id) and not (incident and incident.is_open)


def alerts_in(incident_id: UUID) -> QuerySet[Alert]:
    """Its own alerts, and those of the incidents that were merged into it."""
    family, merged = set(), {incident_id}
    while merged:
        family |= merged
        sources = Incident.objects.filter(superseded_by__in=merged, state=State.SUPERSEDED)
        merged = set(sources.values_list("pk", flat=True)) - family
    return Alert.objects.filter(incident__in=family)


def are_apart(one: Alert, other: Alert | Signal) -> bool:
    """Whether they name different environments, clusters or the like."""
    here, there = _whereabouts(one), _whereabouts(other)
    return any(here[name] != there[name] for name in here.keys() & there.keys())


def _whereabouts(fired: Alert | Signal) -> dict[str, str]:
    named = {**fired.place, "environment": fired.environment}
    return {name: value.casefold() for name, value in named.items() if value}


def ongoing_investigation(actor: Actor, alert: Alert) -> Incident | None:
    """The open investigation that an alert without one should join."""
    if not alert.service:
        return None
    incidents = incidents_of(actor).filter(
        service_condition(alert.service), _worked_on_near(alert), is_open=True, state=State.CURRENT
    )
    if alert.environment:
        incidents = incidents.filter(Q(environment="") | Q(environment__iexact=alert.environment))
    for incident in incidents.order_by("-active_at"):
        others = list(alerts_in(incident.pk))
        if not others or not all(are_apart(alert, other) for other in others):
            return incident
    return None


def _worked_on_near(alert: Alert) -> Q:
    now = timezone.now()
    # One that is over may be written up days later, during another outage.
    first, last = (alert.received_at, alert.changed_at) if alert.resolved_at else (now, now)
    work = Q(operation__in=_WORK, at__range=(first - _SAME_OUTAGE, last + _SAME_OUTAGE))
    on_itself = ThreadRevision.objects.filter(work, thread=OuterRef("pk"))
    on_its_facts = Revision.objects.filter(work, memory__thread=OuterRef("pk"))
    is_recent = Q(occurred_at__gt=alert.started_at - _LONGEST_OUTAGE)
    is_taken_up = Exists(on_itself.filter(operation="resume"))
    return Q(is_recent, Exists(on_itself) | Exists(on_its_facts)) | Q(is_taken_up)
