"""Whole days among times.

What is known only by its day is stored as that day's midnight in UTC, and is that same day for
every reader.
"""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from django.db.models import Q
from django.utils import timezone


def bare_day(moment: datetime) -> date | None:
    """The day, if the moment stands for no more than that."""
    moment = moment.astimezone(UTC)
    return moment.date() if moment.time() == time.min else None


def as_time_of_day(moment: datetime) -> datetime:
    """19:00 in Chicago can be midnight UTC, and must not then be taken for the next day."""
    is_mistakable = moment.time() != time.min and bare_day(moment)
    return moment + timedelta(microseconds=1) if is_mistakable else moment


def close_of(day: date, zone: tzinfo) -> datetime:
    """The day's last moment; for today, now, since what expires tonight has not expired yet."""
    now = timezone.now()
    return now if now.astimezone(zone).date() == day else datetime.combine(day, time.max, zone)


def at_or_after(column: str, bound: datetime) -> Q:
    return Q(**{f"{column}__gte": bound}) | _on_bare_day(column, bound)


def earlier_than(column: str, bound: datetime) -> Q:
    return Q(**{f"{column}__lt": bound}) & ~_on_bare_day(column, bound)


def _on_bare_day(column: str, bound: datetime) -> Q:
    """West of UTC, a day begins some hours after the moment that stands for it."""
    stand_in = bound.replace(tzinfo=UTC)
    return Q(**{column: stand_in}) if bound.time() == time.min and stand_in < bound else Q()
