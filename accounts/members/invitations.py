from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from accounts.actor import Actor, Right
from accounts.members.links import Purpose, issue_link, live_links, use_link
from accounts.members.roles import members_of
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


def invite(actor: Actor, invitation: NewInvitation) -> IssuedInvitation:
    actor.require(Right.ADMIN)
    if members_of(actor).filter(user__email__iexact=invitation.email).exists():
        raise Conflict("this person is a member already", field="email")
    link, path = issue_link(Purpose.INVITATION, invitation.email, actor, invitation.role)
    shown = InvitationReply.model_validate(link)
    return IssuedInvitation(**dict(shown), url=settings.PUBLIC_URL + path)


def withdraw_invitation(actor: Actor, invitation_id: UUID) -> InvitationReply:
    link = find(invitations_of(actor), invitation_id, "invitation")
    withdrawn = InvitationReply.model_validate(link)
    link.delete()
    return withdrawn


@transaction.atomic
def accept_invitation(token: str, joiner: User | NewAccount) -> Membership:
    """The inviter has seen the link too, so it never opens an account that exists already."""
    link = use_link(Purpose.INVITATION, token)
    if joiner.email.lower() != link.email:
        raise Forbidden(f"This invitation is for {link.email}. Sign in with that address.")
    user = joiner if isinstance(joiner, User) else create_user(joiner)
    return Membership.objects.get_or_create(
        project=link.project, user=user, defaults={"role": link.role}
    )[0]
