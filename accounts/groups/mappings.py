"""An admin says which role each of the provider's groups has in their project."""

from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from accounts.actor import Actor, Right
from accounts.groups.memberships import settle
from accounts.log.entries import record, record_changes, values_of
from accounts.log.events import Event
from accounts.members.roles import RoleChange, lock_members, members_of
from accounts.models import GroupMapping, Role
from foundation.errors import Conflict, Invalid
from foundation.lookup import find
from foundation.schema import Input, Moment, Name, Reply


class NewGroupMapping(Input):
    group: Name = Field(description="Exactly as the provider sends it, capitals included.")
    role: Role = Role.ENGINEER


class GroupMappingReply(Reply):
    id: UUID
    group: str
    role: Role
    created_at: Moment


def mappings_of(actor: Actor) -> QuerySet[GroupMapping]:
    actor.require(Right.ADMIN)
    return actor.project.group_mappings.order_by("group")


@transaction.atomic
def map_group(actor: Actor, new: NewGroupMapping) -> GroupMapping:
    """It counts from each person's next sign-in: what the provider said before may be outdated."""
    mappings = mappings_of(actor)
    if not new.group.isprintable():
        raise Invalid("must be one line of visible characters", field="group")
    lock_members(actor.project)
    if mappings.filter(group=new.group).exists():
        raise Conflict("this group has a role already", field="group")
    record(actor, Event.GROUP_MAPPED, f"“{new.group}”, to {new.role}")
    return actor.project.group_mappings.create(group=new.group, role=new.role)


@transaction.atomic
def change_mapping(actor: Actor, mapping_id: UUID, change: RoleChange) -> GroupMapping:
    lock_members(actor.project)
    mapping = find(mappings_of(actor), mapping_id, "group")
    before, mapping.role = values_of(mapping, "role"), change.role
    mapping.save(update_fields=["role"])
    record_changes(actor, Event.GROUP_CHANGED, before, mapping, of=f"“{mapping.group}”")
    _settle_members(actor, mapping.group)
    return mapping


@transaction.atomic
def unmap_group(actor: Actor, mapping_id: UUID) -> GroupMappingReply:
    lock_members(actor.project)
    mapping = find(mappings_of(actor), mapping_id, "group")
    gone = GroupMappingReply.model_validate(mapping)
    mapping.delete()
    record(actor, Event.GROUP_UNMAPPED, f"“{gone.group}”, which gave {gone.role}")
    _settle_members(actor, gone.group)
    return gone


def _settle_members(actor: Actor, group: str) -> None:
    members = members_of(actor).filter(groups__contains=[group])
    # The author goes last, so that it is they who stay if the project needs an admin.
    for membership in sorted(members, key=lambda each: each.user == actor.user):
        settle(actor, membership, membership.groups or [])
