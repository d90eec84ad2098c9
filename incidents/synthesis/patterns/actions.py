"""A lead corrects a pattern. What they say is laid over each later grouping."""

from uuid import UUID, uuid4

from pydantic import Field

from accounts.actor import Actor, Right
from foundation.done import Done
from foundation.errors import Conflict, Invalid, NotFound
from foundation.schema import Input, Label, Name
from incidents.models import Incident, PatternChoice, PatternName
from incidents.record.queries import IncidentName, surviving_incident
from incidents.synthesis.patterns.queries import Group, all_groups, pattern_of
from memory.models import State
from memory.store.changes import Change, begin_change
from memory.store.undo import PATTERN

Says = PatternChoice.Says
# Each is a write under the project's lock. Older members follow these, as later ones do.
_MOST_PINNED = 100


class PatternNaming(Input):
    name: Label = Field("", description="Blank takes the name away.")


class PatternMember(Input):
    incident: Name = Field(description="Its id, number or label.")


def name_pattern(actor: Actor, member: IncidentName, wanted: PatternNaming) -> Done[UUID]:
    """Each of these takes any incident of the pattern, and returns one that is in it afterwards."""
    actor.require(Right.LEAD)
    with begin_change(actor, PATTERN) as change:
        group = pattern_of(actor, member)
        if wanted.name != group.name:
            values = {"name": wanted.name} if wanted.name else None
            change.save_row(PatternName, {"pattern": _kept(change, group)}, values)
        return change.done(group.members[0])


def add_to_pattern(actor: Actor, member: IncidentName, other: IncidentName) -> Done[UUID]:
    """If `member` is in no pattern, it joins the other's, or the two become one."""
    actor.require(Right.LEAD)
    with begin_change(actor, PATTERN) as change:
        first, added = _current(actor, member), _current(actor, other)
        if first == added:
            raise Invalid(f"{added.label} cannot be added to itself.")
        group_of = {pk: group for group in all_groups(actor) for pk in group.members}
        if len(group_of[first.pk].members) == 1 < len(group_of[added.pk].members):
            first, added = added, first
        group = group_of[first.pk]
        if added.pk not in group.members:
            elsewhere = PatternChoice.objects.filter(incident=added).exclude(says=Says.REMOVED)
            for pattern in elsewhere.values_list("pattern", flat=True):
                _say(change, added.pk, pattern, Says.REMOVED)
            _say(change, added.pk, _kept(change, group), Says.ADDED)
        return change.done(first.pk)


def remove_from_pattern(actor: Actor, member: IncidentName, other: IncidentName) -> Done[UUID]:
    actor.require(Right.LEAD)
    with begin_change(actor, PATTERN) as change:
        group, removed = pattern_of(actor, member), surviving_incident(actor, other)
        if removed.pk not in group.members:
            raise NotFound(f"{removed.label} is not part of this pattern.")
        _say(change, removed.pk, _kept(change, group), Says.REMOVED)
        return change.done(next(pk for pk in group.members if pk != removed.pk))


def _current(actor: Actor, name: IncidentName) -> Incident:
    incident = surviving_incident(actor, name)
    if incident.state != State.CURRENT:
        raise Conflict(f"{incident.label} is {incident.state}, so it is in no pattern.")
    if incident.restricted:
        raise Conflict(f"{incident.label} is restricted, so it is in no pattern.")
    return incident


def _kept(change: Change, group: Group) -> UUID:
    """The pattern's lasting key. The members that the lead sees stay in it from now on."""
    key = group.key if group.is_kept else uuid4()
    choices = PatternChoice.objects.filter(project=change.actor.project, pattern=key)
    known = set(choices.values_list("incident", flat=True))
    for member in group.members[-_MOST_PINNED:]:
        if member not in known:
            _say(change, member, key, Says.SEEN)
    return key


def _say(change: Change, incident_id: UUID, pattern: UUID, says: PatternChoice.Says) -> None:
    change.save_row(PatternChoice, {"incident_id": incident_id, "pattern": pattern}, {"says": says})
