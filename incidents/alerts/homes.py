"""Which alert a new firing folds into."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Q

from accounts.actor import system_actor
from accounts.models import Project
from incidents.alerts.outage import are_apart, is_concluded
from incidents.alerts.payloads import Signal
from incidents.models import Alert, Firing
from memory.text.normalise import service_key

STORM_WINDOW = timedelta(minutes=5)
STORM_TITLE = "Alert storm across several services"
# What has fired for longer without a word may only have lost its resolution.
LONGEST_SILENCE = timedelta(days=1)


class Homes:
    """The alerts of a project that may still take more."""

    def __init__(self, project: Project, now: datetime) -> None:
        self.project, self.now = project, now
        self.since = now - timedelta(minutes=settings.ALERT_FOLD_MINUTES)
        self.concluded: dict[UUID, bool] = {}
        is_firing = Q(resolved_at=None, changed_at__gt=now - LONGEST_SILENCE)
        alerts = Alert.objects.filter(Q(changed_at__gt=self.since) | is_firing, project=project)
        self.live = {alert.pk: alert for alert in alerts.order_by("received_at")}
        self.names = set(Firing.objects.filter(alert__in=self.live).values_list("alert", "name"))

    def admit(self, signal: Signal) -> Alert:
        """The alert that takes the signal, opened if need be."""
        alert = self._home_of(signal) or self._open(signal)
        self.names.add((alert.pk, signal.name))
        return alert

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
            self.concluded[alert.pk] = is_concluded(system_actor(self.project), alert)
        return self.concluded[alert.pk]

    def _open(self, signal: Signal) -> Alert:
        alert = Alert(
            project=self.project,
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
