"""Links that a person draws between incidents."""

from accounts.actor import Actor
from foundation.done import Done
from foundation.errors import Invalid
from incidents.models import Incident
from incidents.record.queries import IncidentName, drawn_links, surviving_incident
from memory.models import Link
from memory.store.changes import begin_change


def relate(
    actor: Actor, one: IncidentName, other: IncidentName, link_type: str = Link.Type.RELATED_TO
) -> Done[Incident]:
    with begin_change(actor, "relate") as change:
        source, target = surviving_incident(actor, one), surviving_incident(actor, other)
        if source == target:
            raise Invalid("An incident cannot be related to itself.")
        key = {"source_id": source.pk, "target_id": target.pk, "type": link_type}
        if change.read_row(Link, key) is None:
            change.save_row(Link, key, {"reason": f"linked by {actor.name}"})
        return change.done(source)


def unrelate(actor: Actor, one: IncidentName, other: IncidentName) -> Done[int]:
    """How many links were removed."""
    with begin_change(actor, "unrelate") as change:
        first, second = surviving_incident(actor, one), surviving_incident(actor, other)
        links = [each.link for each in drawn_links(actor, first) if each.other_id == second.pk]
        for link in links:
            change.save_row(Link, {name: getattr(link, name) for name in Link.JOURNAL.key}, None)
        return change.done(len(links))
