"""Turns signals into alerts, so that one problem is one alert however much noise it makes."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Max

from foundation.locks import lock_until_commit
from foundation.work.queue import Priority, enqueue
from incidents.alerts.homes import LONGEST_SILENCE, Homes
from incidents.alerts.links import AlertLink, merge_links
from incidents.alerts.outage import are_apart
from incidents.alerts.payloads import Group, Signal
from incidents.alerts.severity import gravest, is_critical
from incidents.alerts.truncation import follow_group
from incidents.models import Alert, AlertSource, Firing, Opens
from memory.text.normalise import service_key

_COPIED = (
    *("fingerprint", "name", "text", "labels", "url", "severity"),
    *("started_at", "resolved_at", "lapses_at"),
)
_EDITED = (
    *("alert", "filed", "group", "labels", "url", "severity"),
    *("resolved_at", "told_at", "lapses_at"),
)
_LEARNT = ("service", "environment", "place", "severity", "links", "wants_investigation")


def lock_alerts(project_id: UUID) -> None:
    """Not the project's write lock: a webhook must not wait for an import."""
    lock_until_commit(f"alerts:{project_id}")


@transaction.atomic
def fold(
    source: AlertSource, signals: Sequence[Signal], now: datetime, group: Group | None = None
) -> list[Alert]:
    """Store the signals and queue the work for the alerts that they change, which are returned."""
    lock_alerts(source.project_id)
    folder = _Folder(source, signals, now, group.key if group else "")
    for signal in sorted(signals, key=lambda signal: signal.started_at):
        folder.take(signal)
    Firing.objects.bulk_update(folder.edited.values(), _EDITED, batch_size=500)
    Firing.objects.bulk_create(folder.begun, batch_size=500)
    changed = folder.changed
    if group:
        listed = {signal.fingerprint for signal in signals}
        others = follow_group(source, group, listed, set(changed), now) - changed.keys()
        changed |= Alert.objects.in_bulk(others)
    return [settle(alert, now) for alert in changed.values()]


def settle(alert: Alert, now: datetime) -> Alert:
    """An alert is resolved when the last of its firings is, and none may have been left out."""
    is_firing = (
        alert.firings.filter(resolved_at=None).exists()
        or alert.truncations.exclude(lapses_at=None).exists()
    )
    last_end = None if is_firing else alert.firings.aggregate(end=Max("resolved_at"))["end"]
    alert.resolved_at, alert.changed_at = last_end, now
    alert.save(update_fields=["resolved_at", "changed_at", *_LEARNT])
    enqueue("alert", [alert.pk], Priority.DELIVER, alert.project_id)
    return alert


class _Folder:
    def __init__(
        self, source: AlertSource, signals: Sequence[Signal], now: datetime, group: str
    ) -> None:
        self.source, self.now, self.group = source, now, group
        self.homes = Homes(source.project, now)
        self.begun: list[Firing] = []
        self.edited: dict[int, Firing] = {}
        self.changed: dict[UUID, Alert] = {}
        self.known: dict[str, list[Firing]] = defaultdict(list)
        alerts = dict(self.homes.live)
        sent = Firing.objects.filter(
            source=source, fingerprint__in={s.fingerprint for s in signals}
        )
        for firing in sent.select_related("alert").order_by("started_at"):
            firing.alert = alerts.setdefault(firing.alert_id, firing.alert)
            self.known[firing.fingerprint].append(firing)

    def take(self, signal: Signal) -> None:
        earlier = self.known[signal.fingerprint]
        if not signal.is_event:
            return self._take_span(signal, earlier)
        # One Sentry issue may fire in several environments.
        here = [firing for firing in earlier if not are_apart(firing.alert, signal)]
        return (self._take_last_event if signal.resolved_at else self._take_event)(signal, here)

    def _take_span(self, signal: Signal, earlier: list[Firing]) -> None:
        same = next((each for each in earlier if each.started_at == signal.started_at), None)
        if same and not signal.resolved_at:
            self._repeat(same, signal)
        # An alert that starts again has ended in between, whether or not that was sent.
        end = signal.resolved_at or (None if same else signal.started_at)
        for firing in earlier:
            if end and not firing.resolved_at and firing.started_at <= max(end, signal.started_at):
                self._end(firing, end)
        # An end without a start is kept too, so that a start that arrives late stays ended.
        if not same:
            self._begin(signal)

    def _take_event(self, signal: Signal, earlier: list[Firing]) -> None:
        if earlier:
            last = earlier[-1]
            last_word = last.told_at or last.started_at
            if not last.resolved_at and signal.started_at - last_word > LONGEST_SILENCE:
                self._end(last, last_word)
            elif not last.resolved_at or (signal.told_at and signal.told_at <= last_word):
                return self._repeat(last, signal)
        return self._begin(signal)

    def _take_last_event(self, signal: Signal, earlier: list[Firing]) -> None:
        """An end of nothing is dropped: a CloudWatch alarm says "OK" as soon as it is made."""
        for firing in earlier:
            if _is_late(signal, firing) or (firing.resolved_at and firing is not earlier[-1]):
                continue
            if not firing.resolved_at:
                # Some senders give the time of the start even now.
                is_its_end = signal.started_at > firing.started_at
                end = signal.started_at if is_its_end else max(self.now, firing.started_at)
                self._end(firing, end)
            self._edit(firing, told_at=signal.told_at or firing.told_at, lapses_at=None)

    def _begin(self, signal: Signal) -> None:
        alert, earlier = self.homes.admit(signal), self.known[signal.fingerprint]
        fields = {column: getattr(signal, column) for column in _COPIED}
        firing = Firing(alert=alert, source=self.source, group=self.group, **fields)
        firing.told_at = signal.told_at or (signal.started_at if signal.is_event else None)
        while any(other.started_at == firing.started_at for other in earlier):
            firing.started_at += timedelta(microseconds=1)  # Two events of one instant.
        self._join(alert, signal)
        self.begun.append(firing)
        earlier.append(firing)

    def _repeat(self, firing: Firing, signal: Signal) -> None:
        is_late = _is_late(signal, firing)
        if firing.resolved_at and firing.resolved_at == firing.lapses_at and not is_late:
            # It was only presumed to be over.
            self._edit(firing, resolved_at=None)
            self._touch(firing.alert)
        if firing.resolved_at:
            return
        self._edit(firing, lapses_at=signal.lapses_at, group=firing.group or self.group)
        if not (signal.told_at or signal.is_event):
            return  # Alertmanager's labels are its identity, so they cannot have changed.
        if not is_late:
            self._edit(firing, told_at=signal.told_at or signal.started_at)
            self._edit(firing, labels=signal.labels or firing.labels, url=firing.url or signal.url)
            self._follow_service(firing, signal)
            self._follow_severity(firing, signal)
        self._learn(firing.alert, signal)

    def _follow_service(self, firing: Firing, signal: Signal) -> None:
        alert, service = firing.alert, service_key(signal.service)
        if alert.is_storm or service in ("", service_key(alert.service)):
            return
        self._touch(alert)
        if others := self._severities_beside(firing):
            # What was folded with it is still about the old service.
            alert.severity = gravest(*others)
            alert.links = [link for link in alert.links if link["url"] != firing.url]
            self._edit(firing, alert=self.homes.admit(signal), filed=False)
            self._join(firing.alert, signal)
        else:
            alert.service = signal.service
            Alert.objects.filter(pk=alert.pk).update(symptoms_recalled=0)

    def _follow_severity(self, firing: Firing, signal: Signal) -> None:
        if signal.severity and signal.severity != firing.severity:
            self._edit(firing, severity=signal.severity)
            firing.alert.severity = gravest(*self._severities_beside(firing))
            self._join(firing.alert, signal)

    def _severities_beside(self, firing: Firing) -> list[str]:
        stored = firing.alert.firings.exclude(pk=firing.pk).exclude(pk__in=self.edited)
        unsaved = (*self.begun, *self.edited.values())
        return [
            *stored.values_list("severity", flat=True).distinct(),
            *(each.severity for each in unsaved if each.alert == firing.alert and each != firing),
        ]

    def _join(self, alert: Alert, signal: Signal) -> None:
        alert.severity = gravest(alert.severity, signal.severity)
        opening = [Opens.ALWAYS, Opens.CRITICAL] if is_critical(signal.severity) else [Opens.ALWAYS]
        if self.source.opens_investigation in opening and not signal.resolved_at:
            alert.wants_investigation = True
        self._learn(alert, signal)
        self._touch(alert)

    def _learn(self, alert: Alert, signal: Signal) -> None:
        before = (alert.environment, alert.place, alert.links)
        if not alert.is_storm:
            # Or an alert that began without a place would go on to take those of every place.
            alert.environment = alert.environment or signal.environment
            alert.place = signal.place | alert.place
        links = merge_links([*map(AlertLink.model_validate, alert.links), *signal.links])
        alert.links = [link.model_dump() for link in links]
        if (alert.environment, alert.place, alert.links) != before:
            self._touch(alert)

    def _end(self, firing: Firing, end: datetime) -> None:
        self._edit(firing, resolved_at=end, lapses_at=None)
        self._touch(firing.alert)

    def _edit(self, firing: Firing, **values: object) -> None:
        for column, value in values.items():
            if getattr(firing, column) != value:
                setattr(firing, column, value)
                self.edited |= {firing.pk: firing} if firing.pk else {}

    def _touch(self, alert: Alert) -> None:
        alert.changed_at = self.now
        self.changed[alert.pk] = alert


def _is_late(signal: Signal, firing: Firing) -> bool:
    return bool(signal.told_at and firing.told_at and signal.told_at < firing.told_at)
