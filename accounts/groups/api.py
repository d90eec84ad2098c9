from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.groups import mappings
from accounts.groups.mappings import GroupMappingReply, NewGroupMapping
from accounts.members.roles import RoleChange
from foundation.pagination import Page, Paging, paginate


@endpoint(Right.ADMIN)
def list_group_mappings(actor: Actor, query: Paging) -> Page[GroupMappingReply]:
    """The single sign-on groups that have a role in the project."""
    rows = mappings.mappings_of(actor)
    return paginate(rows, query, lambda some: list(map(GroupMappingReply.model_validate, some)))


@endpoint(Right.ADMIN, status=201)
def map_group(actor: Actor, body: NewGroupMapping) -> GroupMappingReply:
    """Give a group a role. Each person gets it at their next sign-in through the provider."""
    return GroupMappingReply.model_validate(mappings.map_group(actor, body))


@endpoint(Right.ADMIN)
def change_group_mapping(actor: Actor, body: RoleChange, mapping_id: UUID) -> GroupMappingReply:
    """Give a group another role. Its members follow at once."""
    return GroupMappingReply.model_validate(mappings.change_mapping(actor, mapping_id, body))


@endpoint(Right.ADMIN)
def unmap_group(actor: Actor, mapping_id: UUID) -> GroupMappingReply:
    """Delete a mapping. Its members lose at once what it gave them."""
    return mappings.unmap_group(actor, mapping_id)


urlpatterns = [
    path("group-mappings/", resource(get=list_group_mappings, post=map_group)),
    path(
        "group-mappings/<uuid:mapping_id>/",
        resource(patch=change_group_mapping, delete=unmap_group),
    ),
]
