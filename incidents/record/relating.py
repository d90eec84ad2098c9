"""Links that a person draws between incidents."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from accounts.actor import Actor
from foundation.errors import Invalid
from incidents.models import Incident
from incidents.record.reading import incidents_of, surviving_incident
from memory.models import Link, State
from memory.store.changes import begin_change

Name = UUID | str | int


@dataclass(frozen=True)
class Related:
    incident: Incident
    how: str


def related_incidents(actor: Actor, incident: Incident) -> list[Related]:
    """Those that a person linked to it, from either side."""
    either_side = Q(source_id=incident.pk) | Q(target_id=incident.pk)
    how = {}
    for link in Link.objects.filter(either_side, project=actor.project, automatic=False):
        if link.source_id == incident.pk:
            how[link.target_id] = link.get_type_display()
        else:
            recurred = link.type == Link.Type.RECURRENCE_OF
            how[link.source_id] = "recurred as" if recurred else link.get_type_display()
    others = incidents_of(actor).filter(pk__in=how, state=State.CURRENT).order_by("occurred_at")
    return [Related(other, how[other.pk]) for other in others]


def relate(actor: Actor, one: Name, other: Name, link_type: str = Link.Type.RELATED_TO) -> None:
    with begin_change(actor, "relate") as change:
        source, target = surviving_incident(actor, one), surviving_incident(actor, other)
        if source == target:
            raise Invalid("An incident cannot be related to itself.")
        Link.objects.update_or_create(
            project=actor.project,
            level=Link.Level.THREAD,
            type=link_type,
            source_id=source.pk,
            target_id=target.pk,
            defaults={"automatic": False, "score": 1.0, "reason": f"linked by {actor.name}"},
        )
        change.threads.update([source.pk, target.pk])


def unrelate(actor: Actor, one: Name, other: Name) -> int:
    with begin_change(actor, "unrelate") as change:
        pair = [surviving_incident(actor, name).pk for name in (one, other)]
        change.threads.update(pair)
        between = Q(source_id__in=pair, target_id__in=pair)
        return Link.objects.filter(between, project=actor.project, automatic=False).delete()[0]
