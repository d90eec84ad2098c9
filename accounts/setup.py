"""The links that only the server's operator can get: the first account, and any password reset."""

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.log.entries import OPERATOR, person, record
from accounts.log.events import Event
from accounts.members.links import issue_link
from accounts.models import AccountLink, Project, Role
from accounts.provision import ensure_project
from accounts.signin.users import NewAccount, create_user, user_with_email
from foundation.errors import NotFound
from foundation.locks import lock_until_commit
from foundation.schema import Label


class FirstAccount(NewAccount):
    # Asked for only while the server has no project.
    organisation: Label = ""
    project: Label = ""


def _token() -> str:
    # Derived rather than stored, so that a restart prints the same link.
    return salted_hmac("accounts.setup", "first account", algorithm="sha256").hexdigest()[:32]


def _is_set_up() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_path() -> str | None:
    return None if _is_set_up() else reverse("setup", args=[_token()])


def check_setup_token(token: str) -> None:
    if _is_set_up() or not constant_time_compare(token, _token()):
        raise NotFound("This set-up link is wrong, or has been used.")


@transaction.atomic
def create_first_account(token: str, account: FirstAccount) -> User:
    lock_until_commit("setup")
    check_setup_token(token)
    user = create_user(account, is_superuser=True)
    if not Project.objects.exists():
        ensure_project(account.organisation, account.project, person(user))
    for project in Project.objects.all():
        project.memberships.create(user=user, role=Role.ADMIN)
        record(person(user), Event.MEMBER_ADDED, f"{user.email}, as the server's owner", to=project)
    return user


@transaction.atomic
def reset_path(email: str) -> str:
    user = user_with_email(email)
    if user is None:
        raise NotFound("No account has this e-mail address.")
    record(OPERATOR, Event.RESET_LINK_MADE, f"For {user.email}", to=user)
    return issue_link(AccountLink.Purpose.RESET, user.email)[1]
