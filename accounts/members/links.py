"""Links that work once. Only a digest is stored; whoever made one passes it on by hand."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.actor import Actor, Right, right_in
from accounts.models import AccountLink
from accounts.tokens import digest
from foundation.errors import NotFound

Purpose = AccountLink.Purpose
LIFETIMES = {Purpose.INVITATION: timedelta(days=7), Purpose.RESET: timedelta(hours=24)}
_PAGES = {Purpose.INVITATION: "join", Purpose.RESET: "reset"}


def live_links(purpose: Purpose) -> QuerySet[AccountLink]:
    return AccountLink.objects.filter(purpose=purpose, expires_at__gt=timezone.now())


@transaction.atomic
def issue_link(
    purpose: Purpose, email: str, actor: Actor | None = None, role: str = ""
) -> tuple[AccountLink, str]:
    """The link, which replaces any earlier one like it, and its path."""
    project, issuer = (actor.project, actor.user) if actor else (None, None)
    AccountLink.objects.filter(purpose=purpose, email=email, project=project).delete()
    token = secrets.token_urlsafe(24)
    link = AccountLink.objects.create(
        purpose=purpose,
        digest=digest(token),
        email=email,
        role=role,
        project=project,
        issuer=issuer,
        expires_at=timezone.now() + LIFETIMES[purpose],
    )
    return link, reverse(_PAGES[purpose], args=[token])


def open_link(purpose: Purpose, token: str) -> AccountLink:
    link = live_links(purpose).filter(digest=digest(token)).first()
    if link is None or _issuer_lost_the_right(link):
        raise NotFound("This link has expired, or has been used. Ask an admin for a new one.")
    return link


def use_link(purpose: Purpose, token: str) -> AccountLink:
    """Call this inside the transaction that acts on the link."""
    link = open_link(purpose, token)
    if not AccountLink.objects.filter(pk=link.pk).delete()[0]:
        raise NotFound("This link has just been used.")
    return link


def _issuer_lost_the_right(link: AccountLink) -> bool:
    return bool(link.issuer and link.project and right_in(link.issuer, link.project) != Right.ADMIN)
