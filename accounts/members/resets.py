"""Password resets. Whoever holds the link can become that person, so few may make one."""

from collections.abc import Collection
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from accounts.actor import Actor, Right
from accounts.log.entries import person, record
from accounts.log.events import Event
from accounts.members.links import Purpose, issue_link, use_link
from accounts.members.roles import members_of
from accounts.models import GroupMapping, Organisation, Project, Proof, Role
from accounts.requirements.proofs import account_proofs, check_session
from accounts.signin.users import NewPassword, user_with_email
from foundation.errors import Forbidden, NotFound
from foundation.lookup import find
from foundation.schema import Moment, Reply


class ResetLink(Reply):
    email: str
    url: str
    expires_at: Moment


@transaction.atomic
def make_reset_link(actor: Actor, member_id: UUID, session: Collection[Proof] = ()) -> ResetLink:
    """`session` is what the maker's session has shown."""
    actor.require(Right.ADMIN)
    user = find(members_of(actor), member_id, "member").user
    # A key reaches one project, whatever else its owner administers.
    _check_gains_nothing(None if actor.key else actor.user, actor.project, user)
    # Becoming them must not be a way round what another of their organisations requires.
    theirs = Organisation.objects.filter(projects__memberships__user=user)
    for organisation in theirs.exclude(pk=actor.project.organisation_id):
        check_session(organisation, session)
    link, path = issue_link(Purpose.RESET, user.email, actor)
    record(actor, Event.RESET_LINK_MADE, f"For {user.email}")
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
    elif Authenticator.objects.filter(user=user).delete()[0]:
        record(person(user), Event.TWO_FACTOR_OFF, "By the operator's reset link")
    user.set_password(new.password)
    user.save(update_fields=["password"])
    maker = "an admin" if link.project else "the operator"
    record(person(user), Event.PASSWORD_RESET, f"By a link from {maker}")
    return user


def _check_gains_nothing(issuer: User | None, project: Project, user: User) -> None:
    if issuer and issuer.is_superuser:
        return
    elsewhere = user.memberships.exclude(project=project)
    # Their groups may let them into any of these at their next sign-in.
    mapped = GroupMapping.objects.exclude(project=project)
    if issuer:
        administered = issuer.memberships.filter(role=Role.ADMIN).values("project")
        elsewhere = elsewhere.exclude(project__in=administered)
        mapped = mapped.exclude(project__in=administered)
    may_join = Proof.SINGLE_SIGN_ON in account_proofs(user) and mapped.exists()
    if user.is_superuser or elsewhere.exists() or may_join:
        raise Forbidden(
            "This account has rights beyond this project. Its reset link must come from an admin "
            "of all its projects, or from `precedent admin reset-password` on the server."
        )
