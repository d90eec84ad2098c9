"""What follows from signing in, or failing to."""

from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.mfa.signals import authentication_failed
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.signals import social_account_added
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest

from accounts.groups.memberships import follow_groups
from accounts.log.entries import person, record
from accounts.log.events import Event
from accounts.requirements.proofs import first_step

_FIRST_STEPS = {"password": "a password", "socialaccount": "single sign-on"}
_SECOND_STEPS = {"totp": " and a two-factor code", "recovery_codes": " and a recovery code"}


def note_sign_in(request: HttpRequest, user: User) -> None:
    """Call this inside a transaction, once every step has been passed."""
    method = first_step(request, user).get("method", "")
    if method == "socialaccount":
        follow_groups(user)
    last = [{}, *get_authentication_records(request, user)][-1]
    how = _FIRST_STEPS.get(method, "a new account") + _SECOND_STEPS.get(last.get("type", ""), "")
    record(person(user), Event.SIGNED_IN, f"With {how}")


def note_failure(user: User | None, reason: str) -> None:
    """Only for an account that exists: what is typed as an address may be a password."""
    if user:
        record(person(user), Event.SIGN_IN_FAILED, reason)


@receiver(authentication_failed)
def _note_wrong_code(user: User, **_: Any) -> None:
    note_failure(user, "Wrong two-factor code")


@receiver(social_account_added)
def _note_connection(sociallogin: SocialLogin, **_: Any) -> None:
    known_as = ", ".join(address.email for address in sociallogin.email_addresses)
    detail = f"Known to the provider as {known_as or sociallogin.account.uid}"
    record(person(sociallogin.user), Event.SINGLE_SIGN_ON_CONNECTED, detail)
