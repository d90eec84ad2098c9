"""Joins an alert to an investigation, and keeps that investigation told."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.actor import Actor, Right, system_actor
from foundation.lookup import find
from incidents.alerts.fold import lock_alerts, settle
from incidents.alerts.outage import investigation_of, ongoing_investigation
from incidents.alerts.payloads import Remark
from incidents.alerts.queries import alerts_of
from incidents.models import Alert, AlertSource, Firing, Incident, Status, Truncation
from incidents.record.actions.entries import add_entries
from incidents.record.actions.file import file_incident
from incidents.record.actions.restrict import hide_alert_searches
from incidents.record.schemas import EntryBody, Lessons, NewEntry, NewIncident
from memory.models import Kind
from memory.store.changes import begin_change

MOST_SYMPTOMS = 10


def one_of_each(alert: Alert) -> list[Firing]:
    """The first firing of each name: fifty pods that say the same are one symptom."""
    firsts = alert.firings.order_by("name", "id").distinct("name").values("pk")
    return list(Firing.objects.filter(pk__in=firsts).order_by("id")[:MOST_SYMPTOMS])


def investigate(actor: Actor, alert_id: UUID) -> Incident:
    """The alert's investigation, opened if need be, and while open given the symptoms it lacks."""
    with begin_change(actor, "investigate"):
        alert = find(alerts_of(actor), alert_id, "alert")
        incident = investigation_of(actor, alert)
        if incident and not incident.is_open:
            return incident
        firings = [firing for firing in one_of_each(alert) if not (incident and firing.filed)]
        incident = incident or ongoing_investigation(actor, alert) or _open(actor, alert, firings)
        if firings:
            symptoms = [EntryBody(text=f.text, occurred_at=f.started_at) for f in firings]
            add_entries(actor, incident.pk, Lessons(symptoms=symptoms))
            alert.firings.filter(pk__in=[firing.pk for firing in firings]).update(filed=True)
        alerts_of(actor).filter(pk=alert.pk).update(incident=incident)
        if incident.restricted:
            hide_alert_searches(incident, [alert])
        return incident


@transaction.atomic
def resolve_alert(actor: Actor, alert_id: UUID) -> None:
    """For an alert whose sender will never say that it ended."""
    actor.require(Right.WRITE)
    lock_alerts(actor.project.pk)
    alert, now = find(alerts_of(actor), alert_id, "alert"), timezone.now()
    ended = alert.firings.filter(resolved_at=None).update(resolved_at=now)
    if ended + alert.truncations.exclude(lapses_at=None).update(lapses_at=None):
        settle(alert, now)


def end_lapsed(now: datetime) -> None:
    """Ends what has been silent for too long, where the sender may never report the end."""
    firings = Firing.objects.filter(resolved_at=None, lapses_at__lte=now)
    truncations = Truncation.objects.filter(lapses_at__lte=now)
    due = firings.values_list("alert", "alert__project")
    for alert_id, project_id in due.union(truncations.values_list("alert", "alert__project")):
        with transaction.atomic():
            lock_alerts(project_id)
            ended = firings.filter(alert=alert_id).update(resolved_at=F("lapses_at"))
            if ended + truncations.filter(alert=alert_id).update(lapses_at=None):
                settle(Alert.objects.get(pk=alert_id), now)


def file_remark(source: AlertSource, remark: Remark) -> None:
    firings = Firing.objects.filter(source=source, fingerprint=remark.fingerprint)
    firing, actor = firings.order_by("started_at").last(), system_actor(source.project, source.name)
    if remark.text and firing and (incident := investigation_of(actor, firing.alert)):
        # Once a person has said what the cause and the fix were, a remark is only a note.
        note = Lessons(entries=[NewEntry(kind=Kind.NOTE, text=remark.text)])
        add_entries(actor, incident.pk, Lessons(text=remark.text) if incident.is_open else note)


def _open(actor: Actor, alert: Alert, firings: list[Firing]) -> Incident:
    filing = NewIncident(
        title=alert.title,
        service=alert.service,
        environment=alert.environment,
        severity=alert.severity,
        status=Status.OPEN,
        topics=["alert"],
        metadata=alert.place,
        occurred_at=alert.started_at,
        source_url=firings[0].url,
    )
    return file_incident(actor, filing).value.incident
