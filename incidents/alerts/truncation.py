"""Keeps an alert's state right when `max_alerts` cuts its group's deliveries short.

What was left out may be firing or over. A whole delivery of the group tells which. If none comes,
silence does: the sender repeats a group for as long as anything in it fires.
"""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings

from incidents.alerts.payloads import Group
from incidents.models import AlertSource, Firing, Truncation


def follow_group(
    source: AlertSource, group: Group, listed: set[str], changed: set[UUID], now: datetime
) -> set[UUID]:
    """Call it once the `listed` fingerprints are stored. Returns the alerts that it changes."""
    firings = Firing.objects.filter(source=source, group=group.key, resolved_at=None)
    unlisted = firings.exclude(fingerprint__in=listed)
    truncations = Truncation.objects.filter(source=source, group=group.key)
    waiting = truncations.exclude(lapses_at=None)
    held = set(waiting.values_list("alert", flat=True))
    if group.omitted and not group.is_over:
        lapses_at = now + timedelta(hours=settings.ALERT_TRUNCATED_HOURS)
        unlisted.update(lapses_at=lapses_at)
        alerts = held | changed | set(firings.values_list("alert", flat=True))
        most = dict(truncations.filter(alert__in=alerts).values_list("alert", "omitted"))
        for alert_id in alerts:
            state = {"omitted": max(group.omitted, most.get(alert_id, 0)), "lapses_at": lapses_at}
            truncations.update_or_create(state, alert_id=alert_id, source=source, group=group.key)
        return set()  # Each of them is firing already, or is among the changed.
    if not (held or group.omitted):
        return set()
    # One that was never left out and is missing now has been silenced, not resolved.
    over = unlisted if group.is_over else unlisted.exclude(lapses_at=None)
    ended = set(over.values_list("alert", flat=True))
    over.update(resolved_at=now, lapses_at=now)
    waiting.update(lapses_at=None)
    return held | ended
