"""Links that a person draws between incidents."""

from uuid import UUID

from django.db.models import Q

from accounts.actor import Actor
from foundation.errors import Invalid
from incidents.record.queries import surviving_incident
from memory.models import Link
from memory.store.changes import begin_change

Name = UUID | str | int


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
