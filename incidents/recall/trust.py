"""Verification, confirmations and youth settle close calls, and no more than that."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from foundation.rows import fetch, id_array
from incidents.models import Incident
from memory.facts.past import facts_at
from memory.models import Kind, Memory

_MOST_TRUST_CAN_ADD = 0.04
_HALF_LIFE_DAYS = 365
_STANDINGS = """
    SELECT thread_id, bool_or(verified_at IS NOT NULL),
        coalesce(max(worked_count - failed_count) FILTER (WHERE kind = 'fix'), 1)
    FROM memory_memory WHERE thread_id = ANY(%s) AND state = 'current' AND NOT lapsed
    AND coalesce(expires_at > %s, true) GROUP BY thread_id
"""


class Standing(NamedTuple):
    verified: bool = False
    # Of the best fix: the times that it worked, less those that it failed.
    record: int = 1


def standing_of(*facts: Memory) -> Standing:
    records = (fact.worked_count - fact.failed_count for fact in facts if fact.kind == Kind.FIX)
    return Standing(any(fact.verified_at for fact in facts), max(records, default=1))


def standings_of_incidents(
    incidents: Sequence[Incident], as_of: datetime | None
) -> dict[UUID, Standing]:
    standings: dict[UUID, Standing] = defaultdict(Standing)
    if incidents:
        past, moments = facts_at(as_of)
        ids, now = id_array(incident.pk for incident in incidents), as_of or timezone.now()
        for pk, *standing in fetch(past + _STANDINGS, *moments, ids, now):
            standings[pk] = Standing(*standing)
    return standings


def with_trust(score: float, standing: Standing, age: timedelta) -> float:
    confirmed = 1 - 1 / standing.record if standing.record > 0 else -0.5
    youth = 0.5 ** (max(age.days, 0) / _HALF_LIFE_DAYS)
    trust = 0.4 * standing.verified + 0.5 * confirmed + 0.1 * youth
    return round(score + 4 * _MOST_TRUST_CAN_ADD * trust * score * (1 - score), 4)
