"""Links that work once. Only a digest is stored; whoever made one passes it on by hand."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import AccountLink, Membership, Project, Role
from accounts.tokens import digest
from foundation.errors import NotFound

Purpose = AccountLink.Purpose
LIFETIMES = {
    Purpose.INVITATION: timedelta(days=7),
    Purpose.RESET: timedelta(hours=24),
    Purpose.RESCUE: timedelta(minutes=15),
}
_PAGES = {Purpose.INVITATION: "join", Purpose.RESET: "reset", Purpose.RESCUE: "rescue"}


def live_links(purpose: Purpose) -> QuerySet[AccountLink]:
    unexpired = AccountLink.objects.filter(purpose=purpose, expires_at__gt=timezone.now())
    return unexpired.filter(_issuer_has_the_right())


def drop_disowned_links(project: Project) -> None:
    """Otherwise they would work again if their issuer were ever made an admin again."""
    project.links.exclude(_issuer_has_the_right()).delete()


def _issuer_has_the_right() -> Q:
    admins = Membership.objects.filter(
        user=OuterRef("issuer"), project=OuterRef("project"), role=Role.ADMIN
    )
    is_admin = Q(issuer__is_superuser=True) | Q(Exists(admins))
    return Q(issuer=None) | Q(is_admin, issuer__is_active=True)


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
    if link is None:
        raise NotFound("This link has expired, or has been used. Ask an admin for a new one.")
    return link


def use_link(purpose: Purpose, token: str) -> AccountLink:
    """Call this inside the transaction that acts on the link."""
    link = open_link(purpose, token)
    if not AccountLink.objects.filter(pk=link.pk).delete()[0]:
        raise NotFound("This link has just been used.")
    return link
