"""The forms for groups, which the sign-in settings show."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right, right_in
from accounts.gate.pages import page_url, project_page
from accounts.groups import mappings
from accounts.members.roles import RoleChange
from foundation.edits import check_unopposed
from foundation.lookup import find
from foundation.pages import saved
from foundation.schema import parse_form


def _back(request: HttpRequest, actor: Actor, text: str) -> HttpResponse:
    is_still_admin = actor.user and right_in(actor.user, actor.project) == Right.ADMIN
    return saved(request, text, page_url(actor, "sign-in-settings") if is_still_admin else "/")


@project_page(Right.ADMIN)
@require_POST
def map_group(request: HttpRequest, actor: Actor) -> HttpResponse:
    mapping = mappings.map_group(actor, parse_form(mappings.NewGroupMapping, request.POST))
    text = f"People in “{mapping.group}” get the {mapping.role} role at their next sign-in."
    return _back(request, actor, text)


@project_page(Right.ADMIN)
@require_POST
def change_role(request: HttpRequest, actor: Actor, mapping_id: UUID) -> HttpResponse:
    check_unopposed(request.POST, role=find(mappings.mappings_of(actor), mapping_id, "group").role)
    mapping = mappings.change_mapping(actor, mapping_id, parse_form(RoleChange, request.POST))
    return _back(request, actor, f"“{mapping.group}” now gives the {mapping.role} role.")


@project_page(Right.ADMIN)
@require_POST
def unmap_group(request: HttpRequest, actor: Actor, mapping_id: UUID) -> HttpResponse:
    group = mappings.unmap_group(actor, mapping_id).group
    return _back(request, actor, f"“{group}” no longer gives a role.")


urlpatterns = [
    path("settings/sign-in/groups/", map_group, name="group-map"),
    path("settings/sign-in/groups/<uuid:mapping_id>/role/", change_role, name="group-role"),
    path("settings/sign-in/groups/<uuid:mapping_id>/remove/", unmap_group, name="group-unmap"),
]
