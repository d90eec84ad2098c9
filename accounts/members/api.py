from uuid import UUID

from django.urls import path

from accounts.actor import Actor, Right
from accounts.gate.api import resource
from accounts.gate.endpoint import endpoint
from accounts.members import invitations, resets, roles
from accounts.members.invitations import InvitationReply, IssuedInvitation, NewInvitation
from accounts.members.roles import MemberReply, RoleChange, present_member
from foundation.pagination import Page, Paging, paginate


@endpoint(Right.READ)
def list_members(actor: Actor, query: Paging) -> Page[MemberReply]:
    """The project's members."""
    return paginate(roles.members_of(actor), query, lambda rows: list(map(present_member, rows)))


@endpoint(Right.ADMIN)
def change_role(actor: Actor, body: RoleChange, member_id: UUID) -> MemberReply:
    """Give a member another role."""
    return present_member(roles.change_role(actor, member_id, body))


@endpoint(Right.ADMIN)
def remove_member(actor: Actor, member_id: UUID) -> MemberReply:
    """Remove a member and revoke their keys."""
    return roles.remove_member(actor, member_id)


@endpoint(Right.ADMIN, status=201, replayable=False)
def make_reset_link(actor: Actor, member_id: UUID) -> resets.ResetLink:
    """A link that sets a new password, for a member who belongs to this project alone."""
    return resets.make_reset_link(actor, member_id)


@endpoint(Right.ADMIN)
def list_invitations(actor: Actor, query: Paging) -> Page[InvitationReply]:
    """Invitations that can still be accepted."""
    rows = invitations.invitations_of(actor)
    return paginate(rows, query, lambda links: list(map(InvitationReply.model_validate, links)))


@endpoint(Right.ADMIN, status=201, replayable=False)
def invite(actor: Actor, body: NewInvitation) -> IssuedInvitation:
    """Make an invitation link. No mail is sent, and the link is shown only now."""
    return invitations.invite(actor, body)


@endpoint(Right.ADMIN)
def withdraw_invitation(actor: Actor, invitation_id: UUID) -> InvitationReply:
    """Withdraw an invitation."""
    return invitations.withdraw_invitation(actor, invitation_id)


urlpatterns = [
    path("members/", resource(get=list_members)),
    path("members/<uuid:member_id>/", resource(patch=change_role, delete=remove_member)),
    path("members/<uuid:member_id>/reset-link/", resource(post=make_reset_link)),
    path("invitations/", resource(get=list_invitations, post=invite)),
    path("invitations/<uuid:invitation_id>/", resource(delete=withdraw_invitation)),
]
