"""Finds a person's groups in what the single sign-on provider sent."""

from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import User


def groups_last_sent(user: User) -> list[str] | None:
    """None if the claim was missing, which is not the same as being in no group."""
    identity = SocialAccount.objects.filter(user=user).order_by("last_login").last()
    sent = identity.extra_data if identity else {}
    # Providers differ in which of the two they put it in.
    found = [_groups_in(sent.get(part)) for part in ("id_token", "userinfo")]
    if all(groups is None for groups in found):
        return None
    return sorted({group for groups in found for group in groups or ()})


def _groups_in(claims: Any) -> list[str] | None:
    name, value = settings.OIDC_GROUPS_CLAIM, claims
    # A claim may be named by a URL, so a dot leads inside one only if there is none of that name.
    for part in [name] if isinstance(claims, dict) and name in claims else name.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    if isinstance(value, str):
        return [value] if value else []
    if isinstance(value, list) and all(isinstance(each, str | int) for each in value):
        return list(map(str, value))
    return None
