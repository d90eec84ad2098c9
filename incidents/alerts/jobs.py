"""The worker's part: precedents for a new alert, its investigation, and word of both."""

from collections import Counter
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from accounts.actor import Actor, system_actor
from foundation.work.queue import Priority, enqueue
from incidents.alerts.actions import end_lapsed, investigate, one_of_each
from incidents.alerts.outage import investigation_of
from incidents.models import Alert, HeldDelivery
from incidents.recall.answer import recall
from incidents.recall.replies import IncidentHit
from incidents.recall.schemas import RecallRequest
from incidents.runbooks.links import linked_runbooks
from incidents.runbooks.matching import MOST_SHOWN
from incidents.runbooks.replies import RunbookMatch
from memory.models import Basis, Kind

MOST_PRECEDENTS = 3
_CANDIDATES = 10
_MOST_QUERY = 4000  # characters


def follow_alerts(alert_ids: list[str]) -> None:
    """It goes by each alert's state, so running twice or late does no harm."""
    for alert in Alert.objects.filter(pk__in=alert_ids).select_related("project"):
        actor = system_actor(alert.project, "Alerts")
        is_owed_one = alert.wants_investigation and not alert.incident_id
        if is_owed_one or investigation_of(actor, alert):
            alert.incident = investigate(actor, alert.pk)
        symptoms = [firing.text for firing in one_of_each(alert)]
        if len(symptoms) > alert.symptoms_recalled:
            _recall(actor, alert, symptoms)
        told = "alert_resolved" if alert.resolved_at else "alert_firing"
        enqueue(told, [alert.pk], Priority.DELIVER, alert.project_id)


def _recall(actor: Actor, alert: Alert, symptoms: list[str]) -> None:
    query = "\n".join([alert.service, *symptoms]).strip()[:_MOST_QUERY]
    request = RecallRequest(query=query, limit=_CANDIDATES, exclude_thread=alert.incident_id)
    answer = recall(actor, request)
    fix, first, found = answer.known_fix, answer.recommended, answer.precedents
    # An earlier alert that nobody closed out matches best and teaches least.
    found.sort(key=lambda hit: (hit is not first, not (hit.summary.fix or hit.summary.cause)))
    Alert.objects.filter(pk=alert.pk).update(
        symptoms_recalled=len(symptoms),
        precedents=[
            {"id": str(hit.id), "score": hit.score, "fitting": _fitting(hit)}
            for hit in found[:MOST_PRECEDENTS]
        ],
        known_fix_id=fix.id if fix else None,
        runbooks=[
            {"id": str(match.id), "path": match.path, "score": match.score, "why": match.why}
            for match in _runbooks(actor, alert, answer.runbooks)
        ],
        follow_up_ids=[each.id for each in answer.briefing.open_follow_ups]
        if answer.briefing
        else [],
    )


def _runbooks(actor: Actor, alert: Alert, recalled: list[RunbookMatch]) -> list[RunbookMatch]:
    """Those that the alert links to; where a link names no section, recall may know it."""
    urls = [link["url"] for link in alert.links if link["kind"] == "runbook"]
    by_id = {match.id: match for match in recalled}
    linked = [m if m.path else by_id.get(m.id, m) for m in linked_runbooks(actor, urls)]
    return linked[:MOST_SHOWN] or recalled


def _fitting(hit: IncidentHit) -> list[str]:
    """Where it has several fixes or causes, those that fit this alert."""
    kinds = Counter(fact.kind for fact in (*hit.entries, *hit.reused_fixes))
    parts = {Kind.FIX: hit.summary.fix, Kind.ROOT_CAUSE: hit.summary.cause}
    return [
        str(quote.memory_ids[0])
        for kind, quote in parts.items()
        if quote and quote.basis != Basis.INFERRED and kinds[kind] > 1
    ]


@shared_task(name="incidents.alerts.end_lapsed")
def end_lapsed_alerts() -> None:
    end_lapsed(timezone.now())


@shared_task(name="incidents.alerts.forget_old")
def forget_old_alerts() -> None:
    horizon = timezone.now() - timedelta(days=settings.ALERT_RETENTION_DAYS)
    Alert.objects.filter(changed_at__lt=horizon).delete()
    HeldDelivery.objects.filter(received_at__lt=horizon).delete()
