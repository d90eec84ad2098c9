"""Password resets. Whoever holds the link can become that person, so few may make one."""

from uuid import UUID

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from accounts.actor import Actor, Right
from accounts.members.links import Purpose, issue_link, use_link
from accounts.members.roles import members_of
from accounts.models import Project, Role
from accounts.signin.users import NewPassword, user_with_email
from foundation.errors import Forbidden, NotFound
from foundation.lookup import find
from foundation.schema import Moment, Reply


class ResetLink(Reply):
    email: str
    url: str
    expires_at: Moment


def make_reset_link(actor: Actor, member_id: UUID) -> ResetLink:
    actor.require(Right.ADMIN)
    user = find(members_of(actor), member_id, "member").user
    # A key reaches one project, whatever else its owner administers.
    _check_gains_nothing(None if actor.key else actor.user, actor.project, user)
    link, path = issue_link(Purpose.RESET, user.email, actor)
    return ResetLink(email=user.email, url=settings.PUBLIC_URL + path, expires_at=link.expires_at)


@transaction.atomic
def reset_password(token: str, new: NewPassword) -> User:
    """Ends the account's sessions. Only the operator's link also removes its second factor."""
    link = use_link(Purpose.RESET, token)
    user = user_with_email(link.email)
    if user is None:
        raise NotFound("This account no longer exists.")
    if link.project:
        # The account may have joined other projects since the link was made.
        _check_gains_nothing(link.issuer, link.project, user)
    else:
        Authenticator.objects.filter(user=user).delete()
    user.set_password(new.password)
    user.save(update_fields=["password"])
    return user


def _check_gains_nothing(issuer: User | None, project: Project, user: User) -> None:
    if issuer and issuer.is_superuser:
        return
    elsewhere = user.memberships.exclude(project=project)
    if issuer:
        administered = issuer.memberships.filter(role=Role.ADMIN).values("project")
        elsewhere = elsewhere.exclude(project__in=administered)
    if user.is_superuser or elsewhere.exists():
        raise Forbidden(
            "This account has rights beyond this project. Its reset link must come from an admin "
            "of all its projects, or from `precedent admin reset-password` on the server."
        )
