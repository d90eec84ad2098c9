"""What a session, or an account, has to show against what an organisation requires."""

from collections.abc import Collection
from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import Organisation, Proof
from foundation.errors import Forbidden

# A session key: the server's owner came in by the operator's rescue link.
RESCUED = "rescued"
UNMET = "sign_in_requirement"


def has_provider() -> bool:
    return bool(settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"])


def set_up_for(proof: Proof) -> QuerySet[Any]:
    """One row, with a `user`, for each account that can give this proof."""
    if proof == Proof.TWO_FACTOR:
        return Authenticator.objects.filter(type=Authenticator.Type.TOTP)
    return SocialAccount.objects.all()


def account_proofs(user: User, among: Collection[str] = Proof.values) -> set[Proof]:
    """All that a key or a Slack link can be held to, since neither signs in."""
    return {each for each in map(Proof, among) if set_up_for(each).filter(user=user).exists()}


def first_step(request: HttpRequest, user: User) -> dict[str, Any]:
    """allauth's record of how the session began. Earlier ones are of attempts that were left."""
    steps = get_authentication_records(request, user)
    firsts = [step for step in steps if step["method"] != "mfa" and not step.get("reauthenticated")]
    return firsts[-1] if firsts else {}


def session_proofs(request: HttpRequest) -> set[Proof]:
    user, shown = request.user, set()
    assert isinstance(user, User)
    if request.session.get(RESCUED):
        return set(Proof)
    if first_step(request, user).get("method") == "socialaccount":
        shown.add(Proof.SINGLE_SIGN_ON)
    codes = [s["at"] for s in get_authentication_records(request, user) if s["method"] == "mfa"]
    # A code from a phone that has since been replaced proves nothing.
    phone = set_up_for(Proof.TWO_FACTOR).filter(user=user).first() if codes else None
    if phone and max(codes) >= phone.created_at.timestamp():
        shown.add(Proof.TWO_FACTOR)
    return shown


def unmet(organisation: Organisation, shown: Collection[Proof]) -> list[Proof]:
    return [proof for proof in Proof if proof in organisation.requires and proof not in shown]


def named(proofs: Collection[Proof]) -> str:
    return " and ".join(proof.label for proof in proofs)


def check_session(organisation: Organisation, shown: Collection[Proof]) -> None:
    if lacking := unmet(organisation, shown):
        raise Forbidden(
            f"{organisation.name} requires {named(lacking)}. Open one of its projects first.",
            code=UNMET,
        )


def check_account(organisation: Organisation, user: User) -> None:
    """For a personal key and a Slack link."""
    if lacking := unmet(organisation, account_proofs(user, organisation.requires)):
        raise Forbidden(
            f"{organisation.name} requires {named(lacking)}. This works again once "
            f"{user.email} has set that up at {settings.PUBLIC_URL}/accounts/",
            code=UNMET,
        )
