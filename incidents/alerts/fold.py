"""Turns signals into alerts, so that one problem is one alert however much noise it makes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q

from accounts.actor import system_actor
from foundation.locks import lock_until_commit
from foundation.work.queue import Priority, enqueue
from incidents.alerts.outage import are_apart, is_concluded
from incidents.alerts.payloads import Signal
from incidents.models import Alert, AlertSource, Firing, Opens
from memory.text.normalise import service_key

STORM_WINDOW = timedelta(minutes=5)
STORM_TITLE = "Alert storm across several services"
_CRITICAL = ("critical", "fatal", "emergency", "page", "high", "p1", "p2", "sev1", "sev2")


def lock_alerts(project_id: UUID) -> None:
    """Not the project's write lock: a webhook must not wait for an import."""
    lock_until_commit(f"alerts:{project_id}")


@transaction.atomic
def fold(source: AlertSource, signals: Sequence[Signal], now: datetime) -> list[Alert]:
    """Store the signals and queue the work for the alerts that they change, which are returned."""
    lock_alerts(source.project_id)
    folder = _Folder(source, signals, now)
    for signal in sorted(signals, key=lambda signal: signal.started_at):
        folder.take(signal)
    Firing.objects.bulk_update(folder.ended, ["resolved_at"], batch_size=500)
    Firing.objects.bulk_create(folder.begun, batch_size=500)
    return [settle(alert, now) for alert in folder.changed.values()]


def settle(alert: Alert, now: datetime) -> Alert:
    """An alert is resolved when the last of its firings is."""
    is_firing = alert.firings.filter(resolved_at=None).exists()
    last_end = None if is_firing else alert.firings.aggregate(end=Max("resolved_at"))["end"]
    alert.resolved_at, alert.changed_at = last_end, now
    learnt = ["environment", "place", "severity", "wants_investigation"]
    alert.save(update_fields=["resolved_at", "changed_at", *learnt])
    enqueue("alert", [alert.pk], Priority.DELIVER, alert.project_id)
    return alert


class _Folder:
    def __init__(self, source: AlertSource, signals: Sequence[Signal], now: datetime) -> None:
        self.source, self.now = source, now
        self.since = now - timedelta(minutes=settings.ALERT_FOLD_MINUTES)
        self.begun: list[Firing] = []
        self.ended: list[Firing] = []
        self.changed: dict[UUID, Alert] = {}
        self.concluded: dict[UUID, bool] = {}
        self.known: dict[str, list[Firing]] = defaultdict(list)
        # What has fired for over a day may only have lost its resolution, and takes nothing new.
        live = Q(changed_at__gt=self.since) | Q(resolved_at=None, changed_at__gt=now - timedelta(1))
        alerts = Alert.objects.filter(live, project=source.project_id).order_by("received_at")
        self.live = {alert.pk: alert for alert in alerts}
        self.names = set(Firing.objects.filter(alert__in=self.live).values_list("alert", "name"))
        sent = Q(source=source, fingerprint__in={signal.fingerprint for signal in signals})
        for firing in Firing.objects.filter(sent).select_related("alert"):
            self.known[firing.fingerprint].append(firing)

    def take(self, signal: Signal) -> None:
        earlier = self.known[signal.fingerprint]
        is_new = all(firing.started_at != signal.started_at for firing in earlier)
        # An alert that starts again has ended in between, whether or not that was sent.
        end = signal.resolved_at or (signal.started_at if is_new else None)
        for firing in earlier:
            if end and not firing.resolved_at and firing.started_at <= max(end, signal.started_at):
                firing.resolved_at = end
                self.ended += [firing] if firing.pk else []
                self._touch(self.live.get(firing.alert_id, firing.alert))
        # An end without a start is kept too, so that a start that arrives late stays ended.
        if is_new:
            earlier.append(self._begin(signal))

    def _begin(self, signal: Signal) -> Firing:
        alert = self._home_of(signal) or self._open(signal)
        if not alert.is_storm:
            # Or an alert that began without a place would go on to take those of every place.
            alert.environment = alert.environment or signal.environment
            alert.place = signal.place | alert.place
        opening = [Opens.ALWAYS]
        if signal.severity.lower() in _CRITICAL:
            alert.severity = signal.severity
            opening.append(Opens.CRITICAL)
        if self.source.opens_investigation in opening and not signal.resolved_at:
            alert.wants_investigation = True
        self._touch(alert)
        self.names.add((alert.pk, signal.name))
        columns = ("fingerprint", "name", "text", "labels", "url", "started_at", "resolved_at")
        fields = {column: getattr(signal, column) for column in columns}
        self.begun.append(Firing(alert=alert, source=self.source, **fields))
        return self.begun[-1]

    def _touch(self, alert: Alert) -> None:
        alert.changed_at = self.now
        self.changed[alert.pk] = alert

    def _home_of(self, signal: Signal) -> Alert | None:
        alerts = self.live.values()
        alike = [alert for alert in alerts if not alert.is_storm and self._is_alike(alert, signal)]
        storms = [a for a in alerts if a.is_storm and self._is_fresh(a.changed_at)]
        homes = alike + [storm for storm in storms if not storm.resolved_at]
        return next((alert for alert in homes if not self._is_concluded(alert)), None)

    def _is_alike(self, alert: Alert, signal: Signal) -> bool:
        """The same alert again, or another on a service that is in trouble already."""
        if service_key(alert.service) != service_key(signal.service) or are_apart(alert, signal):
            return False
        same = (alert.pk, signal.name) in self.names
        if not signal.service:
            return same and alert.place.keys() == signal.place.keys()
        return same or (alert.changed_at > self.since and not alert.resolved_at)

    def _is_concluded(self, alert: Alert) -> bool:
        """What fires after a closeout is news, and gets a briefing of its own."""
        if alert.pk not in self.concluded:
            self.concluded[alert.pk] = is_concluded(system_actor(self.source.project), alert)
        return self.concluded[alert.pk]

    def _open(self, signal: Signal) -> Alert:
        alert = Alert(
            project_id=self.source.project_id,
            severity=signal.severity,
            started_at=signal.started_at,
            received_at=self.now,
            changed_at=self.now,
        )
        recent = sum(self._is_fresh(other.received_at) for other in self.live.values())
        if recent >= settings.ALERT_STORM_SIZE:
            alert.title, alert.is_storm = STORM_TITLE, True
        else:
            alert.title, alert.service = signal.title, signal.service
        alert.save()
        self.live[alert.pk] = alert
        return alert

    def _is_fresh(self, moment: datetime) -> bool:
        return self.now - moment < STORM_WINDOW
