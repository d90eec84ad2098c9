from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from accounts.actor import ROLE_RIGHTS, Actor, Right
from accounts.log.entries import person, record
from accounts.log.events import Event
from accounts.members.links import Purpose, issue_link, live_links, open_link, use_link
from accounts.members.roles import lock_members, members_of
from accounts.models import AccountLink, Membership, Role
from accounts.signin.users import Email, NewAccount, create_user
from foundation.errors import Conflict, Forbidden
from foundation.lookup import find
from foundation.schema import Input, Moment, Reply


class NewInvitation(Input):
    email: Email
    role: Role = Role.ENGINEER


class InvitationReply(Reply):
    id: UUID
    email: str
    role: Role
    expires_at: Moment


class IssuedInvitation(InvitationReply):
    url: str


def invitations_of(actor: Actor) -> QuerySet[AccountLink]:
    actor.require(Right.ADMIN)
    return live_links(Purpose.INVITATION).filter(project=actor.project).order_by("email")


@transaction.atomic
def invite(actor: Actor, invitation: NewInvitation) -> IssuedInvitation:
    actor.require(Right.ADMIN)
    if members_of(actor).filter(user__email__iexact=invitation.email).exists():
        raise Conflict("this person is a member already", field="email")
    link, path = issue_link(Purpose.INVITATION, invitation.email, actor, invitation.role)
    record(actor, Event.INVITATION_MADE, f"For {link.email}, as {link.role}")
    shown = InvitationReply.model_validate(link)
    return IssuedInvitation(**dict(shown), url=settings.PUBLIC_URL + path)


@transaction.atomic
def withdraw_invitation(actor: Actor, invitation_id: UUID) -> InvitationReply:
    link = find(invitations_of(actor), invitation_id, "invitation")
    withdrawn = InvitationReply.model_validate(link)
    link.delete()
    record(actor, Event.INVITATION_WITHDRAWN, f"For {link.email}")
    return withdrawn


@transaction.atomic
def accept_invitation(token: str, joiner: User | NewAccount) -> Membership:
    """The inviter has seen the link too, so it never opens an account that exists already."""
    project = open_link(Purpose.INVITATION, token).project
    assert project
    lock_members(project)  # Before the link's row, as whoever removes a member takes them.
    link = use_link(Purpose.INVITATION, token)
    if joiner.email.lower() != link.email:
        raise Forbidden(f"This invitation is for {link.email}. Sign in with that address.")
    user = joiner if isinstance(joiner, User) else create_user(joiner)
    member, is_new = project.memberships.get_or_create(user=user, defaults={"role": link.role})
    # Their groups let them in on the way here. The invitation is still a person's word.
    if came_by_groups := member.groups is not None and not member.given_role:
        member.given_role = link.role
        member.role = max(member.role, link.role, key=ROLE_RIGHTS.__getitem__)
        member.save(update_fields=["role", "given_role"])
    if is_new or came_by_groups:
        detail = f"{user.email}, as {link.role}, by invitation"
        record(person(user), Event.MEMBER_ADDED, detail, to=project)
    return member
