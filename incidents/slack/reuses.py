"""Counts "Worked again". A reuse belongs to an incident, so the button finds one or files one."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.actor import Actor, Right
from foundation.errors import Conflict
from foundation.lookup import find
from foundation.schema import parse
from incidents.alerts.actions import investigate
from incidents.closeout.actions import close_out
from incidents.closeout.schemas import Action, Closeout
from incidents.extract.slack_thread import moment_of
from incidents.models import Incident
from incidents.record.queries import incidents_of
from incidents.slack.queries import Place, subject_of
from memory.models import Access, Memory
from memory.store.trust import record_reuse, reusable_fix
from memory.text.titles import title_from

# Three people who each ask about one outage, and each press the button, have not fixed it thrice.
_SAME_OUTAGE = timedelta(hours=2)


@dataclass(frozen=True)
class Counted:
    incident: Incident
    fix: Memory
    is_new: bool


@transaction.atomic
def count_reuse(actor: Actor, place: Place, fix_id: str, recall_id: str) -> Counted:
    actor.require(Right.WRITE)
    fix, subject = reusable_fix(actor, fix_id), subject_of(actor, place)
    subject.check_writable()
    incident, alert = subject.incident, subject.alert
    counted = incidents_of(actor).filter(pk__in=fix.worked_in)
    if incident and incident.pk == fix.thread_id:
        raise Conflict(f"This is the fix of {incident.label} itself, and counts already.")
    if incident:
        counted = counted.filter(pk=incident.pk)
    else:
        counted = counted.filter(recorded_at__gt=timezone.now() - _SAME_OUTAGE)
    if (incident or not alert) and (earlier := counted.first()):
        return Counted(earlier, fix, is_new=False)
    is_over = alert and alert.resolved_at and not incident
    incident = incident or (investigate(actor, alert.pk) if alert else None)
    if incident and incident.is_open and not is_over:
        record_reuse(actor, fix.pk, incident.pk, worked=True)
    else:
        which = {"incident": incident.label} if incident else _as_asked(actor, place, recall_id)
        touched = [{"memory_id": fix.pk, "action": Action.WORKED_AGAIN}]
        incident = close_out(actor, parse(Closeout, which | {"touched": touched})).value.incident
    fix.refresh_from_db()
    return Counted(incident, fix, is_new=True)


def _as_asked(actor: Actor, place: Place, recall_id: UUID | str) -> dict[str, Any]:
    """A new incident, with the question as its symptom. Saving the thread will add to it."""
    searches = Access.objects.filter(project=actor.project)
    search = find(searches, recall_id, "search; it may have expired")
    filing = {"title": title_from(search.query), "symptoms": search.query, "occurred_at": search.at}
    if place.ts:
        filing |= {"conversation_id": place.conversation_id, "occurred_at": moment_of(place.ts)}
    return filing
