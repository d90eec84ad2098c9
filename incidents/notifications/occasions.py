"""What gives rise to a notice. Alerts and audits announce themselves through jobs."""

from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from accounts.actor import system_actor
from incidents.alerts.outage import alerts_in, investigation_of
from incidents.models import Alert, Delivery, Destination, Incident, Notice, Status
from incidents.notifications.outbox import notify, notify_of_assignments, notify_of_news
from incidents.record.dismissed import dismissed_among
from incidents.synthesis.patterns.unheeded import unheeded_follow_ups
from memory.models import Audit, Kind, Memory, State

REMIND_AFTER = timedelta(days=1)
# Older than this it is history, and perhaps only just imported.
_REMIND_WITHIN = timedelta(days=7)


def announce_firing(alert_ids: list[str]) -> None:
    for alert in Alert.objects.filter(pk__in=alert_ids):
        notify_of_news(alert.project_id, alert.pk)
        notify(alert.project_id, Notice.BRIEFING, alert.pk)


def ask_for_closeout(alert_ids: list[str]) -> None:
    for alert in Alert.objects.filter(pk__in=alert_ids, resolved_at__isnull=False):
        notify_of_news(alert.project_id, alert.pk)
        incident = investigation_of(system_actor(alert.project), alert)
        if incident and not _is_firing(incident.pk):
            notify(alert.project_id, Notice.CLOSEOUT, incident.pk)


def _is_firing(incident_id: UUID) -> bool:
    return alerts_in(incident_id).filter(resolved_at=None).exists()


def announce_audits(audit_ids: list[str]) -> None:
    for audit in Audit.objects.filter(pk__in=audit_ids):
        if audit.items.exists() or unheeded_follow_ups(system_actor(audit.project)):
            notify(audit.project_id, Notice.AUDIT, audit.pk)


def announce_assignments(audit_ids: list[str]) -> None:
    for audit in Audit.objects.filter(pk__in=audit_ids):
        notify_of_assignments(audit.project_id, audit.pk)


@shared_task(name="incidents.notifications.remind")
def remind_of_closeouts() -> None:
    """Once for each incident that has been over for a day with neither cause nor fix."""
    now = timezone.now()
    period = (now - _REMIND_WITHIN, now - REMIND_AFTER)
    is_over = Q(status=Status.RESOLVED, ended_at__range=period)
    is_over |= Q(is_open=True, alerts__resolved_at__range=period)
    listening = Destination.objects.filter(notices__contains=[Notice.CLOSEOUT]).values("project")
    over = Incident.objects.filter(
        is_over, project__in=listening, state=State.CURRENT, restricted=False
    )
    lessons = Memory.objects.filter(
        thread__in=over.values("pk"), kind__in=[Kind.ROOT_CAUSE, Kind.FIX], state=State.CURRENT
    )
    incidents = over.exclude(
        pk__in=lessons.exclude(pk__in=dismissed_among(lessons)).values("thread")
    )
    for project_id, incident_id in incidents.values_list("project", "pk").distinct():
        if not _is_firing(incident_id):
            notify(project_id, Notice.CLOSEOUT, incident_id, reminder=True)


@shared_task(name="incidents.notifications.forget_old")
def forget_old_deliveries() -> None:
    # Never while a reminder could be owed again: the row is what says that it was sent.
    kept_for = max(timedelta(days=settings.ALERT_RETENTION_DAYS), _REMIND_WITHIN)
    Delivery.objects.filter(created_at__lt=timezone.now() - kept_for).delete()
