from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actor import Actor, Right
from accounts.gate.pages import page_url, project_page
from accounts.members import invitations, resets, roles
from accounts.models import Role
from accounts.requirements.proofs import session_proofs
from foundation.edits import check_unopposed
from foundation.errors import Conflict, Invalid
from foundation.lookup import find
from foundation.pages import refused, saved
from foundation.schema import parse_form

TEMPLATE = "accounts/members.html"


def _context(actor: Actor, **more: Any) -> dict[str, Any]:
    return {
        "members": [roles.present_member(each) for each in roles.members_of(actor)],
        "invitations": invitations.invitations_of(actor) if actor.can_administer else [],
        "roles": Role.values,
        **more,
    }


@project_page()
def members(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, TEMPLATE, _context(actor))


@project_page(Right.ADMIN)
@require_POST
@never_cache
def invite(request: HttpRequest, actor: Actor) -> HttpResponse:
    try:
        issued = invitations.invite(actor, parse_form(invitations.NewInvitation, request.POST))
    except (Invalid, Conflict) as problem:
        return refused(request, problem, TEMPLATE, _context(actor))
    return render(request, TEMPLATE, _context(actor, link=issued, purpose="Invitation"))


@project_page(Right.ADMIN)
@require_POST
def withdraw(request: HttpRequest, actor: Actor, invitation_id: UUID) -> HttpResponse:
    email = invitations.withdraw_invitation(actor, invitation_id).email
    return saved(request, f"The invitation for {email} was withdrawn.", page_url(actor, "members"))


@project_page(Right.ADMIN)
@require_POST
def change_role(request: HttpRequest, actor: Actor, member_id: UUID) -> HttpResponse:
    check_unopposed(request.POST, role=find(roles.members_of(actor), member_id, "member").role)
    member = roles.change_role(actor, member_id, parse_form(roles.RoleChange, request.POST))
    text = f"{member.user.email} now has the {member.role} role."
    return saved(request, text, page_url(actor, "members"))


@project_page(Right.ADMIN)
@require_POST
def remove(request: HttpRequest, actor: Actor, member_id: UUID) -> HttpResponse:
    email = roles.remove_member(actor, member_id).email
    left = actor.user is not None and actor.user.email == email
    return saved(request, f"{email} was removed.", "/" if left else page_url(actor, "members"))


@project_page(Right.ADMIN)
@require_POST
@never_cache
def reset_link(request: HttpRequest, actor: Actor, member_id: UUID) -> HttpResponse:
    link = resets.make_reset_link(actor, member_id, session_proofs(request))
    return render(request, TEMPLATE, _context(actor, link=link, purpose="Password reset"))


urlpatterns = [
    path("settings/members/", members, name="members"),
    path("settings/members/invite/", invite, name="member-invite"),
    path("settings/members/<uuid:member_id>/role/", change_role, name="member-role"),
    path("settings/members/<uuid:member_id>/remove/", remove, name="member-remove"),
    path("settings/members/<uuid:member_id>/reset-link/", reset_link, name="member-reset"),
    path("settings/invitations/<uuid:invitation_id>/withdraw/", withdraw, name="member-uninvite"),
]
